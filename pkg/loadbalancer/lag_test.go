package loadbalancer_test

import (
	"slices"
	"time"

	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing"
	elbtypes "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing/types"
	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/naming"
	"example.com/ballast/v3/pkg/plan"
	"example.com/ballast/v3/test/fakeaws"
)

const readLag = 15 * time.Second

// reconcileUntilCreated reconciles once a second until a load balancer is made.
func reconcileUntilCreated() {
	GinkgoHelper()
	for range 120 {
		acct.Clock.Step(time.Second)
		acct.Fake.ResetCalls()
		prod.Reconcile()
		if slices.ContainsFunc(acct.Fake.Writes(), func(c fakeaws.Call) bool { return c.Action == "CreateLoadBalancer" }) {
			return
		}
	}
	Fail("no load balancer was made")
}

var _ = Describe("While reads lag", func() {
	BeforeEach(func() { acct.Fake.SetReadLag(readLag) })

	DescribeTable("a load balancer is asked for once, since AWS allows few such calls", func(kind infrav1.LoadBalancerType) {
		spec.LoadBalancerType = kind
		reconcileUntilCreated()
		for range 3 {
			acct.Clock.Step(readLag / 4)
			prod.Reconcile()
		}
		Expect(prod.Found.Balancer.DNSName).To(BeEmpty())
		settle()
		Expect(slices.DeleteFunc(acct.Fake.Writes(), func(c fakeaws.Call) bool { return c.Action != "CreateLoadBalancer" })).To(HaveLen(1))
	}, Entry(nil, infrav1.LoadBalancerTypeNLB), Entry(nil, infrav1.LoadBalancerTypeClassic))

	It("a cluster that is deleted before its load balancer shows leaves nothing", func() {
		before := acct.Fake.Inventory()
		reconcileUntilCreated()
		prod.Delete()
		Expect(acct.Fake.Inventory()).To(Equal(before))
	})

	Describe("and the first name comes free", func() {
		var second string
		foreignTags := naming.Owner{Namespace: "other", Cluster: "other"}.Tags("apiserver", "other", nil)
		BeforeEach(func() { second = prod.Owner.LoadBalancerNames()[1] })
		// makeDuplicates ends with one load balancer under each name, the second name's being the older.
		makeDuplicates := func(freeFirstName func()) {
			reconcileUntilCreated()
			freeFirstName()
			acct.Clock.Step(readLag / 3)
			reconcileUntilCreated()
		}
		makeNetworkDuplicates := func() {
			theirs := newBalancer(defaultName, foreignTags)
			makeDuplicates(func() { deleteBalancer(theirs) })
			Expect(acct.Fake.Inventory().LoadBalancers).To(Equal(2))
		}

		DescribeTable("the older load balancer stays, and its duplicate goes", func(wait time.Duration) {
			makeNetworkDuplicates()
			acct.Clock.Step(wait)
			settle()
			expectCounts(1, 1, 1)
			Expect(*balancer().LoadBalancerName).To(Equal(second))
			Expect(prod.Spec.ControlPlaneEndpoint.Host).To(Equal(*balancer().DNSName))
		}, Entry("if it shows first", readLag*2/3), Entry("if both show at once", readLag))

		It("the endpoint stays even if it is the younger", func() {
			makeNetworkDuplicates()
			acct.Clock.Step(readLag)
			prod.Spec.ControlPlaneEndpoint = infrav1.APIEndpoint{Host: *must(user.LoadBalancer(ctx, defaultName)).DNSName, Port: 6443}
			settle()
			Expect(prod.Found.Balancer.Name).To(Equal(defaultName))
			prod.Delete()
			expectCounts(0, 0, 0)
		})

		listenOnFirst := func() {
			must(acct.ELBv2.CreateListener(ctx, &elbv2.CreateListenerInput{
				LoadBalancerArn: must(user.LoadBalancer(ctx, defaultName)).LoadBalancerArn, Port: new(int32(443)), Protocol: "TCP",
				DefaultActions: forwardTo(newGroup("theirs", 443, nil)),
			}))
		}

		It("the one in use stays even if it is the younger", func() {
			makeNetworkDuplicates()
			listenOnFirst()
			acct.Clock.Step(readLag)
			settle()
			Expect(*balancer().LoadBalancerName).To(Equal(defaultName))
		})

		It("a duplicate that is in use too is reported, and goes only with the cluster", func() {
			makeNetworkDuplicates()
			prod.Spec.ControlPlaneEndpoint = infrav1.APIEndpoint{Host: *must(user.LoadBalancer(ctx, second)).DNSName, Port: 6443}
			listenOnFirst()
			acct.Clock.Step(readLag)
			blocker, _ := prod.Settle().BlockerOf(plan.Leftovers)
			Expect(blocker).To(And(HaveField("Reason", infrav1.InUseReason), HaveField("Message", ContainSubstring(defaultName))))
			Expect(prod.Found.Balancer.Name).To(Equal(second))
			expectCounts(2, 2, 2)
			prod.Delete()
			expectCounts(0, 1, 0)
		})

		It("the duplicate of a classic one goes too", func() {
			const first = "prod-apiserver"
			api := elb.NewFromConfig(acct.Fake.UserConfig(fakeaws.DefaultRegion))
			names := func() (all []string) {
				for _, b := range must(api.DescribeLoadBalancers(ctx, nil)).LoadBalancerDescriptions {
					all = append(all, *b.LoadBalancerName)
				}
				return all
			}
			spec.LoadBalancerType = infrav1.LoadBalancerTypeClassic
			must(api.CreateLoadBalancer(ctx, &elb.CreateLoadBalancerInput{
				LoadBalancerName: new(first), Subnets: vpc.Public, Tags: cloud.ClassicTagList(foreignTags),
				Listeners: []elbtypes.Listener{{Protocol: new("TCP"), LoadBalancerPort: 6443, InstancePort: new(int32(6443))}},
			}))
			makeDuplicates(func() { must(api.DeleteLoadBalancer(ctx, &elb.DeleteLoadBalancerInput{LoadBalancerName: new(first)})) })
			Expect(names()).To(ConsistOf(first, second))
			acct.Clock.Step(readLag)
			settle()
			Expect(names()).To(ConsistOf(second))
		})
	})
})
