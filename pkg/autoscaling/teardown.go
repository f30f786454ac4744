package autoscaling

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	asg "github.com/aws/aws-sdk-go-v2/service/autoscaling"
	asgtypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/aws/aws-sdk-go-v2/service/ec2"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/pkg/bootstrap"
	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/plan"
)

// TearDown deletes the group with its instances, then the launch template and the bootstrap data. It reports whether
// nothing of ours is left.
func TearDown(ctx context.Context, applier *plan.Applier, reader cloud.Reader, d Desired) bool {
	return applier.Complete(ctx, plan.Observing(reader, d, observeForTeardown, planTeardown), GroupPart, TemplatePart)
}

// observeForTeardown reads the bootstrap data only once the group is gone, since a new instance would fetch it.
func observeForTeardown(ctx context.Context, reader cloud.Reader, d Desired) (poolResources, error) {
	found, err := readPoolResources(ctx, reader, d)
	if err != nil || d.Bucket == nil || len(found.groups) > 0 || d.BucketUnchecked && !bootstrap.PoolUsesBucket(d.Spec.Ignition) {
		return found, err
	}
	for _, name := range found.free {
		objects, err := reader.ObjectVersions(ctx, d.Bucket.Name, objectPrefix(name))
		if err != nil && !cloud.IsNotFound(err) && (!cloud.WasRefused(err) || !d.Bucket.BestEffortDeleteObjects) {
			return found, err
		}
		found.objects = append(found.objects, objects...)
	}
	return found, nil
}

func planTeardown(d Desired, found poolResources) (p plan.Plan) {
	for _, g := range found.groups {
		name := aws.ToString(g.AutoScalingGroupName)
		if g.Status != nil {
			p.WaitWhile(GroupPart, cloud.WhileGroup(name, func(asgtypes.AutoScalingGroup) bool { return true }), "group %s and its instances to end", name)
			continue
		}
		p.Add(plan.Change{
			Part: GroupPart, Action: plan.Delete, Kind: groupKind, Name: name,
			Do: plan.AutoScaling(cloud.AutoScaling.DeleteAutoScalingGroup, &asg.DeleteAutoScalingGroupInput{AutoScalingGroupName: &name, ForceDelete: new(true)}),
		})
	}
	if found.disowned != "" {
		p.Note(GroupPart, infrav1.NotOwnedReason, "group %s lacks this cluster's tags, and is left running with its launch template", found.disowned)
	}
	for _, t := range found.templates {
		if name := aws.ToString(t.LaunchTemplateName); name != found.disowned {
			p.Add(plan.Change{
				Part: TemplatePart, Action: plan.Delete, Kind: templateKind, Name: name, Needs: plan.Unless(len(found.groups) == 0, "the group to be deleted"),
				Do: plan.EC2(cloud.EC2.DeleteLaunchTemplate, &ec2.DeleteLaunchTemplateInput{LaunchTemplateId: t.LaunchTemplateId}),
			})
		}
	}
	p.Include(deleteObjects(TemplatePart, d.Bucket, found.objects))
	return p
}
