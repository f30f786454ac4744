package bucket

import "example.com/ballast/v3/pkg/plan"

// Foresee is the former name of PlanAhead.
//
// Deprecated: use PlanAhead.
func Foresee(d Desired) plan.Plan { return PlanAhead(d) }

// ForeseeEndpoint is the former name of PlanEndpointAhead.
//
// Deprecated: use PlanEndpointAhead.
func ForeseeEndpoint(d Desired, endpoints []Endpoint) plan.Plan {
	return PlanEndpointAhead(d, endpoints)
}
