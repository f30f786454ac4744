package loadbalancer

import (
	"context"
	"slices"
	"strings"

	"example.com/ballast/v3/internal/validation"
	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/naming"
)

// The tags by which the cloud controller manager and the AWS Load Balancer Controller know what they made.
const (
	serviceTag           = "kubernetes.io/service-name"
	controllerClusterTag = "elbv2.k8s.aws/cluster"
)

// otherOwner describes the cluster or the Service whose load balancer or target group has these tags.
func (d Desired) otherOwner(tags naming.Tags) (description string, found bool) {
	if other, found := d.Owner.Other(tags); found || d.Owner.Owns(tags) {
		return other, found
	}
	if cluster, found := tags[controllerClusterTag]; found {
		return "the AWS Load Balancer Controller of cluster " + cluster, true
	}
	if service, found := tags[serviceTag]; found {
		return "the Service " + service, true
	}
	return "", false
}

// whose describes the owner of a load balancer that is neither the cluster's nor user-provided.
func (d Desired) whose(b balancer) string {
	if other, found := d.otherOwner(b.tags); found {
		return other
	}
	if d.Owner.Owns(b.tags) {
		return "another cluster named " + d.Owner.Cluster + ", in " + b.vpcID
	}
	return "someone else"
}

// isOthers reports whether a target group is another cluster's, and so gets none of our machines. One that our own load
// balancer forwards to is ours for as long as it names no other cluster or namespace, whoever contests the name.
func isOthers(d Desired, o *Observed, g targetGroup) bool {
	if !o.userProvided && o.isAttached(g) {
		d.Owner.Contested = false
	}
	_, found := d.otherOwner(g.tags)
	return found
}

// readEndpoint finds out whose load balancer the endpoint is, when it is none of ours. AWS starts a load balancer's DNS
// name with its name and ends that label with an id.
func (o *Observed) readEndpoint(ctx context.Context, aws cloud.Reader, d Desired) error {
	label, domain, _ := strings.Cut(strings.TrimPrefix(cloud.DNSName(d.published), "internal-"), ".")
	name := label[:max(0, strings.LastIndex(label, "-"))]
	if !slices.Contains(strings.Split(domain, "."), "elb") || !validation.IsLoadBalancerName(name) || d.HasName(name) {
		return nil
	}
	for _, read := range []func(context.Context, cloud.Reader, Desired, string) (*balancer, error){readV2, readClassic} {
		b, err := read(ctx, aws, d, name)
		if err != nil {
			return err
		}
		if b != nil && d.isEndpoint(*b) {
			o.foreign = append(o.foreign, *b)
			return nil
		}
	}
	return nil
}
