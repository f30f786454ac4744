package cluster_test

import (
	"context"
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/test/account"
	"example.com/ballast/v3/test/fakeaws"
)

var ctx = context.Background()

// complete is what a cluster in one zone has. The interfaces are the NAT gateway's and the load balancer's.
var complete = fakeaws.Inventory{
	VPCs: 1, Subnets: 2, InternetGateways: 1, Addresses: 1, NATGateways: 1, RouteTables: 2, SecurityGroups: 4,
	NetworkInterfaces: 2, LoadBalancers: 1, TargetGroups: 1, Listeners: 1,
}

func oneZone() infrav1.AWSClusterSpec {
	return infrav1.AWSClusterSpec{Network: infrav1.NetworkSpec{VPC: infrav1.VPCSpec{AvailabilityZoneUsageLimit: new(int32(1))}}}
}

func start() (*account.Account, *account.Cluster) {
	a := account.New()
	return a, a.Cluster("default", "prod", oneZone())
}

var _ = Describe("A cluster in a troubled account", func() {
	const writes, reads = "[^D].*|De[lt].*|Dis.*", "Describe.*"

	// The fault moves on by one call in each life, until it is past the end of both creation and deletion.
	DescribeTable("ends the same whichever call fails", func(fault fakeaws.Fault) {
		for hits := 1; hits > 0; fault.Skip++ {
			By(fmt.Sprintf("failing call %d", fault.Skip))
			a, c := start()
			creating := a.Fake.Inject(fault)
			for range 3 {
				c.Reconcile()
			}
			a.Fake.ClearFaults()
			c.Settle()
			Expect(a.Fake.Inventory()).To(Equal(complete))
			Expect(a.Written()).NotTo(ContainElement(MatchRegexp("^(Delete|Release|Revoke|Detach)")))

			deleting := a.Fake.Inject(fault)
			if _, gone := c.TearDownOnce(); !gone {
				a.Fake.ClearFaults()
				c.Delete()
			}
			Expect(a.Fake.Inventory()).To(BeZero())
			hits = creating.Hits() + deleting.Hits()
			a.Fake.Close()
		}
		Expect(fault.Skip).To(BeNumerically(">", 20))
	},
		Entry("a write is refused", fakeaws.Fault{Action: writes, Code: "UnauthorizedOperation", Times: 1}),
		Entry("a reply is lost, and the SDK tries again", fakeaws.Fault{Action: writes, Applied: true, Times: 1}),
		Entry("the replies to its retries are lost too", fakeaws.Fault{Action: writes, Applied: true, Times: 3}),
		Entry("a read is refused", fakeaws.Fault{Action: reads, Code: "UnauthorizedOperation", Times: 1}),
	)

	It("writes nothing when any read of a settled cluster fails", func() {
		a, c := start()
		c.Settle()
		a.Fake.ResetCalls()
		c.Reconcile()
		for skip := range a.Fake.Calls() {
			a.Fake.Inject(fakeaws.Fault{Code: "UnauthorizedOperation", Times: 1, Skip: skip})
			Expect(account.Blockers(c.Reconcile())).To(ContainSubstring("UnauthorizedOperation"))
		}
		Expect(a.Written()).To(BeEmpty())
	})

	DescribeTable("is left with no duplicate when reads lag", func(lag time.Duration, lagWrites, restarts bool) {
		a, c := start()
		a.Fake.SetReadLag(lag)
		a.Fake.SetQuirks(fakeaws.Quirks{LagWrites: lagWrites})
		for range 40 {
			c.Reconcile()
			a.Clock.Step(lag / 3)
			if restarts {
				c.Restart()
			}
		}
		c.Settle()
		Expect(a.Fake.Inventory()).To(Equal(complete))
		if !restarts {
			Expect(a.Written()).NotTo(ContainElement(MatchRegexp("^(Delete|Release)")), "a duplicate was made")
		}
		c.Delete()
		Expect(a.Fake.Inventory()).To(BeZero())
	},
		Entry("briefly", 10*time.Second, false, false),
		Entry("for minutes", 2*time.Minute, false, false),
		Entry("and writes do too", 10*time.Second, true, false),
		Entry("and the controller restarts after every reconcile", 10*time.Second, false, true),
		Entry("with both", 10*time.Second, true, true),
	)

	It("leaves nothing when it is deleted at any point of its creation", func() {
		for reconciles := 1; reconciles <= 8; reconciles++ {
			a, c := start()
			a.Fake.SetReadLag(10 * time.Second)
			a.Fake.SetDelays(fakeaws.Delays{NATCreate: time.Minute, NATDelete: time.Minute, LoadBalancer: time.Minute, InterfaceRelease: time.Minute})
			for range reconciles {
				a.Clock.Step(10 * time.Second)
				c.Reconcile()
			}
			c.Delete()
			Expect(a.Fake.Inventory()).To(BeZero(), "after %d reconciles", reconciles)
		}
	})

	It("has one VPC though its id is never stored and its attributes are denied", func() {
		a, c := start()
		a.Fake.Inject(fakeaws.Fault{Action: "ModifyVpcAttribute", Code: "UnauthorizedOperation"})
		for range 4 {
			c.Spec = oneZone()
			c.Restart()
			c.Reconcile()
		}
		Expect(account.Blockers(c.Reconcile())).To(ContainSubstring("VpcReady: UnauthorizedOperation"))
		Expect(a.Fake.Inventory().VPCs).To(Equal(1))
	})

	It("names a quota, and goes on once it is raised", func() {
		a := account.New()
		c := a.Cluster("default", "prod", infrav1.AWSClusterSpec{})
		a.Fake.SetQuotas(fakeaws.Quotas{Addresses: 2})
		c.Reconcile()
		Expect(account.Blockers(c.Reconcile())).To(ContainSubstring("NatGatewaysReady: AddressLimitExceeded"))
		a.Fake.SetQuotas(fakeaws.Quotas{})
		c.Settle()
		Expect(a.Fake.Inventory().Addresses).To(Equal(3))
	})

	It("reads every page", func() {
		a, c := start()
		a.Fake.SetPageSize(1)
		c.Settle()
		Expect(a.Fake.Inventory()).To(Equal(complete))
		c.Delete()
		Expect(a.Fake.Inventory()).To(BeZero())
	})
})
