package validation

import (
	"cmp"
	"slices"

	infrav1 "example.com/ballast/v3/api/v1beta2"
)

// DefaultAWSClusterSpec fills in defaults and corrects the case of enums. It rewrites no other value, so a GitOps
// tool sees no difference from its manifest. A second call changes nothing.
func DefaultAWSClusterSpec(spec *infrav1.AWSClusterSpec) {
	normalizeEnums(spec)
	normalizeProtocols(spec)
	if spec.IdentityRef == nil {
		spec.IdentityRef = new(DefaultIdentity)
	}
	if !spec.Bastion.DisableIngressRules && len(spec.Bastion.AllowedCIDRBlocks) == 0 {
		spec.Bastion.AllowedCIDRBlocks = []string{anyIPv4, anyIPv6}
	}
	defaultNetwork(&spec.Network)
	if spec.ControlPlaneLoadBalancer == nil {
		spec.ControlPlaneLoadBalancer = &infrav1.LoadBalancerSpec{}
	}
	defaultLoadBalancer(spec.ControlPlaneLoadBalancer)
	if spec.SecondaryControlPlaneLoadBalancer != nil {
		defaultLoadBalancer(spec.SecondaryControlPlaneLoadBalancer)
	}
}

// DefaultIdentity is the identity of a cluster that names none.
var DefaultIdentity = infrav1.IdentityReference{Kind: infrav1.ControllerIdentityKind, Name: infrav1.ControllerIdentityName}

func defaultNetwork(network *infrav1.NetworkSpec) {
	vpc := &network.VPC
	vpc.AvailabilityZoneUsageLimit = cmp.Or(vpc.AvailabilityZoneUsageLimit, new(infrav1.DefaultAvailabilityZoneUsageLimit))
	vpc.AvailabilityZoneSelection = cmp.Or(vpc.AvailabilityZoneSelection, infrav1.ZoneSelectionOrdered)
	vpc.SubnetSchema = cmp.Or(vpc.SubnetSchema, infrav1.SubnetSchemaPreferPrivate)
	if network.CNI == nil {
		network.CNI = &infrav1.CNISpec{CNIIngressRules: []infrav1.CNIIngressRule{
			{Description: "bgp (calico)", Protocol: infrav1.SecurityGroupProtocolTCP, FromPort: 179, ToPort: 179},
			{Description: "IP-in-IP (calico)", Protocol: infrav1.SecurityGroupProtocolIPinIP, FromPort: -1, ToPort: maxPort},
		}}
	}
}

func defaultLoadBalancer(lb *infrav1.LoadBalancerSpec) {
	lb.LoadBalancerType = cmp.Or(lb.LoadBalancerType, infrav1.LoadBalancerTypeNLB)
	lb.Scheme = cmp.Or(lb.Scheme, infrav1.SchemeInternetFacing)
	for i := range lb.AdditionalListeners {
		listener := &lb.AdditionalListeners[i]
		listener.Protocol = cmp.Or(listener.Protocol, infrav1.ProtocolTCP)
	}
}

// keepStoredValues restores what a controller wrote and the user's manifest therefore lacks, so that replacing an
// object with its original manifest loses nothing.
func keepStoredValues(stored, incoming *infrav1.AWSClusterSpec) {
	if was, now := stored.ControlPlaneEndpoint, &incoming.ControlPlaneEndpoint; was.Host != "" {
		now.Host, now.Port = cmp.Or(now.Host, was.Host), cmp.Or(now.Port, was.Port)
	}
	if was, now := stored.Network.VPC, &incoming.Network.VPC; was.ID != "" {
		now.ID, now.CIDRBlock = cmp.Or(now.ID, was.ID), cmp.Or(now.CIDRBlock, was.CIDRBlock)
	}
	// CAPA saved its default layout here. Computed again, it might come out differently.
	recorded := slices.ContainsFunc(stored.Network.Subnets, func(s infrav1.SubnetSpec) bool { return s.ResourceID != "" })
	if recorded && len(incoming.Network.Subnets) == 0 {
		incoming.Network.Subnets = stored.Network.Subnets
	}
	// To CAPA, a manifest with no type meant classic.
	if was := stored.ControlPlaneLoadBalancer; was != nil && was.LoadBalancerType == infrav1.LoadBalancerTypeClassic {
		now := cmp.Or(incoming.ControlPlaneLoadBalancer, &infrav1.LoadBalancerSpec{})
		now.LoadBalancerType = cmp.Or(now.LoadBalancerType, was.LoadBalancerType)
		incoming.ControlPlaneLoadBalancer = now
	}
}
