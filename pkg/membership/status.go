package membership

import (
	"slices"

	elbv2types "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"
)

// Status is an instance's place behind the endpoint.
type Status struct {
	// Registered is true if it is in every group, and Healthy if the API's groups also send it traffic.
	Registered, Healthy bool
	// Drained is true if no group knows it any more.
	Drained bool
	// Unused is AWS's reason why a registered target can get no traffic, such as a zone that is not served.
	Unused string
}

// HasMembers is false if there is nothing to be a member of.
func (o *Observed) HasMembers() bool {
	return o.name != nil || slices.ContainsFunc(o.groups, func(g group) bool { return !g.unlisted })
}

// StatusOf returns an instance's status.
func (o *Observed) StatusOf(instanceID string) Status {
	hasPrimary := o.name != nil || slices.ContainsFunc(o.groups, func(g group) bool { return !g.Secondary })
	isEndpoint := func(g group) bool { return g.API && (!g.Secondary || !hasPrimary) }
	s := Status{Registered: o.HasMembers(), Healthy: slices.ContainsFunc(o.groups, isEndpoint), Drained: o.sideErr == nil}
	if o.name != nil {
		in := o.name.contains(instanceID)
		s.Registered, s.Healthy, s.Drained = in, in, s.Drained && o.name.drained[instanceID]
	}
	for _, g := range o.groups {
		t, in := g.find(instanceID)
		if g.unlisted {
			s.Drained = s.Drained && !in
			continue
		}
		s.Registered = s.Registered && in
		s.Healthy = s.Healthy && (!isEndpoint(g) || t.healthy())
		s.Drained = s.Drained && !slices.ContainsFunc(g.targets, func(t target) bool { return t.id == instanceID })
		if isEndpoint(g) && t.state == elbv2types.TargetHealthStateEnumUnused {
			s.Unused = t.reason
		}
	}
	return s
}
