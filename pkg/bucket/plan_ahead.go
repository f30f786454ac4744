package bucket

import (
	"slices"

	"example.com/ballast/v3/pkg/plan"
)

// PlanAhead returns the changes for a dry run of a cluster whose account is not known yet, so that its bucket cannot be
// read.
func PlanAhead(d Desired) plan.Plan {
	p := Plan(d, &Observed{name: d.Spec.Name, status: absent})
	p.Changes[0].Detail = "unless it exists"
	if d.Network.Managed {
		p.Include(PlanEndpointAhead(d, nil))
	}
	return p
}

// PlanEndpointAhead is PlanEndpoint for a network in which some subnets have no route table of their own yet.
func PlanEndpointAhead(d Desired, endpoints []Endpoint) plan.Plan {
	d.Network.Subnets = slices.Clone(d.Network.Subnets)
	for i, subnet := range d.Network.Subnets {
		if subnet.RouteTableID == "" {
			d.Network.Subnets[i].RouteTableID = "the route table of " + subnet.Name
		}
	}
	return PlanEndpoint(d, endpoints)
}
