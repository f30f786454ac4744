package world_test

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/internal/lists"
	"example.com/ballast/v3/test/fakeaws"
	"example.com/ballast/v3/test/world"
)

var _ = Describe("A new cluster", func() {
	const natTime, balancerTime = 100 * time.Second, 150 * time.Second
	var (
		w          *world.World
		awsCluster *infrav1.AWSCluster
		woken      bool
	)
	add := func(delays fakeaws.Delays, listeners ...infrav1.AdditionalListener) {
		w, woken = world.New(), true
		w.AWS.SetDelays(delays)
		_, awsCluster = w.AddCluster("default", "c", infrav1.AWSClusterSpec{ControlPlaneLoadBalancer: &infrav1.LoadBalancerSpec{AdditionalListeners: listeners}})
	}
	// step reconciles as the manager would, at once if a watch asks for it.
	step := func() {
		var pause time.Duration
		w.Idle = !woken
		wakes := w.WokenBy(func() { pause = w.Reconcile(w.Clusters, &infrav1.AWSClusterList{}) })
		woken = slices.ContainsFunc(wakes, func(wake world.Wake) bool { return wake.Loop == w.Clusters })
		if w.Refresh(awsCluster); !woken && pause < world.SyncPeriod {
			w.Clock.Step(max(pause, 2*time.Second))
		}
	}
	until := func(done func() bool) {
		GinkgoHelper()
		for steps := 0; !done(); steps++ {
			Expect(steps).To(BeNumerically("<", 200), w.Troubles)
			step()
		}
	}
	ready := func() bool { return awsCluster.Status.Ready }
	quiet := func() bool { return ready() && !woken }
	expectCalls := func(most int) {
		GinkgoHelper()
		actions := lists.Map(w.AWS.Calls(), func(call fakeaws.Call) string { return call.Action })
		Expect(len(actions)).To(BeNumerically("<=", most), strings.Join(actions, " "))
	}
	expectNothingLeft := func() {
		GinkgoHelper()
		w.AWS.ResetCalls()
		w.Manager.Writes, woken = nil, true
		step()
		Expect(w.Count("DescribeVpcs")).To(Equal(1))
		Expect(w.AWS.Writes()).To(BeEmpty())
		Expect(w.Manager.Writes).To(BeEmpty())
	}
	deleteListener := func(ctx context.Context) {
		GinkgoHelper()
		found, err := w.ELBv2.DescribeListeners(ctx, &elbv2.DescribeListenersInput{LoadBalancerArn: &awsCluster.Status.NetworkStatus.APIServerELB.ARN})
		Expect(err).NotTo(HaveOccurred())
		Expect(w.ELBv2.DeleteListener(ctx, &elbv2.DeleteListenerInput{ListenerArn: found.Listeners[0].ListenerArn})).Error().To(Succeed())
	}

	It("takes few calls where AWS has no waits", func() {
		add(fakeaws.Delays{}, infrav1.AdditionalListener{Port: 22623})
		until(quiet)
		expectCalls(101)
		expectNothingLeft()
	})

	It("takes few calls under AWS's waits, and is ready promptly", func() {
		add(fakeaws.Delays{NATCreate: natTime, LoadBalancer: balancerTime})
		start := w.Clock.Now()
		until(quiet)
		Expect(w.Clock.Since(start)).To(BeNumerically("<=", balancerTime+2*time.Second))
		Expect(w.Count("DescribeVpcs")).To(Equal(6), "the account, twice for the create, and to build, to route and to publish")
		expectCalls(176)
		expectNothingLeft()
	})

	It("publishes its endpoint only from a fresh read of the load balancer", func(ctx context.Context) {
		add(fakeaws.Delays{NATCreate: natTime, LoadBalancer: balancerTime})
		until(func() bool { return w.Count("CreateListener") == 1 })
		deleteListener(ctx)
		until(func() bool { return awsCluster.Spec.ControlPlaneEndpoint.Host != "" })
		Expect(w.AWS.Inventory().Listeners).To(Equal(1))
	})

	It("has its network repaired from a fresh read while it waits", func(ctx context.Context) {
		add(fakeaws.Delays{NATCreate: natTime, LoadBalancer: balancerTime})
		until(func() bool { return w.Count("CreateListener") == 1 })
		public := lists.First(awsCluster.Status.NetworkStatus.Subnets, func(s infrav1.SubnetStatus) bool { return s.IsPublic })
		Expect(w.EC2.DeleteRoute(ctx, &ec2.DeleteRouteInput{RouteTableId: &public.RouteTableID, DestinationCidrBlock: new("0.0.0.0/0")})).Error().To(Succeed())
		w.AWS.ResetCalls()
		until(func() bool { return w.Count("CreateRoute") > 0 })
		Expect(w.Count("CreateRoute")).To(Equal(4))
		Expect(w.Count("DescribeListeners")).To(BeZero())
	})

	It("replaces a NAT gateway that fails while it waits for the others", func() {
		add(fakeaws.Delays{NATCreate: natTime, LoadBalancer: time.Hour})
		w.AWS.FailNextNATGateway("InternalError")
		w.AWS.OnCall(func(call fakeaws.Call) {
			if call.Action == "CreateNatGateway" {
				w.Clock.Step(30 * time.Second)
			}
		})
		start := w.Clock.Now()
		until(func() bool { return w.Count("CreateNatGateway") == 4 })
		Expect(w.Clock.Since(start)).To(BeNumerically("<", natTime+time.Minute))
	})

	DescribeTable("is read afresh just after its endpoint is published", func(ctx context.Context, meanwhile func()) {
		add(fakeaws.Delays{})
		until(ready)
		deleteListener(ctx)
		meanwhile()
		step()
		Expect(w.AWS.Inventory().Listeners).To(Equal(1))
	},
		Entry("if someone annotates it", func() { w.Edit(awsCluster, func() { awsCluster.Annotations["look"] = "again" }) }),
		Entry("if someone edits its spec", func() { w.Edit(awsCluster, func() { awsCluster.Spec.SSHKeyName = new("key") }) }),
		Entry("if there is anything to write", func() { w.EditStatus(awsCluster, func() { awsCluster.Status.FailureDomains = nil }) }),
		Entry("if its reconcile comes late", func() { w.Clock.Step(time.Minute) }),
		Entry("in any reconcile but the first", func() { step(); woken = true }),
	)
})
