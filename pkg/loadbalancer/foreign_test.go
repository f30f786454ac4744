package loadbalancer_test

import (
	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/pkg/plan"
)

var _ = Describe("What the user does to the cluster's load balancer", func() {
	var api string
	BeforeEach(func() {
		listenOn(9345)
		settle()
		api = arnBehind(6443)
	})

	It("a deleted listener returns on the same group", func() {
		deleteListener(6443)
		Expect(writesDuring(settle)).To(Equal([]string{"CreateListener"}))
		Expect(arnBehind(6443)).To(Equal(api))
	})

	It("a changed group is changed back", func() {
		must(acct.ELBv2.ModifyTargetGroup(ctx, &elbv2.ModifyTargetGroupInput{TargetGroupArn: &api, HealthCheckIntervalSeconds: new(int32(60))}))
		must(acct.ELBv2.ModifyTargetGroupAttributes(ctx, &elbv2.ModifyTargetGroupAttributesInput{
			TargetGroupArn: &api, Attributes: []types.TargetGroupAttribute{{Key: new("preserve_client_ip.enabled"), Value: new("true")}},
		}))
		settle()
		Expect(timingOf(groupBehind(6443))).To(Equal([]int32{5, 4, 2, 6}))
		expectDraining(api)
	})

	It("a user-provided group with a matching name serves, and is never changed or deleted", func() {
		theirs := newGroup("apiserver-target-mine", 6443, nil)
		repointAPI(theirs)
		settle()
		Expect(arnBehind(6443)).To(Equal(theirs))
		prod.Delete()
		Expect(groupARNs()).To(ConsistOf(theirs))
		Expect(acct.Fake.Writes()).NotTo(ContainElement(HaveField("Resources", ContainElement(theirs))))
	})

	DescribeTable("a listener that was pointed elsewhere is pointed back", func(weighted bool) {
		theirs := newGroup("mine", 6443, nil)
		if weighted {
			repointAPI(api, theirs)
		} else {
			repointAPI(theirs)
		}
		Expect(writesDuring(settle)).To(Equal([]string{"ModifyListener"}))
		Expect(arnBehind(6443)).To(Equal(api))
		prod.Delete()
		Expect(groupARNs()).To(ConsistOf(theirs))
	}, Entry("at a group of another name", false), Entry("at two groups", true))

	It("a renamed copy with the cluster's tags gives way, and goes with the cluster", func() {
		renamed := newGroup("renamed", 6443, tagsOf(api))
		repointAPI(renamed)
		must(acct.ELBv2.DeleteTargetGroup(ctx, &elbv2.DeleteTargetGroupInput{TargetGroupArn: &api}))
		settle()
		Expect(*groupBehind(6443).TargetGroupName).To(HavePrefix("apiserver-target-"))
		prod.Delete()
		expectCounts(0, 0, 0)
	})

	It("a group that has our name and other settings is reported", func() {
		old := groupBehind(9345)
		deleteListener(9345)
		must(acct.ELBv2.DeleteTargetGroup(ctx, &elbv2.DeleteTargetGroupInput{TargetGroupArn: old.TargetGroupArn}))
		expectBlocked(infrav1.ConflictReason, newGroup(*old.TargetGroupName, 80, nil))
	})

	It("foreign and weighted listeners stay, and their groups outlive the cluster", func() {
		blue, green := newGroup("additional-listener-blue", 80, nil), newGroup("green", 80, nil)
		newListener(80, nil, blue)
		newListener(81, nil, blue, green)
		newListener(443, nil, api)
		Expect(writesDuring(settle)).To(BeEmpty())
		prod.Delete()
		Expect(groupARNs()).To(ConsistOf(blue, green))
	})

	It("a foreign listener keeps the group of a removed port", func() {
		newListener(80, nil, arnBehind(9345))
		listenOn()
		blocker, _ := prod.Settle().BlockerOf(plan.Leftovers)
		Expect(blocker.Reason).To(Equal(infrav1.InUseReason))
		expectCounts(1, 2, 2)
		deleteListener(80)
		settle()
		Expect(groupARNs()).To(ConsistOf(api))
	})

	It("a foreign listener on a wanted port is reported and left", func() {
		newListener(8132, nil, newGroup("theirs", 8132, nil))
		listenOn(8132, 9345)
		expectBlocked(infrav1.ConflictReason, *listeners()[8132].ListenerArn)
	})
})

var _ = Describe("A user-provided load balancer", func() {
	BeforeEach(func() { spec.Name = "mine" })
	expectUsedAndUntouched := func() {
		GinkgoHelper()
		prod.Spec.AdditionalTags, spec.CrossZoneLoadBalancing = map[string]string{"team": "a"}, true
		Expect(writesDuring(settle)).To(BeEmpty())
		Expect(prod.Found.Balancer.DNSName).To(Equal(*balancer().DNSName))
		Expect(writesDuring(prod.Delete)).To(BeEmpty())
	}

	It("is used once it has a listener, and never written to", func() {
		newBalancer("mine", nil)
		expectBlocked(infrav1.NotFoundReason, "port 6443")
		newListener(6443, nil, newGroup("api", 6443, nil))
		expectUsedAndUntouched()
	})

	It("may be an application load balancer, which is never made", func() {
		spec.LoadBalancerType = infrav1.LoadBalancerTypeALB
		expectBlocked(infrav1.NotFoundReason, "alb")
		alb := newBalancer("mine", nil, func(in *elbv2.CreateLoadBalancerInput) { in.Type = types.LoadBalancerTypeEnumApplication })
		group := must(acct.ELBv2.CreateTargetGroup(ctx, &elbv2.CreateTargetGroupInput{
			Name: new("api"), Port: new(int32(6443)), Protocol: types.ProtocolEnumHttps, VpcId: &vpc.ID,
		})).TargetGroups[0]
		must(acct.ELBv2.CreateListener(ctx, &elbv2.CreateListenerInput{
			LoadBalancerArn: alb.LoadBalancerArn, Port: group.Port, Protocol: types.ProtocolEnumHttp, DefaultActions: forwardTo(*group.TargetGroupArn),
		}))
		expectUsedAndUntouched()
	})

	DescribeTable("is refused, and outlives the cluster, when it differs from the spec", func(text string, edit func(*elbv2.CreateLoadBalancerInput)) {
		newBalancer("mine", nil, edit)
		expectBlocked(infrav1.MismatchReason, text)
		Expect(writesDuring(prod.Delete)).To(BeEmpty())
	},
		Entry("in scheme", "scheme internal", func(in *elbv2.CreateLoadBalancerInput) { in.Scheme = types.LoadBalancerSchemeEnumInternal }),
		Entry("in type", "type alb", func(in *elbv2.CreateLoadBalancerInput) { in.Type = types.LoadBalancerTypeEnumApplication }),
		Entry("in VPC", "VPC", func(in *elbv2.CreateLoadBalancerInput) { in.Subnets = acct.NewVPC().Public }),
	)
})
