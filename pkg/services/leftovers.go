package services

import (
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"example.com/ballast/v3/internal/lists"
	"example.com/ballast/v3/internal/vpcusers"
	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/naming"
)

// leftovers are what the add-ons of a cluster with this name have left in the VPC.
type leftovers struct {
	balancers    []balancer
	targetGroups []targetGroup
	groups       []group
	interfaces   []ec2types.NetworkInterface
}

func findLeftovers(t Teardown, o *Observed) leftovers {
	named := t.namedGroups()
	return leftovers{
		balancers: lists.Filter(o.contents.Balancers, func(b balancer) bool {
			return !t.namesBalancer(b) && (t.isForService(b.Tags) || t.isOfBalancerController(b.Tags) && b.ARN != "" || b.ARN == "" && t.isMarked(b.Tags))
		}),
		targetGroups: lists.Filter(o.targetGroups, func(g targetGroup) bool { return t.isForService(g.tags) || t.isOfBalancerController(g.tags) }),
		groups: lists.Filter(o.groups, func(g group) bool {
			return (t.isMarked(g.tags) || t.isOfBalancerController(g.tags)) && g.name != "default" && !slices.Contains(named, g.id)
		}),
		interfaces: lists.Filter(o.contents.Interfaces, func(eni ec2types.NetworkInterface) bool {
			// The CNI sets the tag only if it is told the cluster's name.
			cluster := cloud.FromEC2Tags(eni.TagSet)[vpcusers.CNIClusterTag]
			return o.contents.LeftByCNI(eni) && (cluster == t.owner().Cluster || hasOwnGroup(t, o, eni))
		}),
	}
}

// hasOwnGroup shows whose node an interface served, whatever other clusters are named.
func hasOwnGroup(t Teardown, o *Observed, eni ec2types.NetworkInterface) bool {
	return slices.ContainsFunc(o.groups, func(g group) bool {
		return t.Groups.Covers(g.id, g.tags) && slices.ContainsFunc(eni.Groups, func(used ec2types.GroupIdentifier) bool { return aws.ToString(used.GroupId) == g.id })
	})
}

// selectedBy returns those that the tasks delete. Classic load balancers go whatever those are, as they do under CAPA.
func (l leftovers) selectedBy(tasks []string, o *Observed) leftovers {
	selected := leftovers{balancers: lists.Filter(l.balancers, func(b balancer) bool { return b.ARN == "" || slices.Contains(tasks, balancersTask) })}
	if slices.Contains(tasks, targetGroupsTask) {
		staying := selected.staying(o)
		selected.targetGroups = lists.Filter(l.targetGroups, func(g targetGroup) bool { return !servesAny(g, staying) })
	}
	if slices.Contains(tasks, groupsTask) {
		selected.groups, selected.interfaces = l.groups, l.interfaces
	}
	return selected
}

// staying returns the VPC's other load balancers.
func (l leftovers) staying(o *Observed) []balancer {
	return lists.Filter(o.contents.Balancers, func(b balancer) bool {
		return !slices.ContainsFunc(l.balancers, func(listed balancer) bool { return listed.Name == b.Name && listed.ARN == b.ARN })
	})
}

func servesAny(g targetGroup, balancers []balancer) bool {
	return slices.ContainsFunc(balancers, func(b balancer) bool { return slices.Contains(g.balancers, b.ARN) })
}

func (l leftovers) hasGroup(id string) bool {
	return slices.ContainsFunc(l.groups, func(g group) bool { return g.id == id })
}

func (l leftovers) names() []string {
	var names []string
	for _, b := range l.balancers {
		names = append(names, "load balancer "+b.Name)
	}
	for _, g := range l.targetGroups {
		names = append(names, "target group "+g.name)
	}
	for _, g := range l.groups {
		names = append(names, "security group "+g.id)
	}
	for _, eni := range l.interfaces {
		names = append(names, "network interface "+aws.ToString(eni.NetworkInterfaceId))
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
	if o.vpcTags[owner.Tag()] == naming.Owned {
		signs = append(signs, "the owner tag of the VPC")
	}
	for _, g := range o.groups {
		unexplained := g.tags[owner.Tag()] == naming.Owned && !t.Groups.Covers(g.id, g.tags) && !slices.Contains(t.namedGroups(), g.id)
		if unexplained || elsewhere(g.tags) || g.tags["aws:eks:cluster-name"] == owner.Cluster {
			signs = append(signs, "security group "+g.id)
		}
	}
	for _, b := range o.contents.Balancers {
		// The cluster's own are gone by now.
		if b.Tags[owner.Tag()] == naming.Owned && (elsewhere(b.Tags) || !t.namesBalancer(b) && !t.Groups.ManagedVPC && owner.Claim(b.Tags) == naming.Unclaimed) {
			signs = append(signs, "load balancer "+b.Name)
		}
	}
	for _, i := range o.contents.Instances {
		tags := cloud.FromEC2Tags(i.Tags)
		namespace, _, isMachine := strings.Cut(tags[naming.MachineNameTag], "/")
		if elsewhere(tags) || tags[owner.CloudProviderTag()] == naming.Owned && isMachine && namespace != owner.Namespace {
			signs = append(signs, "instance "+aws.ToString(i.InstanceId))
		}
	}
	if len(signs) == 0 {
		return ""
	}
	return slices.Min(signs)
}
