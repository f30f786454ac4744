package loadbalancer_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/pkg/loadbalancer"
	"example.com/ballast/v3/pkg/naming"
	"example.com/ballast/v3/test/fakeaws"
)

// sdkAttempts is how often the SDK tries a call before Ballast sees its error.
const sdkAttempts = 3

func deny(action string) { acct.Fake.Inject(fakeaws.Fault{Action: action, Code: "AccessDenied"}) }

var _ = Describe("A failing call", func() {
	// wholeLife makes every load balancing write that Ballast has.
	wholeLife := func() {
		listenOn(9345)
		prod.Spec.AdditionalTags = map[string]string{"old": "1"}
		settle()
		expectCounts(1, 2, 2)
		api := arnBehind(6443)
		expectDraining(api)

		repointAPI(arnBehind(9345))
		listenOn()
		prod.Spec.AdditionalTags = map[string]string{"new": "1"}
		spec.HealthCheckProtocol, spec.CrossZoneLoadBalancing, spec.Subnets = infrav1.ProtocolHTTPS, true, vpc.Public[:1]
		spec.AdditionalSecurityGroups = []string{acct.NewGroup(vpc.ID, "extra")}
		prod.Reconcile()
		prod.Restart()
		settle()
		expectCounts(1, 1, 1)
		Expect(arnBehind(6443)).To(Equal(api))
		Expect(tagsOf(*balancer().LoadBalancerArn)).To(And(HaveKey("new"), Not(HaveKey("old"))))

		prod.Delete()
		expectCounts(0, 0, 0)
	}
	for _, action := range []string{
		"CreateLoadBalancer", "CreateTargetGroup", "CreateListener", "ModifyTargetGroupAttributes", "ModifyTargetGroup", "ModifyListener",
		"ModifyLoadBalancerAttributes", "SetSubnets", "SetSecurityGroups", "AddTags", "RemoveTags",
		"DeleteListener", "DeleteTargetGroup", "DeleteLoadBalancer",
	} {
		DescribeTable(action+" doubles and leaks nothing", func(fault fakeaws.Fault) {
			fault.Action, fault.Times = action, sdkAttempts
			injected := acct.Fake.Inject(fault)
			wholeLife()
			Expect(injected.Hits()).To(BeNumerically(">", 0))
		}, Entry("when throttled", fakeaws.Fault{Code: "Throttling"}), Entry("when its reply is lost", fakeaws.Fault{Applied: true}))
	}

	for _, action := range []string{
		"DescribeLoadBalancers", "DescribeListeners", "DescribeTargetGroups", "DescribeTags",
		"DescribeLoadBalancerAttributes", "DescribeTargetGroupAttributes",
	} {
		It(action+" leads to no write", func() {
			listenOn(9345)
			settle()
			listenOn(8132)
			deny(action)
			expectBlocked("AccessDenied", action)
			Expect(prod.Found.Balancer).To(BeNil())
		})
	}

	It("for a later page leads to no write", func() {
		listenOn(9345)
		settle()
		acct.Fake.SetPageSize(1)
		acct.Fake.Inject(fakeaws.Fault{Action: "DescribeListeners", Code: "AccessDenied", Skip: 1})
		expectBlocked("AccessDenied", "DescribeListeners")
	})

	It("for security groups leaves the load balancer as it is", func() {
		settle()
		deny("DescribeSecurityGroups")
		Expect(writesDuring(func() { prod.Reconcile() })).To(BeEmpty())
	})

	It("for the listener leaves one group, which is deleted with the cluster", func() {
		deny("CreateListener")
		for range 4 {
			blocker, _ := prod.Reconcile().BlockerOf(loadbalancer.Part)
			Expect(blocker.Reason).To(Equal("AccessDenied"))
		}
		expectCounts(1, 1, 0)
		prod.Delete()
		expectCounts(0, 0, 0)
	})

	It("for a new listener keeps the one that it replaces", func() {
		listenOn(9345)
		settle()
		listenOn(8132)
		deny("CreateListener")
		prod.Reconcile()
		Expect(listeners()).To(HaveKey(int32(9345)))
	})

	DescribeTable("for a group's settings blocks no listener", func(action string) {
		settle()
		deleteListener(6443)
		listenOn(9345)
		spec.HealthCheckProtocol, spec.PreserveClientIP = infrav1.ProtocolHTTPS, true
		deny(action)
		prod.Reconcile()
		Expect(listeners()).To(HaveKey(int32(6443)))
		Expect(prod.Reconcile().Done(loadbalancer.Part)).To(BeFalse())
		expectCounts(1, 2, 2)
	}, Entry(nil, "ModifyTargetGroup"), Entry(nil, "ModifyTargetGroupAttributes"))

	It("for tags leaves the load balancer ready", func() {
		settle()
		prod.Spec.AdditionalTags = map[string]string{"team": "a"}
		deny("AddTags")
		Expect(prod.Reconcile().Done(loadbalancer.Part)).To(BeTrue())
	})
})

var _ = Describe("A lost load balancer", func() {
	BeforeEach(settle)

	It("is never replaced, and its groups go with the cluster", func() {
		deleteBalancer(balancer())
		expectBlocked(infrav1.EndpointLostReason, "A lost load balancer")
		expectCounts(0, 1, 0)
		prod.Delete()
		expectCounts(0, 0, 0)
	})

	It("that the user makes again with the owner tag gets the old groups", func() {
		group := arnBehind(6443)
		deleteBalancer(balancer())
		newBalancer(defaultName, naming.Tags{prod.Owner.Tag(): naming.Owned})
		settle()
		Expect(arnBehind(6443)).To(Equal(group))
	})

	It("leaves no group behind when the user provides another", func() {
		deleteBalancer(balancer())
		spec.Name = defaultName
		newBalancer(defaultName, nil)
		theirs := newGroup("theirs", 6443, nil)
		newListener(6443, nil, theirs)
		settle()
		prod.Delete()
		Expect(groupARNs()).To(ConsistOf(theirs))
	})
})

var _ = Describe("Deletion", func() {
	It("waits for AWS to release groups and interfaces, and leaves nothing", func() {
		before := acct.Fake.Inventory()
		useManagedVPC()
		listenOn(8132, 9345)
		settle()
		deleteListener(9345)
		acct.Fake.SetDelays(fakeaws.Delays{TargetGroupRelease: time.Minute, InterfaceRelease: 2 * time.Minute})
		prod.Delete()
		Expect(acct.Fake.Inventory()).To(Equal(before))
	})

	It("waits for groups that still name the deleted load balancer", func() {
		settle()
		acct.Fake.SetDelays(fakeaws.Delays{TargetGroupRelease: time.Minute})
		acct.Fake.SetQuirks(fakeaws.Quirks{BusyGroupsNameDeletedBalancer: true})
		prod.Delete()
		expectCounts(0, 0, 0)
	})

	It("deletes nothing after a failed read", func() {
		settle()
		deny("DescribeTargetGroups")
		acct.Fake.ResetCalls()
		_, gone := prod.TearDownOnce()
		Expect(gone).To(BeFalse())
		Expect(acct.Written()).To(BeEmpty())
	})
})
