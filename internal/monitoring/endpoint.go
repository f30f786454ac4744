package monitoring

import (
	"cmp"
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/annotations"
	"sigs.k8s.io/controller-runtime/pkg/client"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/internal/lists"
	"example.com/ballast/v3/internal/reconciler"
)

// The reasons that no condition gives.
const (
	noTargetsReason        = "NoTargets"
	noHealthyTargetsReason = "NoHealthyTargets"
	unhealthyTargetReason  = "UnhealthyTarget"
)

// addEndpoint adds the worst of the endpoint's problems, so that one outage is one alert.
func (f *fleet) addEndpoint(ctx context.Context, owner *clusterv1.Cluster, awsCluster *infrav1.AWSCluster, state state) error {
	key, object, status := client.ObjectKeyFromObject(owner), "AWSCluster/"+awsCluster.Name, awsCluster.Status
	if annotations.IsExternallyManaged(awsCluster) { // nothing keeps what Ballast may once have written current
		status = infrav1.AWSClusterStatus{}
	}
	add := func(problem problem, why cause) { f.add(problemKey{key, problem, clusterController}, why) }
	if lost := lists.First(status.Conditions, isLost); lost != nil && (state == stateRunning || state == stateCreating) {
		add(endpointLost, cause{object, lost.Type, lost.Reason})
		return nil
	}
	if state != stateRunning {
		return nil
	}
	loss, allLost, err := f.lostInstances(ctx, key)
	if err != nil {
		return err
	}

	targets, balancer := status.ControlPlaneTargets, awsCluster.Spec.ControlPlaneLoadBalancer
	balanced := balancer == nil || balancer.LoadBalancerType != infrav1.LoadBalancerTypeDisabled
	reachable := meta.FindStatusCondition(status.Conditions, infrav1.EndpointReachableCondition)
	// Cluster API's probe decides where no health check does: a DNS name keeps its last addresses, and a hosted control plane has no targets.
	const probe = clusterv1.ClusterRemoteConnectionProbeCondition
	connected, cutOff := meta.IsStatusConditionTrue(owner.Status.Conditions, probe), meta.IsStatusConditionFalse(owner.Status.Conditions, probe)
	switch {
	case allLost && (targets.Healthy == 0 || !connected):
		add(endpointDown, loss)
	case targets.Total > 0 && targets.Healthy == 0:
		add(endpointDown, cause{object: object, reason: noHealthyTargetsReason})
	case targets.Total == 0 && !connected && balanced && !annotations.IsExternallyManaged(awsCluster):
		add(endpointDown, cause{object: object, reason: noTargetsReason})
	case reachable != nil && reachable.Status == metav1.ConditionFalse:
		add(endpointDown, cause{object, reachable.Type, reachable.Reason})
	case cutOff && (targets.Total == 0 || !balanced):
		add(endpointDown, cause{"Cluster/" + owner.Name, probe, infrav1.UnreachableReason})
	case targets.Healthy < targets.Total:
		add(targetsUnhealthy, cmp.Or(loss, cause{object: object, reason: unhealthyTargetReason}))
	}
	return nil
}

func isLost(c metav1.Condition) bool {
	return c.Type == infrav1.LoadBalancerReadyCondition && c.Reason == infrav1.EndpointLostReason
}

// lostInstances names a control-plane machine whose instance has stopped or ended, and reports whether no other runs.
func (f *fleet) lostInstances(ctx context.Context, cluster client.ObjectKey) (first cause, all bool, err error) {
	if !f.lostMachines[cluster] {
		return cause{}, false, nil
	}
	machines := &infrav1.AWSMachineList{}
	err = f.Store.List(ctx, machines, reconciler.InCluster(cluster), client.HasLabels{clusterv1.MachineControlPlaneLabel}, client.UnsafeDisableDeepCopy)
	slices.SortFunc(machines.Items, func(a, b infrav1.AWSMachine) int { return cmp.Compare(a.Name, b.Name) })
	runs := false
	for i := range machines.Items {
		m := &machines.Items[i]
		if reason := lossOf(m); reason != "" {
			first = cmp.Or(first, cause{"AWSMachine/" + m.Name, infrav1.InstanceReadyCondition, reason})
		} else if m.Spec.ProviderID != "" {
			runs = true
		}
	}
	return first, first != cause{} && !runs, err
}

// lossOf returns why a machine's instance no longer runs, or "".
func lossOf(m *infrav1.AWSMachine) string {
	c := unmetCondition(m, infrav1.InstanceReadyCondition)
	if c == nil || !slices.Contains([]string{infrav1.InstanceTerminatedReason, infrav1.InstanceStoppedReason, infrav1.InstanceNotFoundReason}, c.Reason) {
		return ""
	}
	return c.Reason
}
