// Package controllers has the reconcilers. Each reads Kubernetes objects, hands what they ask for to the domains in
// pkg, and records what came of it. What they share is in internal/reconciler.
package controllers

import (
	"context"
	"errors"

	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/internal/interruption"
	"example.com/ballast/v3/internal/reconciler"
	"example.com/ballast/v3/pkg/feature"
)

// Shared is what every reconciler works with.
type Shared = reconciler.Shared

// Loop runs one reconciler.
type Loop = reconciler.Loop

// Workers says how many objects of a kind are reconciled at once.
type Workers struct{ Clusters, Machines int }

// membershipWorkers is generous, since a reconcile mostly waits for the API server or for its account's rate limits,
// and a machine of another cluster should not queue behind that.
const membershipWorkers = 32

// Setup adds every controller to the manager.
func Setup(ctx context.Context, mgr ctrl.Manager, shared Shared, workers Workers) error {
	for _, kind := range reconciler.IndexedKinds() {
		if err := mgr.GetFieldIndexer().IndexField(ctx, kind, reconciler.ClusterNameIndex, reconciler.IndexByCluster); err != nil {
			return err
		}
	}
	for _, kind := range []client.Object{&infrav1.AWSCluster{}, &infrav1.AWSClusterRoleIdentity{}} {
		if err := mgr.GetFieldIndexer().IndexField(ctx, kind, reconciler.IdentityIndex, reconciler.IndexByIdentity); err != nil {
			return err
		}
	}
	for _, loop := range Identities(shared) {
		if err := reconciler.AddToManager(mgr, loop, 1); err != nil {
			return err
		}
	}
	if shared.Gates.Enabled(feature.InterruptionNotices) {
		if err := mgr.Add(&interruption.Poller{Shared: shared}); err != nil {
			return err
		}
	}
	clusters, membership, machines := Clusters(shared), Membership(shared), Machines(shared)
	if shared.Prober != nil {
		endpoints := Endpoints(shared, clusters, membership, machines)
		if err := errors.Join(reconciler.AddToManager(mgr, endpoints, workers.Clusters), mgr.Add(shared.Prober)); err != nil {
			return err
		}
	}
	return errors.Join(
		reconciler.AddToManager(mgr, clusters, workers.Clusters),
		reconciler.AddToManager(mgr, membership, membershipWorkers),
		reconciler.AddToManager(mgr, machines, workers.Machines),
		reconciler.AddToManager(mgr, Templates(shared), 1),
	)
}
