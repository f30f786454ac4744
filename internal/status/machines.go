package status

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/internal/reconciler"
)

// bootTime is how long after its Machine's creation a Node may still be waiting for its network.
const bootTime = 10 * time.Minute

// machine is a Machine with its AWSMachine. Either may be nil.
type machine struct {
	core *clusterv1.Machine
	aws  *infrav1.AWSMachine
}

func (m machine) object() client.Object {
	if m.core != nil {
		return m.core
	}
	return m.aws
}

func (m machine) ended() bool {
	return m.aws != nil && m.aws.Status.InstanceState != "" && m.aws.Status.InstanceState != infrav1.InstanceStateRunning
}

func (m machine) ready() bool {
	return m.core != nil && m.core.DeletionTimestamp.IsZero() && !m.ended() && meta.IsStatusConditionTrue(m.core.Status.Conditions, clusterv1.MachineNodeReadyCondition)
}

// machines are a cluster's control plane, workers and pools.
type machines struct {
	groups                []Part
	controlPlane, workers Count
	// running and changing count the control-plane machines that may be targets, and those that join or leave.
	running, changing int32
	// joined is true if a control-plane machine has a Node.
	joined bool
}

func (c *Count) include(m machine) {
	if c.Total++; m.ready() {
		c.Ready++
	}
}

func (s subject) judgeMachines() (all machines) {
	var controlPlane []Part
	workers, pooled := map[string][]Part{}, map[string][]machine{}
	for _, m := range s.pairMachines() {
		labels := m.object().GetLabels()
		if m.aws != nil && reconciler.PoolOf(m.aws) != "" && s.awsPools.byName[client.ObjectKey{Namespace: s.key.Namespace, Name: reconciler.PoolOf(m.aws)}] != nil {
			pooled[reconciler.PoolOf(m.aws)] = append(pooled[reconciler.PoolOf(m.aws)], m)
			continue
		}
		p := s.machine(m)
		if reconciler.IsControlPlane(m.object()) {
			controlPlane = append(controlPlane, p)
			all.includeControlPlane(m, p)
		} else {
			group := cmp.Or(labels[clusterv1.MachineDeploymentNameLabel], labels[clusterv1.MachinePoolNameLabel])
			workers[group] = append(workers[group], p)
			all.workers.include(m)
		}
	}

	var status clusterv1.ClusterStatus
	if s.owner != nil {
		status = s.owner.Status
	}
	group := Part{Kind: "Control plane"}
	group.report(s.shortfall(&all.controlPlane, ptr.Deref(status.ControlPlane, clusterv1.ClusterControlPlaneStatus{}).DesiredReplicas)...)
	if group.addMembers(controlPlane); group.Health != "" {
		all.groups = append(all.groups, group)
	}
	for _, name := range slices.Sorted(maps.Keys(workers)) {
		group := Part{Kind: "Workers", Name: name}
		group.addMembers(workers[name])
		all.groups = append(all.groups, group)
	}
	all.groups = append(all.groups, s.judgePools(pooled, &all.workers)...)
	if missing := s.shortfall(&all.workers, ptr.Deref(status.Workers, clusterv1.WorkersStatus{}).DesiredReplicas); missing != nil {
		group := Part{Kind: "Workers"}
		group.report(missing...)
		all.groups = append(all.groups, group)
	}
	return all
}

func (all *machines) includeControlPlane(m machine, p Part) {
	all.controlPlane.include(m)
	all.joined = all.joined || m.core != nil && m.core.Status.NodeRef.IsDefined()
	if m.object().GetDeletionTimestamp().IsZero() && !m.ended() && (m.aws == nil || m.aws.Spec.ProviderID != "") {
		all.running++
	}
	if (p.Health == Progressing || p.Health == Deleting) && (m.aws == nil || m.aws.Spec.ProviderID != "") {
		all.changing++
	}
}

// shortfall counts in the machines that Cluster API wants and has not made.
func (s subject) shortfall(count *Count, desired *int32) []Finding {
	missing := ptr.Deref(desired, 0) - count.Total
	if missing <= 0 || s.deleting() || cmp.Or(s.machines.err, s.pools.err, s.awsPools.err) != nil {
		return nil
	}
	count.Total += missing
	var since time.Time
	if scaling := s.ownerCondition(clusterv1.ClusterScalingUpCondition); scaling.Status == metav1.ConditionTrue {
		since = scaling.LastTransitionTime.Time
	}
	f := s.wait(fmt.Sprintf("%d more of %d machines", missing, count.Total), since)
	if f.Health == Failing {
		f.Health = Degraded
	}
	return []Finding{f}
}

func (s subject) pairMachines() (pairs []machine) {
	paired := map[*infrav1.AWSMachine]bool{}
	for _, core := range s.machines.byCluster[s.key] {
		m := machine{core: core}
		if ref := core.Spec.InfrastructureRef; reconciler.IsAWS(ref, "AWSMachine") {
			m.aws = s.awsMachines.byName[referenced(core, ref)]
		}
		pairs, paired[m.aws] = append(pairs, m), true
	}
	for _, aws := range s.awsMachines.byCluster[s.key] {
		if !paired[aws] {
			pairs = append(pairs, machine{aws: aws})
		}
	}
	return pairs
}

func (s subject) machine(m machine) Part {
	p := Part{Kind: "Machine", Name: m.object().GetName()}
	if aws := m.aws; aws != nil {
		p.describe(aws.Spec.InstanceID, string(aws.Status.InstanceState), aws.Spec.InstanceType, aws.Status.FailureDomain)
		if reconciler.PoolOf(aws) == "" { // the pool has the conditions of its instances
			readConditions(aws, s.paused(), s.now).finish(&p)
		} else if late := meta.FindStatusCondition(aws.Status.Conditions, infrav1.NodeJoinedCondition); late != nil && late.Status == metav1.ConditionFalse {
			p.report(findingOf(*late, Degraded))
		}
	}
	switch {
	case m.core == nil && s.machines.err != nil, m.aws == nil && s.awsMachines.err != nil:
		p.Health = worst(p.Health, Unknown)
	case m.core == nil && m.aws.DeletionTimestamp.IsZero():
		p.report(s.wait("a Machine to name this AWSMachine", m.aws.CreationTimestamp.Time))
	case m.aws == nil && m.core.DeletionTimestamp.IsZero() && reconciler.IsAWS(m.core.Spec.InfrastructureRef, "AWSMachine"):
		p.report(s.wait("the AWSMachine "+m.core.Spec.InfrastructureRef.Name+" to exist", m.core.CreationTimestamp.Time))
	}
	if m.core != nil {
		p.describe(m.core.Spec.Version)
		s.judgeNode(&p, m.core)
	}
	return p
}

func (s subject) judgeNode(p *Part, m *clusterv1.Machine) {
	node := meta.FindStatusCondition(m.Status.Conditions, clusterv1.MachineNodeReadyCondition)
	switch {
	case !m.DeletionTimestamp.IsZero():
		if !slices.ContainsFunc(p.Findings, func(f Finding) bool { return f.Reason == infrav1.DeletingReason }) {
			p.report(deletion(m, s.now))
		}
	case s.paused():
		p.Health = worst(p.Health, Paused)
	case !m.Status.NodeRef.IsDefined():
		if len(p.Findings) == 0 || p.Health == Warning { // else the instance is what it waits for
			p.report(s.wait("its Node", m.CreationTimestamp.Time))
		}
	case node == nil:
		p.report(Finding{Health: Unknown, Reason: "NoStatus", Message: "Cluster API has not said whether the Node is ready"})
	case node.Status == metav1.ConditionTrue:
		p.Health = worst(p.Health, Healthy)
	case s.now.Sub(m.CreationTimestamp.Time) < bootTime && node.Status == metav1.ConditionFalse:
		p.report(findingOf(*node, Progressing))
	case node.Status == metav1.ConditionFalse:
		p.report(findingOf(*node, Failing))
	default:
		p.report(findingOf(*node, Unknown))
	}
}
