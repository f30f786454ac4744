package loadbalancer_test

import (
	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/naming"
	"example.com/ballast/v3/test/fakeaws"
)

var _ = Describe("An edit", func() {
	BeforeEach(settle)

	It("adds and removes listeners whose groups share a prefix", func() {
		listenOn(8132, 9345)
		settle()
		expectCounts(1, 3, 3)
		Expect(*groupBehind(8132).Port).To(BeEquivalentTo(8132))
		api, kept := arnBehind(6443), arnBehind(9345)
		listenOn(9345)
		Expect(writesDuring(settle)).To(Equal([]string{"DeleteListener", "DeleteTargetGroup"}))
		Expect(groupARNs()).To(ConsistOf(api, kept))
	})

	It("changes the health check's protocol in place, both ways", func() {
		spec.HealthCheckProtocol = infrav1.ProtocolHTTPS
		Expect(writesDuring(settle)).To(Equal([]string{"ModifyTargetGroup"}))
		Expect(groupBehind(6443)).To(And(HaveField("HealthCheckProtocol", types.ProtocolEnumHttps), HaveField("HealthCheckPath", HaveValue(Equal("/readyz")))))
		spec.HealthCheckProtocol = ""
		Expect(writesDuring(settle)).To(Equal([]string{"ModifyTargetGroup"}))
		Expect(groupBehind(6443).HealthCheckProtocol).To(Equal(types.ProtocolEnumTcp))
	})

	DescribeTable("changes the health check's timing", func(check infrav1.HealthCheck, timing []int32) {
		spec.HealthCheck = &check
		settle()
		Expect(timingOf(groupBehind(6443))).To(Equal(timing))
	},
		Entry("the interval", infrav1.HealthCheck{IntervalSeconds: new(int32(30))}, []int32{30, 4, 2, 6}),
		Entry("a timeout that needs a longer interval", infrav1.HealthCheck{TimeoutSeconds: new(int32(5))}, []int32{6, 5, 2, 6}),
		Entry("the thresholds", infrav1.HealthCheck{ThresholdCount: new(int32(3)), UnhealthyThresholdCount: new(int32(2))}, []int32{5, 4, 3, 2}),
	)

	It("changes an additional listener's health check", func() {
		listenOn(9345)
		settle()
		spec.AdditionalListeners[0].HealthCheck = &infrav1.ListenerHealthCheck{Protocol: infrav1.ProtocolHTTP, Port: "8080", HealthCheck: infrav1.HealthCheck{Path: "/ping"}}
		settle()
		g := groupBehind(9345)
		Expect([]string{string(g.HealthCheckProtocol), *g.HealthCheckPort, *g.HealthCheckPath}).To(Equal([]string{"HTTP", "8080", "/ping"}))
	})

	It("that states the defaults writes nothing", func() {
		spec.Name, spec.HealthCheckProtocol = defaultName, infrav1.ProtocolTCP
		spec.HealthCheck = &infrav1.HealthCheck{IntervalSeconds: new(int32(5))}
		spec.Subnets = []string{vpc.Public[1], vpc.Public[0], vpc.Public[1]}
		Expect(writesDuring(settle)).To(BeEmpty())
	})

	It("adds and removes security groups", func() {
		own, extra := balancer().SecurityGroups[0], acct.NewGroup(vpc.ID, "extra")
		spec.AdditionalSecurityGroups = []string{extra, extra}
		settle()
		Expect(balancer().SecurityGroups).To(ConsistOf(own, extra))
		spec.AdditionalSecurityGroups = nil
		settle()
		Expect(balancer().SecurityGroups).To(ConsistOf(own))
	})

	It("turns cross-zone balancing and client-IP preservation on and off", func() {
		for _, value := range []string{"true", "false"} {
			spec.CrossZoneLoadBalancing, spec.PreserveClientIP = value == "true", value == "true"
			settle()
			Expect(must(user.LoadBalancerAttributes(ctx, *balancer().LoadBalancerArn))).To(HaveKeyWithValue("load_balancing.cross_zone.enabled", value))
			Expect(must(user.TargetGroupAttributes(ctx, arnBehind(6443)))).To(HaveKeyWithValue("preserve_client_ip.enabled", value))
		}
	})

	It("adds, changes and removes tags everywhere, and keeps other people's", func() {
		arns := []string{*balancer().LoadBalancerArn, arnBehind(6443), *listeners()[6443].ListenerArn}
		for _, arn := range arns {
			must(acct.ELBv2.AddTags(ctx, &elbv2.AddTagsInput{ResourceArns: []string{arn}, Tags: cloud.ELBv2Tags(naming.Tags{"theirs": "1"})}))
		}
		prod.Spec.AdditionalTags = map[string]string{"team": "a", "old": "1"}
		Expect(writesDuring(settle)).To(Equal([]string{"AddTags", "AddTags", "AddTags"}))
		prod.Spec.AdditionalTags = map[string]string{"team": "b"}
		settle()
		for _, arn := range arns {
			Expect(tagsOf(arn)).To(And(HaveKeyWithValue("team", "b"), HaveKey("theirs"), Not(HaveKey("old"))))
		}
	})
})

var _ = Describe("An edit of the subnets", func() {
	It("goes from three zones to one, and back", func() {
		useManagedVPC()
		settle()
		all := subnets()
		Expect(all).To(HaveLen(3))
		spec.Subnets = all[1:2]
		settle()
		Expect(subnets()).To(Equal(all[1:2]))
		spec.Subnets = nil
		settle()
		Expect(subnets()).To(Equal(all))
	})

	It("swaps subnets one zone at a time", func() {
		prod.MachineZones = []string{"us-east-1a", "us-east-1b"}
		spec.Scheme, spec.Subnets = infrav1.SchemeInternal, vpc.Public
		settle()
		steps := make(chan []string, 10)
		acct.Fake.OnCall(func(call fakeaws.Call) {
			defer GinkgoRecover()
			if call.Action == "SetSubnets" {
				steps <- subnets()
			}
		})
		spec.Subnets = vpc.Private
		settle()
		for _, step := range [][]string{{vpc.Public[1]}, {vpc.Private[0], vpc.Public[1]}, {vpc.Private[0]}, vpc.Private} {
			Expect(steps).To(Receive(Equal(step)))
		}
	})

	It("does not leave the last zone with a machine", func() {
		settle()
		prod.MachineZones, spec.Subnets = []string{"us-east-1a"}, vpc.Public[1:]
		expectBlocked(infrav1.UnsafeChangeReason, "us-east-1a")
	})

	It("does not swap the subnet of the only zone", func() {
		spec.Subnets = vpc.Public[:1]
		settle()
		spec.Subnets = vpc.Private[:1]
		expectBlocked(infrav1.UnsafeChangeReason, "second zone")
	})

	It("refuses an unknown subnet, and two in one zone", func() {
		settle()
		spec.Subnets = []string{"subnet-0123456789abcdef0"}
		expectBlocked(infrav1.NotFoundReason, spec.Subnets[0])
		spec.Subnets = []string{vpc.Public[0], vpc.Private[0]}
		expectBlocked(infrav1.InvalidSpecReason, "one subnet a zone")
	})
})
