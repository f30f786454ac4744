package network

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/naming"
	"example.com/ballast/v3/pkg/plan"
)

const (
	tableKind = "route table"
	routeKind = "default route"
)

func (p *planner) planRoutes(natsByZone natsByZone) {
	spare := slices.DeleteFunc(slices.Clone(p.o.tables), func(t routeTable) bool { return len(t.associations) > 0 || !p.isOurs(t.resource) })
	settled := true
	for _, s := range p.topology.Subnets {
		if !p.routesAreOurs(s) {
			continue
		}
		tags := p.tags(p.d.Owner.Name("rt", role(s.Public), s.Zone)).With(naming.Tags{p.d.Owner.CloudProviderTag(): naming.Owned})
		table := p.o.ownTable(s.ID)
		if table == nil {
			settled = false
			table = p.provideTable(s, tags, &spare)
		} else if len(table.associations) == 1 {
			p.retag(tableKind, table.id, table.resource, tags)
		}
		if !s.Public && p.d.NAT == infrav1.NATGatewaysNone {
			p.removeNATRoute(s, *table)
		} else {
			p.planDefaultRoute(s, *table, natsByZone[s.Zone])
		}
	}
	if settled {
		for _, table := range spare {
			p.deleteTable(plan.Leftovers, table, "")
		}
	}
}

// routesAreOurs is false for someone else's subnet, for ours once someone has given it their table, and in an edge zone.
func (p *planner) routesAreOurs(s Subnet) bool {
	if infrav1.IsEdgeZone(s.Zone) {
		return false
	}
	if have := p.o.subnet(s.ID); have != nil && !p.d.Owner.Owns(have.tags) {
		return false
	}
	table := p.o.ownTable(s.ID)
	return table == nil || p.d.Owner.Owns(table.tags)
}

// provideTable associates a subnet with the spare table that was made for it, or with a new one.
func (p *planner) provideTable(s Subnet, tags naming.Tags, spare *[]routeTable) *routeTable {
	table := routeTable{}
	if i := slices.IndexFunc(*spare, func(t routeTable) bool { return s.ID != "" && t.tags[naming.SubnetTag] == s.ID }); i >= 0 {
		table = (*spare)[i]
		*spare = slices.Delete(*spare, i, i+1)
	} else {
		input := ec2.CreateRouteTableInput{
			VpcId:             new(p.topology.VPCID),
			TagSpecifications: cloud.EC2TagsOnCreate(tags.With(naming.Tags{naming.SubnetTag: s.ID}), ec2types.ResourceTypeRouteTable),
		}
		p.Add(plan.Change{
			Part: RoutesPart, Action: plan.Create, Kind: tableKind, Name: "of " + s.Name, Guarded: true,
			Needs: plan.Unless(s.ID != "", "the subnets"),
			Do: func(ctx context.Context, aws plan.AWS) error {
				input.ClientToken = p.token("route table", s.ID, aws.Attempt)
				_, err := aws.EC2.CreateRouteTable(ctx, &input)
				return err
			},
		})
	}
	p.Add(plan.Change{
		Part: RoutesPart, Action: plan.Update, Kind: tableKind, Name: "of " + s.Name, Detail: "associate with the subnet",
		Needs: plan.Unless(table.id != "", "the route tables"),
		Do:    plan.EC2(cloud.EC2.AssociateRouteTable, &ec2.AssociateRouteTableInput{RouteTableId: &table.id, SubnetId: &s.ID}),
	})
	return &table
}

// planDefaultRoute leaves a working route alone if it leads to something else than a gateway of either kind:
// someone has chosen a firewall or a transit gateway.
func (p *planner) planDefaultRoute(s Subnet, table routeTable, nats []string) {
	targets, via := nats, "the NAT gateways"
	if s.Public {
		targets, via = []string{p.topology.GatewayID}, "the internet gateway"
	}
	have := table.defaultRoute
	if have != nil && !have.blackhole && (have.target == "" || slices.Contains(targets, have.target) || len(table.associations) > 1 || p.keepsRouteForOthers(s, *have)) {
		return
	}
	target := cmp.Or(targets...)
	var gatewayID, natID *string
	if s.Public {
		gatewayID = &target
	} else {
		natID = &target
	}
	change := plan.Change{
		Part: RoutesPart, Action: plan.Create, Kind: routeKind, Name: "of " + s.Name,
		Needs: cmp.Or(plan.Unless(table.id != "", "the route tables"), plan.Unless(target != "", via)),
		Do: plan.EC2(cloud.EC2.CreateRoute, &ec2.CreateRouteInput{
			RouteTableId: &table.id, DestinationCidrBlock: new(anywhere), GatewayId: gatewayID, NatGatewayId: natID,
		}),
	}
	// A broken route is repaired at once: waiting would only prolong the outage.
	if nat := p.o.nat(target); nat != nil && (have == nil || !have.blackhole) {
		change.Detail, change.Needs = "through "+nat.id+" in "+p.zoneOf(*nat), cmp.Or(change.Needs, p.awaitAdmission(*nat))
	} else if target == "" && !s.Public && have != nil {
		change.Detail = "through a new NAT gateway"
	}
	if have != nil {
		p.rerouted = append(p.rerouted, table.id)
		change.Action = plan.Update
		change.Do = plan.EC2(cloud.EC2.ReplaceRoute, &ec2.ReplaceRouteInput{
			RouteTableId: &table.id, DestinationCidrBlock: new(anywhere), GatewayId: gatewayID, NatGatewayId: natID,
		})
	}
	p.Add(change)
}

// removeNATRoute removes a default route to a NAT gateway that is ours or gone. Any other is the user's own route to the internet.
func (p *planner) removeNATRoute(s Subnet, table routeTable) {
	have := table.defaultRoute
	if have == nil || !strings.HasPrefix(have.target, "nat-") {
		return
	}
	nat := p.o.nat(have.target)
	if !have.blackhole && (nat == nil || !p.d.Owner.Owns(nat.tags) || len(table.associations) > 1 || p.keepsRouteForOthers(s, *have)) {
		return
	}
	p.rerouted = append(p.rerouted, table.id)
	p.Add(plan.Change{
		Part: RoutesPart, Action: plan.Delete, Kind: routeKind, Name: "of " + s.Name, Detail: "it leads to " + have.target + ", and natGateways is None",
		Do: plan.EC2(cloud.EC2.DeleteRoute, &ec2.DeleteRouteInput{RouteTableId: &table.id, DestinationCidrBlock: new(anywhere)}),
	})
}

func (p *planner) deleteTable(part plan.Part, table routeTable, needs string) {
	for _, a := range table.associations {
		p.Add(plan.Change{
			Part: part, Action: plan.Delete, Kind: "route table association", Name: a.id, Needs: needs,
			Do: plan.EC2(cloud.EC2.DisassociateRouteTable, &ec2.DisassociateRouteTableInput{AssociationId: &a.id}),
		})
	}
	p.Add(plan.Change{
		Part: part, Action: plan.Delete, Kind: tableKind, Name: table.id, Needs: needs,
		Do: plan.EC2(cloud.EC2.DeleteRouteTable, &ec2.DeleteRouteTableInput{RouteTableId: &table.id}),
	})
}
