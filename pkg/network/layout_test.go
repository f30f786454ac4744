package network_test

import (
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/pkg/naming"
	"example.com/ballast/v3/pkg/plan"
	"example.com/ballast/v3/test/account"
	"example.com/ballast/v3/test/fakeaws"
)

var _ = Describe("The default layout", func() {
	It("has CAPA's ranges, and a NAT gateway for each zone", func() {
		c.Settle()
		Expect(layout()).To(ConsistOf(
			"prod-subnet-public-us-east-1a us-east-1a 10.0.0.0/20", "prod-subnet-private-us-east-1a us-east-1a 10.0.64.0/18",
			"prod-subnet-public-us-east-1b us-east-1b 10.0.16.0/20", "prod-subnet-private-us-east-1b us-east-1b 10.0.128.0/18",
			"prod-subnet-public-us-east-1c us-east-1c 10.0.32.0/20", "prod-subnet-private-us-east-1c us-east-1c 10.0.192.0/18"))
		Expect(a.Fake.Inventory()).To(And(HaveField("NATGateways", 3), HaveField("Addresses", 3), HaveField("RouteTables", 6)))
		for _, zone := range []string{"us-east-1a", "us-east-1b", "us-east-1c"} {
			public := "prod-subnet-public-" + zone
			Expect(exitOf(public)).To(And(HavePrefix("igw-"), Equal(c.Found.Network.GatewayID)))
			Expect(exitOf("prod-subnet-private-" + zone)).To(And(HavePrefix("nat-"), Equal(subnet(public).NATGatewayID)))
		}
		for _, s := range account.Must(a.EC2.DescribeSubnets(ctx, nil)).Subnets {
			Expect(*s.MapPublicIpOnLaunch).To(Equal(subnet(*s.SubnetId).Public))
		}
		dns := account.Must(a.EC2.DescribeVpcAttribute(ctx, &ec2.DescribeVpcAttributeInput{VpcId: &c.Spec.Network.VPC.ID, Attribute: "enableDnsHostnames"}))
		Expect(*dns.EnableDnsHostnames.Value).To(BeTrue())
	})

	It("has CAPA's names and tags from the start", func() {
		const p, k, zone = "sigs.k8s.io/cluster-api-provider-aws/", "kubernetes.io/cluster/prod", "us-east-1a"
		owned := func(name, role string, more naming.Tags) naming.Tags {
			return more.With(naming.Tags{"Name": name, p + "role": role, p + "cluster/prod": "owned", p + "namespace": "default"})
		}
		c.Spec.Network.VPC.AvailabilityZoneUsageLimit = new(int32(1))
		c.Settle()
		public, private := "prod-subnet-public-"+zone, "prod-subnet-private-"+zone
		Expect(a.Tags()).To(ConsistOf(
			owned("prod-vpc", "common", naming.Tags{p + "layout-zones": zone}),
			owned(public, "public", naming.Tags{k: "owned", "kubernetes.io/role/elb": "1"}),
			owned(private, "private", naming.Tags{k: "owned", "kubernetes.io/role/internal-elb": "1"}),
			owned("prod-igw", "common", nil),
			owned("prod-nat", "common", naming.Tags{p + "zone": zone}),
			owned("prod-eip-common", "common", naming.Tags{p + "zone": zone}),
			owned("prod-rt-public-"+zone, "common", naming.Tags{k: "owned", p + "subnet": subnet(public).ID}),
			owned("prod-rt-private-"+zone, "common", naming.Tags{k: "owned", p + "subnet": subnet(private).ID}),
			owned("prod-apiserver-lb", "apiserver-lb", nil), owned("prod-controlplane", "controlplane", nil), owned("prod-node", "node", nil),
			owned("prod-lb", "lb", naming.Tags{k: "owned"})))
		Expect(a.Written()).NotTo(ContainElement("CreateTags"))
	})

	DescribeTable("in two zones", func(vpc infrav1.VPCSpec, publicA, publicB, privateA, privateB string) {
		vpc.AvailabilityZoneUsageLimit = new(int32(2))
		c.Spec.Network.VPC = vpc
		c.Settle()
		Expect(layout()).To(ConsistOf(
			"prod-subnet-public-us-east-1a us-east-1a "+publicA, "prod-subnet-public-us-east-1b us-east-1b "+publicB,
			"prod-subnet-private-us-east-1a us-east-1a "+privateA, "prod-subnet-private-us-east-1b us-east-1b "+privateB))
	},
		Entry("prefers private subnets", infrav1.VPCSpec{}, "10.0.0.0/19", "10.0.32.0/19", "10.0.64.0/18", "10.0.128.0/18"),
		Entry("can prefer public ones", infrav1.VPCSpec{SubnetSchema: "PreferPublic"}, "10.0.64.0/18", "10.0.128.0/18", "10.0.0.0/19", "10.0.32.0/19"),
		Entry("ignores host bits", infrav1.VPCSpec{CIDRBlock: "10.5.1.7/20"}, "10.5.0.0/23", "10.5.2.0/23", "10.5.4.0/22", "10.5.8.0/22"),
	)

	It("spreads clusters over the zones with Random, and keeps each where it is", func() {
		used := map[string]bool{}
		for _, name := range []string{"one", "two", "three"} {
			c = a.Cluster("default", name, infrav1.AWSClusterSpec{})
			c.Spec.Network.VPC = infrav1.VPCSpec{AvailabilityZoneSelection: "Random", AvailabilityZoneUsageLimit: new(int32(1))}
			c.Settle()
			c.Restart()
			c.Settle()
			used[c.Found.Network.PrivateZones()[0]] = true
		}
		Expect(len(used)).To(BeNumerically(">", 1))
		Expect(layout()).To(HaveLen(6))
	})

	It("stays when the spec comes to list a subnet", func() {
		c.Spec.Network.VPC.AvailabilityZoneUsageLimit = new(int32(2))
		c.Settle()
		before := layout()
		c.Spec.Network.Subnets = []infrav1.SubnetSpec{entry("private-c", "10.0.200.0/24")}
		c.Settle()
		Expect(layout()).To(ConsistOf(append(before, "private-c us-east-1c 10.0.200.0/24")))
	})

	It("makes nothing in a range that is too small", func() {
		c.Spec.Network.VPC.CIDRBlock = "10.0.0.0/26"
		Expect(account.Blockers(c.Reconcile())).To(ContainSubstring("10.0.0.0/26 is too small"))
		Expect(a.Written()).To(BeEmpty())
	})
})

var _ = Describe("A layout from network.subnets", func() {
	var zoneA, zoneB []infrav1.SubnetSpec
	BeforeEach(func() {
		zoneA = []infrav1.SubnetSpec{entry("public-a", "10.0.0.0/24"), entry("private-a", "10.0.1.0/24")}
		zoneB = []infrav1.SubnetSpec{entry("public-b", "10.0.2.0/24"), entry("private-b", "10.0.3.0/24")}
		a.Fake.SetDelays(fakeaws.Delays{NATCreate: 30 * time.Second, NATDelete: 30 * time.Second})
		c.Spec.Network.Subnets = zoneA
		c.Settle()
	})
	list := func(subnets ...[]infrav1.SubnetSpec) { c.Spec.Network.Subnets = slices.Concat(subnets...) }

	It("is built as listed, and neither its order nor an empty list changes it", func() {
		Expect(layout()).To(ConsistOf("public-a us-east-1a 10.0.0.0/24", "private-a us-east-1a 10.0.1.0/24"))
		a.Fake.ResetCalls()
		list(zoneA[1:], zoneA[:1])
		c.Settle()
		list()
		c.Settle()
		Expect(a.Written()).To(BeEmpty())
	})

	It("gains a zone, and loses it again with its gateway, address and tables", func() {
		before := a.Fake.Inventory()
		list(zoneA, zoneB)
		c.Settle()
		Expect(exitOf("private-b")).To(And(HavePrefix("nat-"), Equal(subnet("public-b").NATGatewayID)))
		list(zoneA)
		Expect(c.Reconcile().Has(plan.Blocked)).To(BeFalse(), "a gateway that is being deleted is no failure")
		c.Settle()
		Expect(a.Fake.Inventory()).To(Equal(before))
	})

	It("lends a gateway to a zone without a public subnet, until its own works", func() {
		list(zoneA, zoneB[1:])
		c.Settle()
		lent := subnet("public-a").NATGatewayID
		Expect(exitOf("private-b")).To(Equal(lent))
		list(zoneA, zoneB)
		c.Reconcile()
		Expect(exitOf("private-b")).To(Equal(lent))
		c.Settle()
		Expect(exitOf("private-b")).To(Equal(subnet("public-b").NATGatewayID))
	})

	It("keeps a removed subnet while it is in use, and names the user", func() {
		list(zoneA, zoneB[1:])
		c.Settle()
		eni := a.NewInterface(subnet("private-b").ID, "database")
		list(zoneA)
		Expect(account.Blockers(c.Settle())).To(ContainSubstring(eni + " (database)"))
		Expect(exitOf(c.Found.Network.Unlisted[0].ID)).To(HavePrefix("nat-"))
		account.Must(a.EC2.DeleteNetworkInterface(ctx, &ec2.DeleteNetworkInterfaceInput{NetworkInterfaceId: &eni}))
		c.Settle()
		Expect(layout()).To(HaveLen(2))
	})

	It("leaves someone else's subnet alone, and reports a clash with it", func() {
		theirs := a.NewSubnet(c.Spec.Network.VPC.ID, "us-east-1b", "10.0.2.0/23")
		a.Fake.ResetCalls()
		list(zoneA, zoneB[1:])
		Expect(account.Blockers(c.Reconcile())).To(ContainSubstring("overlaps " + theirs))
		Expect(a.Written()).To(BeEmpty())
	})

	DescribeTable("reports a new entry whose range is that of a different subnet", func(name, cidr, message string) {
		list(zoneA, zoneB)
		c.Settle()
		c.Spec.Network.Subnets[slices.IndexFunc(c.Spec.Network.Subnets, func(s infrav1.SubnetSpec) bool { return s.CIDRBlock == cidr })] = entry(name, cidr)
		Expect(account.Blockers(c.Reconcile())).To(ContainSubstring(message))
		Expect(layout()).To(HaveLen(4))
	},
		Entry("in another zone", "private-c", "10.0.3.0/24", "is in us-east-1b"),
		Entry("a public one", "hidden-b", "10.0.2.0/24", "is public"),
	)

	It("follows an edit of the hostname type", func() {
		c.Spec.Network.VPC.PrivateDNSHostnameTypeOnLaunch = "resource-name"
		c.Settle()
		Expect(account.Must(a.EC2.DescribeSubnets(ctx, nil)).Subnets).
			To(HaveEach(HaveField("PrivateDnsNameOptionsOnLaunch.HostnameType", ec2types.HostnameTypeResourceName)))
	})
})
