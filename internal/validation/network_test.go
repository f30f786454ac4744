package validation

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	infrav1 "example.com/ballast/v3/api/v1beta2"
)

var _ = Describe("secondary CIDR blocks", func() {
	with := func(block, subnet string) *infrav1.AWSCluster {
		return cluster("network: {vpc: {secondaryCidrBlocks: [{ipv4CidrBlock: " + block + "}]}, subnets: [" + publicSubnet + ", " + privateSubnet +
			", {id: pods, availabilityZone: us-east-1a, cidrBlock: " + subnet + "}]}")
	}
	It("are admitted with subnets in them, unless they overlap or AWS would refuse them", func() {
		const path = "spec.network.vpc.secondaryCidrBlocks[0].ipv4CidrBlock"
		Expect(refusalOf(nil, with("100.64.0.1/16", "100.64.0.0/18"))).To(Succeed())
		expectOnly(refusalOf(nil, with("10.0.128.0/17", "10.0.2.0/24")), path, "overlaps")
		expectOnly(refusalOf(nil, with("100.64.0.0/10", "10.0.2.0/24")), path, "/16 to /28")
		expectOnly(refusalOf(nil, with("100.64.0.0/16", "100.65.0.0/18")), "spec.network.subnets[2].cidrBlock", "secondaryCidrBlocks")
	})
})
