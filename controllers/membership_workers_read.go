package controllers

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/annotations"
	"sigs.k8s.io/controller-runtime/pkg/client"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	expv1 "example.com/ballast/v3/exp/api/v1beta2"
	"example.com/ballast/v3/internal/annotation"
	"example.com/ballast/v3/internal/drain"
	"example.com/ballast/v3/internal/lists"
	"example.com/ballast/v3/internal/reconciler"
	"example.com/ballast/v3/pkg/feature"
	"example.com/ballast/v3/pkg/instance"
	"example.com/ballast/v3/pkg/kube"
	"example.com/ballast/v3/pkg/machine"
	"example.com/ballast/v3/pkg/membership"
)

// worker is a machine, or a pool's instance, with target groups of its own.
type worker struct {
	membership.Worker
	// Each of these is nil if there is none.
	machine    *clusterv1.Machine
	awsMachine *infrav1.AWSMachine
	pool       *workerPool
	drain      drain.Machine
}

type workerPool struct {
	membership.Pool
	object *expv1.AWSMachinePool
	// idle pools are paused, or no MachinePool names them.
	idle bool
	// instances are the ids that it lists, and workers those that have been classified.
	instances map[string]bool
	workers   []*worker
}

// readWorkers finds none in a cluster that names no target group for a machine or a pool, and has left all that it named.
func (r *membershipReconciler) readWorkers(ctx context.Context, key client.ObjectKey, clusterDeleting bool) error {
	machines, cache := &clusterv1.MachineList{}, reconciler.Uncopied{Cache: r.Store} // few of them are kept
	if err := errors.Join(r.readPools(ctx, key), cache.List(ctx, machines, reconciler.InCluster(key))); err != nil {
		return err
	}
	slices.SortFunc(machines.Items, func(a, b clusterv1.Machine) int { return cmp.Compare(a.Name, b.Name) })
	for i := range machines.Items {
		w := &worker{machine: &machines.Items[i], drain: drain.Machine{ClusterDeleting: clusterDeleting}}
		var err error
		if w.awsMachine, err = awsMachineOf(ctx, cache, w.machine); err != nil {
			return err
		}
		if name := poolNameOf(w.machine, w.awsMachine); name != "" {
			w.pool = ptr.Deref(lists.First(r.pools, func(p *workerPool) bool { return p.Name == name }), nil)
		}
		reported := w.awsMachine != nil && !reconciler.IsControlPlane(w.machine) && isAttachable(w.awsMachine)
		if w.pool != nil || isOnRecord(w.machine) || reported || w.awsMachine != nil && len(w.awsMachine.Spec.TargetGroupARNs) > 0 {
			w.machine, w.awsMachine = w.machine.DeepCopy(), w.awsMachine.DeepCopy()
			r.classifyWorker(w)
			r.addWorker(w)
		}
	}
	for _, pool := range r.pools {
		r.addInstancesWithoutMachine(pool)
	}
	return nil
}

func (r *membershipReconciler) addWorker(w *worker) {
	if r.workers = append(r.workers, w); w.pool != nil {
		w.pool.workers = append(w.pool.workers, w)
	}
}

func (r *membershipReconciler) readPools(ctx context.Context, key client.ObjectKey) error {
	if !r.Gates.Enabled(feature.MachinePool) {
		return nil
	}
	pools := &expv1.AWSMachinePoolList{}
	if err := r.Store.List(ctx, pools, client.InNamespace(key.Namespace), client.MatchingLabels{clusterv1.ClusterNameLabel: key.Name}); err != nil {
		return err
	}
	slices.SortFunc(pools.Items, func(a, b expv1.AWSMachinePool) int { return cmp.Compare(a.Name, b.Name) })
	for i := range pools.Items {
		object := &pools.Items[i]
		if !poolHasGroups(object) && !isAttachable(object) {
			continue
		}
		owner, err := reconciler.Get[*clusterv1.MachinePool](ctx, r.Store, client.ObjectKey{Namespace: key.Namespace, Name: reconciler.OwnerName(object, "MachinePool")})
		if err != nil {
			return err
		}
		r.pools = append(r.pools, newWorkerPool(object, owner))
	}
	return nil
}

func newWorkerPool(object *expv1.AWSMachinePool, owner *clusterv1.MachinePool) *workerPool {
	named := owner != nil && reconciler.IsAWS(owner.Spec.Template.Spec.InfrastructureRef, "AWSMachinePool") && owner.Spec.Template.Spec.InfrastructureRef.Name == object.Name
	pool := &workerPool{object: object, idle: annotations.HasPaused(object) || !named && object.DeletionTimestamp.IsZero(), instances: map[string]bool{}}
	// Whoever replaces the spec drops the group's id together with the list.
	pool.Name, pool.Complete = object.Name, object.Spec.ProviderID != ""
	for _, id := range object.Spec.ProviderIDList {
		pool.instances[instance.IDOf(id)] = true
	}
	if !pool.idle {
		pool.Wanted, pool.Recorded = wantedGroups(object, object.Spec.TargetGroupARNs, object), annotation.WorkerTargetGroups.Get(object)
	}
	return pool
}

// wantedGroups returns the ARNs in the form of the record, which stands in for a spec that cannot be read.
func wantedGroups(object kube.Object, arns []string, record metav1.Object) []string {
	if object.GetUnreadable().Spec != "" {
		return annotation.WorkerTargetGroups.Get(record)
	}
	return annotation.WorkerTargetGroups.Decode(annotation.WorkerTargetGroups.Encode(arns))
}

func (r *membershipReconciler) classifyWorker(w *worker) {
	deleted := w.machine.DeletionTimestamp
	w.Name, w.Machine, w.InstanceID = w.machine.Spec.InfrastructureRef.Name, w.machine.Name, instance.IDOf(w.machine.Spec.ProviderID)
	w.Recorded, w.drain.Paused = annotation.WorkerTargetGroups.Get(w.machine), annotations.HasPaused(w.machine)
	w.Wanted = w.Recorded // an AWSMachine that is missing may have yet to be restored
	if a := w.awsMachine; a != nil {
		deleted, w.InstanceID = cmp.Or(deleted, a.DeletionTimestamp), cmp.Or(instance.IDOf(a.Spec.ProviderID), w.InstanceID)
		w.drain.Paused, w.drain.InstanceState, w.drain.InstanceEnded = w.drain.Paused || annotations.HasPaused(a), a.Status.InstanceState, instanceEnded(a)
		w.Wanted = wantedGroups(a, a.Spec.TargetGroupARNs, w.machine)
		starting := a.Status.InstanceState == infrav1.InstanceStatePending || a.Status.InstanceState == "" && (w.InstanceID == "" || w.pool != nil)
		w.Launching = starting && deleted == nil
	}
	if pool := w.pool; pool != nil {
		w.Pool, w.Wanted, w.Recorded = pool.Name, pool.Wanted, pool.Recorded
		w.drain.Paused = w.drain.Paused || annotations.HasPaused(pool.object)
		w.drain.InstanceEnded = w.drain.InstanceEnded || pool.Complete && !pool.instances[w.InstanceID]
	}
	if reconciler.IsControlPlane(w.machine) { // it is in the control plane's groups in any case
		w.Wanted, w.Recorded = lists.Without(w.Wanted, r.reservedGroups()), lists.Without(w.Recorded, r.reservedGroups())
	}
	if w.drain.Paused {
		w.Wanted, w.Recorded = nil, nil
	}
	w.drain.Deleted = annotation.DrainStart(w.machine, ptr.Deref(deleted, metav1.Time{}).Time, r.now)
	w.drain.InstanceEnded, w.drain.ObserveOnly = w.drain.InstanceEnded || w.InstanceID == "", r.ObservesOnly()
	w.Phase, w.MayStay = r.decideWorker(w).Phase, r.now.Before(r.endOfStay(w)) && !r.ObservesOnly()
}

// addInstancesWithoutMachine lets none join that will get a Machine, so that the drain hook comes first.
func (r *membershipReconciler) addInstancesWithoutMachine(pool *workerPool) {
	added := map[string]bool{"": true}
	for _, w := range pool.workers {
		added[w.InstanceID] = true
	}
	for _, providerID := range pool.object.Spec.ProviderIDList {
		id := instance.IDOf(providerID)
		if added[id] {
			continue
		}
		w := &worker{pool: pool, Worker: membership.Worker{Name: pool.Name, Pool: pool.Name, InstanceID: id, Wanted: pool.Wanted, Recorded: pool.Recorded}}
		switch {
		case pool.idle:
		case !pool.object.DeletionTimestamp.IsZero():
			w.Phase = membership.Gone
		case pool.object.Status.InfrastructureMachineKind == "" && !r.Gates.Enabled(feature.MachinePoolMachines):
			w.Phase = membership.Serving
		default:
			w.Launching = true
		}
		added[id] = true
		r.addWorker(w)
	}
}

// reservedGroups are the control plane's.
func (r *membershipReconciler) reservedGroups() []string {
	if r.awsCluster == nil {
		return nil
	}
	network := r.awsCluster.Status.NetworkStatus
	return slices.Concat(r.cluster.ListedGroups(), network.APIServerELB.TargetGroupARNs, network.SecondaryAPIServerELB.TargetGroupARNs,
		network.StandbyAPIServerELB.TargetGroupARNs)
}

// awsMachineOf returns nil if the Machine has none.
func awsMachineOf(ctx context.Context, cache client.Reader, m *clusterv1.Machine) (*infrav1.AWSMachine, error) {
	if !reconciler.IsAWS(m.Spec.InfrastructureRef, "AWSMachine") {
		return nil, nil
	}
	return reconciler.Get[*infrav1.AWSMachine](ctx, cache, client.ObjectKey{Namespace: m.Namespace, Name: m.Spec.InfrastructureRef.Name})
}

// poolNameOf returns the AWSMachinePool whose instance a Machine represents, or "".
func poolNameOf(m *clusterv1.Machine, awsMachine *infrav1.AWSMachine) string {
	if awsMachine == nil || machine.HasBootstrap(m) {
		return ""
	}
	return reconciler.PoolOf(awsMachine)
}

func isOnRecord(m *clusterv1.Machine) bool {
	return annotation.WorkerTargetGroups.Has(m) || annotation.WorkerDrainHook.Has(m)
}

func poolHasGroups(pool *expv1.AWSMachinePool) bool {
	return len(pool.Spec.TargetGroupARNs) > 0 || annotation.WorkerTargetGroups.Has(pool)
}

// isAttachable reports that an object has the condition ELBAttached, which has to go with its last group.
func isAttachable(object kube.Object) bool {
	return meta.FindStatusCondition(object.GetConditions(), infrav1.ELBAttachedCondition) != nil
}
