package loadbalancer_test

import (
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/loadbalancer"
	"example.com/ballast/v3/pkg/naming"
	"example.com/ballast/v3/pkg/plan"
	"example.com/ballast/v3/test/account"
	"example.com/ballast/v3/test/fakeaws"
)

const zoneA, zoneB = "us-east-1a", "us-east-1b"

func newElasticIP() string {
	return *must(acct.EC2.AllocateAddress(ctx, &ec2.AllocateAddressInput{})).AllocationId
}

func elastic(zone, id string) infrav1.FixedAddress {
	return infrav1.FixedAddress{AvailabilityZone: zone, AllocationID: id}
}

func private(zone, address string) infrav1.FixedAddress {
	return infrav1.FixedAddress{AvailabilityZone: zone, PrivateIPv4Address: address}
}

func fix(addresses ...infrav1.FixedAddress) { spec.FixedAddresses = addresses }

func fixedAddresses() (addresses []infrav1.FixedAddress) {
	for _, zone := range balancer().AvailabilityZones {
		for _, a := range zone.LoadBalancerAddresses {
			addresses = append(addresses, infrav1.FixedAddress{
				AvailabilityZone: *zone.ZoneName, AllocationID: aws.ToString(a.AllocationId), PrivateIPv4Address: aws.ToString(a.PrivateIPv4Address),
			})
		}
	}
	return addresses
}

var _ = Describe("Elastic IPs", func() {
	var first, second string
	BeforeEach(func() {
		first, second = newElasticIP(), newElasticIP()
		acct.Fake.SetDelays(fakeaws.Delays{InterfaceRelease: time.Minute})
	})

	It("are taken in a managed VPC, and outlive the cluster untouched", func() {
		before := acct.Fake.Inventory()
		useManagedVPC()
		fix(elastic(zoneA, first), elastic(" US-East-1b", second+" "), elastic(zoneA, first))
		settle()
		Expect(fixedAddresses()).To(ConsistOf(elastic(zoneA, first), elastic(zoneB, second)))
		Expect(subnets()).To(HaveLen(3))
		prod.Delete()
		Expect(acct.Fake.Inventory()).To(Equal(before))
		Expect(must(user.AddressesByID(ctx, []string{first, second}))).To(And(HaveLen(2), HaveEach(And(HaveField("Tags", BeEmpty()), HaveField("AssociationId", BeNil())))))
	})

	It("cost no read once they are in place", func() {
		fix(elastic(zoneA, first))
		settle()
		deny("DescribeAddresses")
		Expect(prod.Reconcile().Done(loadbalancer.Part)).To(BeTrue())
	})

	It("are not taken for missing when they cannot be read", func() {
		fix(elastic(zoneA, first))
		deny("DescribeAddresses")
		expectBlocked("AccessDenied", "DescribeAddresses")
	})

	It("come with a new zone, and the others keep theirs even when the spec drops them", func() {
		spec.Subnets = vpc.Public[:1]
		fix(elastic(zoneA, first))
		settle()
		spec.Subnets = nil
		fix(elastic(zoneB, second))
		Expect(writesDuring(settle)).To(Equal([]string{"SetSubnets"}))
		Expect(fixedAddresses()).To(ConsistOf(elastic(zoneA, first), elastic(zoneB, second)))
	})

	It("move with a zone to another subnet", func() {
		fix(elastic(zoneA, first), elastic(zoneB, second))
		settle()
		spec.Subnets = []string{acct.NewSubnet(vpc.ID, zoneA, "10.9.50.0/24"), vpc.Public[1]}
		Expect(writesDuring(settle)).To(Equal([]string{"SetSubnets", "SetSubnets"}))
		Expect(subnets()).To(ConsistOf(spec.Subnets))
		Expect(fixedAddresses()).To(ConsistOf(spec.FixedAddresses))
	})

	It("keep a zone from being left for a subnet that could not be joined", func() {
		settle()
		spec.Subnets = []string{acct.NewSubnet(vpc.ID, zoneA, "10.9.50.0/24"), vpc.Public[1]}
		fix(elastic(zoneA, "eipalloc-0123456789abcdef0"))
		expectBlocked(infrav1.NotFoundReason, "eipalloc-0123456789abcdef0 of spec.controlPlaneLoadBalancer.fixedAddresses")
	})

	It("are changed only by leaving the zone and joining it again", func() {
		fix(elastic(zoneA, first))
		settle()
		fix(elastic(zoneA, second))
		expectBlocked(infrav1.MismatchReason, "in us-east-1a with "+first)
		fix(elastic(zoneA, first), elastic(zoneB, second))
		expectBlocked(infrav1.MismatchReason, "in us-east-1b with an address that AWS chose")

		spec.Subnets = vpc.Public[:1]
		expectBlocked(infrav1.InvalidSpecReason, "is for us-east-1b")
		fix(elastic(zoneA, first))
		settle()
		spec.Subnets = nil
		fix(elastic(zoneA, first), elastic(zoneB, second))
		settle()
		Expect(fixedAddresses()).To(ConsistOf(spec.FixedAddresses))
	})

	It("do not move between zones in one edit", func() {
		spec.Subnets = vpc.Public[:1]
		fix(elastic(zoneA, first))
		settle()
		spec.Subnets = vpc.Public[1:]
		fix(elastic(zoneB, first))
		expectBlocked(infrav1.ConflictReason, "still the load balancer's address in us-east-1a")
	})

	It("are reported when something else has them", func() {
		eni := acct.NewInterface(vpc.Public[0], "theirs")
		must(acct.EC2.AssociateAddress(ctx, &ec2.AssociateAddressInput{AllocationId: &first, NetworkInterfaceId: &eni}))
		fix(elastic(zoneA, first))
		expectBlocked(infrav1.ConflictReason, eni+" (theirs)")
		acct.Tag(naming.Tags{naming.Owner{Cluster: "other"}.Tag(): naming.Owned}, second)
		fix(elastic(zoneA, second))
		expectBlocked(infrav1.ConflictReason, "owner tag")
	})

	It("return on a secondary load balancer that was lost", func() {
		spec.LoadBalancerType = infrav1.LoadBalancerTypeDisabled
		prod.Spec.SecondaryControlPlaneLoadBalancer = &infrav1.LoadBalancerSpec{Name: "outer", FixedAddresses: []infrav1.FixedAddress{elastic(zoneA, first)}}
		settle()
		deleteBalancer(balancer())
		Expect(account.Blockers(prod.Reconcile())).To(ContainSubstring("waiting for AWS to free " + first))
		settle()
		Expect(fixedAddresses()).To(ConsistOf(elastic(zoneA, first)))
		expectCounts(1, 1, 1)
	})
})

var _ = Describe("Private addresses", func() {
	BeforeEach(func() { spec.Scheme = infrav1.SchemeInternal })

	It("are taken in a managed VPC", func() {
		useManagedVPC()
		fix(private(zoneA, "10.0.64.10"))
		settle()
		Expect(fixedAddresses()).To(ConsistOf(spec.FixedAddresses))
	})

	It("return behind the cluster's own name, once the lost load balancer lets go of them", func() {
		acct.Fake.SetDelays(fakeaws.Delays{InterfaceRelease: time.Minute})
		fix(private(zoneA, "10.9.10.4"), private(zoneB, "10.9.11.254"))
		settle()
		deleteBalancer(balancer())
		var blocker plan.Blocker
		Expect(writesDuring(func() { blocker, _ = reconcileBehindOwnName() })).To(BeEmpty())
		Expect(blocker).To(And(HaveField("Severity", plan.Waiting), HaveField("Message", ContainSubstring("10.9.10.4"))))
		acct.Clock.Step(time.Minute)
		expectRebuilt()
		Expect(fixedAddresses()).To(ConsistOf(spec.FixedAddresses))
	})

	It("may name the one that AWS chose, but no other", func() {
		settle()
		chosen := must(user.Interfaces(ctx, cloud.InVPC(vpc.ID)))[0]
		fix(private(*chosen.AvailabilityZone, *chosen.PrivateIpAddress))
		Expect(writesDuring(settle)).To(BeEmpty())
		fix(private(zoneA, "10.9.10.99"))
		expectBlocked(infrav1.MismatchReason, "10.9.10.99")
	})

	It("may be in use in another VPC", func() {
		acct.NewInterface(acct.NewVPC().Private[0], "elsewhere")
		fix(private(zoneA, "10.9.10.4"))
		settle()
		Expect(fixedAddresses()).To(ConsistOf(spec.FixedAddresses))
	})

	DescribeTable("are reported", func(address infrav1.FixedAddress, reason, text string) {
		acct.NewInterface(vpc.Private[0], "theirs")
		fix(address)
		expectBlocked(reason, text)
	},
		Entry("outside the subnet", private(zoneA, "10.9.11.10"), infrav1.InvalidSpecReason, "outside 10.9.10.0/24"),
		Entry("among the first four", private(zoneA, "10.9.10.3"), infrav1.InvalidSpecReason, "reserved"),
		Entry("as the last", private(zoneA, "10.9.10.255"), infrav1.InvalidSpecReason, "reserved"),
		Entry("in use", private(zoneA, "10.9.10.4"), infrav1.ConflictReason, "(theirs)"),
		Entry("in a zone with no subnet", private("us-east-1c", "10.9.10.10"), infrav1.InvalidSpecReason, "is for us-east-1c"),
	)
})
