package loadbalancer

import (
	"context"
	"regexp"

	"example.com/ballast/v3/internal/vpcusers"
	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/naming"
)

// serviceTag is on what the cloud controller manager made for a Service.
const serviceTag = "kubernetes.io/service-name"

// otherOwner describes the other cluster, or its Service, whose load balancer or target group has these tags.
func (d Desired) otherOwner(tags naming.Tags) (description string, found bool) {
	if other, found := d.Owner.Other(tags); found || d.Owner.Owns(tags) {
		return other, found
	}
	if cluster, found := tags[vpcusers.BalancerControllerTag]; found && cluster != d.Owner.Cluster {
		return "the AWS Load Balancer Controller of cluster " + cluster, true
	}
	if service, found := tags[serviceTag]; found && tags[d.Owner.CloudProviderTag()] == "" {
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

// awsHost matches the DNS name that AWS gives a load balancer, which is its name, an id and a domain with "elb" in it.
var awsHost = regexp.MustCompile(`^(?:internal-)*([a-z0-9](?:[a-z0-9-]{0,30}[a-z0-9])?)-[a-z0-9]+\.(?:.+\.)?elb\.`)

// readEndpoint finds out whose load balancer the endpoint is, when it is none of ours.
func (o *Observed) readEndpoint(ctx context.Context, aws cloud.Reader, d Desired) error {
	match := awsHost.FindStringSubmatch(cloud.DNSName(d.published))
	if match == nil || d.HasName(match[1]) {
		return nil
	}
	for _, read := range []func(context.Context, cloud.Reader, Desired, string) (*balancer, error){readV2, readClassic} {
		b, err := read(ctx, aws, d, match[1])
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
