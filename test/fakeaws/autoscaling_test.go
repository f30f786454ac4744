package fakeaws

import (
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("An Auto Scaling group", func() {
	var template *string
	name := new("pool")
	states := func() []types.LifecycleState {
		return convert(must(asgc.DescribeAutoScalingGroups(ctx, &autoscaling.DescribeAutoScalingGroupsInput{})).AutoScalingGroups[0].Instances,
			func(i types.Instance) types.LifecycleState { return i.LifecycleState })
	}
	data := func(kind ec2types.InstanceType) *ec2types.RequestLaunchTemplateData {
		return &ec2types.RequestLaunchTemplateData{
			ImageId: new(fake.AddImage(Image{Name: "node"})), InstanceType: kind, SecurityGroupIds: []string{*must(newGroup(string(kind))).GroupId},
			BlockDeviceMappings: []ec2types.LaunchTemplateBlockDeviceMappingRequest{{DeviceName: new("/dev/sdb"), Ebs: &ec2types.LaunchTemplateEbsBlockDeviceRequest{VolumeSize: aws.Int32(8), DeleteOnTermination: new(true)}}},
			TagSpecifications:   []ec2types.LaunchTemplateTagSpecificationRequest{{ResourceType: "instance", Tags: []ec2types.Tag{{Key: new("a"), Value: new("b")}}}},
		}
	}
	create := func() (*autoscaling.CreateAutoScalingGroupOutput, error) {
		return asgc.CreateAutoScalingGroup(ctx, &autoscaling.CreateAutoScalingGroupInput{
			AutoScalingGroupName: name, MinSize: aws.Int32(1), MaxSize: aws.Int32(2), VPCZoneIdentifier: &subs[0], Tags: []types.Tag{{Key: new("a"), Value: new("b")}},
			LaunchTemplate:                 &types.LaunchTemplateSpecification{LaunchTemplateId: template, Version: new("$Latest")},
			LifecycleHookSpecificationList: []types.LifecycleHookSpecification{{LifecycleHookName: new("wait"), LifecycleTransition: new(terminating), HeartbeatTimeout: aws.Int32(60)}},
		})
	}
	refresh := func() (*autoscaling.StartInstanceRefreshOutput, error) {
		return asgc.StartInstanceRefresh(ctx, &autoscaling.StartInstanceRefreshInput{AutoScalingGroupName: name})
	}
	BeforeEach(func() {
		start(Options{})
		template = must(ec2c.CreateLaunchTemplate(ctx, &ec2.CreateLaunchTemplateInput{LaunchTemplateName: name, LaunchTemplateData: data("t3.large")})).LaunchTemplate.LaunchTemplateId
		must(create())
	})

	It("is made once, and keeps an instance that leaves until its hook times out", func() {
		Expect(code(create())).To(Equal("AlreadyExists"))
		Expect(must(asgc.DescribeLifecycleHooks(ctx, &autoscaling.DescribeLifecycleHooksInput{AutoScalingGroupName: name})).LifecycleHooks).To(HaveLen(1))
		must(refresh())
		Expect(code(refresh())).To(Equal("InstanceRefreshInProgress"))
		Expect(states()).To(ConsistOf(types.LifecycleStateTerminatingWait, types.LifecycleStateInService))
		clk.Step(time.Minute)
		Expect(states()).To(ConsistOf(types.LifecycleStateInService))
		Expect(must(asgc.DescribeInstanceRefreshes(ctx, &autoscaling.DescribeInstanceRefreshesInput{AutoScalingGroupName: name})).InstanceRefreshes).
			To(ConsistOf(HaveField("Status", types.InstanceRefreshStatusSuccessful)))
	})

	It("reports a launch that fails, and keeps a template's default version", func() {
		must(ec2c.CreateLaunchTemplateVersion(ctx, &ec2.CreateLaunchTemplateVersionInput{LaunchTemplateId: template, LaunchTemplateData: data("none")}))
		must(asgc.UpdateAutoScalingGroup(ctx, &autoscaling.UpdateAutoScalingGroupInput{AutoScalingGroupName: name, MinSize: aws.Int32(2)}))
		Expect(must(asgc.DescribeScalingActivities(ctx, &autoscaling.DescribeScalingActivitiesInput{AutoScalingGroupName: name})).Activities[0].StatusCode).To(BeEquivalentTo("Failed"))
		Expect(must(ec2c.DeleteLaunchTemplateVersions(ctx, &ec2.DeleteLaunchTemplateVersionsInput{LaunchTemplateId: template, Versions: []string{"1", "2"}})).
			UnsuccessfullyDeletedLaunchTemplateVersions).To(HaveLen(1))
		Expect(must(ec2c.DescribeLaunchTemplateVersions(ctx, &ec2.DescribeLaunchTemplateVersionsInput{LaunchTemplateId: template})).LaunchTemplateVersions).To(HaveLen(1))
		Expect(must(ec2c.DescribeLaunchTemplates(ctx, nil)).LaunchTemplates).To(HaveLen(1))
	})

	It("goes with its instances only by force", func() {
		Expect(code(asgc.DeleteAutoScalingGroup(ctx, &autoscaling.DeleteAutoScalingGroupInput{AutoScalingGroupName: name}))).To(Equal("ResourceInUse"))
		must(asgc.DeleteAutoScalingGroup(ctx, &autoscaling.DeleteAutoScalingGroupInput{AutoScalingGroupName: name, ForceDelete: new(true)}))
		Expect(fake.Inventory()).To(And(HaveField("AutoScalingGroups", 0), HaveField("Instances", 0)))
	})
})
