package cloud

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	elbv2types "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"example.com/ballast/v3/internal/lists"
	"example.com/ballast/v3/pkg/naming"
)

const elbPageSize = 400

// Attributes are the settings of a load balancer or a target group, as ELBv2 keeps them.
type Attributes map[string]string

// LoadBalancer returns the load balancer of that name, or nil.
func (r Reader) LoadBalancer(ctx context.Context, name string) (*elbv2types.LoadBalancer, error) {
	if r.shared {
		all, err := cached(r, "load balancers", forSyncPeriod, func() ([]elbv2types.LoadBalancer, error) { return r.allLoadBalancers(ctx) })
		return lists.First(all, func(b elbv2types.LoadBalancer) bool { return strings.EqualFold(aws.ToString(b.LoadBalancerName), name) }), err
	}
	out, err := r.clients.ELBv2.DescribeLoadBalancers(ctx, &elbv2.DescribeLoadBalancersInput{Names: []string{name}})
	if err != nil || len(out.LoadBalancers) == 0 {
		return nil, unlessNotFound(err)
	}
	return &out.LoadBalancers[0], nil
}

// LoadBalancersIn lists a VPC's load balancers, except classic ones. AWS can only list the whole region's.
func (r Reader) LoadBalancersIn(ctx context.Context, vpcID string) ([]elbv2types.LoadBalancer, error) {
	all, err := r.allLoadBalancers(ctx)
	return lists.Filter(all, func(b elbv2types.LoadBalancer) bool { return aws.ToString(b.VpcId) == vpcID }), err
}

func (r Reader) allLoadBalancers(ctx context.Context) ([]elbv2types.LoadBalancer, error) {
	pages := elbv2.NewDescribeLoadBalancersPaginator(r.clients.ELBv2, &elbv2.DescribeLoadBalancersInput{PageSize: aws.Int32(elbPageSize)})
	return allPages(ctx, pages, func(page *elbv2.DescribeLoadBalancersOutput) []elbv2types.LoadBalancer { return page.LoadBalancers })
}

// Listeners lists a load balancer's listeners.
func (r Reader) Listeners(ctx context.Context, loadBalancerARN string) ([]elbv2types.Listener, error) {
	return cached(r, "listeners of "+loadBalancerARN, forSyncPeriod, func() ([]elbv2types.Listener, error) {
		pages := elbv2.NewDescribeListenersPaginator(r.clients.ELBv2, &elbv2.DescribeListenersInput{LoadBalancerArn: &loadBalancerARN})
		return allPages(ctx, pages, func(page *elbv2.DescribeListenersOutput) []elbv2types.Listener { return page.Listeners })
	})
}

// TargetGroups lists the region's target groups. AWS has no narrower way to find one without a listener.
func (r Reader) TargetGroups(ctx context.Context) ([]elbv2types.TargetGroup, error) {
	return cached(r, "target groups", forSyncPeriod, func() ([]elbv2types.TargetGroup, error) {
		pages := elbv2.NewDescribeTargetGroupsPaginator(r.clients.ELBv2, &elbv2.DescribeTargetGroupsInput{PageSize: aws.Int32(elbPageSize)})
		return allPages(ctx, pages, func(page *elbv2.DescribeTargetGroupsOutput) []elbv2types.TargetGroup { return page.TargetGroups })
	})
}

// ELBv2Tags returns the tags of load balancers, listeners and target groups by ARN. Each kind is read apart, since AWS
// does not say that one call may mix them.
func (r Reader) ELBv2Tags(ctx context.Context, arns []string) (map[string]naming.Tags, error) {
	byARN := make(map[string]naming.Tags, len(arns))
	for _, kind := range lists.SortedSet(lists.Map(arns, elbKind)) {
		tags, err := r.tagsOfOneKind(ctx, lists.Filter(arns, func(arn string) bool { return elbKind(arn) == kind }))
		if err != nil {
			return nil, err
		}
		maps.Copy(byARN, tags)
	}
	return byARN, nil
}

// elbKind returns the type of resource in an ARN, such as "listener", and "" for a classic load balancer's name.
func elbKind(key string) string {
	prefix, _, isARN := strings.Cut(key, "/")
	if !isARN {
		return ""
	}
	return prefix[strings.LastIndex(prefix, ":")+1:]
}

func (r Reader) tagsOfOneKind(ctx context.Context, arns []string) (map[string]naming.Tags, error) {
	if r.shared {
		return r.clients.view.elbv2Tags.get(ctx, r.clients.view, arns, r.clients.Fresh().tagsOfOneKind)
	}
	byARN := make(map[string]naming.Tags, len(arns))
	for batch := range slices.Chunk(arns, elbTagsPerCall) {
		out, err := r.clients.ELBv2.DescribeTags(ctx, &elbv2.DescribeTagsInput{ResourceArns: batch})
		if err != nil {
			return nil, err
		}
		for _, resource := range out.TagDescriptions {
			byARN[aws.ToString(resource.ResourceArn)] = keyValues(resource.Tags, func(tag elbv2types.Tag) (key, value *string) { return tag.Key, tag.Value })
		}
	}
	return byARN, nil
}

// LoadBalancerAttributes reads a load balancer's attributes.
func (r Reader) LoadBalancerAttributes(ctx context.Context, arn string) (Attributes, error) {
	return cached(r, "attributes of "+arn, forDozensOfPeriods, func() (Attributes, error) {
		out, err := r.clients.ELBv2.DescribeLoadBalancerAttributes(ctx, &elbv2.DescribeLoadBalancerAttributesInput{LoadBalancerArn: &arn})
		if err != nil {
			return nil, err
		}
		return keyValues(out.Attributes, func(a elbv2types.LoadBalancerAttribute) (key, value *string) { return a.Key, a.Value }), nil
	})
}

// TargetGroupAttributes reads a target group's attributes.
func (r Reader) TargetGroupAttributes(ctx context.Context, arn string) (Attributes, error) {
	return cached(r, "attributes of "+arn, forDozensOfPeriods, func() (Attributes, error) {
		out, err := r.clients.ELBv2.DescribeTargetGroupAttributes(ctx, &elbv2.DescribeTargetGroupAttributesInput{TargetGroupArn: &arn})
		if err != nil {
			return nil, err
		}
		return keyValues(out.Attributes, func(a elbv2types.TargetGroupAttribute) (key, value *string) { return a.Key, a.Value }), nil
	})
}

// TargetHealth lists a target group's targets, those that are draining included.
func (r Reader) TargetHealth(ctx context.Context, arn string) ([]elbv2types.TargetHealthDescription, error) {
	out, err := r.clients.ELBv2.DescribeTargetHealth(ctx, &elbv2.DescribeTargetHealthInput{TargetGroupArn: &arn})
	if err != nil {
		return nil, err
	}
	return out.TargetHealthDescriptions, nil
}
