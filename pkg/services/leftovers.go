package services

import (
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"example.com/ballast/v3/internal/lists"
	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/naming"
)

// leftovers are what Services of a cluster with this name have left in the VPC.
type leftovers struct {
	balancers    []balancer
	targetGroups []targetGroup
	groups       []group
}

func findLeftovers(t Teardown, o *Observed) leftovers {
	named := t.namedGroups()
	return leftovers{
		balancers: lists.Filter(o.balancers, func(b balancer) bool {
			return !t.namesBalancer(b) && (t.isForService(b.tags) || b.arn == "" && t.isMarked(b.tags))
		}),
		targetGroups: lists.Filter(o.targetGroups, func(g targetGroup) bool { return t.isForService(g.tags) }),
		groups:       lists.Filter(o.groups, func(g group) bool { return t.isMarked(g.tags) && g.name != "default" && !slices.Contains(named, g.id) }),
	}
}

// selectedBy returns those that the tasks delete. Classic load balancers go whatever those are, as they do under CAPA.
func (l leftovers) selectedBy(tasks []string, o *Observed) leftovers {
	selected := leftovers{balancers: lists.Filter(l.balancers, func(b balancer) bool { return b.arn == "" || slices.Contains(tasks, balancersTask) })}
	if slices.Contains(tasks, targetGroupsTask) {
		staying := selected.staying(o)
		selected.targetGroups = lists.Filter(l.targetGroups, func(g targetGroup) bool { return !servesAny(g, staying) })
	}
	if slices.Contains(tasks, groupsTask) {
		selected.groups = l.groups
	}
	return selected
}

// staying returns the VPC's other load balancers.
func (l leftovers) staying(o *Observed) []balancer {
	return lists.Filter(o.balancers, func(b balancer) bool {
		return !slices.ContainsFunc(l.balancers, func(listed balancer) bool { return listed.name == b.name && listed.arn == b.arn })
	})
}

func servesAny(g targetGroup, balancers []balancer) bool {
	return slices.ContainsFunc(balancers, func(b balancer) bool { return slices.Contains(g.balancers, b.arn) })
}

func (l leftovers) hasGroup(id string) bool {
	return slices.ContainsFunc(l.groups, func(g group) bool { return g.id == id })
}

func (l leftovers) names() []string {
	var names []string
	for _, b := range l.balancers {
		names = append(names, "load balancer "+b.name)
	}
	for _, g := range l.targetGroups {
		names = append(names, "target group "+g.name)
	}
	for _, g := range l.groups {
		names = append(names, "security group "+g.id)
	}
	slices.Sort(names)
	return names
}

// sameNamedCluster returns a resource that shows, or suggests, another cluster of this name in the VPC, or "". The tags
// of a Service's resources have no namespace, so they could then belong to either cluster.
func sameNamedCluster(t Teardown, o *Observed) string {
	owner := t.owner()
	elsewhere := func(tags naming.Tags) bool { return tags[owner.Tag()] == naming.Owned && !owner.Owns(tags) }
	var signs []string
	for _, g := range o.groups {
		if g.tags[owner.Tag()] == naming.Owned && !t.Groups.Covers(g.id, g.tags) && !slices.Contains(t.namedGroups(), g.id) {
			signs = append(signs, "security group "+g.id)
		}
	}
	for _, b := range o.balancers {
		// The cluster's own are gone by now.
		if b.tags[owner.Tag()] == naming.Owned && !t.namesBalancer(b) && (elsewhere(b.tags) || !t.Groups.ManagedVPC && owner.Claim(b.tags) == naming.Unclaimed) {
			signs = append(signs, "load balancer "+b.name)
		}
	}
	for _, i := range o.instances {
		tags := cloud.FromEC2Tags(i.Tags)
		namespace, _, isMachine := strings.Cut(tags[naming.MachineNameTag], "/")
		if ended := i.State != nil && i.State.Name == ec2types.InstanceStateNameTerminated; !ended && (elsewhere(tags) || isMachine && namespace != owner.Namespace) {
			signs = append(signs, "instance "+aws.ToString(i.InstanceId))
		}
	}
	if len(signs) == 0 {
		return ""
	}
	return slices.Min(signs)
}
