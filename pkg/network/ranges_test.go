package network_test

import (
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/pkg/naming"
	"example.com/ballast/v3/test/account"
	"example.com/ballast/v3/test/fakeaws"
)

var _ = Describe("Secondary CIDR blocks", func() {
	associated := func() (ranges []string) {
		for _, r := range account.Must(a.EC2.DescribeVpcs(ctx, nil)).Vpcs[0].CidrBlockAssociationSet[1:] {
			if r.CidrBlockState.State == "associated" {
				ranges = append(ranges, *r.CidrBlock)
			}
		}
		return ranges
	}
	want := func(ranges ...string) {
		c.Spec.Network.VPC.SecondaryCIDRBlocks = nil
		for _, cidr := range ranges {
			c.Spec.Network.VPC.SecondaryCIDRBlocks = append(c.Spec.Network.VPC.SecondaryCIDRBlocks, infrav1.VPCCIDRBlock{IPv4CIDRBlock: cidr})
		}
	}
	BeforeEach(func() {
		c.Spec.Network.Subnets = []infrav1.SubnetSpec{entry("public-a", "10.0.0.0/24"), entry("private-a", "10.0.1.0/24")}
	})

	It("come before their subnets, which are for Pods where the zone has another", func() {
		want("100.64.0.7/16", "100.64.0.0/16")
		c.Spec.Network.Subnets = append(c.Spec.Network.Subnets, entry("pods-a", "100.64.0.0/18"), entry("nodes-b", "100.64.64.0/18"))
		a.Fake.Inject(fakeaws.Fault{Action: "AssociateVpcCidrBlock", Code: "UnauthorizedOperation", Times: 1})
		c.Settle()
		Expect(associated()).To(ConsistOf("100.64.0.0/16"))
		Expect(subnet("pods-a").Secondary).To(BeTrue())
		Expect(a.Tags()[subnet("pods-a").ID]).NotTo(HaveKey("kubernetes.io/role/internal-elb"))
		Expect(exitOf("pods-a")).To(HavePrefix("nat-"))
		Expect(subnet("nodes-b").Secondary).To(BeFalse())
		c.Delete()
		Expect(a.Fake.Inventory()).To(BeZero())
	})

	It("go when they leave the spec only if we added them, and only once empty", func() {
		c.Settle()
		vpcID := c.Spec.Network.VPC.ID
		account.Must(a.EC2.AssociateVpcCidrBlock(ctx, &ec2.AssociateVpcCidrBlockInput{VpcId: &vpcID, CidrBlock: new("10.1.0.0/16")}))
		want("10.1.0.0/16", "10.2.0.0/16")
		c.Settle()
		foreign := a.NewSubnet(vpcID, "us-east-1a", "10.2.0.0/24")
		want()
		Expect(account.Blockers(c.Settle())).To(ContainSubstring("10.2.0.0/16 has left the spec, and is kept while it contains subnet " + foreign))
		account.Must(a.EC2.DeleteSubnet(ctx, &ec2.DeleteSubnetInput{SubnetId: &foreign}))
		c.Settle()
		Expect(associated()).To(ConsistOf("10.1.0.0/16"))
		Expect(a.Tags()[vpcID]).NotTo(HaveKey(naming.RangesTag))
	})

	It("are reported, and never added, in the user's own VPC", func() {
		c = a.Cluster("default", "prod", a.NewVPC().Spec())
		want("100.64.0.0/16")
		Expect(account.Blockers(c.Settle())).To(ContainSubstring("lacks 100.64.0.0/16"))
		Expect(associated()).To(BeEmpty())
	})
})
