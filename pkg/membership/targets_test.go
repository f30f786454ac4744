package membership_test

import (
	"time"

	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing"
	elbtypes "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing/types"
	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/loadbalancer"
	"example.com/ballast/v3/pkg/membership"
	"example.com/ballast/v3/pkg/naming"
	"example.com/ballast/v3/pkg/network"
	"example.com/ballast/v3/pkg/plan"
	"example.com/ballast/v3/test/account"
	"example.com/ballast/v3/test/fakeaws"
)

const (
	join         = "TargetsRegistered: create targets in api: "
	leave        = "TargetsDrained: delete targets in api: "
	awaitHealth  = "TargetsRegistered waiting, Waiting: waiting for new targets to become healthy"
	awaitDrained = "TargetsDrained waiting, Waiting: waiting for targets to drain"
)

func awaitReplacement(alias string) string {
	return "TargetsDrained waiting, Waiting: waiting for a healthy replacement before " + alias + ", the last healthy target, leaves"
}

var owner = naming.Owner{Namespace: "default", Cluster: "prod"}

// build makes a cluster with this load balancer, and desires its members behind it.
func build(balancer infrav1.LoadBalancerSpec, secondary *infrav1.LoadBalancerSpec) {
	spec := vpc.Spec()
	spec.ControlPlaneLoadBalancer, spec.SecondaryControlPlaneLoadBalancer = &balancer, secondary
	cluster := aws.Cluster(owner.Namespace, owner.Cluster, spec)
	cluster.Settle()
	desired.Balancers = []loadbalancer.Desired{loadbalancer.Desire(owner, &cluster.Spec, infrav1.APIServerPort)}
	if secondary != nil {
		desired.Balancers = append(desired.Balancers, loadbalancer.DesireSecondary(owner, secondary, infrav1.APIServerPort))
	}
	for i := range desired.Balancers {
		desired.Balancers[i].Network = network.Topology{VPCID: vpc.ID}
	}
}

// groupOf returns the ARN of the target group for a load balancer's port, and gives the group an alias.
func groupOf(balancer, prefix string, port int32, alias string) string {
	name := owner.TargetGroupName(prefix, balancer, port, "TCP")
	aliases[name] = alias
	return *account.Must(aws.ELBv2.DescribeTargetGroups(ctx, &elbv2.DescribeTargetGroupsInput{Names: []string{name}})).TargetGroups[0].TargetGroupArn
}

func apiGroup() string {
	return groupOf("default-prod-apiserver", naming.APITargetGroupPrefix, infrav1.APIServerPort, "api")
}

func targets(ids []string) (list []types.TargetDescription) {
	for _, id := range ids {
		list = append(list, types.TargetDescription{Id: &id})
	}
	return list
}

func register(group string, ids ...string) {
	account.Must(aws.ELBv2.RegisterTargets(ctx, &elbv2.RegisterTargetsInput{TargetGroupArn: &group, Targets: targets(ids)}))
}

func deregister(group string, ids ...string) {
	account.Must(aws.ELBv2.DeregisterTargets(ctx, &elbv2.DeregisterTargetsInput{TargetGroupArn: &group, Targets: targets(ids)}))
}

func observe() *membership.Observed {
	return account.Must(membership.Observe(ctx, clients.Fresh(), desired))
}

func plans(arrange func(), want ...string) {
	arrange()
	checker().Expect(func() plan.Plan { return membership.Plan(desired, observe()) }, want)
}

var _ = Describe("The targets of a load balancer", func() {
	// The same table serves both kinds of load balancer.
	var put, take func(ids ...string)
	unhealthy := func(id string) { aws.Fake.SetTargetHealthy(id, false) }
	common := []TableEntry{
		Entry("one call for all who join", func() { serving(c, a, b) }, join+"a, b, c"),
		Entry("one target for an instance that two machines name", func() { serving(a, a) }, join+"a"),
		Entry("nothing when all are in", func() { put(a, b); serving(a, b) }),
		Entry("no call for an instance that does not run, which would fail the others'", func() { stop(b); serving(a, b) },
			join+"a", "TargetsRegistered waiting, Waiting: waiting for instance b to show as running"),
		Entry("nothing for paused machines, in or out", func() { put(a, b); serving(a); members(membership.Untouched, b, c) }),
		Entry("a wait for a new machine's health", func() { put(a); unhealthy(a); serving(a).Starting = true }, awaitHealth),
		Entry("no wait for an old machine's health", func() { put(a); unhealthy(a); serving(a) }),
		Entry("the return of a machine that someone deregistered", func() { put(a); take(a); serving(a) }, join+"a"),
		Entry("one call for all who leave", func() { put(a, b, c); serving(a); leaving(b, c) }, leave+"b, c"),
		Entry("a wait while one drains", func() { put(a, b); take(b); serving(a); leaving(b) }, awaitDrained),
		Entry("no wait for one whose time is up", func() { put(a, b); take(b); serving(a); gone(b) }),
		Entry("nothing once it has drained", func() { put(a, b); take(b); aws.Clock.Step(time.Hour); serving(a); leaving(b) }),
		Entry("that the last healthy one stays while its replacement joins", func() { put(a); leaving(a); serving(b) }, join+"b", awaitReplacement("a")),
		Entry("that it stays while its replacement is unhealthy", func() { put(a, b); unhealthy(b); leaving(a); serving(b) }, awaitReplacement("a")),
		Entry("that the one that was deleted last stays", func() { put(a, b, c); leaving(a, c, b) }, leave+"a, c", awaitReplacement("b")),
		Entry("that an unhealthy one leaves, though it is the last", func() { put(a); unhealthy(a); leaving(a) }, leave+"a"),
		Entry("that the last one leaves when its time is up", func() { put(a); gone(a) }, leave+"a"),
		Entry("the removal of a target that is no machine's", func() { put(a, b); serving(a) }, leave+"b"),
		Entry("no removal of healthy unknown targets while none of ours is healthy", func() { put(a, b, c); unhealthy(a); serving(a) }),
	}

	Context("of type nlb", func() {
		var api string
		BeforeEach(func() {
			build(infrav1.LoadBalancerSpec{}, nil)
			api = apiGroup()
			put, take = func(ids ...string) { register(api, ids...) }, func(ids ...string) { deregister(api, ids...) }
		})

		DescribeTable("get", plans, common,
			Entry("a wait while a target's first checks run", func() { aws.Fake.SetDelays(fakeaws.Delays{TargetRegister: time.Minute}); put(a); serving(a) }, awaitHealth),
			Entry("the removal of a machine's target on another port", func() {
				put(a)
				account.Must(aws.ELBv2.RegisterTargets(ctx, &elbv2.RegisterTargetsInput{TargetGroupArn: &api, Targets: []types.TargetDescription{{Id: &a, Port: new(int32(80))}}}))
				serving(a)
			}, leave+"a"),
			Entry("a wait for a listener that was deleted", func() {
				balancer := account.Must(aws.ELBv2.DescribeLoadBalancers(ctx, nil)).LoadBalancers[0]
				listener := account.Must(aws.ELBv2.DescribeListeners(ctx, &elbv2.DescribeListenersInput{LoadBalancerArn: balancer.LoadBalancerArn})).Listeners[0]
				account.Must(aws.ELBv2.DeleteListener(ctx, &elbv2.DeleteListenerInput{ListenerArn: listener.ListenerArn}))
				serving(a)
			}, join+"a", "TargetsRegistered waiting, Waiting: waiting for a listener to forward to api"),
		)

		DescribeTable("tell a machine's status", func(arrange func(), want membership.Status) {
			arrange()
			Expect(observe().StatusOf(a)).To(Equal(want))
		},
			Entry("before it joins", func() {}, membership.Status{Drained: true}),
			Entry("when it is healthy", func() { put(a) }, membership.Status{Registered: true, Healthy: true}),
			Entry("when it is unhealthy", func() { put(a); unhealthy(a) }, membership.Status{Registered: true}),
			Entry("in a zone that is not served", func() { put(a); aws.Fake.SetTargetZone(a, "us-east-1c") }, membership.Status{Registered: true, Unused: "Target.NotInUse"}),
			Entry("while it drains", func() { put(a); take(a) }, membership.Status{}),
		)

		It("are converged in one reconcile, which polls until the drain has ended", func() {
			put(a)
			leaving(a)
			serving(b)
			aws.Fake.ResetCalls()
			applier := newApplier()
			observed := membership.Converge(ctx, applier, clients.Fresh(), desired)
			Expect(aws.Written()).To(HaveExactElements("RegisterTargets", "DeregisterTargets"))
			Expect(observed.StatusOf(b).Healthy).To(BeTrue())
			Expect(observed.StatusOf(a)).To(BeZero())
			Expect(applier.Report.StillWaiting(ctx)).To(BeTrue())

			aws.Clock.Step(time.Hour)
			Expect(applier.Report.StillWaiting(ctx)).To(BeFalse())
			Expect(membership.Converge(ctx, newApplier(), clients.Fresh(), desired).StatusOf(a).Drained).To(BeTrue())
			Expect(aws.Written()).To(HaveLen(2))
		})

		DescribeTable("are unknown, and not changed, when AWS refuses", func(action string) {
			put(a, b)
			serving(a, c)
			aws.Fake.ResetCalls()
			aws.Fake.Inject(fakeaws.Fault{Action: action, Code: "AccessDenied"})
			Expect(membership.Converge(ctx, newApplier(), clients.Fresh(), desired)).To(BeNil())
			Expect(aws.Written()).To(BeEmpty())
		}, EntryDescription("%s"), Entry(nil, "DescribeLoadBalancers"), Entry(nil, "DescribeTargetHealth"), Entry(nil, "DescribeInstances"))
	})

	Context("of type classic", func() {
		BeforeEach(func() {
			build(infrav1.LoadBalancerSpec{LoadBalancerType: infrav1.LoadBalancerTypeClassic, Name: "api"}, nil)
			instances := func(ids []string) (list []elbtypes.Instance) {
				for _, id := range ids {
					list = append(list, elbtypes.Instance{InstanceId: &id})
				}
				return list
			}
			put = func(ids ...string) {
				account.Must(clients.ELB.RegisterInstancesWithLoadBalancer(ctx, &elb.RegisterInstancesWithLoadBalancerInput{LoadBalancerName: new("api"), Instances: instances(ids)}))
			}
			take = func(ids ...string) {
				account.Must(clients.ELB.DeregisterInstancesFromLoadBalancer(ctx, &elb.DeregisterInstancesFromLoadBalancerInput{LoadBalancerName: new("api"), Instances: instances(ids)}))
			}
		})

		DescribeTable("get", plans, common,
			Entry("nothing for a leaving instance that EC2 has forgotten", func() { put(a); serving(a); leaving("i-forgotten") }),
		)
	})
})

var _ = Describe("The targets of several groups", func() {
	var api, extra, second string
	BeforeEach(func() {
		build(infrav1.LoadBalancerSpec{AdditionalListeners: []infrav1.AdditionalListener{{Port: 8132}}}, &infrav1.LoadBalancerSpec{Name: "second", Scheme: infrav1.SchemeInternal})
		api, extra = apiGroup(), groupOf("default-prod-apiserver", naming.AdditionalTargetGroupPrefix, 8132, "extra")
		second = groupOf("second", naming.APITargetGroupPrefix, infrav1.APIServerPort, "second")
	})
	secondaryFails := func() {
		aws.Fake.Inject(fakeaws.Fault{Action: "DescribeTargetHealth", Code: "AccessDenied", Skip: 2, Times: 1})
	}
	const unread = " blocked, RequestFailed: cannot read the secondary load balancer: DescribeTargetHealth: AccessDenied: Injected fault"

	DescribeTable("get", plans,
		Entry("one call each", func() { serving(a) }, join+"a", "TargetsRegistered: create targets in extra: a", "TargetsRegistered: create targets in second: a"),
		Entry("a last healthy target each", func() {
			register(api, a, b)
			register(extra, a, b)
			register(second, a)
			leaving(a)
			members(membership.Untouched, b)
		}, leave+"a", "TargetsDrained: delete targets in extra: a", awaitReplacement("a")),
		Entry("the endpoint's changes when the secondary cannot be read", func() { register(extra, a); serving(a); secondaryFails() },
			join+"a", "TargetsRegistered"+unread, "TargetsDrained"+unread),
	)

	DescribeTable("tell a machine's status", func(arrange func(), want membership.Status) {
		arrange()
		Expect(observe().StatusOf(a)).To(Equal(want))
	},
		Entry("in the endpoint's group alone", func() { register(api, a) }, membership.Status{Healthy: true}),
		Entry("in the secondary's group alone", func() { register(second, a) }, membership.Status{}),
		Entry("when the secondary, in which it may still be, cannot be read", secondaryFails, membership.Status{}),
	)
})

var _ = Describe("The targets of the user's own group", func() {
	var own string
	newGroup := func(name string, edit func(*elbv2.CreateTargetGroupInput)) string {
		input := &elbv2.CreateTargetGroupInput{Name: &name, Port: new(int32(6443)), Protocol: types.ProtocolEnumTcp, VpcId: &vpc.ID}
		edit(input)
		return *account.Must(aws.ELBv2.CreateTargetGroup(ctx, input)).TargetGroups[0].TargetGroupArn
	}
	list := func(arn string) {
		desired.Listed = []string{arn}
		serving(a).Groups = desired.Listed
	}
	BeforeEach(func() { own = newGroup("own", func(*elbv2.CreateTargetGroupInput) {}) })
	const unfit = "TargetsRegistered blocked, Mismatch: target group bad takes no instances of vpc-1: list one of target type instance in that VPC"

	DescribeTable("get", plans,
		Entry("only the machines that are on record for it", func() { list(own); serving(b) }, "TargetsRegistered: create targets in own: a"),
		Entry("the removal of a leaving machine, and not of the user's target", func() { register(own, a, b, c); list(own); leaving(b) }, "TargetsDrained: delete targets in own: b"),
		Entry("the removal of the recorded machines when it is no longer listed", func() { register(own, a, b, c); list(own); serving(b); desired.Listed = nil },
			"TargetsDrained: delete targets in own: a"),
		Entry("a blocker if it does not exist", func() { list("arn:missing") }, "TargetsRegistered blocked, NotFound: found no target group arn:missing: correct targetGroupARNs"),
		Entry("nothing if it neither exists nor is listed", func() { list("arn:missing"); desired.Listed = nil }),
		Entry("a blocker if it is another cluster's", func() {
			list(newGroup("bad", func(in *elbv2.CreateTargetGroupInput) {
				in.Tags = cloud.ELBv2Tags(naming.Owner{Namespace: "other", Cluster: "stage"}.Tags("apiserver", "bad", nil))
			}))
		}, "TargetsRegistered blocked, Conflict: target group bad belongs to the cluster stage: take it off targetGroupARNs"),
		Entry("a blocker if it takes addresses", func() {
			list(newGroup("bad", func(in *elbv2.CreateTargetGroupInput) { in.TargetType = types.TargetTypeEnumIp }))
		}, unfit),
		Entry("a blocker if it is in another VPC", func() {
			list(newGroup("bad", func(in *elbv2.CreateTargetGroupInput) { in.VpcId = new(aws.NewVPC().ID) }))
		}, unfit),
	)

	DescribeTable("may include a machine", func(arrange func(), want bool) {
		list(own)
		arrange()
		Expect(observe().MayBeIn(own, a)).To(Equal(want))
	},
		Entry("that is registered", func() { register(own, a) }, true),
		Entry("if they cannot be read", func() { aws.Fake.Inject(fakeaws.Fault{Action: "DescribeTargetHealth", Code: "AccessDenied"}) }, true),
		Entry("but not one that AWS does not show in it", func() {}, false),
	)
})
