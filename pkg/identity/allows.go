package identity

import (
	"context"

	infrav1 "example.com/ballast/v3/api/v1beta2"
)

// AllAllow reports whether a namespace is in each of the sets, as it must be to use a chain of identities.
func (r *Resolver) AllAllow(ctx context.Context, sets []*infrav1.AllowedNamespaces, namespace string) (bool, error) {
	for _, set := range sets {
		if allowed, err := allows(ctx, r.Client, set, namespace); !allowed {
			return false, err
		}
	}
	return true, nil
}
