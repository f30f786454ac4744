package status

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/annotations"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/internal/lists"
	"example.com/ballast/v3/pkg/cluster"
)

// endpoint follows a client's way from the endpoint to the control plane's targets.
func (s subject) endpoint(c *conditions, m machines) Part {
	p := Part{Kind: "Endpoint", Name: s.address()}
	desired, network := cluster.Desire(s.awsCluster, s.owner), s.awsCluster.Status.NetworkStatus
	ours := !annotations.IsExternallyManaged(s.awsCluster)
	counted := ours && (desired.HasBalancer() || desired.BalancedName() != nil || len(desired.ListedGroups()) > 0)
	// A hosted control plane answers without any machine.
	hosted := m.controlPlane.Total == 0 && s.owner != nil && s.owner.Spec.ControlPlaneRef.IsDefined() && s.owner.Spec.ControlPlaneRef.Kind != "KubeadmControlPlane" &&
		s.probe().Status == metav1.ConditionTrue
	var targets []Part
	if counted = counted && !hosted; counted {
		targets = []Part{s.targets(c, m)}
	}
	s.judgeConnection(&p, c, m, counted)
	if !ours {
		return p
	}

	if name := desired.Spec.ControlPlaneDNS; name != nil {
		record := c.part("DNS name", name.Name, infrav1.DNSReadyCondition)
		record.describe("zone " + name.HostedZoneID)
		if !desired.HasBalancer() {
			record.add(targets...)
			targets = nil
		}
		p.add(record)
	}
	if desired.HasBalancer() {
		p.add(balancer{"Load balancer", infrav1.LoadBalancerReadyCondition, desired.Spec.ControlPlaneLoadBalancer, network.APIServerELB}.part(c, desired.APIPort, targets))
	} else {
		p.report(c.take(infrav1.LoadBalancerReadyCondition)...)
		p.add(targets...)
	}
	if spec := desired.Spec.SecondaryControlPlaneLoadBalancer; spec != nil {
		p.add(balancer{"Secondary load balancer", infrav1.SecondaryLoadBalancerReadyCondition, spec, network.SecondaryAPIServerELB}.part(c, desired.APIPort, nil))
	}
	if standby := network.StandbyAPIServerELB; standby.Name != "" {
		p.add(balancer{"Standby load balancer", infrav1.StandbyLoadBalancerReadyCondition, desired.Spec.ControlPlaneLoadBalancer, standby}.part(c, desired.APIPort, nil))
	}
	for _, arn := range desired.ListedGroups() {
		group := targetGroup(arn)
		group.describe("user-provided")
		p.add(group)
	}
	return p
}

// probe is what Cluster API says of its own connection to the cluster.
func (s subject) probe() metav1.Condition {
	return s.ownerCondition(clusterv1.ClusterRemoteConnectionProbeCondition)
}

// initialized reports that the cluster has had an API server.
func (s subject) initialized(m machines) bool {
	return m.joined || s.owner != nil && ptr.Deref(s.owner.Status.Initialization.ControlPlaneInitialized, false)
}

// judgeConnection adds what Ballast and Cluster API see when they connect. Where no targets are counted, that is all there is to go by.
func (s subject) judgeConnection(p *Part, c *conditions, m machines, counted bool) {
	unreachable, probe := c.take(infrav1.EndpointReachableCondition), s.probe()
	if s.deleting() || !s.initialized(m) {
		if !counted && !s.deleting() && s.provisioned() {
			p.report(s.wait("the first API server", s.created()))
		}
		return
	}
	for _, f := range unreachable {
		if f.Health == Degraded {
			f.Health = Down
		}
		p.report(f)
	}
	switch {
	case probe.Status == metav1.ConditionFalse && m.running > 0 && !m.joined && s.now.Sub(s.created()) < patience: // it has yet to connect
		p.report(findingOf(probe, Progressing))
	case probe.Status == metav1.ConditionFalse && counted: // the fault may be in Cluster API's kubeconfig
		p.report(findingOf(probe, Degraded))
	case probe.Status == metav1.ConditionFalse:
		p.report(findingOf(probe, Down))
	case probe.Status == metav1.ConditionTrue && s.paused():
		p.Health = worst(p.Health, Paused)
	case probe.Status == metav1.ConditionTrue:
		p.Health = worst(p.Health, Healthy)
	case !counted:
		p.report(Finding{Health: Unknown, Reason: "NotProbed", Message: "Ballast keeps no targets for this endpoint, and Cluster API has not said whether it answers"})
	}
}

func (s subject) targets(c *conditions, m machines) Part {
	count := s.awsCluster.Status.ControlPlaneTargets
	p := c.part("Targets", "", infrav1.TargetsRegisteredCondition, infrav1.TargetsDrainedCondition)
	if count.Total > 0 {
		p.Health = worst(p.Health, c.best)
		p.describe(fmt.Sprintf("%d/%d healthy", count.Healthy, count.Total))
	}
	changing, first := m.changing, !s.initialized(m)
	if cause := p.cause(); cause != nil && cause.Health == Progressing { // a new target's checks may pass only after its Node has joined
		changing = max(changing, 1)
		first = first || s.now.Sub(s.created()) < patience && s.probe().Status == metav1.ConditionTrue
	}
	switch {
	case s.deleting(), !s.provisioned() && count.Total == 0 && !s.initialized(m):
	case count.Healthy == 0 && !s.initialized(m) && s.clusters.err != nil:
		p.report(Finding{Health: Unknown, Reason: "NoHealthyTarget", Message: "no API server is healthy, and it is not known whether one ever was"})
	case count.Healthy == 0 && first:
		p.report(s.wait("the first API server", s.created()))
	case count.Total == 0 && (m.running > 0 || s.machines.err != nil || s.awsMachines.err != nil):
		p.report(Finding{Health: Unknown, Reason: "NotCounted", Message: "Ballast has not counted the control plane's targets"})
	case count.Total == 0:
		p.report(Finding{Health: Down, Reason: "NoTargets", Message: "no control-plane machine is left behind the endpoint"})
	case count.Healthy == 0:
		p.report(Finding{Health: Down, Reason: "NoHealthyTarget", Message: "no API server passes its health check"})
	case count.Healthy < count.Total:
		f := Finding{Health: Degraded, Reason: "UnhealthyTargets", Message: fmt.Sprintf("only %d of %d API servers are healthy", count.Healthy, count.Total)}
		if count.Total-count.Healthy <= changing {
			f.Health, f.Message = Progressing, f.Message+", while machines join or leave"
		}
		p.report(f)
	}
	return p
}

// balancer is one of a cluster's load balancers.
type balancer struct {
	kind, condition string
	spec            *infrav1.LoadBalancerSpec
	status          infrav1.LoadBalancerStatus
}

// part takes the listeners from the spec, since the status has none. The load balancer's condition vouches for them.
func (b balancer) part(c *conditions, apiPort int32, targets []Part) Part {
	p := c.part(b.kind, cmp.Or(b.status.Name, b.spec.Name), b.condition)
	p.describe(string(cmp.Or(b.status.LoadBalancerType, b.spec.LoadBalancerType)), string(cmp.Or(b.status.Scheme, b.spec.Scheme)), strings.Join(b.status.AvailabilityZones, " "))
	groups := lists.Map(b.status.TargetGroupARNs, targetGroup)
	if !meta.IsStatusConditionTrue(c.all, b.condition) {
		p.add(groups...)
		p.add(targets...)
		return p
	}
	ports := append([]int32{apiPort}, lists.Map(b.spec.AdditionalListeners, func(l infrav1.AdditionalListener) int32 { return l.Port })...)
	paired := len(groups) == len(ports) // the status has them in the ports' order, but a user's listener may have several
	for i, port := range ports {
		listener := Part{Kind: "Listener", Name: strconv.Itoa(int(port)), Health: c.best}
		if paired {
			groups[i].add(targets...)
			listener.add(groups[i])
		} else {
			listener.add(targets...)
		}
		p.add(listener)
		targets = nil // only those of the API's port are counted
	}
	if !paired {
		p.add(groups...)
	}
	return p
}

// targetGroup has no health of its own.
func targetGroup(arn string) Part {
	_, name, found := strings.Cut(arn, ":targetgroup/")
	if name, _, _ = strings.Cut(name, "/"); !found {
		name = arn
	}
	return Part{Kind: "Target group", Name: name}
}
