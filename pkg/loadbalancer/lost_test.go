package loadbalancer_test

import (
	"context"
	"time"

	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing"
	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/internal/validation"
	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/loadbalancer"
	"example.com/ballast/v3/pkg/plan"
	"example.com/ballast/v3/test/fakeaws"
)

// reconcileBehindOwnName reconciles the load balancer of a settled cluster whose endpoint is a name of its own.
func reconcileBehindOwnName() (blocker plan.Blocker, status infrav1.LoadBalancerStatus) {
	cluster := prod.Spec.DeepCopy()
	validation.DefaultAWSClusterSpec(cluster)
	cluster.ControlPlaneEndpoint.Host = "api.elb.example.com"
	d := loadbalancer.Desire(prod.Owner, cluster, infrav1.APIServerPort)
	d.BehindOwnName, d.MachineZones = true, prod.MachineZones
	d.Network, d.OwnGroup = *prod.Found.Network, prod.Found.Groups[infrav1.SecurityGroupAPIServerLB].ID
	applier := &plan.Applier{
		Clients: cloud.NewClients(acct.Fake.InProcessConfig(fakeaws.DefaultRegion), nil), Report: &plan.Report{},
		Ledger: plan.NewLedger(acct.Clock, 0), Applied: func(plan.Change) {},
	}
	applier.Converge(ctx, []plan.Part{d.Part}, func(ctx context.Context) (p plan.Plan, err error) {
		observed, err := loadbalancer.Observe(ctx, applier.Clients.Fresh(), d)
		if err == nil {
			p, status = loadbalancer.Plan(d, observed)
		}
		return p, err
	})
	blocker, _ = applier.Report.BlockerOf(d.Part)
	return blocker, status
}

func expectRebuilt() infrav1.LoadBalancerStatus {
	GinkgoHelper()
	blocker, status := reconcileBehindOwnName()
	Expect(blocker).To(BeZero())
	before := len(acct.Fake.Writes())
	reconcileBehindOwnName()
	Expect(acct.Fake.Writes()).To(HaveLen(before))
	return status
}

var _ = Describe("Behind the cluster's own name", func() {
	BeforeEach(func() { prod.MachineZones = []string{"us-east-1a"} })
	expectNoneMade := func(reason string) {
		GinkgoHelper()
		var blocker plan.Blocker
		Expect(writesDuring(func() { blocker, _ = reconcileBehindOwnName() })).To(BeEmpty())
		Expect(blocker.Reason).To(Equal(reason))
	}

	DescribeTable("a lost load balancer is made again on its target groups, once they are free", func(name string) {
		acct.Fake.SetQuirks(fakeaws.Quirks{BusyGroupsNameDeletedBalancer: true})
		acct.Fake.SetDelays(fakeaws.Delays{TargetGroupRelease: time.Minute})
		spec.Name = name
		listenOn(9345)
		settle()
		old := *prod.Found.Balancer
		deleteBalancer(balancer())
		blocker, _ := reconcileBehindOwnName()
		Expect(blocker).To(And(HaveField("Severity", plan.Waiting), HaveField("Message", ContainSubstring("release target group"))))
		acct.Clock.Step(time.Minute)
		Expect(expectRebuilt()).To(And(HaveField("TargetGroupARNs", old.TargetGroupARNs), HaveField("DNSName", Not(Equal(old.DNSName))),
			HaveField("HostedZoneID", *balancer().CanonicalHostedZoneId)))
		expectCounts(1, 2, 2)
	}, Entry("with a derived name", ""), Entry("with the spec's name", "named"))

	It("its target groups are no conflict while it cannot be made yet", func() {
		settle()
		deleteBalancer(balancer())
		prod.Found.Groups = nil
		expectNoneMade(infrav1.WaitingReason)
	})

	It("it keeps its second name when the first has come free", func() {
		foreign := newBalancer(defaultName, nil)
		settle()
		old := *prod.Found.Balancer
		deleteBalancer(foreign)
		deleteBalancer(balancer())
		Expect(expectRebuilt()).To(And(HaveField("Name", old.Name), HaveField("TargetGroupARNs", old.TargetGroupARNs)))
	})

	It("a classic one is made again", func() {
		spec.LoadBalancerType = infrav1.LoadBalancerTypeClassic
		settle()
		old := *prod.Found.Balancer
		must(elb.NewFromConfig(acct.Fake.UserConfig(fakeaws.DefaultRegion)).DeleteLoadBalancer(ctx, &elb.DeleteLoadBalancerInput{LoadBalancerName: &old.Name}))
		Expect(expectRebuilt()).To(And(HaveField("Name", old.Name), HaveField("DNSName", Not(Equal(old.DNSName))), HaveField("HostedZoneID", "ZFAKECLASSIC")))
	})

	It("a user-provided one is not replaced", func() {
		spec.Name = "mine"
		newBalancer("mine", nil)
		newListener(6443, nil, newGroup("api", 6443, nil))
		settle()
		deleteBalancer(balancer())
		expectNoneMade(infrav1.EndpointLostReason)
	})

	It("one that lost its owner tag gets no duplicate", func() {
		settle()
		must(acct.ELBv2.RemoveTags(ctx, &elbv2.RemoveTagsInput{ResourceArns: []string{*balancer().LoadBalancerArn}, TagKeys: []string{prod.Owner.Tag()}}))
		expectNoneMade(infrav1.ConflictReason)
	})
})
