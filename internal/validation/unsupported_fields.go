package validation

import (
	"slices"

	infrav1 "example.com/ballast/v3/api/v1beta2"
)

// UnsupportedField is a field that the schema has, but that does not work yet.
type UnsupportedField struct {
	// Kind is the kind that has the field. Its template has it under spec.template.
	Kind string
	// Path is the field's path, with [] for every entry of a list.
	Path string
	// Why says what is missing.
	Why string
	// Instead says what to do.
	Instead string
	// Governs lists, by their conditions, the parts that are left as they are while a stored object has the field.
	Governs []string
	// Remains is what the field has in AWS that a deletion does not remove.
	Remains string
	// when picks the refused values. Unset, it refuses whatever is set.
	when selection
}

const (
	clusterKind = "AWSCluster"
	machineKind = "AWSMachine"
	poolKind    = "AWSMachinePool"

	noIPv6      = "IPv6 is not supported yet"
	noEdgeZones = "Local Zones and Wavelength Zones are not supported yet"
	removeIt    = "remove it"
	useIPv4CIDR = "remove it, and write IPv4 ranges in cidrBlocks"
)

var (
	narrowIPv6 = selection{"with an IPv6 range other than `::/0`", func(cidr string) bool { return isIPv6(cidr) && cidr != anyIPv6 }}

	theVPC       = []string{infrav1.VpcReadyCondition}
	theNATs      = []string{infrav1.NatGatewaysReadyCondition}
	theSubnets   = []string{infrav1.SubnetsReadyCondition, infrav1.RouteTablesReadyCondition}
	theRules     = []string{infrav1.ClusterSecurityGroupsReadyCondition}
	theBastion   = []string{infrav1.BastionHostReadyCondition}
	theBalancer  = []string{infrav1.LoadBalancerReadyCondition}
	theSecondary = []string{infrav1.SecondaryLoadBalancerReadyCondition}
	theTemplate  = []string{infrav1.LaunchTemplateReadyCondition}
	theOptions   = []string{infrav1.InstanceOptionsReadyCondition}
	// In an IPv6 network each subnet, route table and group has IPv6 counterparts that the spec does not list.
	allWithIPv6 = slices.Concat(theSubnets, theRules, theBastion, theBalancer, theSecondary)
)

// UnsupportedFields is the one list of what admission refuses because it does not work yet.
var UnsupportedFields = []UnsupportedField{
	{Kind: clusterKind, Path: "spec.network.vpc.ipamPool", Why: "IPAM pools are not supported yet", Instead: "remove it, and write a cidrBlock",
		Governs: theVPC},
	{Kind: clusterKind, Path: "spec.network.vpc.elasticIpPool", Why: "public address pools are not supported yet",
		Instead: "remove it to use Amazon's addresses", Governs: slices.Concat(theNATs, theBalancer, theSecondary), Remains: "the load balancer's Elastic IPs"},

	{Kind: clusterKind, Path: "spec.network.vpc.ipv6", Why: noIPv6, Instead: removeIt,
		Governs: allWithIPv6, Remains: "the egress-only internet gateway"},
	{Kind: clusterKind, Path: "spec.network.subnets[].isIpv6", Why: noIPv6, Instead: removeIt,
		Governs: allWithIPv6},
	{Kind: clusterKind, Path: "spec.network.subnets[].ipv6CidrBlock", Why: noIPv6, Instead: removeIt,
		Governs: allWithIPv6},
	{Kind: clusterKind, Path: "spec.network.additionalControlPlaneIngressRules[].ipv6CidrBlocks", Why: noIPv6, Instead: useIPv4CIDR,
		Governs: theRules},
	{Kind: clusterKind, Path: "spec.network.additionalNodeIngressRules[].ipv6CidrBlocks", Why: noIPv6, Instead: useIPv4CIDR,
		Governs: theRules},
	{Kind: clusterKind, Path: "spec.network.nodePortIngressRuleCidrBlocks[]", when: selection{"with an IPv6 range", isIPv6}, Why: noIPv6, Instead: "write an IPv4 range",
		Governs: theRules},
	{Kind: clusterKind, Path: "spec.controlPlaneLoadBalancer.ingressRules[].ipv6CidrBlocks", Why: noIPv6, Instead: useIPv4CIDR,
		Governs: theRules},
	{Kind: clusterKind, Path: "spec.controlPlaneLoadBalancer.targetGroupIPType", when: is(infrav1.TargetGroupIPTypeIPv6),
		Why: noIPv6, Instead: `write "ipv4"`, Governs: theBalancer},
	{Kind: clusterKind, Path: "spec.controlPlaneLoadBalancer.additionalListeners[].targetGroupIPType", when: is(infrav1.TargetGroupIPTypeIPv6),
		Why: noIPv6, Instead: `write "ipv4"`, Governs: theBalancer},
	{Kind: clusterKind, Path: "spec.secondaryControlPlaneLoadBalancer.ingressRules[].ipv6CidrBlocks", Why: noIPv6, Instead: useIPv4CIDR,
		Governs: theRules},
	{Kind: clusterKind, Path: "spec.secondaryControlPlaneLoadBalancer.targetGroupIPType", when: is(infrav1.TargetGroupIPTypeIPv6),
		Why: noIPv6, Instead: `write "ipv4"`, Governs: theSecondary},
	{Kind: clusterKind, Path: "spec.secondaryControlPlaneLoadBalancer.additionalListeners[].targetGroupIPType", when: is(infrav1.TargetGroupIPTypeIPv6),
		Why: noIPv6, Instead: `write "ipv4"`, Governs: theSecondary},
	{Kind: clusterKind, Path: "spec.bastion.allowedCIDRBlocks[]", when: narrowIPv6,
		Why: noIPv6, Instead: "write an IPv4 range", Governs: theBastion},

	{Kind: clusterKind, Path: "spec.network.vpc.carrierGatewayId", Why: noEdgeZones, Instead: removeIt,
		Governs: theSubnets, Remains: "the carrier gateway"},
	{Kind: clusterKind, Path: "spec.network.subnets[].parentZoneName", Why: noEdgeZones, Instead: "remove the subnet",
		Governs: theSubnets},
	{Kind: clusterKind, Path: "spec.network.subnets[].zoneType", when: is(infrav1.ZoneTypeLocalZone, infrav1.ZoneTypeWavelengthZone),
		Why: noEdgeZones, Instead: "remove the subnet", Governs: theSubnets},
	{Kind: clusterKind, Path: "spec.network.subnets[].availabilityZone", when: selection{"with an edge zone", infrav1.IsEdgeZone},
		Why: noEdgeZones, Instead: "write an availability zone, or remove the subnet", Governs: theSubnets},

	{Kind: machineKind, Path: "spec.elasticIpPool", Why: "public address pools are not supported yet",
		Instead: "remove it, and write publicIP: true to use Amazon's addresses", Remains: "the instance's Elastic IP"},
	{Kind: machineKind, Path: "spec.dynamicHostAllocation", Why: "allocating Dedicated Hosts is not supported yet",
		Instead: "remove it, and write the hostID of a host of your own", Remains: "the Dedicated Host"},
	{Kind: machineKind, Path: "spec.ami.eksLookupType", Why: "looking up EKS images is not supported yet",
		Instead: "remove it, and write ami.id"},
	{Kind: machineKind, Path: "spec.assignPrimaryIPv6", when: is(infrav1.ToggleEnabled), Why: noIPv6, Instead: removeIt},
	{Kind: machineKind, Path: "spec.instanceMetadataOptions.httpProtocolIpv6", when: is(infrav1.ToggleEnabled),
		Why: noIPv6, Instead: removeIt, Governs: theOptions},
	{Kind: machineKind, Path: "spec.privateDnsName.enableResourceNameDnsAAAARecord", when: is("true"),
		Why: noIPv6, Instead: removeIt, Governs: theOptions},

	{Kind: poolKind, Path: "spec.awsLaunchTemplate.ami.eksLookupType", Why: "looking up EKS images is not supported yet",
		Instead: "remove it, and write ami.id", Governs: theTemplate},
	{Kind: poolKind, Path: "spec.awsLaunchTemplate.instanceMetadataOptions.httpProtocolIpv6", when: is(infrav1.ToggleEnabled),
		Why: noIPv6, Instead: removeIt, Governs: theTemplate},
	{Kind: poolKind, Path: "spec.awsLaunchTemplate.privateDnsName.enableResourceNameDnsAAAARecord", when: is("true"),
		Why: noIPv6, Instead: removeIt, Governs: theTemplate},
}
