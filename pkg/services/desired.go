// Package services deletes, with a cluster, what its add-ons left: the load balancers, target groups and security groups
// of its Services and Ingresses, the VPC CNI's network interfaces, and GuardDuty's endpoint and group.
package services

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"k8s.io/utils/ptr"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/internal/vpcusers"
	"example.com/ballast/v3/pkg/naming"
	"example.com/ballast/v3/pkg/securitygroup"
)

// The annotations of an AWSCluster that say what is deleted.
const (
	EnabledAnnotation = "aws.cluster.x-k8s.io/external-resource-gc"
	TasksAnnotation   = "aws.cluster.x-k8s.io/external-resource-tasks-gc"
)

// The values of TasksAnnotation.
const (
	balancersTask    = "load-balancer"
	targetGroupsTask = "target-group"
	groupsTask       = "security-group"
)

// Policy says what is deleted. The zero value means everything.
type Policy struct {
	// GateOff is true when the feature gate ExternalResourceGC is off.
	GateOff bool
	// Enabled and Tasks are the annotations, as written.
	Enabled, Tasks string
}

// tasks returns the kinds to delete. A value that is not understood deletes nothing, since it may mean "keep".
func (p Policy) tasks() ([]string, error) {
	if p.GateOff {
		return nil, nil
	}
	if text := strings.ToLower(strings.TrimSpace(p.Enabled)); text != "" {
		enabled, err := strconv.ParseBool(text)
		if err != nil {
			return nil, fmt.Errorf(`the annotation %s is %q: write "true" or "false"`, EnabledAnnotation, p.Enabled)
		}
		if !enabled {
			return nil, nil
		}
	}
	all := []string{balancersTask, targetGroupsTask, groupsTask}
	tasks := strings.Fields(strings.ToLower(strings.ReplaceAll(p.Tasks, ",", " ")))
	for _, task := range tasks {
		if !slices.Contains(all, task) {
			return nil, fmt.Errorf("the annotation %s lists %q: write any of %s", TasksAnnotation, task, strings.Join(all, ", "))
		}
	}
	if len(tasks) == 0 {
		return all, nil
	}
	return tasks, nil
}

// Teardown says whose leftovers to delete.
type Teardown struct {
	// Groups gives the owner and the VPC, and tells the cluster's own groups from those of a cluster of the same name.
	Groups securitygroup.Teardown
	Policy Policy
	// Spec is defaulted. What it names is the user's own, whatever its tags say.
	Spec *infrav1.AWSClusterSpec
}

func (t Teardown) owner() naming.Owner { return t.Groups.Owner }

// isMarked picks what has the cloud controller manager's tag for this cluster's name, and is no provider's own.
func (t Teardown) isMarked(tags naming.Tags) bool {
	_, provided := naming.OwnerOf(tags)
	return tags[t.owner().CloudProviderTag()] == naming.Owned && !provided
}

// isForService also asks for the tag that names the Service.
func (t Teardown) isForService(tags naming.Tags) bool {
	return t.isMarked(tags) && tags["kubernetes.io/service-name"] != ""
}

// isOfBalancerController picks what the AWS Load Balancer Controller made for a cluster of this name.
func (t Teardown) isOfBalancerController(tags naming.Tags) bool {
	_, provided := naming.OwnerOf(tags)
	return tags[vpcusers.BalancerControllerTag] == t.owner().Cluster && !provided
}

func (t Teardown) balancerSpecs() []infrav1.LoadBalancerSpec {
	return []infrav1.LoadBalancerSpec{
		ptr.Deref(t.Spec.ControlPlaneLoadBalancer, infrav1.LoadBalancerSpec{}),
		ptr.Deref(t.Spec.SecondaryControlPlaneLoadBalancer, infrav1.LoadBalancerSpec{}),
	}
}

func (t Teardown) namesBalancer(b balancer) bool {
	return strings.EqualFold(b.DNSName, t.Spec.ControlPlaneEndpoint.Host) ||
		slices.ContainsFunc(t.balancerSpecs(), func(spec infrav1.LoadBalancerSpec) bool { return strings.EqualFold(spec.Name, b.Name) })
}

// namedGroups returns the ids of the security groups in the spec.
func (t Teardown) namedGroups() []string {
	ids := slices.Collect(maps.Values(t.Spec.Network.SecurityGroupOverrides))
	rules := slices.Concat(t.Spec.Network.AdditionalControlPlaneIngressRules, t.Spec.Network.AdditionalNodeIngressRules)
	for _, spec := range t.balancerSpecs() {
		ids, rules = append(ids, spec.AdditionalSecurityGroups...), append(rules, spec.IngressRules...)
	}
	for _, rule := range rules {
		ids = append(ids, rule.SourceSecurityGroupIDs...)
	}
	return ids
}
