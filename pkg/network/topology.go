package network

import (
	"net/netip"
	"slices"

	"k8s.io/utils/ptr"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/internal/lists"
)

// Topology is the network as the other domains need to know it. An empty id means "not there yet".
type Topology struct {
	// VPCID is set once the spec records the VPC; FoundVPCID is the id for the spec to record.
	VPCID      string
	FoundVPCID string
	CIDR       netip.Prefix
	Managed    bool
	GatewayID  string
	// Subnets are the cluster's, in the spec's order. Unlisted are the rest of the VPC's.
	Subnets  []Subnet
	Unlisted []Subnet
	// NATAddresses are those from which private subnets reach the internet.
	NATAddresses []netip.Addr
	// NATAddressesPending is true while there are more to come.
	NATAddressesPending bool
	// NATAddressesLeaving are those of NATAddresses whose gateways are about to be deleted.
	NATAddressesLeaving []netip.Addr
	// Known is false if the spec cannot be matched to AWS. Nothing may be planned from such a topology.
	Known bool
}

// Subnet is one subnet of the VPC.
type Subnet struct {
	// Name is the subnet's id in the spec.
	Name   string
	ID     string
	Zone   string
	CIDR   netip.Prefix
	Public bool
	// Secondary subnets are for Pods, and get no instance or load balancer.
	Secondary    bool
	RouteTableID string
	NATGatewayID string
}

// Usable returns the public or the private subnets that may contain instances and load balancers.
func (t Topology) Usable(public bool) []Subnet {
	return slices.DeleteFunc(slices.Clone(t.Subnets), func(s Subnet) bool { return s.Secondary || s.Public != public || infrav1.IsEdgeZone(s.Zone) })
}

// Find looks a subnet of the VPC up by AWS's id or by its id in the spec.
func (t Topology) Find(id string) (Subnet, bool) {
	found := lists.First(slices.Concat(t.Subnets, t.Unlisted), func(s Subnet) bool { return s.ID == id || s.Name == id })
	return ptr.Deref(found, Subnet{}), found != nil
}

// PrivateZones returns the zones in which machines can be placed, in order.
func (t Topology) PrivateZones() []string { return zonesOf(t.Usable(false)) }

func zonesOf(subnets []Subnet) []string {
	return lists.SortedSet(lists.Map(subnets, func(s Subnet) string { return s.Zone }))
}
