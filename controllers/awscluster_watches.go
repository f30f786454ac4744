package controllers

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	expv1 "example.com/ballast/v3/exp/api/v1beta2"
	"example.com/ballast/v3/internal/annotation"
	"example.com/ballast/v3/internal/reconciler"
	"example.com/ballast/v3/pkg/autoscaling"
	"example.com/ballast/v3/pkg/feature"
	"example.com/ballast/v3/pkg/securitygroup"
)

func clusterWatches(s Shared) []reconciler.Watch {
	watches := []reconciler.Watch{
		reconciler.Self(&infrav1.AWSCluster{}),
		reconciler.On(func(c *clusterv1.Cluster) string {
			return fmt.Sprint(ptr.Deref(c.Spec.Paused, false), c.Spec.InfrastructureRef, c.Spec.ClusterNetwork.APIServerPort, c.DeletionTimestamp.IsZero(),
				annotation.Protected(c))
		}, func(_ context.Context, c *clusterv1.Cluster) []ctrl.Request {
			return reconciler.Referenced(c, c.Spec.InfrastructureRef, "AWSCluster")
		}),
		reconciler.On(reconciler.HalfReady, func(_ context.Context, c *infrav1.AWSCluster) []ctrl.Request {
			if !reconciler.HalfReady(c) {
				return nil
			}
			return reconciler.Named(c, c.Name)
		}),
		reconciler.On(reconciler.WithheldTargets, func(_ context.Context, c *infrav1.AWSCluster) []ctrl.Request {
			if !annotation.ObserveOnly(c) {
				return nil
			}
			return reconciler.Named(c, c.Name)
		}),
		// A deletion waits for the machines, and so does the load balancer before it leaves their zone.
		reconciler.On(func(m *infrav1.AWSMachine) bool { return m.DeletionTimestamp.IsZero() }, itsAWSCluster[*infrav1.AWSMachine](s)).IfWaiting(),
		reconciler.On(publicAddresses, func(ctx context.Context, m *infrav1.AWSMachine) []ctrl.Request {
			if publicAddresses(m) == "" {
				return nil
			}
			return admittingCluster(ctx, s, m)
		}),
	}
	if s.Gates.Enabled(feature.MachinePool) {
		watches = append(watches, reconciler.On(reconciler.Existence, itsAWSCluster[*expv1.AWSMachinePool](s)).IfWaiting(),
			reconciler.On(poolInstances, func(ctx context.Context, pool *expv1.AWSMachinePool) []ctrl.Request {
				if len(pool.Spec.ProviderIDList) == 0 {
					return nil
				}
				return admittingCluster(ctx, s, pool)
			}))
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

func publicAddresses(m *infrav1.AWSMachine) (addresses string) {
	for _, address := range m.Status.Addresses {
		if address.Type == clusterv1.MachineExternalIP {
			addresses += address.Address + " "
		}
	}
	return addresses
}

// poolInstances stands in for their addresses, which a pool does not report. The condition changes once the group is at rest,
// by when EC2 shows what Auto Scaling listed earlier.
func poolInstances(pool *expv1.AWSMachinePool) string {
	return fmt.Sprint(pool.Spec.ProviderIDList, meta.IsStatusConditionTrue(pool.Status.Conditions, string(autoscaling.InstancesPart)))
}

// admittingCluster maps to the object's AWSCluster if its rules may name the machines' public addresses.
func admittingCluster(ctx context.Context, s Shared, object client.Object) []ctrl.Request {
	return slices.DeleteFunc(reconciler.InSameCluster(ctx, s.Store, object, &infrav1.AWSClusterList{}), func(r ctrl.Request) bool {
		awsCluster := &infrav1.AWSCluster{}
		return s.Store.Get(ctx, r.NamespacedName, awsCluster) == nil && !securitygroup.DependsOnMachines(&awsCluster.Spec)
	})
}
