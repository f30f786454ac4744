package controllers

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/internal/reconciler"
)

// userWatches wake the identities of a kind that an AWSCluster or a role leads to, or led to before an edit.
func userWatches(s Shared, kind infrav1.IdentityKind) []reconciler.Watch {
	itsIdentities := func(ctx context.Context, object client.Object) (requests []ctrl.Request) {
		for _, first := range reconciler.IdentitiesNamedBy(object) {
			chain, err := readIdentityChain(ctx, s.Store, first)
			if err != nil {
				ctrl.LoggerFrom(ctx).Error(err, "Cannot read an identity's sources", "identity", first.Name)
			}
			for _, ref := range chain.refs {
				if ref.Kind == kind {
					requests = append(requests, ctrl.Request{NamespacedName: client.ObjectKey{Name: ref.Name}})
				}
			}
		}
		return requests
	}
	return []reconciler.Watch{
		// Secrets and namespaces are not watched. The condition shows that a Secret has come, or a label now gives access.
		{Kind: &infrav1.AWSCluster{}, Map: itsIdentities, Predicate: reconciler.WhenChanged(func(c *infrav1.AWSCluster) string {
			return fmt.Sprint(reconciler.IdentitiesNamedBy(c), c.DeletionTimestamp.IsZero(),
				meta.IsStatusConditionTrue(c.Status.Conditions, infrav1.PrincipalCredentialRetrievedCondition))
		})},
		{Kind: &infrav1.AWSClusterRoleIdentity{}, Map: itsIdentities, Predicate: reconciler.WhenChanged((*infrav1.AWSClusterRoleIdentity).GetGeneration)},
	}
}

// secretWatch wakes the Secret itself, since nothing else leads to it once its identity has been removed by force.
func secretWatch(s Shared) reconciler.Watch {
	return reconciler.On(func(static *infrav1.AWSClusterStaticIdentity) bool { return isProtected(static) },
		func(_ context.Context, static *infrav1.AWSClusterStaticIdentity) []ctrl.Request {
			return []ctrl.Request{{NamespacedName: secretOf(s, static)}}
		})
}
