package cluster_test

import (
	"fmt"
	"maps"
	"slices"

	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/cluster"
	"example.com/ballast/v3/pkg/naming"
	"example.com/ballast/v3/test/account"
	"example.com/ballast/v3/test/fakeaws"
)

var _ = Describe("The user's tags", func() {
	var a *account.Account
	var c *account.Cluster
	BeforeEach(func() { a, c = start() })

	everything := func() map[string]naming.Tags {
		balancer := account.Must(a.ELBv2.DescribeLoadBalancers(ctx, nil)).LoadBalancers[0].LoadBalancerArn
		listener := account.Must(a.ELBv2.DescribeListeners(ctx, &elbv2.DescribeListenersInput{LoadBalancerArn: balancer})).Listeners[0]
		arns := []string{*balancer, *listener.ListenerArn, *account.Must(a.ELBv2.DescribeTargetGroups(ctx, nil)).TargetGroups[0].TargetGroupArn}
		all := account.Must((&cloud.Clients{ELBv2: a.ELBv2}).Fresh().ELBv2Tags(ctx, arns))
		maps.Copy(all, a.Tags())
		return all
	}

	It("are added, changed and removed once on every resource, and other people's stay", func() {
		c.Spec.AdditionalTags = infrav1.Tags{"changed": "1", "removed": "1"}
		c.Settle()
		a.Tag(naming.Tags{"foreign": "1"}, slices.Collect(maps.Keys(a.Tags()))...)
		a.Fake.ResetCalls()
		c.Spec.AdditionalTags = infrav1.Tags{"changed": "2", "added": ""}
		c.Settle()
		Expect(everything()).To(HaveEach(And(HaveKeyWithValue("changed", "2"), HaveKey("added"), Not(HaveKey("removed")))))
		Expect(a.Tags()).To(HaveEach(HaveKey("foreign")))
		Expect(a.Written()).To(HaveLen(2 * len(everything())))
	})

	It("are still removed after the first attempt failed, which blocks nothing", func() {
		c.Spec.AdditionalTags = infrav1.Tags{"team": "a", "Name": "mine"}
		c.Settle()
		c.Spec.AdditionalTags = nil
		a.Fake.Inject(fakeaws.Fault{Action: "DeleteTags", Code: "UnauthorizedOperation", Times: 1})
		report := c.Reconcile()
		Expect(report.Done(cluster.RequiredParts...)).To(BeTrue())
		Expect(account.Blockers(report)).To(HavePrefix("TagsReady: UnauthorizedOperation"))
		c.Restart()
		c.Settle()
		Expect(everything()).To(HaveEach(And(Not(HaveKey("team")), HaveKeyWithValue("Name", Not(Equal("mine"))))))
	})

	It("of one subnet or of the VPC reach only that, and leave it again", func() {
		c.Spec.AdditionalTags, c.Spec.Network.VPC.Tags = infrav1.Tags{"tier": "all"}, infrav1.Tags{"peered": "yes"}
		c.Spec.Network.Subnets = []infrav1.SubnetSpec{
			{ID: "public", CIDRBlock: "10.0.0.0/24", AvailabilityZone: "us-east-1a", IsPublic: true, Tags: infrav1.Tags{"tier": "edge", "dmz": "yes"}},
			{ID: "private", CIDRBlock: "10.0.1.0/24", AvailabilityZone: "us-east-1a"},
		}
		c.Settle()
		subnets := c.Found.Network.Subnets
		Expect(a.Tags()[subnets[0].ID]).To(And(HaveKeyWithValue("tier", "edge"), HaveKey("dmz")))
		Expect(a.Tags()[subnets[1].ID]).To(And(HaveKeyWithValue("tier", "all"), Not(HaveKey("dmz")), Not(HaveKey("peered"))))
		Expect(a.Tags()[c.Spec.Network.VPC.ID]).To(HaveKey("peered"))
		c.Spec.Network.Subnets[0].Tags, c.Spec.Network.VPC.Tags = nil, nil
		c.Settle()
		Expect(a.Tags()).To(HaveEach(And(HaveKeyWithValue("tier", "all"), Not(HaveKey("dmz")), Not(HaveKey("peered")))))
	})

	It("fit within AWS's limit when all 44 are replaced at once", func() {
		for _, prefix := range []string{"old", "new"} {
			c.Spec.AdditionalTags = infrav1.Tags{}
			for i := range 44 {
				c.Spec.AdditionalTags[fmt.Sprint(prefix, i)] = "x"
			}
			Expect(account.Blockers(c.Settle())).To(BeEmpty())
		}
		Expect(everything()).To(HaveEach(And(HaveKey("new43"), Not(HaveKey("old0")))))
	})
})
