package network_test

import (
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/pkg/naming"
	"example.com/ballast/v3/test/account"
	"example.com/ballast/v3/test/fakeaws"
)

func haveNATs(n int) types.GomegaMatcher {
	return And(HaveField("NATGateways", n), HaveField("Addresses", n))
}

var _ = Describe("natGateways", func() {
	BeforeEach(func() {
		a.Fake.SetDelays(fakeaws.Delays{NATCreate: 30 * time.Second, NATDelete: 30 * time.Second})
		c.Spec.Network.Subnets = []infrav1.SubnetSpec{
			entry("public-a", "10.0.0.0/24"), entry("private-a", "10.0.1.0/24"), entry("public-b", "10.0.2.0/24"), entry("private-b", "10.0.3.0/24"),
		}
	})
	settleAt := func(mode infrav1.NATGatewayMode) string {
		GinkgoHelper()
		c.Spec.Network.VPC.NATGateways = mode
		return account.Blockers(c.Settle())
	}
	natsByZone := func() []string { return []string{exitOf("private-a"), exitOf("private-b")} }
	natIn := func(name string) string { return subnet(name).NATGatewayID }
	// newNAT makes a gateway as someone else, and returns its id and that of its address.
	newNAT := func(in string) (string, string) {
		address := account.Must(a.EC2.AllocateAddress(ctx, &ec2.AllocateAddressInput{Domain: ec2types.DomainTypeVpc})).AllocationId
		nat := account.Must(a.EC2.CreateNatGateway(ctx, &ec2.CreateNatGatewayInput{SubnetId: new(subnet(in).ID), AllocationId: address})).NatGateway
		a.Clock.Step(time.Minute)
		return *nat.NatGatewayId, *address
	}
	defaultRouteOf := func(name string) *ec2.ReplaceRouteInput {
		return &ec2.ReplaceRouteInput{RouteTableId: new(subnet(name).RouteTableID), DestinationCidrBlock: new("0.0.0.0/0")}
	}

	DescribeTable("builds a single one though reads lag", func(restarts bool) {
		c.Spec.Network.VPC.NATGateways = infrav1.NATGatewaysSingle
		a.Fake.SetReadLag(10 * time.Second)
		for range 30 {
			c.Reconcile()
			a.Clock.Step(4 * time.Second)
			if restarts {
				c.Restart()
			}
		}
		Expect(settleAt(infrav1.NATGatewaysSingle)).To(BeEmpty())
		Expect(a.Fake.Inventory()).To(haveNATs(1))
		Expect(natsByZone()).To(HaveEach(natIn("public-a")))
		Expect(a.Written()).NotTo(ContainElement("ReplaceRoute"))
		if !restarts {
			Expect(a.Written()).NotTo(ContainElement("DeleteNatGateway"), "a duplicate was made")
		}
	},
		Entry("with no duplicate", false),
		Entry("and the controller restarts after every reconcile", true),
	)

	It("writes nothing when the default is written out", func() {
		settleAt("")
		a.Fake.ResetCalls()
		settleAt(infrav1.NATGatewaysPerZone)
		Expect(a.Written()).To(BeEmpty())
	})

	It("keeps a gateway that works, and stays in its zone and on its address when it is lost", func() {
		settleAt("")
		kept := natIn("public-b")
		account.Must(a.EC2.DeleteNatGateway(ctx, &ec2.DeleteNatGatewayInput{NatGatewayId: new(natIn("public-a"))}))
		settleAt(infrav1.NATGatewaysSingle)
		Expect(natsByZone()).To(HaveEach(kept))
		addresses := c.Found.Network.NATAddresses

		account.Must(a.EC2.DeleteNatGateway(ctx, &ec2.DeleteNatGatewayInput{NatGatewayId: &kept}))
		c.Restart()
		c.Settle()
		Expect(natsByZone()).To(HaveEach(And(HavePrefix("nat-"), Equal(natIn("public-b")))))
		Expect(c.Found.Network.NATAddresses).To(Equal(addresses))
		Expect(a.Fake.Inventory()).To(haveNATs(1))
	})

	DescribeTable("keeps and reports a gateway while a route that is not ours leads to it", func(mode infrav1.NATGatewayMode, ownTable bool, left int) {
		settleAt("")
		used, table, destination := natIn("public-b"), subnet("private-a").RouteTableID, "198.51.100.0/24"
		if ownTable {
			table = *account.Must(a.EC2.CreateRouteTable(ctx, &ec2.CreateRouteTableInput{VpcId: &c.Spec.Network.VPC.ID})).RouteTable.RouteTableId
			destination = "0.0.0.0/0"
		}
		account.Must(a.EC2.CreateRoute(ctx, &ec2.CreateRouteInput{RouteTableId: &table, DestinationCidrBlock: &destination, NatGatewayId: &used}))
		Expect(settleAt(mode)).To(MatchRegexp("^LeftoversRemoved: InUse: .*%s.*%s", used, table))
		Expect(a.Fake.Inventory()).To(haveNATs(left + 1))
		Expect(c.Found.Network.NATAddresses).To(HaveLen(left + 1))

		account.Must(a.EC2.DeleteRoute(ctx, &ec2.DeleteRouteInput{RouteTableId: &table, DestinationCidrBlock: &destination}))
		Expect(settleAt(mode)).To(BeEmpty())
		Expect(a.Fake.Inventory()).To(haveNATs(left))
	},
		Entry("in the user's table", infrav1.NATGatewaysSingle, true, 1),
		Entry("for one range, in our table", infrav1.NATGatewaysSingle, false, 1),
		Entry("with None", infrav1.NATGatewaysNone, true, 0),
	)

	It("with Single, removes a further gateway that CAPA made, and its address even if tagging fails at first", func() {
		settleAt("")
		kept := natIn("public-a")
		extra, address := newNAT("public-a")
		a.Tag(naming.Tags{c.Owner.Tag(): naming.Owned}, address)
		a.Tag(naming.Tags{c.Owner.Tag(): naming.Owned, naming.NamespaceTag: "default"}, extra)
		c.Spec.Network.VPC.NATGateways = infrav1.NATGatewaysSingle
		a.Fake.Inject(fakeaws.Fault{Action: "CreateTags", Code: "UnauthorizedOperation"})
		for range 3 {
			c.Reconcile()
			a.Clock.Step(time.Minute)
		}
		a.Fake.ClearFaults()
		c.Settle()
		Expect(natsByZone()).To(HaveEach(kept))
		Expect(a.Fake.Inventory()).To(haveNATs(1))
	})

	It("with None, removes our routes, gateways and addresses, and can bring them back", func() {
		settleAt("")
		before := a.Fake.Inventory()
		Expect(settleAt(infrav1.NATGatewaysNone)).To(BeEmpty())
		Expect(a.Fake.Inventory()).To(And(haveNATs(0), HaveField("InternetGateways", 1)))
		for _, table := range account.Must(a.EC2.DescribeRouteTables(ctx, nil)).RouteTables {
			Expect(table.Routes).To(HaveEach(HaveField("NatGatewayId", BeNil())))
		}
		Expect(exitOf("public-a")).To(HavePrefix("igw-"))

		settleAt("")
		Expect(a.Fake.Inventory()).To(Equal(before))
		Expect(natsByZone()).To(Equal([]string{natIn("public-a"), natIn("public-b")}))
	})

	It("with None, leaves the user's own ways out", func() {
		settleAt("")
		firewall := a.NewInterface(subnet("public-a").ID, "firewall")
		theirs, _ := newNAT("public-b")
		first, second := defaultRouteOf("private-a"), defaultRouteOf("private-b")
		first.NetworkInterfaceId, second.NatGatewayId = &firewall, &theirs
		account.Must(a.EC2.ReplaceRoute(ctx, first))
		account.Must(a.EC2.ReplaceRoute(ctx, second))
		Expect(settleAt(infrav1.NATGatewaysNone)).To(BeEmpty())
		Expect(natsByZone()).To(Equal([]string{firewall, theirs}))
		Expect(a.Fake.Inventory()).To(haveNATs(1))
	})

	It("is reported in the user's own VPC", func() {
		c.Spec.Network = a.NewVPC().Spec().Network
		Expect(settleAt(infrav1.NATGatewaysSingle)).To(HavePrefix("NatGatewaysReady: Conflict: spec.network.vpc.natGateways has no effect"))
	})
})

var _ = Describe("A closed network", func() {
	BeforeEach(func() { c.Spec.ControlPlaneLoadBalancer = &infrav1.LoadBalancerSpec{Scheme: infrav1.SchemeInternal} })
	beClosed := And(haveNATs(0), HaveField("InternetGateways", 0), HaveField("LoadBalancers", 1))

	It("has the private subnets of the default layout and no gateway", func() {
		c.Spec.Network.VPC.SubnetSchema = infrav1.SubnetSchemaPrivateOnly
		Expect(account.Blockers(c.Settle())).To(BeEmpty())
		Expect(layout()).To(ConsistOf(
			"prod-subnet-private-us-east-1a us-east-1a 10.0.64.0/18",
			"prod-subnet-private-us-east-1b us-east-1b 10.0.128.0/18",
			"prod-subnet-private-us-east-1c us-east-1c 10.0.192.0/18"))
		Expect(a.Fake.Inventory()).To(beClosed)
		Expect(a.Written()).NotTo(ContainElement(MatchRegexp("Gateway|Address|Route$")))
		c.Delete()
		Expect(a.Fake.Inventory()).To(BeZero())
	})

	It("can be listed, opened, and closed again", func() {
		network := &c.Spec.Network
		network.Subnets, network.VPC.NATGateways = []infrav1.SubnetSpec{entry("private-a", "10.0.1.0/24")}, infrav1.NATGatewaysNone
		Expect(account.Blockers(c.Settle())).To(BeEmpty())
		unneeded := a.Fake.Inventory()
		Expect(unneeded).To(beClosed)

		network.Subnets, network.VPC.NATGateways = append(network.Subnets, entry("public-a", "10.0.0.0/24")), infrav1.NATGatewaysSingle
		c.Settle()
		Expect(exitOf("private-a")).To(HavePrefix("nat-"))

		a.Fake.SetDelays(fakeaws.Delays{NATDelete: 30 * time.Second})
		network.Subnets, network.VPC.NATGateways = network.Subnets[:1], infrav1.NATGatewaysNone
		Expect(account.Blockers(c.Settle())).To(BeEmpty())
		Expect(a.Fake.Inventory()).To(Equal(unneeded))
	})
})
