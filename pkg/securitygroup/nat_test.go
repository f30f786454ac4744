package securitygroup_test

import (
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/test/account"
	"example.com/ballast/v3/test/fakeaws"
)

var _ = Describe("The rules for NAT addresses", func() {
	const office = "tcp 6443-6443 192.0.2.0/24: office"
	BeforeEach(func() { c.Spec.Network.VPC.AvailabilityZoneUsageLimit = new(int32(2)) })
	gatewaysInUse := func() map[string]bool {
		used := map[string]bool{}
		for _, table := range account.Must(a.EC2.DescribeRouteTables(ctx, nil)).RouteTables {
			for _, r := range table.Routes {
				if id := aws.ToString(r.NatGatewayId); id != "" {
					used[id] = true
				}
			}
		}
		return used
	}
	failFor := func(action string) (blockers string) {
		a.Fake.Inject(fakeaws.Fault{Action: action, Code: "UnauthorizedOperation"})
		defer a.Fake.ClearFaults()
		for range 3 {
			a.Clock.Step(time.Minute)
			blockers = account.Blockers(c.Reconcile())
		}
		return blockers
	}

	DescribeTable("come before any route through a new gateway", func(from infrav1.NATGatewayMode, gateways int, allow func()) {
		allow()
		c.Spec.Network.VPC.NATGateways = from
		c.Settle()
		c.Spec.Network.VPC.NATGateways = infrav1.NATGatewaysPerZone
		Expect(failFor("AuthorizeSecurityGroupIngress")).To(MatchRegexp("RouteTablesReady: .* security group to admit"))
		Expect(gatewaysInUse()).To(HaveLen(gateways))
		c.Settle()
		Expect(gatewaysInUse()).To(HaveLen(2))
	},
		Entry("from Single", infrav1.NATGatewaysSingle, 1, func() { c.Spec.ControlPlaneLoadBalancer.IngressRules = allowList("192.0.2.0/24") }),
		Entry("from None", infrav1.NATGatewaysNone, 0, func() { c.Spec.ControlPlaneLoadBalancer.IngressRules = allowList("192.0.2.0/24") }),
		Entry("in the nodes' group", infrav1.NATGatewaysSingle, 1, func() {
			c.Spec.ControlPlaneLoadBalancer.Scheme = infrav1.SchemeInternal
			c.Spec.Network.AdditionalNodeIngressRules = []infrav1.IngressRule{{Description: "own", Protocol: "tcp", FromPort: 443, ToPort: 443, NATGatewaysIPsSource: true}}
		}),
	)

	It("stay while their gateway carries traffic, and then go", func() {
		c.Spec.ControlPlaneLoadBalancer.IngressRules = allowList("192.0.2.0/24")
		c.Settle()
		before := rules("prod-apiserver-lb")
		c.Spec.Network.VPC.NATGateways = infrav1.NATGatewaysSingle
		Expect(failFor("ReplaceRoute")).To(ContainSubstring("UnauthorizedOperation"))
		Expect(rules("prod-apiserver-lb")).To(ConsistOf(before))
		c.Settle()
		Expect(rules("prod-apiserver-lb")).To(ConsistOf(office, "tcp 6443-6443 "+natSource()+": Kubernetes API"))
	})

	It("leave no rule for everyone behind when an allow-list follows None", func() {
		c.Settle()
		c.Spec.Network.VPC.NATGateways = infrav1.NATGatewaysNone
		c.Settle()
		Expect(rules("prod-apiserver-lb")).To(ConsistOf("tcp 6443-6443 0.0.0.0/0: Kubernetes API"))
		c.Spec.ControlPlaneLoadBalancer.IngressRules = allowList("192.0.2.0/24")
		Expect(account.Blockers(c.Settle())).To(BeEmpty())
		Expect(rules("prod-apiserver-lb")).To(ConsistOf(office))
	})
})
