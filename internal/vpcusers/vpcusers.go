// Package vpcusers finds who is in a VPC, so that nothing is taken from under them.
package vpcusers

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"example.com/ballast/v3/internal/lists"
	"example.com/ballast/v3/pkg/naming"
	"example.com/ballast/v3/pkg/plan"
)

// The tags in which add-ons name their cluster.
const (
	BalancerControllerTag = "elbv2.k8s.aws/cluster"
	CNIClusterTag         = "cluster.k8s.amazonaws.com/name"
)

// Activity says what a user needs of the network.
type Activity int

const (
	// Running users need their subnets and their way out.
	Running Activity = iota
	// Idle users, such as an endpoint's interfaces, only take up room in a subnet.
	Idle
	// Leaving users are the interfaces of a deleted load balancer, which go by themselves.
	Leaving
)

// User is an instance, a load balancer, any other network interface but a NAT gateway's, or another cluster's security
// group, which shows a cluster that has no instance at the moment.
type User struct {
	// ID is set for a network interface.
	ID       string
	Name     string
	Subnets  []string
	Activity Activity
	// cluster is zero if the tags name none, and has no namespace if they give none.
	cluster naming.Owner
}

// Users are those of one VPC.
type Users []User

// That returns the users with one of these activities.
func (users Users) That(activities ...Activity) Users {
	return lists.Filter(users, func(u User) bool { return slices.Contains(activities, u.Activity) })
}

// In returns the users of a subnet.
func (users Users) In(subnetID string) Users {
	return lists.Filter(users, func(u User) bool { return slices.Contains(u.Subnets, subnetID) })
}

// Besides leaves out a cluster's own.
func (users Users) Besides(owner naming.Owner) Users {
	return lists.Filter(users, func(u User) bool {
		return u.cluster.Cluster != owner.Cluster || cmp.Or(u.cluster.Namespace, owner.Namespace) != owner.Namespace
	})
}

// String names the clusters first, each with one thing of its own, so that a cluster that scales rarely changes the text.
func (users Users) String() string {
	examples := map[string]string{}
	var rest []string
	for _, u := range users {
		if cluster := path.Join(u.cluster.Namespace, u.cluster.Cluster); cluster == "" {
			rest = append(rest, u.Name)
		} else if examples[cluster] == "" || u.Name < examples[cluster] {
			examples[cluster] = u.Name
		}
	}
	clusters := lists.Map(slices.Sorted(maps.Keys(examples)), func(cluster string) string { return "cluster " + cluster + " (" + examples[cluster] + ")" })
	return plan.List(append(clusters, lists.SortedSet(rest)...))
}

func clusterOf(tags naming.Tags) naming.Owner {
	if owner, tagged := naming.OwnerOf(tags); tagged {
		machineNamespace, _, _ := strings.Cut(tags[naming.MachineNameTag], "/")
		owner.Namespace = cmp.Or(owner.Namespace, machineNamespace)
		return owner
	}
	for _, key := range tags.Keys() {
		if name, ok := strings.CutPrefix(key, naming.Owner{}.CloudProviderTag()); ok && tags[key] == naming.Owned {
			return naming.Owner{Cluster: name}
		}
	}
	return naming.Owner{Cluster: cmp.Or(tags[BalancerControllerTag], tags[CNIClusterTag])}
}
