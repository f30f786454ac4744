package validation

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	infrav1 "example.com/ballast/v3/api/v1beta2"
)

var _ = Describe("NAT gateways and closed networks", func() {
	const (
		natPath     = "spec.network.vpc.natGateways"
		internal    = ", controlPlaneLoadBalancer: {scheme: internal}"
		privateOnly = "network: {vpc: {subnetSchema: PrivateOnly}}"
		closedList  = "network: {vpc: {natGateways: None}, subnets: [" + privateSubnet + "]}"
	)

	DescribeTable("admits", func(fields string, stored infrav1.NATGatewayMode) {
		c := cluster(fields)
		Expect(refusalOf(nil, c)).To(Succeed())
		Expect(c.Spec.Network.VPC.NATGateways).To(Equal(stored))
	},
		Entry("a mode in any case", vpc("natGateways: single"), infrav1.NATGatewaysSingle),
		Entry("None with public subnets", vpc("natGateways: None"), infrav1.NATGatewaysNone),
		Entry("PrivateOnly, and writes no default", vpc("subnetSchema: privateonly")+internal, infrav1.NATGatewayMode("")),
		Entry("a range with no room for public subnets", vpc("subnetSchema: PrivateOnly, cidrBlock: 10.0.0.0/26")+internal, infrav1.NATGatewayMode("")),
		Entry("a list with no public subnet", closedList+internal, infrav1.NATGatewaysNone),
		Entry("no load balancer", closedList+", "+lb("loadBalancerType: disabled"), infrav1.NATGatewaysNone),
		Entry("a cluster that was moved, and has no status", vpc("id: vpc-1, natGateways: Single"), infrav1.NATGatewaysSingle),
	)

	DescribeTable("refuses", func(fields, path, advice string) {
		expectOnly(refusalOf(nil, cluster(fields)), path, advice)
	},
		Entry("an unknown mode", vpc("natGateways: Two"), natPath, `"Single"`),
		Entry("a gateway with PrivateOnly", vpc("subnetSchema: PrivateOnly, natGateways: Single")+internal, natPath, `write "None"`),
		Entry("a closed list that does not say None", "network: {subnets: ["+privateSubnet+"]}"+internal, "spec.network.subnets", "natGateways to None"),
		Entry("a public subnet with PrivateOnly", "network: {vpc: {subnetSchema: PrivateOnly}, subnets: ["+publicSubnet+", "+privateSubnet+"]}"+internal,
			"spec.network.subnets[0].isPublic", "remove the entry"),
		Entry("the default scheme", privateOnly, lbPath+"scheme", `write "internal"`),
		Entry("the default scheme with a list", closedList, lbPath+"scheme", "add a public subnet"),
		Entry("an internet-facing secondary", privateOnly+internal+", secondaryControlPlaneLoadBalancer: {name: second}",
			"spec.secondaryControlPlaneLoadBalancer.scheme", "remove the secondary"),
		Entry("a bastion", privateOnly+internal+", bastion: {enabled: true}", "spec.bastion.enabled", "turn it off"),
	)

	It("lets the mode change in a VPC of ours, but not the schema, nor the mode in the user's VPC", func() {
		stored := cluster(vpc("id: vpc-1") + internal)
		stored.Status.NetworkStatus.VPC = infrav1.VPCStatus{ID: "vpc-1", Managed: true}
		Expect(refusalOf(stored, cluster(vpc("natGateways: Single")+internal))).To(Succeed())
		expectOnly(refusalOf(stored, cluster(privateOnly+internal)), "spec.network.vpc.subnetSchema", "immutable")
		stored.Status.NetworkStatus.VPC.Managed = false
		expectOnly(refusalOf(stored, cluster(vpc("natGateways: Single")+internal)), natPath, "remove this field")
	})

	DescribeTable("warns", func(fields string, texts ...string) {
		warnings := collect(specPath, func(at location) { warnOfEgress(&defaulted(cluster(fields)).Spec, infrav1.VPCStatus{}, at) }).warnings
		Expect(warnings).To(HaveLen(len(texts)))
		for i, text := range texts {
			Expect(warnings[i]).To(ContainSubstring(text))
		}
	},
		Entry("of an endpoint that private machines cannot reach", vpc("natGateways: None"), "cannot reach the internet-facing endpoint"),
		Entry("of a VPC that may be the user's", vpc("id: vpc-1, natGateways: Single"), natPath+": has no effect"),
		Entry("of a rule for addresses that there are none of", privateOnly+", "+
			lb("scheme: internal, ingressRules: [{protocol: tcp, fromPort: 1, toPort: 1, natGatewaysIPsSource: true}]"), "ingressRules[0].natGatewaysIPsSource"),
		Entry("of nothing in a closed network", privateOnly+internal),
		Entry("of nothing with Single", vpc("natGateways: Single")),
	)
})
