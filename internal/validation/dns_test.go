package validation

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("a DNS name and further target groups", func() {
	const (
		path     = "spec.controlPlaneDNS."
		disabled = ", controlPlaneLoadBalancer: {loadBalancerType: disabled}"
		group    = "arn:aws:elasticloadbalancing:us-east-1:123456789012:targetgroup/theirs/73e2d6bc24d8a067"
	)
	named := func(name string) string { return "controlPlaneDNS: {hostedZoneID: Z1, name: '" + name + "'}" }
	endpoint := func(host string) string { return ", controlPlaneEndpoint: {port: 6443, host: " + host + "}" }

	DescribeTable("are refused", func(fields, path, advice string) {
		expectOnly(refusalOf(nil, cluster(fields)), path, advice)
	},
		Entry("a zone's name for its id", "controlPlaneDNS: {hostedZoneID: example.com, name: a.example.com}", path+"hostedZoneID", "such as Z0"),
		Entry("a bare label", named("api"), path+"name", "full host name"),
		Entry("a URL", named("https://a.example.com"), path+"name", "no scheme"),
		Entry("a wildcard", named("*.example.com"), path+"name", "wildcard"),
		Entry("a name with no room for its marker", named(strings.Repeat("abcdefghi.", 24)+"a.com"), path+"name", "at most 244"),
		Entry("a TTL for an alias", "controlPlaneDNS: {hostedZoneID: Z1, name: a.example.com, ttl: 5}", path+"ttl", "remove it"),
		Entry("a group's name for its ARN", lb("targetGroupARNs: [theirs]"), lbPath+"targetGroupARNs[0]", "write arn:"),
		Entry("a group in another region", lb("targetGroupARNs: ['"+strings.Replace(group, "us-east-1", "eu-west-1", 1)+"']"), lbPath+"targetGroupARNs[0]", "in us-east-1"),
	)

	It("are admitted as people type them", func() {
		Expect(admit(nil, cluster("controlPlaneDNS: {hostedZoneID: /hostedzone/z1, name: API.Example.com., identityRef: {kind: awsclusterroleidentity, name: dns}}"))).To(BeEmpty())
		Expect(admit(nil, cluster(lb("loadBalancerType: disabled, targetGroupARNs: ['"+group+"', ' "+group+"']")))).To(BeEmpty())
	})

	It("leave the warning about a VPC without NAT gateways", func() {
		Expect(admit(nil, cluster(named("a.example.com")+", "+vpc("natGateways: None")))).To(ConsistOf(ContainSubstring("cannot reach the internet-facing endpoint")))
	})

	It("give no name to an externally managed cluster", func() {
		expectOnly(refusalOf(nil, external(named("a.example.com"))), "spec.controlPlaneDNS", "remove it")
	})

	It("keep a name that is the endpoint, however it is written", func() {
		stored := named("a.example.com") + endpoint("a.example.com")
		expectOnly(refusalOf(cluster(stored), cluster(named("b.example.com"))), path+"name", "keep a.example.com")
		expectOnly(refusalOf(cluster(stored), cluster("")), path+"name", "keep a.example.com")
		Expect(admit(cluster(stored), cluster(named("A.example.com.")))).To(BeEmpty())
		Expect(admit(cluster(named("typo.example.com")), cluster(named("a.example.com")))).To(BeEmpty())
	})

	It("warn that a name added later is not in the certificate", func() {
		Expect(admit(cluster(endpoint("lb.example.org")[2:]), cluster(named("a.example.com")))).To(ConsistOf(ContainSubstring("certSANs")))
	})

	It("take ingress rules without a load balancer, and warn of none", func() {
		rules := lb("loadBalancerType: disabled, ingressRules: [{description: office, protocol: tcp, fromPort: 6443, toPort: 6443, cidrBlocks: [192.0.2.0/24]}]")
		Expect(admit(nil, cluster(named("a.example.com")+", "+rules))).To(BeEmpty())
		Expect(admit(nil, cluster(named("a.example.com")+disabled))).To(ConsistOf(ContainSubstring("open to all")))
		expectOnly(refusalOf(nil, cluster(rules)), lbPath+"ingressRules", "remove it")
	})
})
