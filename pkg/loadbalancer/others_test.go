package loadbalancer_test

import (
	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/internal/validation"
	"example.com/ballast/v3/pkg/loadbalancer"
	"example.com/ballast/v3/pkg/naming"
	"example.com/ballast/v3/pkg/network"
	"example.com/ballast/v3/test/account"
)

var _ = Describe("Another cluster's load balancer", func() {
	const name = "theirs"
	namesake := naming.Owner{Namespace: "other", Cluster: "prod"}.Tags("apiserver", name, nil)
	withOwnGroup := func(in *elbv2.CreateLoadBalancerInput) { in.SecurityGroups = []string{acct.NewGroup(vpc.ID, "theirs")} }
	served := func() []loadbalancer.ServedGroup {
		defaulted := prod.Spec.DeepCopy()
		validation.DefaultAWSClusterSpec(defaulted)
		desired := loadbalancer.Desire(prod.Owner, defaulted, 6443)
		desired.Network = network.Topology{VPCID: vpc.ID}
		return loadbalancer.ServedGroups(desired, must(loadbalancer.ObserveLayout(ctx, user, desired)))
	}
	expectLeftAlone := func(whose string) {
		GinkgoHelper()
		expectBlocked(infrav1.ConflictReason, "belongs to "+whose)
		Expect(served()).To(BeEmpty())
		Expect(writesDuring(prod.Delete)).To(BeEmpty())
	}

	DescribeTable("is neither claimed nor used when the spec has its name", func(tags naming.Tags, whose string) {
		newBalancer(name, tags, withOwnGroup)
		newListener(6443, tags, newGroup("apiserver-target-abcde", 6443, tags))
		spec.Name = name
		expectLeftAlone(whose)
	},
		Entry("of another name", naming.Tags{naming.Prefix + "/cluster/test": "owned"}, "cluster test:"),
		Entry("in another namespace", namesake, "cluster other/prod"),
		Entry("without a namespace tag", naming.Tags{naming.Prefix + "/cluster/prod": "owned"}, "another cluster named prod"),
		Entry("of a Service", naming.Tags{"kubernetes.io/service-name": "shop/web"}, "the Service shop/web"),
	)

	DescribeTable("is named when the endpoint is its address", func(typedName string) {
		spec.Name = typedName
		prod.Spec.ControlPlaneEndpoint = infrav1.APIEndpoint{Host: *newBalancer(name, namesake).DNSName, Port: 6443}
		expectLeftAlone("cluster other/prod")
	}, Entry("alone", ""), Entry("with its name", name))

	It("is not claimed by its name and address from another VPC", func() {
		b := newBalancer(name, capaTags(), func(in *elbv2.CreateLoadBalancerInput) { in.Subnets = acct.NewVPC().Public })
		spec.Name, prod.Spec.ControlPlaneEndpoint = name, infrav1.APIEndpoint{Host: *b.DNSName, Port: 6443}
		expectLeftAlone("another cluster named prod, in " + *b.VpcId)
	})

	It("is not claimed by its name and address against a better claim", func() {
		b := newBalancer(name, capaTags())
		newListener(6443, capaTags(), newGroup("apiserver-target-abcde", 6443, capaTags()))
		spec.Name, prod.Spec.ControlPlaneEndpoint, prod.Owner.Contested = name, infrav1.APIEndpoint{Host: *b.DNSName, Port: 6443}, true
		expectLeftAlone("cluster prod of another namespace")
	})

	It("is not claimed as a secondary one, nor removed as a former one", func() {
		theirs := *newBalancer(name, capaTags(), withOwnGroup).LoadBalancerArn
		prod.Spec.SecondaryControlPlaneLoadBalancer = &infrav1.LoadBalancerSpec{Name: name, Scheme: infrav1.SchemeInternal}
		Expect(account.Blockers(prod.Settle())).To(ContainSubstring("load balancer theirs belongs to another cluster named prod"))
		prod.Spec.SecondaryControlPlaneLoadBalancer = nil
		settle()
		prod.Delete()
		Expect(acct.Fake.Writes()).NotTo(ContainElement(HaveField("Resources", ContainElement(theirs))))
	})

	It("lends no target group to a user-provided one", func() {
		spec.Name = "mine"
		newBalancer("mine", nil)
		newListener(6443, nil, newGroup("api", 6443, namesake))
		expectLeftAlone("cluster other/prod")
	})

	It("lends no target group to the cluster's own", func() {
		settle()
		own := arnBehind(6443)
		repointAPI(newGroup("apiserver-target-abcde", 6443, namesake))
		Expect(served()).To(ConsistOf(HaveField("ARN", own)))
		settle()
		Expect(arnBehind(6443)).To(Equal(own))
	})
})
