package network

import (
	"cmp"
	"context"
	"maps"
	"net/netip"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"k8s.io/utils/ptr"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/internal/lists"
	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/naming"
	"example.com/ballast/v3/pkg/plan"
)

const natKind = "NAT gateway"

// natsByZone are the available NAT gateways that each zone's private subnets may use, the preferred one first.
type natsByZone map[string][]string

// natPlan is what planNAT leaves for the routes and for the removal of what is not needed.
type natPlan struct {
	natsByZone natsByZone
	// serving are the gateways of each zone that is to have one, the preferred one first.
	serving map[string][]natGateway
	// settled is true if all those zones have one that works.
	settled bool
	// unreserved are the free addresses that no zone wants.
	unreserved []address
}

func (p *planner) planNAT() natPlan {
	natZones := p.natZones()
	pool := p.newAddressPool()
	n := natPlan{natsByZone: natsByZone{}, serving: map[string][]natGateway{}, settled: true}
	var pending []natGateway
	for _, zone := range slices.Compact(slices.Sorted(maps.Values(natZones))) {
		nats := p.natsIn(zone)
		if len(nats) == 0 {
			p.createNAT(zone, pool)
		} else if !nats[0].available() {
			pending = append(pending, nats[0])
		}
		n.serving[zone] = nats
		n.settled = n.settled && len(nats) > 0 && nats[0].available()
	}
	n.unreserved = pool.free
	for _, nat := range pending {
		p.waitForNAT(nat, pending)
	}

	for _, nat := range p.o.nats {
		if !nat.live() {
			continue
		}
		p.addNATAddresses(nat.publicIPs...)
		if eip := p.o.addressOf(nat); eip != nil {
			p.addNATAddresses(eip.ip) // a pending gateway does not show it yet
			p.keepAddress(*eip, p.zoneOf(nat))
		}
	}
	for zone, natZone := range natZones {
		for _, nat := range n.serving[natZone] {
			if nat.available() {
				n.natsByZone[zone] = append(n.natsByZone[zone], nat.id)
			}
		}
	}
	return n
}

// natsIn returns the live gateways in a zone's public subnets: first those that work, then those in use.
// Where there is to be a single one, that is all it returns.
func (p *planner) natsIn(zone string) []natGateway {
	nats := lists.Filter(p.o.nats, func(n natGateway) bool {
		home := p.listed(n.subnetID)
		return n.live() && home != nil && home.Public && home.Zone == zone
	})
	rank := func(n natGateway) int {
		return slices.Index([]bool{n.available() && p.o.isRoutedTo(n.id), n.available(), true}, true)
	}
	slices.SortStableFunc(nats, func(a, b natGateway) int { return cmp.Compare(rank(a), rank(b)) })
	if p.d.NAT == infrav1.NATGatewaysSingle && len(nats) > 1 {
		ours := lists.First(nats, func(n natGateway) bool { return n.available() && p.d.Owner.Owns(n.tags) })
		return []natGateway{*cmp.Or(ours, &nats[0])}
	}
	return nats
}

// listed returns one of the cluster's subnets, or nil.
func (p *planner) listed(subnetID string) *Subnet {
	return lists.First(p.topology.Subnets, func(s Subnet) bool { return subnetID != "" && s.ID == subnetID })
}

func (p *planner) zoneOf(nat natGateway) string {
	return ptr.Deref(p.o.subnet(nat.subnetID), subnet{}).zone
}

func (p *planner) createNAT(zone string, pool *addressPool) {
	home := *lists.First(p.topology.WithIPv4(true), func(s Subnet) bool { return s.Zone == zone })
	eip := p.reserveAddress(zone, pool)
	// The ids of earlier gateways in this subnet give a replacement a client token of its own.
	token := []string{"nat", home.ID}
	for _, nat := range p.o.nats {
		if nat.subnetID == home.ID {
			token = append(token, nat.id)
		}
	}
	name := p.d.Owner.Name("nat")
	tags := p.tags(name).With(naming.Tags{naming.ZoneTag: zone})
	change := plan.Change{
		Part: NATPart, Action: plan.Create, Risk: plan.Harmless, Kind: natKind, Name: name + " in " + zone, Guarded: true,
		Needs: cmp.Or(plan.Unless(home.ID != "", "the subnets"), plan.Unless(p.topology.GatewayID != "", "the internet gateway"),
			plan.Unless(eip != "", "an Elastic IP")),
		Do: func(ctx context.Context, aws plan.AWS) error {
			_, err := aws.EC2.CreateNatGateway(ctx, &ec2.CreateNatGatewayInput{
				SubnetId: &home.ID, AllocationId: &eip, ClientToken: p.token(append(token, aws.Attempt)...),
				TagSpecifications: cloud.EC2TagsOnCreate(tags, ec2types.ResourceTypeNatgateway),
			})
			p.d.Refusals.NoteNATGateway(zone, err)
			return err
		},
	}
	if failed := p.failedNATIn(home.ID); failed != nil {
		change.Detail = "in place of " + failed.id + ", which failed with " + failed.failure
	}
	p.Add(change)
}

// waitForNAT has a new cluster wait for all of its gateways together, since no machine needs one before the others.
func (p *planner) waitForNAT(nat natGateway, pending []natGateway) {
	probe := cloud.WhileNATGateway(nat.id, nat.state)
	if !p.d.Running {
		probe = cloud.WhileAnyNATGateway(lists.Map(pending, natGateway.identifier))
	}
	if failed := p.failedNATIn(nat.subnetID); failed != nil {
		p.WaitWhile(NATPart, probe, "NAT gateway %s, in place of %s, which failed with %s", nat.id, failed.id, failed.failure)
		return
	}
	p.WaitWhile(NATPart, probe, "the NAT gateways to become available")
}

func (p *planner) failedNATIn(subnetID string) *natGateway {
	return lists.First(p.o.nats, func(n natGateway) bool { return n.subnetID == subnetID && n.state == ec2types.NatGatewayStateFailed })
}

func (p *planner) addNATAddresses(ips ...netip.Addr) {
	for _, ip := range ips {
		if i, found := slices.BinarySearchFunc(p.topology.NATAddresses, ip, netip.Addr.Compare); ip.IsValid() && !found {
			p.topology.NATAddresses = slices.Insert(p.topology.NATAddresses, i, ip)
		}
	}
}
