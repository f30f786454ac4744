package validation

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	infrav1 "example.com/ballast/v3/api/v1beta2"
)

var _ = Describe("a load balancer's protection, deregistration, path and addresses", func() {
	const (
		inA, inB = "availabilityZone: us-east-1a, ", "availabilityZone: us-east-1b, "
		eip      = "allocationID: eipalloc-0a"
		first    = lbPath + "fixedAddresses[0]."
		oneEIP   = "fixedAddresses: [{" + inA + eip + "}]"
	)
	outer := func(entries string) string { return lb("fixedAddresses: [{" + entries + "}]") }
	inner := func(entries string) string { return lb("scheme: internal, fixedAddresses: [{" + entries + "}]") }

	DescribeTable("are refused", func(fields, path, advice string) {
		expectOnly(refusalOf(nil, cluster(fields)), path, advice)
	},
		Entry("an unknown protection", lb("deletionProtection: always"), lbPath+"deletionProtection", `"Enabled"`),
		Entry("a delay beyond AWS's", lb("deregistration: {delaySeconds: 3601}"), lbPath+"deregistration.delaySeconds", "0 to 3600"),
		Entry("a path on a TCP check", lb("healthCheck: {path: /livez}"), lbPath+"healthCheck.path", "set healthCheckProtocol"),
		Entry("a path with no slash", lb("healthCheckProtocol: HTTPS, healthCheck: {path: livez}"), lbPath+"healthCheck.path", `starts with "/"`),

		Entry("an entry with no zone", outer(eip), first+"availabilityZone", "write the zone"),
		Entry("another region's zone", outer("availabilityZone: eu-west-1a, "+eip), first+"availabilityZone", "us-east-1a"),
		Entry("no Elastic IP", outer(inA), first+"allocationID", "allocation ID"),
		Entry("an address for an allocation ID", outer(inA+"allocationID: 203.0.113.1"), first+"allocationID", "eipalloc-"),
		Entry("a private address on the internet", outer(inA+eip+", privateIPv4Address: 10.0.0.9"), first+"privateIPv4Address", "only an internal"),
		Entry("an internal Elastic IP", inner(inA+eip), first+"allocationID", "privateIPv4Address instead"),
		Entry("no private address", inner(inA), first+"privateIPv4Address", "free address"),
		Entry("a range for an address", inner(inA+"privateIPv4Address: 10.0.0.9/32"), first+"privateIPv4Address", "no prefix length"),
		Entry("two addresses in a zone", outer(inA+eip+"}, {"+inA+eip+"b"), lbPath+"fixedAddresses[1].availabilityZone", "remove one"),
		Entry("one address in two zones", outer(inA+eip+"}, {"+inB+eip), lbPath+"fixedAddresses[1]", "each zone its own"),
		Entry("a secondary's, by its own path", "secondaryControlPlaneLoadBalancer: {name: x, scheme: internal, "+oneEIP+"}",
			"spec.secondaryControlPlaneLoadBalancer.fixedAddresses[0].allocationID", "internal"),

		Entry("classic with protection", lb("loadBalancerType: classic, deletionProtection: Enabled"), lbPath+"deletionProtection", "remove it"),
		Entry("classic with addresses", lb("loadBalancerType: classic, "+oneEIP), lbPath+"fixedAddresses", "remove it"),
		Entry("classic keeping connections", lb("loadBalancerType: classic, deregistration: {connectionTermination: Disabled}"),
			lbPath+"deregistration.connectionTermination", "always closes"),
		Entry("alb with a delay", lb("loadBalancerType: alb, name: x, deregistration: {delaySeconds: 0}"), lbPath+"deregistration", "set this in AWS"),
		Entry("alb with a path", lb("loadBalancerType: alb, name: x, healthCheck: {path: /}"), lbPath+"healthCheck.path", "set this in AWS"),
		Entry("disabled with protection", lb("loadBalancerType: disabled, deletionProtection: Enabled"), lbPath+"deletionProtection", "remove it"),
		Entry("disabled with a delay", lb("loadBalancerType: disabled, deregistration: {delaySeconds: 5}"), lbPath+"deregistration", "remove it"),
		Entry("disabled with addresses", lb("loadBalancerType: disabled, "+oneEIP), lbPath+"fixedAddresses", "remove it"),
	)

	It("are admitted as people type them, and get no defaults", func() {
		typed := cluster(lb(`deletionProtection: enabled, deregistration: {connectionTermination: DISABLED}, healthCheckProtocol: https, ` +
			`healthCheck: {path: /livez}, fixedAddresses: [{` + inA + eip + `}, {availabilityZone: US-EAST-1A, allocationID: " EIPALLOC-0A"}]`))
		Expect(admit(nil, typed)).To(BeEmpty())
		Expect(typed.Spec.ControlPlaneLoadBalancer).To(And(HaveField("DeletionProtection", infrav1.DeletionProtectionEnabled),
			HaveField("Deregistration", infrav1.Deregistration{ConnectionTermination: infrav1.ConnectionTerminationDisabled})))
	})

	It("warn of a delay that the default deadline does not wait out", func() {
		Expect(admit(nil, cluster(lb("deregistration: {delaySeconds: 300}")))).To(BeEmpty())
		Expect(admit(nil, cluster(lb("deregistration: {delaySeconds: 600}")))).To(ConsistOf(And(ContainSubstring("--drain-deadline"), HaveSuffix("900s"))))
	})
})
