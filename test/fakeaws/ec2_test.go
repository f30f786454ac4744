package fakeaws

import (
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("EC2", func() {
	BeforeEach(func() { start(Options{Delays: Delays{NATCreate: time.Minute, NATDelete: time.Minute}}) })
	by := func(name, value string) *ec2.DescribeVpcsInput {
		return &ec2.DescribeVpcsInput{Filters: []types.Filter{{Name: &name, Values: []string{value}}}}
	}

	It("filters, pages and lags", func() {
		newVPC("ma*")
		Expect(must(ec2c.DescribeVpcs(ctx, by("tag:Name", "ma*"))).Vpcs).To(HaveLen(2))
		Expect(must(ec2c.DescribeVpcs(ctx, by("tag:Name", `ma\*`))).Vpcs).To(HaveLen(1))
		Expect(code(ec2c.DescribeVpcs(ctx, by("colour", "red")))).To(Equal("InvalidParameterValue"))
		fake.SetPageSize(1)
		next := must(ec2c.DescribeVpcs(ctx, &ec2.DescribeVpcsInput{})).NextToken
		Expect(next).NotTo(BeNil())
		Expect(must(ec2c.DescribeVpcs(ctx, &ec2.DescribeVpcsInput{NextToken: next})).NextToken).To(BeNil())
		fake.SetReadLag(time.Minute)
		late := &ec2.DescribeVpcsInput{VpcIds: []string{*newVPC("late")}}
		Expect(code(ec2c.DescribeVpcs(ctx, late))).To(Equal("InvalidVpcID.NotFound"))
		must(ec2.NewFromConfig(fake.UserConfig(DefaultRegion)).DescribeVpcs(ctx, late))
		clk.Step(time.Minute)
		must(ec2c.CreateTags(ctx, &ec2.CreateTagsInput{Resources: late.VpcIds, Tags: []types.Tag{{Key: new("k"), Value: new("")}}}))
		Expect(must(ec2c.DescribeVpcs(ctx, by("tag-key", "k"))).Vpcs).To(HaveLen(1))
	})

	It("doubles a VPC whose reply is lost, then meets the quota and the throttle", func() {
		fake.ResetCalls()
		fault := fake.Inject(Fault{Action: "CreateVpc", Times: 1, Applied: true})
		id := newVPC("duplicate")
		Expect(fault.Hits()).To(Equal(1))
		Expect(fake.Writes()).To(HaveExactElements(HaveField("ErrorCode", "InternalError"), HaveField("Resources", []string{*id})))
		Expect(fake.Inventory().String()).To(Equal("VPCs=3 Subnets=2 InternetGateways=1"))
		fake.SetQuotas(Quotas{VPCs: 3})
		fake.SetThrottle(true)
		in := &ec2.CreateVpcInput{CidrBlock: new("10.0.0.0/16")}
		for range 50 {
			Expect(code(ec2c.CreateVpc(ctx, in))).To(Equal("VpcLimitExceeded"))
		}
		Expect(code(ec2c.CreateVpc(ctx, in))).To(Equal("RequestLimitExceeded"))
	})

	It("takes a NAT gateway through its life, and deletes only in order", func() {
		eip := must(ec2c.AllocateAddress(ctx, &ec2.AllocateAddressInput{})).AllocationId
		create := &ec2.CreateNatGatewayInput{SubnetId: &subs[0], AllocationId: eip, ClientToken: new("t")}
		nat := must(ec2c.CreateNatGateway(ctx, create)).NatGateway.NatGatewayId
		Expect(must(ec2c.CreateNatGateway(ctx, create)).NatGateway.NatGatewayId).To(Equal(nat))
		create.SubnetId = &subs[1]
		Expect(code(ec2c.CreateNatGateway(ctx, create))).To(Equal("IdempotentParameterMismatch"))
		create.ClientToken = nil
		must(ec2c.CreateNatGateway(ctx, create))
		clk.Step(time.Minute)
		Expect(must(ec2c.DescribeNatGateways(ctx, &ec2.DescribeNatGatewaysInput{})).NatGateways).To(ConsistOf(
			HaveField("State", types.NatGatewayStateAvailable), HaveField("FailureCode", new("Resource.AlreadyAssociated"))))
		Expect(must(ec2c.DescribeAddresses(ctx, &ec2.DescribeAddressesInput{})).Addresses[0].AssociationId).NotTo(BeNil())
		Expect(must(ec2c.DescribeInternetGateways(ctx, &ec2.DescribeInternetGatewaysInput{})).InternetGateways).To(HaveLen(1))
		Expect(*must(ec2c.DescribeSubnets(ctx, &ec2.DescribeSubnetsInput{SubnetIds: subs[:1]})).Subnets[0].AvailableIpAddressCount).To(BeEquivalentTo(250))
		table := must(ec2c.CreateRouteTable(ctx, &ec2.CreateRouteTableInput{VpcId: vpcID})).RouteTable.RouteTableId
		must(ec2c.AssociateRouteTable(ctx, &ec2.AssociateRouteTableInput{RouteTableId: table, SubnetId: &subs[1]}))
		must(ec2c.CreateRoute(ctx, &ec2.CreateRouteInput{RouteTableId: table, DestinationCidrBlock: new("0.0.0.0/0"), NatGatewayId: nat}))
		must(ec2c.DeleteNatGateway(ctx, &ec2.DeleteNatGatewayInput{NatGatewayId: nat}))
		detach := &ec2.DetachInternetGatewayInput{InternetGatewayId: igwID, VpcId: vpcID}
		Expect(code(ec2c.DetachInternetGateway(ctx, detach))).To(Equal("DependencyViolation"))
		Expect(code(ec2c.DeleteVpc(ctx, &ec2.DeleteVpcInput{VpcId: vpcID}))).To(Equal("DependencyViolation"))
		clk.Step(time.Minute)
		tables := must(ec2c.DescribeRouteTables(ctx, &ec2.DescribeRouteTablesInput{RouteTableIds: []string{*table}})).RouteTables
		Expect(tables[0].Routes[1].State).To(Equal(types.RouteStateBlackhole))
		must(ec2c.ReleaseAddress(ctx, &ec2.ReleaseAddressInput{AllocationId: eip}))
		must(ec2c.DetachInternetGateway(ctx, detach))
		must(ec2c.DeleteInternetGateway(ctx, &ec2.DeleteInternetGatewayInput{InternetGatewayId: igwID}))
		for _, id := range subs {
			must(ec2c.DeleteSubnet(ctx, &ec2.DeleteSubnetInput{SubnetId: &id}))
		}
		must(ec2c.DeleteRouteTable(ctx, &ec2.DeleteRouteTableInput{RouteTableId: table}))
		must(ec2c.DeleteVpc(ctx, &ec2.DeleteVpcInput{VpcId: vpcID}))
		Expect(fake.Inventory()).To(BeZero())
	})

	It("canonicalises rules and keeps a group that a rule names", func() {
		a, b := must(newGroup("a")).GroupId, must(newGroup("b")).GroupId
		Expect(code(newGroup("A"))).To(Equal("InvalidGroup.Duplicate"))
		rules := []types.IpPermission{{
			IpProtocol: new("6"), FromPort: new(int32(0)), ToPort: new(int32(22)),
			IpRanges: []types.IpRange{{CidrIp: new("10.0.0.5/24")}}, UserIdGroupPairs: []types.UserIdGroupPair{{GroupId: b}},
		}}
		authorize := &ec2.AuthorizeSecurityGroupIngressInput{GroupId: a, IpPermissions: rules}
		must(ec2c.AuthorizeSecurityGroupIngress(ctx, authorize))
		Expect(code(ec2c.AuthorizeSecurityGroupIngress(ctx, authorize))).To(Equal("InvalidPermission.Duplicate"))
		group := must(ec2c.DescribeSecurityGroups(ctx, &ec2.DescribeSecurityGroupsInput{GroupIds: []string{*a}})).SecurityGroups[0]
		Expect(*group.IpPermissions[0].IpRanges[0].CidrIp).To(Equal("10.0.0.0/24"))
		Expect(code(ec2c.DeleteSecurityGroup(ctx, &ec2.DeleteSecurityGroupInput{GroupId: b}))).To(Equal("DependencyViolation"))
		must(ec2c.RevokeSecurityGroupIngress(ctx, &ec2.RevokeSecurityGroupIngressInput{GroupId: a, IpPermissions: group.IpPermissions}))
		must(ec2c.DeleteSecurityGroup(ctx, &ec2.DeleteSecurityGroupInput{GroupId: b}))
	})
})
