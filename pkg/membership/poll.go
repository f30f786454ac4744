package membership

import (
	"context"
	"slices"

	"example.com/ballast/v3/pkg/cloud"
)

// unchanged is the probe of every wait for a group's targets: one call in place of a reconcile's six. It yields to the
// other calls of the account, so that many drains cannot delay the next deregistration.
func (g group) unchanged(d Desired) cloud.Probe {
	return func(ctx context.Context, clients *cloud.Clients) bool {
		now, err := readGroup(cloud.WithUrgency(ctx, cloud.Background), clients.Fresh(), d, g.ServedGroup)
		_, postponed := cloud.PostponedUntil(err)
		return postponed || err == nil && slices.Equal(now.targets, g.targets)
	}
}
