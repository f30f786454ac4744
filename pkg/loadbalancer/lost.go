package loadbalancer

import (
	"cmp"
	"slices"
	"strings"

	"example.com/ballast/v3/pkg/naming"
)

// mayBeRecreated reports whether a lost load balancer may be made again: no client has to keep its DNS name.
func (d Desired) mayBeRecreated() bool { return d.BehindOwnName || d.IsSecondary() }

// isLost recognises our load balancer once it is gone: its groups may go on naming it for a while.
func (o *Observed) isLost(d Desired, arn string) bool {
	if o.balancer != nil {
		return arn != o.balancer.arn && isNamed(arn, o.balancer.name)
	}
	return !slices.ContainsFunc(o.foreign, func(b balancer) bool { return b.arn == arn }) &&
		slices.ContainsFunc(d.names, func(name string) bool { return isNamed(arn, name) })
}

func isNamed(arn, name string) bool { return strings.Contains(arn, ":loadbalancer/net/"+name+"/") }

// forgetLostBalancer lets a lost load balancer's group be found for its successor.
func (o *Observed) forgetLostBalancer(d Desired, g *targetGroup) {
	live := slices.DeleteFunc(slices.Clone(g.balancers), func(arn string) bool { return o.isLost(d, arn) })
	g.balancers, g.releasing = live, len(live) < len(g.balancers)
}

// leftGroupsBehind reports that a load balancer of this name was the cluster's own: a user-provided one has no group of ours.
func (p *planner) leftGroupsBehind(name string) bool {
	return p.d.BehindOwnName && slices.ContainsFunc(p.o.groups, func(g targetGroup) bool {
		return ownsGroup(p.d, p.o, g) && strings.EqualFold(cmp.Or(g.tags[naming.LoadBalancerTag], g.tags[naming.NameTag]), name)
	})
}

// mayHaveBeenProvided reports whether a missing load balancer may have been the user's. Only a named one can be, and only
// running machines show that there was one at all: a new cluster may have its endpoint from the manifest.
func (p *planner) mayHaveBeenProvided() bool {
	return p.d.BehindOwnName && p.d.spec.Name != "" && len(p.d.MachineZones) > 0
}
