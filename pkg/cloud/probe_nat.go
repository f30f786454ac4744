package cloud

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

// natWatchedFor is how long a gateway stays in the shared read after its last poll.
const natWatchedFor = 30 * time.Second

// natStates has the state of each gateway that was asked for, which is empty if AWS did not show it.
type natStates map[string]ec2types.NatGatewayState

// WhileNATGateway is true while a gateway is pending or deleting.
func WhileNATGateway(id string, state ec2types.NatGatewayState) Probe {
	return func(ctx context.Context, clients *Clients) bool {
		states, err := pollNATGateways(ctx, clients, []string{id})
		now, asked := states[id]
		return err == nil && (!asked || now == state)
	}
}

// WhileAnyNATGateway is true while one of the gateways is pending, and the others are too or are available.
func WhileAnyNATGateway(ids []string) Probe {
	return func(ctx context.Context, clients *Clients) (pending bool) {
		states, err := pollNATGateways(ctx, clients, ids)
		for _, id := range ids {
			if state, asked := states[id]; !asked || state == ec2types.NatGatewayStatePending {
				pending = true
			} else if state != ec2types.NatGatewayStateAvailable {
				return false
			}
		}
		return err == nil && pending
	}
}

// pollNATGateways shares one read among all gateways that are waited for. Those that the current one lacks are in the next.
func pollNATGateways(ctx context.Context, clients *Clients, ids []string) (natStates, error) {
	if v := clients.view; v != nil {
		ids = v.watchedNATs.add(v.clock.Now(), ids)
	}
	return cached(clients.Shared(), "changing NAT gateways", forPoll, func() (natStates, error) {
		states := natStates{}
		for batch := range slices.Chunk(ids, MaxFilterValues) {
			found, err := clients.Fresh().NATGateways(ctx, Where{"nat-gateway-id", batch})
			if err != nil {
				return nil, err
			}
			for _, id := range batch {
				states[id] = ""
			}
			for _, n := range found {
				states[aws.ToString(n.NatGatewayId)] = n.State
			}
		}
		return states, nil
	})
}

// watchedNATs has the time of each gateway's last poll.
type watchedNATs struct {
	mu     sync.Mutex
	polled map[string]time.Time
}

// add returns all that are watched now.
func (w *watchedNATs) add(now time.Time, ids []string) []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.polled == nil {
		w.polled = map[string]time.Time{}
	}
	for _, id := range ids {
		w.polled[id] = now
	}
	maps.DeleteFunc(w.polled, func(_ string, at time.Time) bool { return now.Sub(at) > natWatchedFor })
	return slices.Sorted(maps.Keys(w.polled))
}
