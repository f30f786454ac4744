package fakeaws

import (
	"encoding/base64"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	elbtypes "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func launchInput(token string) *ec2.RunInstancesInput {
	images := must(ec2c.DescribeImages(ctx, &ec2.DescribeImagesInput{Owners: []string{KubernetesImageOwner}, Filters: []types.Filter{
		{Name: new("name"), Values: []string{"capa-ami-ubuntu-24.04-?1.34.3-*"}}, {Name: new("architecture"), Values: []string{"x86_64"}},
	}})).Images
	Expect(images).To(HaveLen(1))
	return &ec2.RunInstancesInput{
		MinCount: new(int32(1)), MaxCount: new(int32(1)), ClientToken: &token, ImageId: images[0].ImageId, InstanceType: "m5.large", SubnetId: &subs[0],
	}
}

func run(in *ec2.RunInstancesInput) string {
	GinkgoHelper()
	return *must(ec2c.RunInstances(ctx, in)).Instances[0].InstanceId
}

func described(id string) types.Instance {
	GinkgoHelper()
	return must(ec2c.DescribeInstances(ctx, &ec2.DescribeInstancesInput{InstanceIds: []string{id}})).Reservations[0].Instances[0]
}

var _ = Describe("Instances", func() {
	It("shows AWS's notices while the instance still runs", func() {
		start(Options{})
		in := launchInput("spot")
		in.InstanceMarketOptions = &types.InstanceMarketOptionsRequest{MarketType: types.MarketTypeSpot}
		spot, retiring := run(in), run(launchInput("old"))
		Expect(fake.InterruptSpot(spot, "marked-for-termination")).To(Succeed())
		Expect(fake.ScheduleEvents(retiring, types.InstanceStatusEvent{Code: types.EventCodeInstanceStop, NotBefore: new(clk.Now())})).To(Succeed())
		requests := &ec2.DescribeSpotInstanceRequestsInput{Filters: []types.Filter{{Name: new("status-code"), Values: []string{"marked-for-termination"}}}}
		Expect(must(ec2c.DescribeSpotInstanceRequests(ctx, requests)).SpotInstanceRequests).To(ConsistOf(HaveField("InstanceId", &spot)))
		statuses := &ec2.DescribeInstanceStatusInput{Filters: []types.Filter{{Name: new("event.code"), Values: []string{"instance-stop"}}}}
		Expect(must(ec2c.DescribeInstanceStatus(ctx, statuses)).InstanceStatuses).To(ConsistOf(And(HaveField("InstanceId", &retiring), HaveField("Events", HaveLen(1)))))
		Expect(described(spot).State.Name).To(Equal(types.InstanceStateNameRunning))
		clk.Step(2 * time.Minute)
		Expect(described(spot).State.Name).To(Equal(types.InstanceStateNameTerminated))
	})

	It("honours a client token in its zone only, and not after termination", func() {
		start(Options{})
		in := launchInput("a")
		id := run(in)
		Expect(run(in)).To(Equal(id))
		other := launchInput("a")
		other.InstanceType = "t3.large"
		Expect(code(ec2c.RunInstances(ctx, other))).To(Equal("IdempotentParameterMismatch"))
		other.SubnetId = &subs[1]
		Expect(run(other)).NotTo(Equal(id))
		Expect(fake.ReclaimInstance(id)).To(Succeed())
		Expect(described(id).StateReason.Code).To(HaveValue(Equal("Server.SpotInstanceTermination")))
		Expect(code(ec2c.RunInstances(ctx, in))).To(Equal("IdempotentInstanceTerminated"))
		clk.Step(time.Hour)
		Expect(code(ec2c.DescribeInstances(ctx, &ec2.DescribeInstancesInput{InstanceIds: []string{id}}))).To(Equal("InvalidInstanceID.NotFound"))
	})

	It("echoes a launch, and keeps its network in use until it has terminated", func() {
		start(Options{Delays: Delays{InstancePending: time.Minute, InstanceShutdown: time.Minute}})
		var states []types.InstanceStateName
		fake.OnInstance(func(i Instance) { states = append(states, i.State) })
		group, before := must(newGroup("node")).GroupId, fake.Inventory()
		in := launchInput("a")
		in.SubnetId, in.NetworkInterfaces = nil, []interfaceSpec{{DeviceIndex: new(int32(0)), SubnetId: &subs[0], AssociatePublicIpAddress: new(true)}}
		in.BlockDeviceMappings = []types.BlockDeviceMapping{{DeviceName: new("/dev/sdb"), Ebs: &types.EbsBlockDevice{VolumeSize: new(int32(20))}}}
		in.TagSpecifications = []types.TagSpecification{{ResourceType: "volume", Tags: []types.Tag{{Key: new("k"), Value: new("v")}}}}
		in.InstanceMarketOptions = &types.InstanceMarketOptionsRequest{MarketType: "spot"}
		id := run(in)
		clk.Step(time.Minute)
		must(ec2c.ModifyInstanceMetadataOptions(ctx, &ec2.ModifyInstanceMetadataOptionsInput{InstanceId: &id, HttpTokens: "required"}))
		must(ec2c.ModifyPrivateDnsNameOptions(ctx, &ec2.ModifyPrivateDnsNameOptionsInput{InstanceId: &id, EnableResourceNameDnsARecord: new(true)}))
		Expect(described(id).PrivateDnsNameOptions.EnableResourceNameDnsARecord).To(HaveValue(BeTrue()))
		must(ec2c.ModifyNetworkInterfaceAttribute(ctx, &ec2.ModifyNetworkInterfaceAttributeInput{
			NetworkInterfaceId: described(id).NetworkInterfaces[0].NetworkInterfaceId, Groups: []string{*group},
		}))
		Expect(described(id)).To(And(
			HaveField("InstanceLifecycle", types.InstanceLifecycleTypeSpot), HaveField("PublicIpAddress", Not(BeNil())),
			HaveField("MetadataOptions.HttpTokens", types.HttpTokensStateRequired), HaveField("SecurityGroups", ConsistOf(HaveField("GroupId", group))),
		))
		Expect(must(ec2c.DescribeVolumes(ctx, &ec2.DescribeVolumesInput{})).Volumes).To(And(HaveLen(2), HaveEach(HaveField("Tags", HaveLen(1)))))
		must(ec2c.StopInstances(ctx, &ec2.StopInstancesInput{InstanceIds: []string{id}}))
		must(ec2c.TerminateInstances(ctx, &ec2.TerminateInstancesInput{InstanceIds: []string{id}}))
		Expect(code(ec2c.DeleteSubnet(ctx, &ec2.DeleteSubnetInput{SubnetId: &subs[0]}))).To(Equal("DependencyViolation"))
		Expect(code(ec2c.DeleteSecurityGroup(ctx, &ec2.DeleteSecurityGroupInput{GroupId: group}))).To(Equal("DependencyViolation"))
		clk.Step(time.Minute)
		Expect(fake.Inventory()).To(Equal(before))
		Expect(states).To(Equal([]types.InstanceStateName{"pending", "running", "stopping", "shutting-down", "terminated"}))
	})

	It("refuses a bad launch and makes nothing", func() {
		start(Options{})
		before, large, arm := fake.Inventory(), launchInput("a"), launchInput("b")
		large.UserData, arm.InstanceType = new(base64.StdEncoding.EncodeToString(make([]byte, maxUserData+1))), "m7g.large"
		Expect(code(ec2c.RunInstances(ctx, large))).To(Equal("InvalidParameterValue"))
		Expect(code(ec2c.RunInstances(ctx, arm))).To(Equal("InvalidParameterValue"))
		Expect(fake.Inventory()).To(Equal(before))
	})

	It("describes types by name", func() {
		start(Options{})
		found := must(ec2c.DescribeInstanceTypes(ctx, &ec2.DescribeInstanceTypesInput{InstanceTypes: []types.InstanceType{"g4dn.xlarge"}})).InstanceTypes
		Expect(found[0].GpuInfo.Gpus).To(HaveLen(1))
		Expect(found[0].MemoryInfo.SizeInMiB).To(HaveValue(BeEquivalentTo(16384)))
		Expect(code(ec2c.DescribeInstanceTypes(ctx, &ec2.DescribeInstanceTypesInput{InstanceTypes: []types.InstanceType{"m5.huge"}}))).To(Equal("InvalidInstanceType"))
	})

	It("is a target only while running, and drains in scaled time", func() {
		start(Options{Delays: Delays{InstancePending: time.Minute, TargetGroupSecond: 10 * time.Millisecond}})
		tg, id := newTargetGroup("api"), run(launchInput("a"))
		must(newListener(must(newNLB("api")).LoadBalancers[0].LoadBalancerArn, tg))
		register := &elbv2.RegisterTargetsInput{TargetGroupArn: tg, Targets: []elbtypes.TargetDescription{{Id: &id}}}
		health := func() []elbtypes.TargetHealthDescription {
			return must(elbc.DescribeTargetHealth(ctx, &elbv2.DescribeTargetHealthInput{TargetGroupArn: tg})).TargetHealthDescriptions
		}
		Expect(code(elbc.RegisterTargets(ctx, register))).To(Equal("InvalidTarget"))
		clk.Step(time.Minute)
		must(elbc.RegisterTargets(ctx, register))
		Expect(fake.ReclaimInstance(id)).To(Succeed())
		Expect(health()).To(ConsistOf(HaveField("TargetHealth.Reason", elbtypes.TargetHealthReasonEnumInvalidState)))
		must(elbc.DeregisterTargets(ctx, &elbv2.DeregisterTargetsInput{TargetGroupArn: tg, Targets: register.Targets}))
		Expect(health()).To(HaveLen(1))
		clk.Step(3 * time.Second)
		Expect(health()).To(BeEmpty())
	})
})
