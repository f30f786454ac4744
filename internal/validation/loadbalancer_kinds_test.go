package validation

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("classic and secondary load balancers", func() {
	const secondPath = "spec.secondaryControlPlaneLoadBalancer."
	second := func(fields string) string { return "secondaryControlPlaneLoadBalancer: {" + fields + "}" }
	classic := func(fields string) string { return lb("loadBalancerType: classic, " + fields) }
	inner := second("name: x, scheme: internal")

	DescribeTable("are refused", func(fields, path, advice string) {
		expectOnly(refusalOf(nil, cluster(fields)), path, advice)
	},
		Entry("classic with more listeners", classic("additionalListeners: [{port: 80}]"), lbPath+"additionalListeners", "remove it"),
		Entry("classic with client IPs", classic("preserveClientIP: true"), lbPath+"preserveClientIP", "remove it"),
		Entry("classic with a UDP check", classic("healthCheckProtocol: UDP"), lbPath+"healthCheckProtocol", `write "TCP"`),
		Entry("classic with a long timeout", classic("healthCheck: {intervalSeconds: 9, timeoutSeconds: 9}"), lbPath+"healthCheck.timeoutSeconds", "less than"),
		Entry("a secondary with no name", second("scheme: internal"), secondPath+"name", "name of its own"),
		Entry("a secondary with the primary's name", lb("name: X")+", "+inner, secondPath+"name", "name of its own"),
		Entry("a secondary with the primary's scheme", second("name: x"), secondPath+"scheme", `"internal"`),
		Entry("a classic secondary", second("name: x, scheme: internal, loadBalancerType: classic"), secondPath+"loadBalancerType", `write "nlb"`),
	)

	It("warn of classic, once", func() {
		Expect(admit(nil, cluster(classic("healthCheckProtocol: SSL")))).To(ConsistOf(ContainSubstring("previous generation"), ContainSubstring("1.30")))
		Expect(admit(cluster(classic("healthCheckProtocol: SSL")), cluster(classic("healthCheckProtocol: TCP")))).To(BeEmpty())
	})

	It("let a type go back to classic only if the endpoint is one", func() {
		goBack := func(host string) error {
			return refusalOf(cluster(lb("loadBalancerType: nlb")+", controlPlaneEndpoint: {port: 6443, host: "+host+"}"), cluster(classic("")))
		}
		Expect(goBack("a-1.us-east-1.elb.amazonaws.com")).To(Succeed())
		expectOnly(goBack("a-1.elb.us-east-1.amazonaws.com"), lbPath+"loadBalancerType", `keep "nlb"`)
	})

	It("let a secondary come and go, but not change its name", func() {
		Expect(admit(cluster(""), cluster(inner))).To(BeEmpty())
		Expect(admit(cluster(inner), cluster(""))).To(BeEmpty())
		expectOnly(refusalOf(cluster(inner), cluster(second("name: z, scheme: internal"))), secondPath+"name", `keep "x"`)
	})
})
