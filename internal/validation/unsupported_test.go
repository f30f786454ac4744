package validation

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("the unsupported fields", func() {
	It("are each refused by name, with what to do", func() {
		const rules = `[{ipv6CidrBlocks: ["::/0"]}]`
		everything := cluster(`
			secondaryControlPlaneLoadBalancer: {targetGroupIPType: ipv6, ingressRules: ` + rules + `,
			  additionalListeners: [{port: 80, targetGroupIPType: ipv6}]},
			bastion: {allowedCIDRBlocks: ["::/0", "2001:db8::/32"]},
			controlPlaneLoadBalancer: {loadBalancerType: classic, targetGroupIPType: ipv6, ingressRules: ` + rules + `,
			  additionalListeners: [{port: 80, targetGroupIPType: ipv6}]},
			network: {
			  additionalControlPlaneIngressRules: ` + rules + `, additionalNodeIngressRules: ` + rules + `,
			  nodePortIngressRuleCidrBlocks: [10.0.0.0/8, "::/0"],
			  vpc: {ipamPool: {}, elasticIpPool: {}, ipv6: {}, carrierGatewayId: cagw-1},
			  subnets: [{id: a, availabilityZone: us-east-1a, zoneType: availability-zone}, {id: b, isIpv6: true, ipv6CidrBlock: "::/64",
			    parentZoneName: us-east-1a, zoneType: local-zone, availabilityZone: us-east-1-nyc-1a}]}`)

		everyMachineField := machine(`elasticIpPool: {}, dynamicHostAllocation: {}, ami: {eksLookupType: AmazonLinux}, assignPrimaryIPv6: enabled,
			instanceMetadataOptions: {httpProtocolIpv6: enabled}, privateDnsName: {enableResourceNameDnsAAAARecord: true}`)

		errs := append(UnsupportedInAWSCluster(&everything.Spec), UnsupportedInAWSMachine(&everyMachineField.Spec)...)
		errs = append(errs, UnsupportedInAWSMachinePool(&pool(`awsLaunchTemplate: {ami: {eksLookupType: AmazonLinux},
			instanceMetadataOptions: {httpProtocolIpv6: enabled}, privateDnsName: {enableResourceNameDnsAAAARecord: true}}`).Spec)...)
		Expect(errs).To(HaveLen(len(UnsupportedFields)))
		for i, unsupported := range UnsupportedFields {
			Expect(listIndex.ReplaceAllString(errs[i].Field, "[]")).To(Equal(unsupported.Path))
			Expect(errs[i].Detail).To(MatchRegexp(`not supported yet; \w+`))
		}
	})

	It("include no default", func() {
		Expect(UnsupportedInAWSCluster(&defaulted(cluster("")).Spec)).To(BeEmpty())
		Expect(UnsupportedInAWSMachine(defaultedMachineSpec(&machine("").Spec))).To(BeEmpty())
	})
})
