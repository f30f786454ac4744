package network_test

import (
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/pkg/naming"
	"example.com/ballast/v3/test/account"
)

var _ = Describe("A VPC with others in it", func() {
	const publicB, privateB = "prod-subnet-public-us-east-1b", "prod-subnet-private-us-east-1b"
	guestSpec := func() infrav1.AWSClusterSpec {
		return account.VPC{ID: c.Spec.Network.VPC.ID, Public: []string{subnet(publicB).ID}, Private: []string{subnet(privateB).ID}}.Spec()
	}
	addDatabase := func(name string) (id string, remove func()) {
		id = a.NewInterface(subnet(name).ID, "database")
		return id, func() {
			account.Must(a.EC2.DeleteNetworkInterface(ctx, &ec2.DeleteNetworkInterfaceInput{NetworkInterfaceId: &id}))
		}
	}

	DescribeTable("stays whole until they have gone, and names them", func(moveIn func() (string, func())) {
		c.Settle()
		name, leave := moveIn()
		a.Fake.ResetCalls()
		c.TearDownOnce()
		report, gone := c.TearDownOnce()
		Expect(gone).To(BeFalse())
		Expect(account.Blockers(report)).To(MatchRegexp("VpcReady: InUse: .* used by %s", name))
		Expect(a.Written()).NotTo(ContainElement(MatchRegexp("Vpc|Subnet|Route|Gateway|Address")))
		leave()
		c.Delete()
		Expect(a.Fake.Inventory()).To(BeZero())
	},
		Entry("another cluster", func() (string, func()) {
			guest := a.Cluster("team", "guest", guestSpec())
			guest.Settle()
			return "cluster team/guest", guest.Delete
		}),
		Entry("a cluster of the same name", func() (string, func()) {
			guest := a.Cluster("team", "prod", guestSpec())
			guest.Settle()
			return "cluster team/prod", guest.Delete
		}),
		Entry("anyone", func() (string, func()) { return addDatabase(privateB) }),
	)

	DescribeTable("keeps a NAT gateway that leaves the spec while they are behind it", func(mode infrav1.NATGatewayMode, left int) {
		c.Settle()
		exit := exitOf(privateB)
		id, leave := addDatabase(privateB)
		c.Spec.Network.VPC.NATGateways = mode
		Expect(account.Blockers(c.Settle())).To(MatchRegexp("^LeftoversRemoved: InUse: NAT gateway %s .* %s", exit, id))
		Expect(exitOf(privateB)).To(Equal(exit))
		Expect(a.Fake.Inventory().Addresses).To(Equal(left + 1))
		leave()
		Expect(account.Blockers(c.Settle())).To(BeEmpty())
		Expect(a.Fake.Inventory().Addresses).To(Equal(left))
	}, Entry("for None", infrav1.NATGatewaysNone, 0), Entry("for Single", infrav1.NATGatewaysSingle, 1))

	It("keeps a public subnet that leaves the spec while its NAT gateway serves them", func() {
		c.Spec.Network.Subnets = []infrav1.SubnetSpec{entry("public-a", "10.0.0.0/24"), entry("private-a", "10.0.1.0/24"), entry("private-b", "10.0.2.0/24")}
		c.Spec.ControlPlaneLoadBalancer = &infrav1.LoadBalancerSpec{Scheme: infrav1.SchemeInternal}
		c.Spec.Network.Subnets = append(c.Spec.Network.Subnets, entry("public-b", "10.0.3.0/24"))
		c.Settle()
		exit := exitOf("private-b")
		id, leave := addDatabase("private-b")
		c.Spec.Network.Subnets = c.Spec.Network.Subnets[:3]
		Expect(account.Blockers(c.Settle())).To(ContainSubstring("NAT gateway " + exit + ", which serves " + id))
		Expect(exitOf("private-b")).To(Equal(exit))
		leave()
		Expect(account.Blockers(c.Settle())).To(BeEmpty())
		Expect(layout()).To(HaveLen(3))
	})

	It("keeps the tags of CAPA's cluster while one of the same name comes and goes", func() {
		c.Settle()
		spec := guestSpec()
		for id := range a.Tags() {
			account.Must(a.EC2.DeleteTags(ctx, &ec2.DeleteTagsInput{Resources: []string{id}, Tags: []ec2types.Tag{{Key: new(naming.NamespaceTag)}}}))
		}
		a.Tag(naming.Tags{c.Owner.CloudProviderTag(): naming.Shared}, subnet(publicB).ID)
		account.Must(a.EC2.DeleteTags(ctx, &ec2.DeleteTagsInput{Resources: []string{subnet(privateB).ID}, Tags: []ec2types.Tag{{Key: new(c.Owner.CloudProviderTag())}}}))
		tags, inventory := a.Tags(), a.Fake.Inventory()

		guest := a.Cluster("team", "prod", spec)
		guest.Owner.Contested = true
		guest.Settle()
		for id, want := range tags {
			Expect(a.Tags()[id]).To(Equal(want))
		}
		guest.Delete()
		Expect(a.Tags()).To(Equal(tags))
		Expect(a.Fake.Inventory()).To(Equal(inventory))
	})
})

var _ = Describe("A cluster that is made again under an old name", func() {
	It("takes the old VPC only if the ranges agree", func() {
		c.Settle()
		old, spec := c.Spec.Network.VPC.ID, infrav1.AWSClusterSpec{}
		spec.Network.VPC.CIDRBlock = "10.7.0.0/16"
		c = a.Cluster("default", "prod", spec)
		a.Fake.ResetCalls()
		Expect(account.Blockers(c.Reconcile())).To(MatchRegexp("VpcReady: Conflict: VPC %s .* set cidrBlock to 10.0.0.0/16", old))
		Expect(a.Written()).To(BeEmpty())
		Expect(c.Spec.Network.VPC.ID).To(BeEmpty())
		c.Spec.Network.VPC.CIDRBlock = "10.0.0.0/16"
		c.Settle()
		Expect(c.Spec.Network.VPC.ID).To(Equal(old))
	})
})
