package services

import (
	"context"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	elbtypes "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing/types"

	"example.com/ballast/v3/internal/lists"
	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/naming"
)

// Observed is what the cluster's VPC contains. Nothing outside it is ever considered.
type Observed struct {
	balancers    []balancer
	targetGroups []targetGroup
	groups       []group
	// interfaces and instances are read only if a Service left something.
	interfaces []ec2types.NetworkInterface
	instances  []ec2types.Instance
}

type balancer struct {
	name, dnsName string
	// arn is empty for a classic load balancer.
	arn  string
	tags naming.Tags
}

// has reports whether the interface is this load balancer's: "ELB name", or "ELB net/name/id".
func (b balancer) has(eni ec2types.NetworkInterface) bool {
	name, ok := strings.CutPrefix(aws.ToString(eni.Description), "ELB ")
	return ok && (b.arn == "" && name == b.name || strings.HasSuffix(b.arn, ":loadbalancer/"+name))
}

type targetGroup struct {
	name, arn string
	balancers []string
	tags      naming.Tags
}

type group struct {
	id, name        string
	tags            naming.Tags
	ingress, egress []ec2types.IpPermission
}

// Observe reads what Plan needs.
func Observe(ctx context.Context, reader cloud.Reader, t Teardown) (*Observed, error) {
	o, vpcID := &Observed{}, t.Groups.VPCID
	for _, read := range []func(context.Context, cloud.Reader, string) error{o.readV2, o.readClassic, o.readGroups} {
		if err := read(ctx, reader, vpcID); err != nil {
			return nil, err
		}
	}
	if len(findLeftovers(t, o).names()) == 0 {
		return o, nil
	}
	var err error
	if o.interfaces, err = reader.Interfaces(ctx, cloud.InVPC(vpcID)); err != nil {
		return nil, err
	}
	o.instances, err = reader.Instances(ctx, cloud.InVPC(vpcID), cloud.WithTag(t.owner().CloudProviderTag(), naming.Owned))
	return o, err
}

func (o *Observed) readV2(ctx context.Context, reader cloud.Reader, vpcID string) error {
	balancers, err := reader.LoadBalancersIn(ctx, vpcID)
	if err != nil {
		return err
	}
	targetGroups, err := reader.TargetGroups(ctx)
	if err != nil {
		return err
	}
	var arns []string
	for _, b := range balancers {
		o.balancers = append(o.balancers, balancer{name: aws.ToString(b.LoadBalancerName), dnsName: aws.ToString(b.DNSName), arn: aws.ToString(b.LoadBalancerArn)})
		arns = append(arns, aws.ToString(b.LoadBalancerArn))
	}
	for _, g := range targetGroups {
		if aws.ToString(g.VpcId) == vpcID {
			o.targetGroups = append(o.targetGroups, targetGroup{name: aws.ToString(g.TargetGroupName), arn: aws.ToString(g.TargetGroupArn), balancers: g.LoadBalancerArns})
			arns = append(arns, aws.ToString(g.TargetGroupArn))
		}
	}
	tags, err := reader.ELBv2Tags(ctx, arns)
	for i, b := range o.balancers {
		o.balancers[i].tags = tags[b.arn]
	}
	for i, g := range o.targetGroups {
		o.targetGroups[i].tags = tags[g.arn]
	}
	return err
}

func (o *Observed) readClassic(ctx context.Context, reader cloud.Reader, vpcID string) error {
	all, err := reader.ClassicLoadBalancers(ctx)
	if err != nil {
		return err
	}
	inVPC := lists.Filter(all, func(b elbtypes.LoadBalancerDescription) bool { return aws.ToString(b.VPCId) == vpcID })
	names := lists.Map(inVPC, func(b elbtypes.LoadBalancerDescription) string { return aws.ToString(b.LoadBalancerName) })
	tags, err := reader.ClassicTags(ctx, names)
	for i, name := range names {
		o.balancers = append(o.balancers, balancer{name: name, dnsName: aws.ToString(inVPC[i].DNSName), tags: tags[name]})
	}
	return err
}

func (o *Observed) readGroups(ctx context.Context, reader cloud.Reader, vpcID string) error {
	groups, err := reader.SecurityGroups(ctx, cloud.InVPC(vpcID))
	for _, g := range groups {
		o.groups = append(o.groups, group{
			id: aws.ToString(g.GroupId), name: aws.ToString(g.GroupName), tags: cloud.FromEC2Tags(g.Tags),
			ingress: g.IpPermissions, egress: g.IpPermissionsEgress,
		})
	}
	return err
}
