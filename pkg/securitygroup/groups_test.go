package securitygroup_test

import (
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/pkg/naming"
	"example.com/ballast/v3/test/account"
)

var _ = Describe("Overrides", func() {
	override := func(role infrav1.SecurityGroupRole) {
		c.Spec.Network.SecurityGroupOverrides = map[infrav1.SecurityGroupRole]string{role: a.NewGroup(c.Spec.Network.VPC.ID, "mine")}
	}
	BeforeEach(func() { useOwnVPC() })

	It("keep their rules and tags, and outlive the cluster even with its owner tag", func() {
		override("node")
		authorize("mine", fromCIDR(22, "192.0.2.0/24", "ssh"))
		a.Tag(c.Owner.Tags("node", "mine", nil), *group("mine").GroupId)
		before := group("mine")
		c.Spec.AdditionalTags = infrav1.Tags{"team": "a"}
		c.Settle()
		Expect(rules("prod-controlplane")).To(ContainElement("tcp 6443-6443 mine: Kubernetes API"))
		c.Delete()
		Expect(group("mine")).To(Equal(before))
		Expect(a.Fake.Inventory().SecurityGroups).To(Equal(1))
	})

	It("serve as the source for a role that has no group otherwise", func() {
		override("bastion")
		c.Spec.Network.AdditionalNodeIngressRules = []infrav1.IngressRule{
			{Description: "ssh", Protocol: "tcp", FromPort: 22, ToPort: 22, SourceSecurityGroupRoles: []infrav1.SecurityGroupRole{"bastion"}},
		}
		c.Settle()
		Expect(rules("prod-node")).To(ContainElement("tcp 22-22 mine: ssh"))
	})

	It("do not get the spec's rules, and that is reported", func() {
		override("apiserver-lb")
		Expect(account.Blockers(c.Settle())).To(BeEmpty())
		c.Spec.ControlPlaneLoadBalancer.IngressRules = allowList("192.0.2.0/24")
		Expect(account.Blockers(c.Settle())).To(And(HavePrefix("IngressRulesEnforced"), ContainSubstring("securityGroupOverrides.apiserver-lb")))
		Expect(rules("mine")).To(BeEmpty())
	})

	It("are reported when they are not in the VPC", func() {
		c.Spec.Network.SecurityGroupOverrides = map[infrav1.SecurityGroupRole]string{"node": "sg-0000000a"}
		Expect(account.Blockers(c.Reconcile())).To(ContainSubstring("sg-0000000a of spec.network.securityGroupOverrides.node"))
	})
})

var _ = Describe("Groups", func() {
	link := func(to string) []ec2types.IpPermission {
		return []ec2types.IpPermission{{IpProtocol: new("-1"), UserIdGroupPairs: []ec2types.UserIdGroupPair{{GroupId: group(to).GroupId}}}}
	}
	authorizeEgress := func(name string, permissions []ec2types.IpPermission) {
		account.Must(a.EC2.AuthorizeSecurityGroupEgress(ctx, &ec2.AuthorizeSecurityGroupEgressInput{GroupId: group(name).GroupId, IpPermissions: permissions}))
	}

	It("take a second name where a CAPA cluster of the same name has the first", func() {
		a.Tag(naming.Tags{c.Owner.Tag(): "owned", naming.RoleTag: "node"}, a.NewGroup(useOwnVPC().ID, "prod-node"))
		before := group("prod-node")
		c.Settle()
		Expect(c.Found.Groups["node"].Name).To(HavePrefix("prod-node-"))
		c.Delete()
		Expect(group("prod-node")).To(Equal(before))
	})

	It("keep their rules while something uses them, which deletion names", func() {
		vpc := useOwnVPC()
		c.Settle()
		before := rules("prod-node")
		eni := a.NewInterface(vpc.Private[0], "database", *group("prod-node").GroupId)
		report, gone := c.TearDownOnce()
		Expect(gone).To(BeFalse())
		Expect(account.Blockers(report)).To(ContainSubstring(eni + " (database)"))
		Expect(rules("prod-node")).To(Equal(before))
	})

	DescribeTable("are not deleted while someone else's rule names them", func(add func(string, []ec2types.IpPermission)) {
		theirs := a.NewGroup(useOwnVPC().ID, "database")
		c.Settle()
		add("database", link("prod-node"))
		before := group("database")
		report, gone := c.TearDownOnce()
		Expect(gone).To(BeFalse())
		Expect(account.Blockers(report)).To(ContainSubstring(theirs + " (database)"))
		Expect(group("database")).To(Equal(before))
	}, Entry("for ingress", authorize), Entry("for egress", authorizeEgress))

	It("are deleted though their egress rules name each other", func() {
		c.Settle()
		authorizeEgress("prod-node", link("prod-controlplane"))
		authorizeEgress("prod-controlplane", link("prod-node"))
		c.Delete()
		Expect(a.Fake.Inventory()).To(BeZero())
	})
})
