package network_test

import (
	"fmt"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/test/account"
	"example.com/ballast/v3/test/fakeaws"
)

var _ = Describe("Repair", func() {
	var before fakeaws.Inventory
	BeforeEach(func() {
		a.Fake.SetDelays(fakeaws.Delays{NATCreate: 30 * time.Second, NATDelete: 30 * time.Second})
		c.Spec.Network.Subnets = []infrav1.SubnetSpec{entry("public-a", "10.0.0.0/24"), entry("private-a", "10.0.1.0/24")}
		c.Spec.ControlPlaneLoadBalancer = &infrav1.LoadBalancerSpec{Scheme: infrav1.SchemeInternal}
		c.Settle()
		before = a.Fake.Inventory()
		a.Clock.Step(time.Minute)
	})
	deleteTable := func() {
		id := subnet("private-a").RouteTableID
		table := account.Must(a.EC2.DescribeRouteTables(ctx, &ec2.DescribeRouteTablesInput{RouteTableIds: []string{id}})).RouteTables[0]
		account.Must(a.EC2.DisassociateRouteTable(ctx, &ec2.DisassociateRouteTableInput{AssociationId: table.Associations[0].RouteTableAssociationId}))
		account.Must(a.EC2.DeleteRouteTable(ctx, &ec2.DeleteRouteTableInput{RouteTableId: &id}))
	}
	deleteNAT := func() {
		account.Must(a.EC2.DeleteNatGateway(ctx, &ec2.DeleteNatGatewayInput{NatGatewayId: new(subnet("public-a").NATGatewayID)}))
	}
	detach := func() {
		deleteNAT()
		a.Clock.Step(time.Minute)
		account.Must(a.EC2.DetachInternetGateway(ctx, &ec2.DetachInternetGatewayInput{InternetGatewayId: &c.Found.Network.GatewayID, VpcId: &c.Spec.Network.VPC.ID}))
	}

	for _, restart := range []bool{false, true} {
		DescribeTable(fmt.Sprintf("restores promptly, and on the same address (restart: %t)", restart), func(damage func()) {
			addresses := c.Found.Network.NATAddresses
			damage()
			if restart {
				c.Restart()
			}
			began := a.Clock.Now()
			c.Settle()
			Expect(a.Clock.Since(began)).To(BeNumerically("<", 2*time.Minute))
			Expect(a.Fake.Inventory()).To(Equal(before))
			Expect(exitOf("public-a")).To(HavePrefix("igw-"))
			Expect(exitOf("private-a")).To(HavePrefix("nat-"))
			Expect(c.Found.Network.NATAddresses).To(Equal(addresses))
		},
			Entry("a deleted route", func() {
				account.Must(a.EC2.DeleteRoute(ctx, &ec2.DeleteRouteInput{RouteTableId: new(subnet("public-a").RouteTableID), DestinationCidrBlock: new("0.0.0.0/0")}))
			}),
			Entry("a private subnet routed to the internet gateway", func() {
				account.Must(a.EC2.ReplaceRoute(ctx, &ec2.ReplaceRouteInput{
					RouteTableId: new(subnet("private-a").RouteTableID), DestinationCidrBlock: new("0.0.0.0/0"), GatewayId: &c.Found.Network.GatewayID,
				}))
			}),
			Entry("a deleted route table", deleteTable),
			Entry("a deleted NAT gateway", deleteNAT),
			Entry("a detached internet gateway", detach),
			Entry("a deleted internet gateway", func() {
				detach()
				account.Must(a.EC2.DeleteInternetGateway(ctx, &ec2.DeleteInternetGatewayInput{InternetGatewayId: &c.Found.Network.GatewayID}))
			}),
		)
	}

	It("gives a new NAT gateway a new address if someone has taken the old one", func() {
		deleteNAT()
		a.Clock.Step(time.Minute)
		old := account.Must(a.EC2.DescribeAddresses(ctx, nil)).Addresses[0]
		eni := a.NewInterface(subnet("public-a").ID, "vpn")
		account.Must(a.EC2.AssociateAddress(ctx, &ec2.AssociateAddressInput{AllocationId: old.AllocationId, NetworkInterfaceId: &eni}))
		c.Settle()
		Expect(exitOf("private-a")).To(HavePrefix("nat-"))
		Expect(c.Found.Network.NATAddresses).To(HaveExactElements(Not(HaveField("String()", *old.PublicIp))))
	})

	It("leaves a default route that someone has sent through a firewall", func() {
		firewall := a.NewInterface(subnet("public-a").ID, "firewall")
		account.Must(a.EC2.ReplaceRoute(ctx, &ec2.ReplaceRouteInput{
			RouteTableId: new(subnet("private-a").RouteTableID), DestinationCidrBlock: new("0.0.0.0/0"), NetworkInterfaceId: &firewall,
		}))
		c.Settle()
		Expect(exitOf("private-a")).To(Equal(firewall))
	})
})

var _ = It("A failed NAT gateway is reported and replaced, and no address is left over", func() {
	a.Fake.SetDelays(fakeaws.Delays{NATCreate: 30 * time.Second})
	a.Fake.FailNextNATGateway("Resource.AlreadyAssociated")
	c.Reconcile()
	c.Reconcile()
	a.Clock.Step(time.Minute)
	Expect(account.Blockers(c.Reconcile())).To(ContainSubstring("failed with Resource.AlreadyAssociated"))
	c.Settle()
	Expect(a.Fake.Inventory()).To(And(HaveField("NATGateways", 3), HaveField("Addresses", 3)))
	c.Delete()
	Expect(a.Fake.Inventory()).To(BeZero())
})
