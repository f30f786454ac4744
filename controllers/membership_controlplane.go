package controllers

import (
	"cmp"
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/annotations"
	"sigs.k8s.io/controller-runtime/pkg/client"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/internal/annotation"
	"example.com/ballast/v3/internal/drain"
	"example.com/ballast/v3/internal/reconciler"
	"example.com/ballast/v3/pkg/instance"
	"example.com/ballast/v3/pkg/membership"
)

// startingTime is how long a new machine may take to become healthy before it is no longer polled.
const startingTime = 20 * time.Minute

// member is a control-plane machine as Kubernetes has it.
type member struct {
	membership.Member
	machine *clusterv1.Machine
	// awsMachine is nil if it does not exist.
	awsMachine *infrav1.AWSMachine
	drain      drain.Machine
}

// readMembers returns false if the cluster is paused, is gone, or is not this manager's.
func (r *membershipReconciler) readMembers(ctx context.Context, key client.ObjectKey) (active bool, err error) {
	owner, awsCluster, err := reconciler.ClusterObjects(ctx, r.Store, key)
	if err != nil || !r.isActive(owner, awsCluster) {
		return false, err
	}
	if active, err := r.isActiveLive(ctx, key, owner, awsCluster); !active {
		return false, err
	}
	if r.awsCluster = awsCluster; awsCluster != nil {
		tagged, err := reconciler.ResourceOwner(ctx, r.Store, key, awsCluster)
		if err != nil {
			return false, err
		}
		r.cluster = desireCluster(r.Gates, awsCluster, owner, tagged)
	}

	machines, clusterDeleting := &clusterv1.MachineList{}, owner == nil || !owner.DeletionTimestamp.IsZero()
	if err := r.Store.List(ctx, machines, reconciler.InCluster(key), client.HasLabels{clusterv1.MachineControlPlaneLabel}); err != nil {
		return false, err
	}
	for i := range machines.Items {
		m := member{machine: &machines.Items[i]}
		if ref := m.machine.Spec.InfrastructureRef; reconciler.IsAWS(ref, "AWSMachine") {
			if m.awsMachine, err = reconciler.Get[*infrav1.AWSMachine](ctx, r.Store, client.ObjectKey{Namespace: key.Namespace, Name: ref.Name}); err != nil {
				return false, err
			}
		}
		r.classify(&m, clusterDeleting)
		r.members = append(r.members, m)
	}
	slices.SortFunc(r.members, func(a, b member) int {
		return cmp.Or(a.drain.Deleted.Compare(b.drain.Deleted), cmp.Compare(a.machine.Name, b.machine.Name))
	})
	err = r.readWorkers(ctx, key, clusterDeleting)
	return owner != nil || len(r.members)+len(r.workers) > 0, err
}

// isActive takes nil for an object that is gone. With both gone, no label says which shard's the machines are.
func (r *membershipReconciler) isActive(owner *clusterv1.Cluster, awsCluster *infrav1.AWSCluster) bool {
	switch {
	case owner != nil && (ptr.Deref(owner.Spec.Paused, false) || !reconciler.IsAWS(owner.Spec.InfrastructureRef, "AWSCluster")):
		return false
	case (owner == nil || !owner.DeletionTimestamp.IsZero()) && annotation.Protector(owner, awsCluster) != "": // the endpoint keeps its targets
		return false
	case awsCluster != nil:
		return !annotations.HasPaused(awsCluster) && r.Watches(awsCluster)
	}
	return owner != nil || r.WatchFilter == ""
}

// isActiveLive bypasses the cache. A move pauses the Cluster and then deletes its objects, and the cache may show that in
// another order. Whatever it has yet to show wakes the controller again.
func (r *membershipReconciler) isActiveLive(ctx context.Context, key client.ObjectKey, owner *clusterv1.Cluster, awsCluster *infrav1.AWSCluster) (bool, error) {
	liveOwner, err := reconciler.Get[*clusterv1.Cluster](ctx, r.Store.Live, key)
	if err != nil || (liveOwner == nil) != (owner == nil) {
		return false, err
	}
	if awsCluster != nil {
		if awsCluster, err = reconciler.Get[*infrav1.AWSCluster](ctx, r.Store.Live, client.ObjectKeyFromObject(awsCluster)); awsCluster == nil {
			return false, err
		}
	}
	r.Shared = r.For(awsCluster)
	return r.isActive(liveOwner, awsCluster), nil
}

func (r *membershipReconciler) classify(m *member, clusterDeleting bool) {
	deleted := m.machine.DeletionTimestamp
	m.Name, m.InstanceID = m.machine.Spec.InfrastructureRef.Name, instance.IDOf(m.machine.Spec.ProviderID)
	m.Machine, m.OtherProvider = m.machine.Name, !reconciler.IsAWS(m.machine.Spec.InfrastructureRef, "AWSMachine")
	m.drain = drain.Machine{Paused: annotations.HasPaused(m.machine), ClusterDeleting: clusterDeleting}
	if a := m.awsMachine; a != nil {
		deleted, m.InstanceID = cmp.Or(deleted, a.DeletionTimestamp), cmp.Or(instance.IDOf(a.Spec.ProviderID), m.InstanceID)
		m.drain.Paused, m.drain.InstanceState = m.drain.Paused || annotations.HasPaused(a), a.Status.InstanceState
		m.Starting = r.now.Sub(a.CreationTimestamp.Time) < startingTime
	}
	m.Ready, m.Ended = servesAPI(m.machine), m.InstanceID == "" || m.awsMachine != nil && instanceEnded(m.awsMachine)
	m.drain.Deleted, m.drain.InstanceEnded = annotation.DrainStart(m.machine, ptr.Deref(deleted, metav1.Time{}).Time, r.now), m.Ended
	m.drain.ObserveOnly = r.ObservesOnly()
	if !m.drain.Paused {
		m.Groups, m.Withdrawal = annotation.TargetGroups(m.machine), annotation.DNSWithdrawal.Get(m.machine)
	}
	m.Phase = r.decide(*m).Phase
}

// servesAPI goes by the Node and by the readiness gates, which is where a control plane provider reports the API server.
// The Node alone comes too early, and its own readiness, which waits for a CNI, too late.
func servesAPI(machine *clusterv1.Machine) bool {
	return machine.Status.NodeRef.IsDefined() && !slices.ContainsFunc(machine.Spec.ReadinessGates, func(gate clusterv1.MachineReadinessGate) bool {
		if gate.Polarity == clusterv1.NegativePolarityCondition {
			return !meta.IsStatusConditionFalse(machine.Status.Conditions, gate.ConditionType)
		}
		return !meta.IsStatusConditionTrue(machine.Status.Conditions, gate.ConditionType)
	})
}

// hasEndpoint is true while there is something for machines to join or to leave.
func (r *membershipReconciler) hasEndpoint() bool {
	return r.awsCluster != nil && r.awsCluster.Spec.ControlPlaneEndpoint.Host != "" &&
		(len(r.cluster.ServingBalancers(r.awsCluster.Status)) > 0 || r.cluster.BalancedName() != nil || len(r.cluster.ListedGroups()) > 0 ||
			slices.ContainsFunc(r.members, func(m member) bool { return len(m.Groups) > 0 }))
}

func (r *membershipReconciler) launchedMembers() (members []membership.Member) {
	for _, m := range r.members {
		if m.InstanceID != "" {
			members = append(members, m.Member)
		}
	}
	return members
}

func (r *membershipReconciler) launchingNames() (names []string) {
	for _, m := range r.members {
		if m.InstanceID == "" && m.awsMachine != nil && m.drain.Deleted.IsZero() {
			names = append(names, m.Name)
		}
	}
	return names
}
