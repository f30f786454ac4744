package controllers

import (
	"context"
	"fmt"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/annotations"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	expv1 "example.com/ballast/v3/exp/api/v1beta2"
	"example.com/ballast/v3/internal/annotation"
	"example.com/ballast/v3/internal/reconciler"
	"example.com/ballast/v3/pkg/feature"
)

// workerWatches wake nothing for the machines and pools that have no target groups.
func workerWatches(s Shared) []reconciler.Watch {
	clusterOfPool := func(ctx context.Context, namespace, name string) []ctrl.Request {
		if !s.Gates.Enabled(feature.MachinePool) {
			return nil
		}
		pool, _ := reconciler.Get[*expv1.AWSMachinePool](ctx, s.Store, client.ObjectKey{Namespace: namespace, Name: name})
		return clusterIfPoolHasGroups(ctx, pool)
	}
	clusterOfMachine := func(ctx context.Context, m *clusterv1.Machine, awsMachine *infrav1.AWSMachine) []ctrl.Request {
		if isOnRecord(m) || awsMachine != nil && len(awsMachine.Spec.TargetGroupARNs) > 0 {
			return itsCluster(ctx, m)
		}
		return clusterOfPool(ctx, m.Namespace, poolNameOf(m, awsMachine))
	}
	watches := []reconciler.Watch{
		reconciler.On(func(m *clusterv1.Machine) string {
			return fmt.Sprint(m.DeletionTimestamp.IsZero(), annotations.HasPaused(m), m.Spec.InfrastructureRef,
				annotation.WorkerTargetGroups.Text(m), annotation.WorkerDrainHook.Has(m))
		}, func(ctx context.Context, m *clusterv1.Machine) []ctrl.Request {
			awsMachine, _ := awsMachineOf(ctx, reconciler.Uncopied{Cache: s.Store}, m)
			return clusterOfMachine(ctx, m, awsMachine)
		}),
		reconciler.On(func(m *infrav1.AWSMachine) string {
			return fmt.Sprint(m.DeletionTimestamp.IsZero(), annotations.HasPaused(m), m.Spec.ProviderID, m.Status.InstanceState, instanceEnded(m),
				reconciler.OwnerName(m, "Machine"), m.Spec.TargetGroupARNs)
		}, func(ctx context.Context, m *infrav1.AWSMachine) []ctrl.Request {
			owner, _ := reconciler.Get[*clusterv1.Machine](ctx, reconciler.Uncopied{Cache: s.Store}, client.ObjectKey{Namespace: m.Namespace, Name: reconciler.OwnerName(m, "Machine")})
			if owner == nil {
				return nil
			}
			return clusterOfMachine(ctx, owner, m)
		}),
	}
	if !s.Gates.Enabled(feature.MachinePool) {
		return watches
	}
	return append(watches,
		reconciler.On(func(p *expv1.AWSMachinePool) string {
			return fmt.Sprint(p.DeletionTimestamp.IsZero(), annotations.HasPaused(p), p.Spec.ProviderID, p.Spec.ProviderIDList, p.Spec.TargetGroupARNs,
				p.Status.InfrastructureMachineKind, annotation.WorkerTargetGroups.Text(p), reconciler.OwnerName(p, "MachinePool"), reconciler.ClusterNameOf(p))
		}, clusterIfPoolHasGroups),
		reconciler.On(func(p *clusterv1.MachinePool) clusterv1.ContractVersionedObjectReference {
			return p.Spec.Template.Spec.InfrastructureRef
		}, func(ctx context.Context, p *clusterv1.MachinePool) []ctrl.Request {
			return clusterOfPool(ctx, p.Namespace, p.Spec.Template.Spec.InfrastructureRef.Name)
		}),
	)
}

func clusterIfPoolHasGroups(ctx context.Context, pool *expv1.AWSMachinePool) []ctrl.Request {
	if pool == nil || !poolHasGroups(pool) {
		return nil
	}
	return itsCluster(ctx, pool)
}
