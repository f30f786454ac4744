package status

import (
	"cmp"
	"net"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/annotations"
	"sigs.k8s.io/controller-runtime/pkg/client"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/internal/annotation"
	"example.com/ballast/v3/internal/lists"
)

// subject is one cluster that is being judged. Either owner or awsCluster may be nil.
type subject struct {
	*objects
	now        time.Time
	key        client.ObjectKey
	owner      *clusterv1.Cluster
	awsCluster *infrav1.AWSCluster
}

func (s subject) judge() Cluster {
	tree := Part{Kind: "Cluster", Name: s.key.String()}
	c := Cluster{Namespace: s.key.Namespace, Name: s.key.Name, Created: s.created(), Modes: s.modes(), Tree: &tree}
	tree.report(s.ownerFindings()...)
	machines := s.judgeMachines()
	if a := s.awsCluster; a != nil {
		c.Region, c.Endpoint = a.Spec.Region, s.address()
		if targets := a.Status.ControlPlaneTargets; targets.Total > 0 {
			c.Targets = &Count{targets.Healthy, targets.Total}
		}
		conditions := s.conditions()
		endpoint, network := s.endpoint(conditions, machines), s.network(conditions)
		conditions.finish(&tree)
		tree.describe(a.Spec.Region, labelled("account", a.Status.Account))
		tree.add(endpoint, network)
	}
	tree.describe(c.Modes...)
	tree.add(machines.groups...)
	if s.machines.err == nil {
		c.ControlPlane, c.Workers = &machines.controlPlane, &machines.workers
	}
	c.Health, c.Cause = tree.Health, tree.cause()
	return c
}

func (s subject) created() time.Time {
	if s.owner != nil {
		return s.owner.CreationTimestamp.Time
	}
	return s.awsCluster.CreationTimestamp.Time
}

func (s subject) paused() bool { return s.owner != nil && ptr.Deref(s.owner.Spec.Paused, false) }

func (s subject) deleting() bool {
	if s.owner != nil {
		return !s.owner.DeletionTimestamp.IsZero()
	}
	return !s.awsCluster.DeletionTimestamp.IsZero()
}

// ownerCondition returns one of Cluster API's conditions of the Cluster, or the zero value.
func (s subject) ownerCondition(conditionType string) metav1.Condition {
	if s.owner == nil {
		return metav1.Condition{}
	}
	return ptr.Deref(meta.FindStatusCondition(s.owner.Status.Conditions, conditionType), metav1.Condition{})
}

func (s subject) address() string {
	if endpoint := s.awsCluster.Spec.ControlPlaneEndpoint; endpoint.Host != "" {
		return net.JoinHostPort(endpoint.Host, strconv.Itoa(int(endpoint.Port)))
	}
	return ""
}

func (s subject) modes() (modes []string) {
	a := s.awsCluster
	if s.paused() || a != nil && annotations.HasPaused(a) {
		modes = append(modes, "paused")
	}
	if a == nil {
		return modes
	}
	if annotation.ObserveOnly(a) {
		modes = append(modes, "observed only")
	}
	if annotations.IsExternallyManaged(a) {
		modes = append(modes, "externally managed")
	}
	if annotation.EndpointMigration.Get(a).Started() {
		modes = append(modes, "endpoint migrating")
	}
	return modes
}

// ownerFindings say what is missing or unread, and what the Cluster itself is in the midst of.
func (s subject) ownerFindings() (findings []Finding) {
	unread := s.unread()
	if s.pools.err == nil && len(s.pools.byCluster[s.key]) == 0 {
		unread = lists.Without(unread, s.awsPools.unread())
	}
	if len(unread) > 0 {
		kinds := lists.Map(unread, func(u Unread) string { return u.Kind })
		findings = append(findings, Finding{Health: Unknown, Reason: "Unread", Message: "cannot list " + strings.Join(kinds, ", ")})
	}
	if s.owner == nil {
		if s.clusters.err == nil && !s.deleting() {
			findings = append(findings, Finding{Health: Unknown, Reason: infrav1.NotReferencedReason, Message: "no Cluster names the AWSCluster " + s.awsCluster.Name})
		}
		return findings
	}
	if s.paused() {
		findings = append(findings, Finding{Health: Paused, Reason: clusterv1.PausedReason, Message: "the Cluster has spec.paused, so its status is not kept current"})
	}
	ref := s.owner.Spec.InfrastructureRef
	switch {
	case s.deleting():
		if s.awsCluster == nil || s.awsCluster.DeletionTimestamp.IsZero() { // or the AWSCluster says so
			findings = append(findings, deletion(s.owner, s.now))
		}
	case s.awsCluster != nil || s.awsClusters.err != nil:
	case ref.IsDefined():
		findings = append(findings, Finding{Health: Failing, Reason: infrav1.NotFoundReason, Message: "the AWSCluster " + ref.Name + " does not exist: create it, or restore it"})
	default:
		findings = append(findings, Finding{Health: Unknown, Reason: infrav1.WaitingReason, Since: s.created(),
			Message: cmp.Or(s.ownerCondition(clusterv1.ClusterTopologyReconciledCondition).Message, "waiting for the ClusterClass to give the Cluster its infrastructure")})
	}
	return findings
}

// conditions returns the AWSCluster's. Of an externally managed one, only what its manager says of readiness counts.
func (s subject) conditions() *conditions {
	a := s.awsCluster
	if !annotations.IsExternallyManaged(a) {
		return readConditions(a, s.paused(), s.now)
	}
	c := &conditions{best: Healthy}
	if ready := meta.FindStatusCondition(a.Status.Conditions, infrav1.ReadyCondition); ready != nil && ready.Status == metav1.ConditionFalse && s.provisioned() {
		c.findings = append(c.findings, findingOf(*ready, Failing))
	} else if !s.provisioned() {
		c.findings = append(c.findings, s.wait("the AWSCluster's own manager to call it ready", s.created()))
	}
	if !a.DeletionTimestamp.IsZero() {
		c.limit(deletion(a, s.now))
	}
	return c
}

func (s subject) provisioned() bool {
	return s.awsCluster.Status.Ready || ptr.Deref(s.awsCluster.Status.Initialization.Provisioned, false)
}

// wait completes "waiting for".
func (s subject) wait(what string, since time.Time) Finding {
	return Finding{Health: Progressing, Reason: infrav1.WaitingReason, Message: "waiting for " + what, Since: since}.unlessOverdue(s.now)
}

func (s subject) network(c *conditions) Part {
	network := s.awsCluster.Status.NetworkStatus
	p := c.part("Network", cmp.Or(network.VPC.ID, s.awsCluster.Spec.Network.VPC.ID), infrav1.VpcReadyCondition, infrav1.SubnetsReadyCondition,
		infrav1.InternetGatewayReadyCondition, infrav1.EgressOnlyInternetGatewayReadyCondition, infrav1.CarrierGatewayReadyCondition,
		infrav1.NatGatewaysReadyCondition, infrav1.RouteTablesReadyCondition, infrav1.ClusterSecurityGroupsReadyCondition,
		infrav1.IngressRulesEnforcedCondition, infrav1.SecondaryCidrsReadyCondition, infrav1.SharedSubnetsTaggedCondition, infrav1.VpcEndpointsReadyCondition)
	p.describe(network.VPC.CIDRBlock, network.VPC.IPv6CIDRBlock)
	if network.VPC.CIDRBlock != "" && !network.VPC.Managed {
		p.describe("user-provided")
	}
	if bastion := s.awsCluster.Status.Bastion; bastion.ID != "" {
		host := c.part("Bastion", bastion.ID, infrav1.BastionHostReadyCondition)
		host.describe(string(bastion.InstanceState), bastion.PublicIP)
		p.add(host)
	}
	return p
}

func labelled(label, value string) string {
	if value == "" {
		return ""
	}
	return label + " " + value
}
