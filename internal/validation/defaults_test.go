package validation

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	infrav1 "example.com/ballast/v3/api/v1beta2"
)

var _ = Describe("defaulting", func() {
	It("gives an internet-facing NLB, the controller's identity and Calico's rules, once", func() {
		once := defaulted(cluster(""))
		Expect(once.Spec.ControlPlaneLoadBalancer).To(Equal(&infrav1.LoadBalancerSpec{LoadBalancerType: "nlb", Scheme: "internet-facing"}))
		Expect(once.Spec.IdentityRef).To(Equal(&infrav1.IdentityReference{Kind: "AWSClusterControllerIdentity", Name: "default"}))
		Expect(once.Spec.Network.CNI.CNIIngressRules).To(HaveLen(2))
		Expect(defaulted(once)).To(Equal(once))
	})

	It("leaves an empty cni empty", func() {
		Expect(defaulted(cluster("network: {cni: {}}")).Spec.Network.CNI.CNIIngressRules).To(BeEmpty())
	})

	DescribeTable("normalizes",
		func(typed, clean string) { Expect(defaulted(cluster(typed))).To(Equal(defaulted(cluster(clean)))) },
		Entry(nil, lb("scheme: Internet-facing, loadBalancerType: NLB, healthCheckProtocol: tcp"), lb("healthCheckProtocol: TCP")),
		Entry(nil, listener("port: 80, protocol: tcp, healthCheck: {protocol: Https}"), listener("port: 80, healthCheck: {protocol: HTTPS}")),
		Entry(nil, nodeRule("protocol: TCP, sourceSecurityGroupRoles: [ControlPlane]"), nodeRule("protocol: tcp, sourceSecurityGroupRoles: [controlplane]")),
		Entry(nil, nodeRule("protocol: All"), nodeRule(`protocol: "-1"`)),
		Entry(nil, "controlPlaneDNS: {identityRef: {kind: awsclusterroleidentity}}", "controlPlaneDNS: {identityRef: {kind: AWSClusterRoleIdentity}}"),
		Entry(nil, vpc("availabilityZoneSelection: random"), vpc("availabilityZoneSelection: Random")),
	)
})
