package controllers_test

import (
	"strings"
	"time"

	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	expv1 "example.com/ballast/v3/exp/api/v1beta2"
	"example.com/ballast/v3/test/fakeaws"
	"example.com/ballast/v3/test/world"
)

var _ = Describe("Events", func() {
	var (
		w            *world.World
		owner        *clusterv1.Cluster
		awsCluster   *infrav1.AWSCluster
		controlPlane []world.Machine
	)
	// settle counts the events, by type and reason, up to the next time that nothing is left to do.
	settle := func() map[string]int {
		w.Manager.Events = nil
		w.Settle()
		counts := map[string]int{}
		for _, event := range w.Manager.Events {
			reason, _, _ := strings.Cut(event, ":")
			counts[reason]++
		}
		return counts
	}
	addControlPlane := func(name string) world.Machine {
		m := w.AddControlPlane(owner, name)
		w.Join(m)
		return m
	}

	BeforeEach(func() {
		w = world.New()
		w.AWS.SetDelays(fakeaws.SlowDelays(time.Second))
		owner, awsCluster = w.AddCluster("default", "demo", infrav1.AWSClusterSpec{})
		controlPlane = []world.Machine{addControlPlane("a"), addControlPlane("b"), addControlPlane("c")}
		w.Join(w.AddWorker(owner, "worker", infrav1.AWSMachineSpec{}))
	})

	It("tell of a cluster's life in its milestones and its destructive acts, and leave the steps to the log", func() {
		Expect(settle()).To(Equal(map[string]int{
			"Normal CreatedVPC": 1, "Normal CreatedLoadBalancer": 1, "Normal Provisioned": 1, "Normal CreatedInstance": 4, "Normal CreatedTargets": 1,
		}))
		Expect(w.Manager.Events).To(ContainElement(MatchRegexp(`ready: VPC vpc-\w+, 6 subnets, 4 security groups and the endpoint \S+:6443$`)))
		Expect(w.Changes()).To(ContainElements(HavePrefix("created subnet"), HavePrefix("created listener"), HavePrefix("deleted secret")))

		addControlPlane("d")
		w.Delete(controlPlane[0].Core)
		Expect(settle()).To(Equal(map[string]int{"Normal CreatedInstance": 1, "Normal CreatedTargets": 1, "Normal DeletedTargets": 1, "Normal DeletedInstance": 1}))
		Expect(settle()).To(BeEmpty())

		w.Delete(owner)
		Expect(settle()).To(Equal(map[string]int{
			"Normal DeletedTargets": 1, "Normal DeletedInstance": 4, "Normal DeletedLoadBalancer": 1, "Normal DeletedNATGateway": 3, "Normal DeletedElasticIP": 3,
			"Normal DeletedVPC": 1, "Normal Deleted": 1,
		}))
	})

	It("show a failure in the midst of a creation, once however often it is retried", func() {
		w.AWS.Inject(fakeaws.Fault{Action: "CreateListener", Code: "TooManyListeners", Times: 5})
		Expect(settle()).To(HaveKeyWithValue("Warning TooManyListeners", 1))
		Expect(w.Count("CreateListener")).To(Equal(6))
		Expect(w.Manager.Events).To(HaveLen(9))
	})

	It("show an edit, a repair, and a change to a cluster that was moved here", func(ctx SpecContext) {
		w.AWS.SetDelays(fakeaws.Delays{})
		settle()
		addListener := func(port int32) {
			w.Edit(awsCluster, func() {
				awsCluster.Spec.ControlPlaneLoadBalancer = &infrav1.LoadBalancerSpec{AdditionalListeners: []infrav1.AdditionalListener{{Port: port}}}
			})
		}
		addListener(9345)
		Expect(settle()).To(HaveKeyWithValue("Normal CreatedListener", 1))

		w.EditStatus(awsCluster, func() { awsCluster.Status = infrav1.AWSClusterStatus{} })
		addListener(9346)
		Expect(settle()).To(HaveKeyWithValue("Normal CreatedListener", 1))

		w.Refresh(awsCluster)
		listeners, err := w.ELBv2.DescribeListeners(ctx, &elbv2.DescribeListenersInput{LoadBalancerArn: &awsCluster.Status.NetworkStatus.APIServerELB.ARN})
		Expect(err).NotTo(HaveOccurred())
		Expect(w.ELBv2.DeleteListener(ctx, &elbv2.DeleteListenerInput{ListenerArn: listeners.Listeners[0].ListenerArn})).Error().NotTo(HaveOccurred())
		w.Idle = true
		w.Clock.Step(2 * world.SyncPeriod)
		settle()
		Expect(w.Manager.Events).To(ConsistOf(And(HavePrefix("Normal CreatedListener"), HaveSuffix("; it had drifted"))))
	})

	It("leave out a pool's new join token, and not its new instance type", func() {
		w.AWS.SetDelays(fakeaws.Delays{})
		pool := w.AddPool(owner, "pool", 1, expv1.AWSMachinePoolSpec{})
		settle()
		w.SetData(pool, world.JoinData(1, "join"))
		Expect(settle()).To(BeEmpty())
		Expect(w.Count("CreateLaunchTemplateVersion")).To(Equal(1))
		w.Edit(pool.AWS, func() { pool.AWS.Spec.AWSLaunchTemplate.InstanceType = "m5.large" })
		Expect(settle()).To(And(HaveKey("Normal CreatedLaunchTemplateVersion"), HaveKey("Normal CreatedInstanceRefresh")))
	})
})
