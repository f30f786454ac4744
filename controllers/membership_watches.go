package controllers

import (
	"context"
	"fmt"

	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/annotations"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/internal/annotation"
	"example.com/ballast/v3/internal/reconciler"
	"example.com/ballast/v3/pkg/cluster"
)

func membershipWatches(s Shared) []reconciler.Watch {
	return []reconciler.Watch{
		reconciler.On(func(c *clusterv1.Cluster) string {
			return fmt.Sprint(ptr.Deref(c.Spec.Paused, false), c.DeletionTimestamp.IsZero(), c.Spec.InfrastructureRef, annotation.Protected(c))
		}, itsCluster),
		reconciler.On(func(c *infrav1.AWSCluster) string {
			// A load balancer that is made again has its old groups.
			primary, secondary := c.Status.NetworkStatus.APIServerELB, c.Status.NetworkStatus.SecondaryAPIServerELB
			standby := c.Status.NetworkStatus.StandbyAPIServerELB
			return fmt.Sprint(primary.ARN, primary.TargetGroupARNs, secondary.ARN, secondary.TargetGroupARNs, standby.DNSName, standby.TargetGroupARNs)
		}, itsCluster).OrWhenEdited(),
		reconciler.On(func(m *clusterv1.Machine) string {
			return fmt.Sprint(m.DeletionTimestamp.IsZero(), annotations.HasPaused(m), m.Labels, m.Spec.InfrastructureRef, annotation.TargetGroups(m))
		}, clusterIfControlPlane),
		// A DNS name has no health check, so it goes by the machines' readiness.
		reconciler.On(servesAPI, func(ctx context.Context, m *clusterv1.Machine) []ctrl.Request {
			if !reconciler.IsControlPlane(m) {
				return nil
			}
			owner, awsCluster, _ := reconciler.ClusterObjects(ctx, s.Store, reconciler.ClusterKeyOf(m))
			if awsCluster == nil || awsCluster.Spec.ControlPlaneDNS == nil || cluster.Desire(awsCluster, owner).HasBalancer() {
				return nil
			}
			return itsCluster(ctx, m)
		}),
		// The Machine is asked, since not every control plane provider labels the AWSMachine.
		reconciler.On(func(m *infrav1.AWSMachine) string {
			return fmt.Sprint(m.DeletionTimestamp.IsZero(), annotations.HasPaused(m), m.Spec.ProviderID, m.Status.InstanceState, instanceEnded(m),
				reconciler.OwnerName(m, "Machine"))
		}, func(ctx context.Context, m *infrav1.AWSMachine) []ctrl.Request {
			owner, _ := reconciler.Get[*clusterv1.Machine](ctx, reconciler.Uncopied{Cache: s.Store}, client.ObjectKey{Namespace: m.Namespace, Name: reconciler.OwnerName(m, "Machine")})
			return clusterIfControlPlane(ctx, owner)
		}),
	}
}

func itsCluster[T client.Object](_ context.Context, object T) []ctrl.Request {
	return reconciler.Named(object, reconciler.ClusterNameOf(object))
}

func clusterIfControlPlane(ctx context.Context, machine *clusterv1.Machine) []ctrl.Request {
	if machine == nil || !reconciler.IsControlPlane(machine) {
		return nil
	}
	return itsCluster(ctx, machine)
}
