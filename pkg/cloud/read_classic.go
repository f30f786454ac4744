package cloud

import (
	"context"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing"
	elbtypes "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing/types"

	"example.com/ballast/v3/internal/lists"
	"example.com/ballast/v3/pkg/naming"
)

// ClassicLoadBalancer returns the classic load balancer of that name, or nil.
func (r Reader) ClassicLoadBalancer(ctx context.Context, name string) (*elbtypes.LoadBalancerDescription, error) {
	if r.shared {
		all, err := r.ClassicLoadBalancers(ctx)
		return lists.First(all, func(b elbtypes.LoadBalancerDescription) bool {
			return strings.EqualFold(aws.ToString(b.LoadBalancerName), name)
		}), err
	}
	out, err := r.clients.ELB.DescribeLoadBalancers(ctx, &elb.DescribeLoadBalancersInput{LoadBalancerNames: []string{name}})
	if err != nil || len(out.LoadBalancerDescriptions) == 0 {
		return nil, unlessNotFound(err)
	}
	return &out.LoadBalancerDescriptions[0], nil
}

// ClassicLoadBalancers lists the region's classic load balancers.
func (r Reader) ClassicLoadBalancers(ctx context.Context) ([]elbtypes.LoadBalancerDescription, error) {
	return cached(r, "classic load balancers", forSyncPeriod, func() ([]elbtypes.LoadBalancerDescription, error) {
		pages := elb.NewDescribeLoadBalancersPaginator(r.clients.ELB, &elb.DescribeLoadBalancersInput{PageSize: aws.Int32(elbPageSize)})
		return allPages(ctx, pages, func(page *elb.DescribeLoadBalancersOutput) []elbtypes.LoadBalancerDescription {
			return page.LoadBalancerDescriptions
		})
	})
}

// ClassicTags returns the tags of classic load balancers by name.
func (r Reader) ClassicTags(ctx context.Context, names []string) (map[string]naming.Tags, error) {
	if r.shared {
		return r.clients.view.classicTags.get(ctx, r.clients.view, names, r.clients.Fresh().ClassicTags)
	}
	byName := make(map[string]naming.Tags, len(names))
	for batch := range slices.Chunk(names, elbTagsPerCall) {
		out, err := r.clients.ELB.DescribeTags(ctx, &elb.DescribeTagsInput{LoadBalancerNames: batch})
		if err != nil {
			return nil, err
		}
		for _, resource := range out.TagDescriptions {
			byName[aws.ToString(resource.LoadBalancerName)] = keyValues(resource.Tags, func(tag elbtypes.Tag) (key, value *string) { return tag.Key, tag.Value })
		}
	}
	return byName, nil
}

// ClassicAttributes reads a classic load balancer's attributes.
func (r Reader) ClassicAttributes(ctx context.Context, name string) (elbtypes.LoadBalancerAttributes, error) {
	return cached(r, "classic attributes of "+name, forDozensOfPeriods, func() (elbtypes.LoadBalancerAttributes, error) {
		out, err := r.clients.ELB.DescribeLoadBalancerAttributes(ctx, &elb.DescribeLoadBalancerAttributesInput{LoadBalancerName: &name})
		if err != nil || out.LoadBalancerAttributes == nil {
			return elbtypes.LoadBalancerAttributes{}, err
		}
		return *out.LoadBalancerAttributes, nil
	})
}

// ClassicInstances lists a classic load balancer's registered instances.
func (r Reader) ClassicInstances(ctx context.Context, name string) ([]elbtypes.InstanceState, error) {
	out, err := r.clients.ELB.DescribeInstanceHealth(ctx, &elb.DescribeInstanceHealthInput{LoadBalancerName: &name})
	if err != nil {
		return nil, err
	}
	return out.InstanceStates, nil
}

// ClassicInstance returns an instance's state even if it is no longer registered, or nil if AWS knows none.
func (r Reader) ClassicInstance(ctx context.Context, name, instanceID string) (*elbtypes.InstanceState, error) {
	out, err := r.clients.ELB.DescribeInstanceHealth(ctx, &elb.DescribeInstanceHealthInput{
		LoadBalancerName: &name, Instances: []elbtypes.Instance{{InstanceId: &instanceID}},
	})
	if Code(err) == "InvalidInstance" {
		return nil, nil
	}
	if err != nil || len(out.InstanceStates) == 0 {
		return nil, err
	}
	return &out.InstanceStates[0], nil
}
