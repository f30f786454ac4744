package controllers

import (
	"context"
	"fmt"

	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	expv1 "example.com/ballast/v3/exp/api/v1beta2"
	"example.com/ballast/v3/internal/reconciler"
	"example.com/ballast/v3/pkg/feature"
)

func clusterWatches(s Shared) []reconciler.Watch {
	watches := []reconciler.Watch{
		reconciler.Self(&infrav1.AWSCluster{}),
		reconciler.On(func(c *clusterv1.Cluster) string {
			return fmt.Sprint(ptr.Deref(c.Spec.Paused, false), c.Spec.InfrastructureRef, c.Spec.ClusterNetwork.APIServerPort)
		}, func(_ context.Context, c *clusterv1.Cluster) []ctrl.Request {
			return reconciler.Referenced(c, c.Spec.InfrastructureRef, "AWSCluster")
		}),
		// A deletion waits for the machines, and so does the load balancer before it leaves their zone.
		reconciler.On(func(m *infrav1.AWSMachine) bool { return m.DeletionTimestamp.IsZero() }, itsAWSCluster[*infrav1.AWSMachine](s)).IfWaiting(),
	}
	if s.Gates.Enabled(feature.MachinePool) {
		watches = append(watches, reconciler.On(reconciler.Existence, itsAWSCluster[*expv1.AWSMachinePool](s)).IfWaiting())
	}
	return watches
}

// itsAWSCluster maps only an object that is being deleted, since no other ends a wait.
func itsAWSCluster[T client.Object](s Shared) func(context.Context, T) []ctrl.Request {
	return func(ctx context.Context, object T) []ctrl.Request {
		if object.GetDeletionTimestamp().IsZero() {
			return nil
		}
		return reconciler.InSameCluster(ctx, s.Store, object, &infrav1.AWSClusterList{})
	}
}
