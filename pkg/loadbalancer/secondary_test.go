package loadbalancer_test

import (
	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/loadbalancer"
	"example.com/ballast/v3/pkg/naming"
	"example.com/ballast/v3/test/account"
)

var _ = Describe("The secondary load balancer", func() {
	const name = "inner"
	add := func() {
		prod.Spec.SecondaryControlPlaneLoadBalancer = &infrav1.LoadBalancerSpec{Name: name, Scheme: infrav1.SchemeInternal}
	}
	remove := func() { prod.Spec.SecondaryControlPlaneLoadBalancer = nil }
	existing := func(tags naming.Tags, group string) {
		b := newBalancer(name, tags, func(in *elbv2.CreateLoadBalancerInput) {
			in.Scheme, in.Subnets = types.LoadBalancerSchemeEnumInternal, vpc.Private
		})
		must(acct.ELBv2.CreateListener(ctx, &elbv2.CreateListenerInput{
			LoadBalancerArn: b.LoadBalancerArn, Port: new(int32(6443)), Protocol: types.ProtocolEnumTcp, DefaultActions: forwardTo(group),
		}))
	}
	sources := func() (cidrs []string) {
		for _, g := range must(user.SecurityGroups(ctx, cloud.WithTag(naming.RoleTag, "apiserver-lb"))) {
			for _, permission := range g.IpPermissions {
				for _, r := range permission.IpRanges {
					cidrs = append(cidrs, *r.CidrIp)
				}
			}
		}
		return cidrs
	}

	It("comes and goes with its rules, and shuts nobody out of the endpoint", func() {
		settle()
		primary := arnBehind(6443)
		acct.Fake.ResetCalls()
		add()
		prod.Spec.SecondaryControlPlaneLoadBalancer.IngressRules = []infrav1.IngressRule{
			{Protocol: "tcp", FromPort: 6443, ToPort: 6443, CIDRBlocks: []string{"10.8.0.0/16"}},
		}
		Expect(prod.Settle().Done(loadbalancer.SecondaryPart)).To(BeTrue())
		expectCounts(2, 2, 2)
		Expect(prod.Found.Secondary.SubnetIDs).To(ConsistOf(vpc.Private))
		Expect(sources()).To(ConsistOf("0.0.0.0/0", "10.8.0.0/16"))
		remove()
		settle()
		expectCounts(1, 1, 1)
		Expect(sources()).To(ConsistOf("0.0.0.0/0"))
		Expect(acct.Fake.Writes()).NotTo(ContainElement(HaveField("Resources", ContainElement(primary))))
	})

	It("neither takes nor deletes an idle target group that may be the primary's", func() {
		settle()
		idle := newGroup("apiserver-target-abcde", 6443, capaTags())
		add()
		settle()
		Expect(prod.Found.Secondary.TargetGroupARNs).To(ConsistOf(Not(Equal(idle))))
		remove()
		settle()
		Expect(groupARNs()).To(ConsistOf(idle, arnBehind(6443)))
	})

	It("is taken over from CAPA with its target group, and removed with it", func() {
		group := newGroup("apiserver-target-abcde", 6443, capaTags().With(naming.Tags{naming.NameTag: name}))
		existing(capaTags(), group)
		add()
		settle()
		Expect(prod.Found.Secondary.TargetGroupARNs).To(ConsistOf(group))
		remove()
		settle()
		expectCounts(1, 1, 1)
	})

	It("stays if it is the user's", func() {
		existing(nil, newGroup("theirs", 6443, nil))
		add()
		Expect(prod.Settle().Done(loadbalancer.SecondaryPart)).To(BeTrue())
		remove()
		settle()
		prod.Delete()
		expectCounts(1, 1, 1)
	})

	It("never stands for the primary, and does not block it", func() {
		add()
		prod.Spec.SecondaryControlPlaneLoadBalancer.Name = "Default-Prod-apiserver"
		Expect(account.Blockers(prod.Settle())).To(ContainSubstring("kept for the primary"))
		remove()
		Expect(writesDuring(settle)).To(BeEmpty())
		expectCounts(1, 1, 1)
	})

	It("is kept while it is the endpoint", func() {
		spec.LoadBalancerType = infrav1.LoadBalancerTypeDisabled
		add()
		settle()
		prod.Spec.ControlPlaneEndpoint = infrav1.APIEndpoint{Host: prod.Found.Secondary.DNSName, Port: 6443}
		remove()
		Expect(account.Blockers(prod.Settle())).To(ContainSubstring("is the endpoint"))
		expectCounts(1, 1, 1)
	})

	DescribeTable("goes with the cluster", func(kind infrav1.LoadBalancerType, inSpec bool) {
		before := acct.Fake.Inventory()
		useManagedVPC()
		spec.LoadBalancerType = kind
		add()
		settle()
		if !inSpec {
			remove()
		}
		prod.Delete()
		Expect(acct.Fake.Inventory()).To(Equal(before))
	},
		Entry("beside a classic one", infrav1.LoadBalancerTypeClassic, true),
		Entry("when it has just left the spec", infrav1.LoadBalancerTypeNLB, false),
	)
})
