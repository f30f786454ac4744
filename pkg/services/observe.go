package services

import (
	"context"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"example.com/ballast/v3/internal/lists"
	"example.com/ballast/v3/internal/vpcusers"
	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/naming"
)

// Observed is what the cluster's VPC contains. Nothing outside it is ever considered.
type Observed struct {
	contents     vpcusers.Contents
	targetGroups []targetGroup
	groups       []group
	// endpoints are read only in a VPC of ours, and vpcTags only in another.
	endpoints []ec2types.VpcEndpoint
	vpcTags   naming.Tags
}

type balancer = vpcusers.Balancer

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
	contents, err := vpcusers.Read(ctx, reader, t.Groups.VPCID)
	if err != nil {
		return nil, err
	}
	o := &Observed{contents: contents, groups: lists.Map(contents.Groups, func(g ec2types.SecurityGroup) group {
		return group{
			id: aws.ToString(g.GroupId), name: aws.ToString(g.GroupName), tags: cloud.FromEC2Tags(g.Tags),
			ingress: g.IpPermissions, egress: g.IpPermissionsEgress,
		}
	})}
	if err := o.readTargetGroups(ctx, reader, t.Groups.VPCID); err != nil {
		return nil, err
	}
	if t.Groups.ManagedVPC {
		endpoints, err := reader.VPCEndpoints(ctx, cloud.InVPC(t.Groups.VPCID))
		o.endpoints = lists.Filter(endpoints, func(e ec2types.VpcEndpoint) bool { return !strings.EqualFold(string(e.State), "deleted") })
		return o, err
	}
	vpcs, err := reader.VPCs(ctx, cloud.InVPC(t.Groups.VPCID))
	for _, vpc := range vpcs {
		o.vpcTags = cloud.FromEC2Tags(vpc.Tags)
	}
	return o, err
}

func (o *Observed) readTargetGroups(ctx context.Context, reader cloud.Reader, vpcID string) error {
	targetGroups, err := reader.TargetGroups(ctx)
	if err != nil {
		return err
	}
	for _, g := range targetGroups {
		if aws.ToString(g.VpcId) == vpcID {
			o.targetGroups = append(o.targetGroups, targetGroup{name: aws.ToString(g.TargetGroupName), arn: aws.ToString(g.TargetGroupArn), balancers: g.LoadBalancerArns})
		}
	}
	tags, err := reader.ELBv2Tags(ctx, lists.Map(o.targetGroups, func(g targetGroup) string { return g.arn }))
	for i, g := range o.targetGroups {
		o.targetGroups[i].tags = tags[g.arn]
	}
	return err
}
