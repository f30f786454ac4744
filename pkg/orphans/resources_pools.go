package orphans

import (
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	asg "github.com/aws/aws-sdk-go-v2/service/autoscaling"
	asgtypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/aws/aws-sdk-go-v2/service/ec2"

	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/plan"
)

// addPools lets each Auto Scaling group stand for its instances: it would replace one that was ended alone.
func (s *resourceBuilder) addPools() {
	for _, g := range s.Pools {
		for _, i := range g.Instances {
			s.userOf[aws.ToString(i.InstanceId)] = poolID(g)
		}
		if poolID(g) == leaving {
			continue
		}
		r := resource{
			kind: poolKind, id: poolID(g), name: aws.ToString(g.AutoScalingGroupName), tags: cloud.FromGroupTags(g.Tags), idle: "no AWSMachinePool names it",
			remove: plan.AutoScaling(cloud.AutoScaling.DeleteAutoScalingGroup, &asg.DeleteAutoScalingGroupInput{AutoScalingGroupName: g.AutoScalingGroupName, ForceDelete: new(true)}),
		}
		for _, subnet := range s.Subnets {
			if id := aws.ToString(subnet.SubnetId); slices.Contains(cloud.GroupSubnets(g), id) { // even with no instance now
				r.vpc = aws.ToString(subnet.VpcId)
				s.users[id], s.users[r.vpc] = append(s.users[id], r.id), append(s.users[r.vpc], r.id)
			}
		}
		s.resources = append(s.resources, r)
	}
}

func poolID(g asgtypes.AutoScalingGroup) string {
	if g.Status != nil {
		return leaving
	}
	return aws.ToString(g.AutoScalingGroupARN)
}

func (s *resourceBuilder) addTemplates() {
	for _, t := range s.Templates {
		r := resource{
			kind: templateKind, id: aws.ToString(t.LaunchTemplateId), name: aws.ToString(t.LaunchTemplateName), idle: "no AWSMachinePool names it",
			remove: plan.EC2(cloud.EC2.DeleteLaunchTemplate, &ec2.DeleteLaunchTemplateInput{LaunchTemplateId: t.LaunchTemplateId}),
		}
		for _, g := range s.Pools {
			if cloud.LaunchesFrom(g, r.id) {
				r.usedBy = append(r.usedBy, poolID(g))
			}
		}
		s.addEC2(r, t.Tags)
	}
}
