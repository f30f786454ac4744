package cluster_test

import (
	"maps"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/ballast/v3/pkg/naming"
	"example.com/ballast/v3/pkg/network"
	"example.com/ballast/v3/test/account"
)

var _ = Describe("Clusters of one name in two namespaces", func() {
	DescribeTable("share nothing of their own, and outlive each other", func(sharedVPC bool, deleted int) {
		a, spec := account.New(), oneZone()
		if sharedVPC {
			spec = a.NewVPC().Spec()
		}
		inventory := a.Fake.Inventory()
		both := []*account.Cluster{a.Cluster("a", "prod", spec), a.Cluster("b", "prod", spec)}
		for _, c := range both {
			c.Settle()
		}
		Expect(a.Fake.Inventory()).To(And(HaveField("SecurityGroups", 8), HaveField("LoadBalancers", 2)))
		both[deleted].Delete()
		a.Fake.ResetCalls()
		both[1-deleted].Settle()
		Expect(a.Written()).To(BeEmpty(), "the other cluster needed repair")
		both[1-deleted].Delete()
		Expect(a.Fake.Inventory()).To(Equal(inventory))
		Expect(a.Tags()).NotTo(ContainElement(HaveKeyWithValue("kubernetes.io/cluster/prod", "shared")))
	},
		Entry("in a VPC each", false, 1),
		Entry("in one VPC, the first going first", true, 0),
		Entry("in one VPC, the second going first", true, 1),
	)

	It("keep no duplicate of a security group whose first name comes free while reads lag", func() {
		a := account.New()
		vpc := a.NewVPC()
		theirs, c := a.NewGroup(vpc.ID, "prod-apiserver-lb"), a.Cluster("b", "prod", vpc.Spec())
		a.Fake.SetReadLag(15 * time.Second)
		c.Reconcile()
		account.Must(a.EC2.DeleteSecurityGroup(ctx, &ec2.DeleteSecurityGroupInput{GroupId: &theirs}))
		a.Clock.Step(5 * time.Second)
		c.Reconcile()
		Expect(a.Fake.Inventory().SecurityGroups).To(Equal(5))
		c.Settle()
		a.Clock.Step(time.Minute)
		c.Settle()
		Expect(a.Fake.Inventory().SecurityGroups).To(Equal(4))
		Expect(c.Found.Groups["apiserver-lb"].Name).NotTo(Equal("prod-apiserver-lb"))
		a.Fake.ResetCalls()
		c.Reconcile()
		Expect(a.Written()).To(BeEmpty())
	})
})

var _ = Describe("Resources with the owner tag and no namespace", func() {
	var a *account.Account
	var c *account.Cluster
	BeforeEach(func() {
		a, c = start()
		c.Settle()
		account.Must(a.EC2.DeleteTags(ctx, &ec2.DeleteTagsInput{
			Resources: slices.Collect(maps.Keys(a.Tags())),
			Tags:      []ec2types.Tag{{Key: new(naming.NamespaceTag)}, {Key: new(naming.ZoneTag)}, {Key: new(naming.SubnetTag)}, {Key: new(naming.LayoutZonesTag)}},
		}))
		c.Restart()
		a.Fake.ResetCalls()
	})

	It("are claimed, and only tagged, by the cluster whose spec leads to them", func() {
		c.Settle()
		Expect(a.Written()).To(HaveEach("CreateTags"))
		Expect(a.Tags()).To(HaveEach(HaveKeyWithValue(naming.NamespaceTag, "default")))
	})

	It("are deleted with that cluster", func() {
		c.Delete()
		Expect(a.Fake.Inventory()).To(BeZero())
	})

	It("are untouched by a new cluster of that name", func() {
		tags, namesake := a.Tags(), a.Cluster("other", "prod", oneZone())
		namesake.Settle()
		namesake.Delete()
		Expect(a.Fake.Inventory()).To(Equal(complete))
		for id, before := range tags {
			Expect(a.Tags()[id]).To(Equal(before))
		}
	})
})

var _ = DescribeTable("Deletion names what someone else has in the VPC, and goes on once it is gone",
	func(add func(*account.Account, *network.Topology) string, remove func(*ec2.Client, *string)) {
		a, c := start()
		c.Settle()
		id := add(a, c.Found.Network)
		report, gone := c.TearDownOnce()
		Expect(gone).To(BeFalse())
		Expect(account.Blockers(report)).To(MatchRegexp("InUse: .*" + id))
		remove(a.EC2, &id)
		c.Delete()
		Expect(a.Fake.Inventory()).To(BeZero())
	},
	Entry("a network interface", func(a *account.Account, t *network.Topology) string {
		return a.NewInterface(t.Subnets[0].ID, "database")
	},
		func(client *ec2.Client, id *string) {
			account.Must(client.DeleteNetworkInterface(ctx, &ec2.DeleteNetworkInterfaceInput{NetworkInterfaceId: id}))
		}),
	Entry("a security group", func(a *account.Account, t *network.Topology) string { return a.NewGroup(t.VPCID, "database") },
		func(client *ec2.Client, id *string) {
			account.Must(client.DeleteSecurityGroup(ctx, &ec2.DeleteSecurityGroupInput{GroupId: id}))
		}),
	Entry("a route table", func(a *account.Account, t *network.Topology) string {
		return *account.Must(a.EC2.CreateRouteTable(ctx, &ec2.CreateRouteTableInput{VpcId: &t.VPCID})).RouteTable.RouteTableId
	}, func(client *ec2.Client, id *string) {
		account.Must(client.DeleteRouteTable(ctx, &ec2.DeleteRouteTableInput{RouteTableId: id}))
	}),
)
