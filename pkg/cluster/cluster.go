// Package cluster puts the domains that make up an AWSCluster in order: network, security groups, load
// balancer, and the reverse for deletion.
package cluster

import (
	"context"
	"slices"
	"time"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/internal/endpoint"
	"example.com/ballast/v3/internal/lists"
	"example.com/ballast/v3/internal/zones"
	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/dns"
	"example.com/ballast/v3/pkg/loadbalancer"
	"example.com/ballast/v3/pkg/naming"
	"example.com/ballast/v3/pkg/network"
	"example.com/ballast/v3/pkg/plan"
	"example.com/ballast/v3/pkg/securitygroup"
	"example.com/ballast/v3/pkg/services"
)

// RequiredParts are those that a cluster needs to be Ready, in the order in which they are built.
var RequiredParts = slices.Concat(network.Parts, []plan.Part{securitygroup.Part, loadbalancer.Part})

// Desired is all that is asked of a cluster's infrastructure.
type Desired struct {
	Owner naming.Owner
	// Spec is valid and defaulted.
	Spec *infrav1.AWSClusterSpec
	// APIPort is the endpoint's port.
	APIPort     int32
	AppliedTags network.AppliedTags
	// MarkSharedSubnets tags the user's own subnets for the cloud controller manager.
	MarkSharedSubnets bool
	// MachineZones are the zones of the running control-plane machines.
	MachineZones []string
	// RecordedBuckets is the stored value of annotation.Buckets.
	RecordedBuckets string
	// Services says which of the resources that Services left are deleted with the cluster.
	Services services.Policy
	// RecordedSecondaries is the stored value of annotation.SecondaryLoadBalancers.
	RecordedSecondaries string
	// RecordedNames is the value of annotation.DNSNames.
	RecordedNames Names
	// Propagation is the value of annotation.DNSPropagation, which ConvergeNames updates. If it is set, so is Now, and the
	// name is not ready before its alias has spread.
	Propagation *dns.Propagation
	Now         func() time.Time
	// Refusals is the value of annotation.RefusedZones, which Converge adds to. If it is nil, no zone is given up.
	Refusals *zones.Refusals

	migration         endpoint.Migration
	externallyManaged bool
	recorder          *recorder
}

// Found is what a reconcile read. A nil field is unknown, which is not the same as absent.
type Found struct {
	Network   *network.Topology
	Groups    securitygroup.Groups
	Balancer  *infrav1.LoadBalancerStatus
	Secondary *infrav1.LoadBalancerStatus
	Standby   *infrav1.LoadBalancerStatus
	Bastion   *infrav1.BastionStatus
	// Subnets are the network's that machines can be placed in. In a dry run those that it would create count too.
	Subnets []network.Subnet
}

// Converge makes every change that can be made now. A domain that fails or waits blocks only what needs it.
func Converge(ctx context.Context, applier *plan.Applier, aws cloud.Reader, d Desired) Found {
	var found Found
	d = d.withRecorder()
	if found.Network = convergeNetwork(ctx, applier, aws, d); found.Network == nil {
		applier.Report.Depend(plan.Tagging, "the network")
		return found
	}
	found.Subnets = lists.Filter(found.Network.Subnets, func(s network.Subnet) bool { return s.ID != "" || applier.Preview != nil })
	groups := convergeSecurityGroups(ctx, applier, aws, d, *found.Network)
	found.Groups = groups.found
	found.Balancer = convergeBalancer(ctx, applier, aws, d, found)
	d.recordSpec(ctx, applier, aws)
	found.Secondary = convergeSecondary(ctx, applier, aws, d, found)
	found.Standby = convergeStandby(ctx, applier, aws, d, found)
	convergePaths(ctx, applier, aws, d, groups, found)
	convergeBucket(ctx, applier, aws, d, *found.Network)
	if found.Groups != nil {
		found.Bastion = convergeBastion(ctx, applier, aws, d.bastion(*found.Network, found.Groups))
		d.recorder.report(found.Groups)
	}
	return found
}

func convergeNetwork(ctx context.Context, applier *plan.Applier, aws cloud.Reader, d Desired) *network.Topology {
	desired := d.network()
	var topology network.Topology
	parts := slices.Concat(network.Parts, desired.OptionalParts(), []plan.Part{network.RangesPart, network.SharedSubnetsPart, plan.Tagging, plan.Leftovers})
	read := applier.Converge(ctx, parts, plan.Observing(aws, desired, network.NewObserver(), plan.Into(&topology, network.Plan)))
	if !read || !topology.Known {
		return nil
	}
	return &topology
}

func convergeBalancer(ctx context.Context, applier *plan.Applier, aws cloud.Reader, d Desired, found Found) *infrav1.LoadBalancerStatus {
	if !d.HasBalancer() {
		applier.Report.Cover(loadbalancer.Part)
		return &infrav1.LoadBalancerStatus{}
	}
	return convergeOneBalancer(ctx, applier, aws, d.Balancer(*found.Network), found, loadbalancer.Plan)
}

func convergeOneBalancer(
	ctx context.Context, applier *plan.Applier, aws cloud.Reader, desired loadbalancer.Desired, found Found,
	planFor func(loadbalancer.Desired, *loadbalancer.Observed) (plan.Plan, infrav1.LoadBalancerStatus),
) *infrav1.LoadBalancerStatus {
	var status infrav1.LoadBalancerStatus
	desired.OwnGroup = balancerGroup(found.Groups)
	parts := []plan.Part{desired.Part, plan.Tagging, plan.Leftovers}
	if !applier.Converge(ctx, parts, plan.Observing(aws, desired, loadbalancer.Observe, plan.Into(&status, planFor))) {
		return nil
	}
	return &status
}

func balancerGroup(groups securitygroup.Groups) string {
	return groups[infrav1.SecurityGroupAPIServerLB].ID
}

// HasBalancer is false when the user provides the endpoint by other means.
func (d Desired) HasBalancer() bool {
	return d.Spec.ControlPlaneLoadBalancer.LoadBalancerType != infrav1.LoadBalancerTypeDisabled
}

// Balancer returns the desired load balancer in a network.
func (d Desired) Balancer(topology network.Topology) loadbalancer.Desired {
	desired := loadbalancer.Desire(d.Owner, d.Spec, d.APIPort)
	desired.BehindOwnName = d.NameIsEndpoint()
	return d.placed(desired, topology)
}

func (d Desired) placed(desired loadbalancer.Desired, topology network.Topology) loadbalancer.Desired {
	desired.Tags, desired.Network, desired.MachineZones = d.tags(), topology, d.MachineZones
	desired.ExternallyManaged, desired.AddressPool, desired.Refusals = d.externallyManaged, d.Spec.Network.VPC.ElasticIPPool, d.Refusals
	return desired
}

func (d Desired) network() network.Desired {
	desired := network.Desire(d.Owner, d.Spec, d.AppliedTags)
	desired.MarkSharedSubnets, desired.Refusals = d.MarkSharedSubnets, d.Refusals
	return desired
}

func (d Desired) tags() naming.UserTags {
	return naming.UserTags{Wanted: naming.Tags(d.Spec.AdditionalTags), Applied: d.AppliedTags.All}
}
