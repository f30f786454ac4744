package controllers_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	elbv2types "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"
	route53types "github.com/aws/aws-sdk-go-v2/service/route53/types"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/test/account"
	"example.com/ballast/v3/test/fakeaws"
	"example.com/ballast/v3/test/world"
)

// running is a cluster whose control plane has answered, under a manager that nothing but its own watches, timers and probes wakes.
type running struct {
	*world.World
	live     *world.Live
	zone     string
	owner    *clusterv1.Cluster
	aws      *infrav1.AWSCluster
	machines []world.Machine
}

type layout func(r *running) infrav1.AWSClusterSpec

func balanced(*running) infrav1.AWSClusterSpec { return infrav1.AWSClusterSpec{} }

func aliased(r *running) infrav1.AWSClusterSpec {
	r.zone = r.AWS.CreateHostedZone(fakeaws.DefaultAccount, "example.com", false)
	return infrav1.AWSClusterSpec{ControlPlaneDNS: &infrav1.ControlPlaneDNS{HostedZoneID: r.zone, Name: ownName}}
}

func run(spec layout) *running {
	r := &running{World: world.New()}
	r.owner, r.aws = r.AddCluster("default", "demo", spec(r))
	for i := range 3 {
		r.addMachine(fmt.Sprint("cp-", i))
	}
	r.Settle()
	r.clusterAPISees(metav1.ConditionTrue)
	r.Refresh(r.aws)
	r.live = r.Live()
	r.live.For(time.Minute)
	Expect(r.answers()).To(BeTrue())
	r.AWS.ResetCalls()
	r.Manager.Writes, r.Manager.Events = nil, nil
	return r
}

func (r *running) addMachine(name string) {
	m := r.AddControlPlane(r.owner, name)
	r.Join(m)
	r.nodeIs(m, metav1.ConditionTrue)
	r.machines = append(r.machines, m)
}

func (r *running) nodeIs(m world.Machine, status metav1.ConditionStatus) {
	r.Edit(m.Core, func() {
		meta.SetStatusCondition(&m.Core.Status.Conditions, metav1.Condition{Type: clusterv1.MachineNodeReadyCondition, Status: status, Reason: "Seen"})
	})
}

func (r *running) clusterAPISees(status metav1.ConditionStatus) {
	r.Edit(r.owner, func() {
		r.owner.Status.Initialization.ControlPlaneInitialized = new(true)
		meta.SetStatusCondition(&r.owner.Status.Conditions, metav1.Condition{Type: clusterv1.ClusterRemoteConnectionProbeCondition, Status: status, Reason: "Probed"})
	})
}

func (r *running) answers() bool {
	return r.AWS.Connect(r.aws.Spec.ControlPlaneEndpoint.Host, infrav1.APIServerPort) == nil
}

func (r *running) reachable() string { return r.Condition(r.aws, infrav1.EndpointReachableCondition) }

func (r *running) reported() bool { return strings.HasPrefix(r.reachable(), "False Unreachable") }

// fullReads counts the full reconciles of the AWSCluster, each of which reads the VPC once.
func (r *running) fullReads() int { return r.Count("DescribeVpcs") }

func (r *running) group() *string {
	r.Refresh(r.aws)
	return &r.aws.Status.NetworkStatus.APIServerELB.TargetGroupARNs[0]
}

func (r *running) instances() (ids []string) {
	for _, m := range r.machines {
		ids = append(ids, r.InstanceID(m))
	}
	return ids
}

func (r *running) each(kind string, do func(fakeaws.Resource)) {
	for _, resource := range r.AWS.Resources() {
		if resource.Kind == kind {
			do(resource)
		}
	}
}

func (r *running) deleteListener(ctx context.Context) {
	r.each("listener", func(l fakeaws.Resource) {
		account.Must(r.ELBv2.DeleteListener(ctx, &elbv2.DeleteListenerInput{ListenerArn: &l.ID}))
	})
}

func (r *running) deleteGroup(ctx context.Context) {
	r.deleteListener(ctx)
	account.Must(r.ELBv2.DeleteTargetGroup(ctx, &elbv2.DeleteTargetGroupInput{TargetGroupArn: r.group()}))
}

func (r *running) deregister(ctx context.Context) {
	for _, id := range r.instances() {
		account.Must(r.ELBv2.DeregisterTargets(ctx, &elbv2.DeregisterTargetsInput{TargetGroupArn: r.group(), Targets: []elbv2types.TargetDescription{{Id: &id}}}))
	}
}

func revoke(role infrav1.SecurityGroupRole) func(*running, context.Context) {
	return func(r *running, ctx context.Context) {
		id := r.aws.Status.NetworkStatus.SecurityGroups[role].ID
		rules := account.Must(r.EC2.DescribeSecurityGroups(ctx, &ec2.DescribeSecurityGroupsInput{GroupIds: []string{id}})).SecurityGroups[0].IpPermissions
		account.Must(r.EC2.RevokeSecurityGroupIngress(ctx, &ec2.RevokeSecurityGroupIngressInput{GroupId: &id, IpPermissions: rules}))
	}
}

func (r *running) deleteRoutes(ctx context.Context) {
	r.each("rtb", func(table fakeaws.Resource) {
		if strings.Contains(strings.Join(table.Facts, " "), "igw-") {
			account.Must(r.EC2.DeleteRoute(ctx, &ec2.DeleteRouteInput{RouteTableId: &table.ID, DestinationCidrBlock: new("0.0.0.0/0")}))
		}
	})
}

func (r *running) deleteRecord(context.Context) {
	records := r.AWS.Records(r.zone)
	Expect(r.AWS.RemoveRecord(r.zone, records[slices.IndexFunc(records, func(set route53types.ResourceRecordSet) bool { return set.Type == "A" })])).To(Succeed())
}

func (r *running) deleteBalancer(ctx context.Context) {
	account.Must(r.ELBv2.DeleteLoadBalancer(ctx, &elbv2.DeleteLoadBalancerInput{LoadBalancerArn: &r.aws.Status.NetworkStatus.APIServerELB.ARN}))
}

func (r *running) stop(ctx context.Context) {
	account.Must(r.EC2.StopInstances(ctx, &ec2.StopInstancesInput{InstanceIds: r.instances()}))
}

func (r *running) terminate(ctx context.Context) {
	account.Must(r.EC2.TerminateInstances(ctx, &ec2.TerminateInstancesInput{InstanceIds: r.instances()}))
}

func (r *running) setHealth(healthy bool) {
	for _, id := range r.instances() {
		r.AWS.SetTargetHealthy(id, healthy)
	}
}

func (r *running) expectRepair(ctx context.Context, cut func(*running, context.Context)) {
	GinkgoHelper()
	cut(r, ctx)
	Expect(r.answers()).To(BeFalse(), "the cut has no effect")
	Expect(r.live.Within(time.Minute, r.answers)).To(BeTrue(), "not repaired")
}

func (r *running) expectReport() {
	GinkgoHelper()
	Expect(r.live.Within(time.Minute, r.reported)).To(BeTrue(), "not reported")
	Expect(r.Manager.Events).To(ContainElement(HavePrefix("Warning Unreachable: EndpointReachable")))
}

func (r *running) addKubeconfig(cluster string) {
	r.Create(&corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "demo-kubeconfig"}, Data: map[string][]byte{
		"value": []byte("{apiVersion: v1, kind: Config, current-context: a, contexts: [{name: a, context: {cluster: b}}], clusters: [{name: b, cluster: " + cluster + "}]}"),
	}})
}

var errCutOff = errors.New("cut off")

var _ = Describe("An outage of an endpoint", func() {
	DescribeTable("is repaired within a minute", func(ctx context.Context, spec layout, cut func(*running, context.Context)) {
		r := run(spec)
		r.expectRepair(ctx, cut)
		r.live.For(3 * time.Minute)
		Expect(r.reported()).To(BeFalse())
		Expect(r.Condition(r.aws, infrav1.ReadyCondition)).To(HavePrefix("True"))
		Expect(r.aws.Status.ControlPlaneTargets.Summary).To(Equal("3/3"))
		expectSilence(r.World)
	},
		Entry("without its listener", balanced, (*running).deleteListener),
		Entry("without its target group", balanced, (*running).deleteGroup),
		Entry("without its targets", balanced, (*running).deregister),
		Entry("without the load balancer's rules", balanced, revoke(infrav1.SecurityGroupAPIServerLB)),
		Entry("without its routes", balanced, (*running).deleteRoutes),
		Entry("without its record", aliased, (*running).deleteRecord),
		Entry("without the load balancer behind its name", aliased, (*running).deleteBalancer),
	)

	It("is reported with its cause if the load balancer is lost", func(ctx context.Context) {
		r := run(balanced)
		r.deleteBalancer(ctx)
		r.expectReport()
		Expect(r.reachable()).To(ContainSubstring("the name does not resolve"))
		Expect(r.Condition(r.aws, infrav1.LoadBalancerReadyCondition)).To(ContainSubstring(infrav1.EndpointLostReason))
		Expect(r.AWS.Writes()).To(BeEmpty())
	})

	DescribeTable("is reported on the machines too, although no Node changes", func(ctx context.Context, cut func(*running, context.Context), reason string) {
		r := run(balanced)
		cut(r, ctx)
		r.expectReport()
		for _, m := range r.machines {
			Expect(r.Condition(m.AWS, infrav1.InstanceReadyCondition)).To(HavePrefix("False " + reason))
		}
		Expect(r.aws.Status.ControlPlaneTargets.Healthy).To(BeZero())
	},
		Entry("if they are stopped", (*running).stop, infrav1.InstanceStoppedReason),
		Entry("if they are terminated", (*running).terminate, infrav1.InstanceTerminatedReason),
	)

	It("follows health checks that lag, on the way down and on the way up", func() {
		r := run(balanced)
		healthy := func(count int32) func() bool {
			return func() bool { return r.Refresh(r.aws) && r.aws.Status.ControlPlaneTargets.Healthy == count }
		}
		r.live.For(20 * time.Minute) // the machines are no longer new, so nothing polls their targets
		r.Reach = func(string) error { return errCutOff }
		r.expectReport()
		r.setHealth(false)
		Expect(r.live.Within(time.Minute, healthy(0))).To(BeTrue())

		r.live.For(15 * time.Minute)
		Expect(r.Manager.Events).To(HaveLen(1))
		r.Reach = func(string) error { return nil }
		Expect(r.live.Within(time.Minute, func() bool { return strings.HasPrefix(r.reachable(), "True") })).To(BeTrue())
		r.setHealth(true)
		Expect(r.live.Within(time.Minute, healthy(3))).To(BeTrue())
	})

	It("is repaired each time, when one fault follows another at once", func(ctx context.Context) {
		r := run(aliased)
		for range 4 {
			for _, cut := range []func(*running, context.Context){(*running).deleteListener, (*running).deregister, (*running).deleteRecord, (*running).deleteRoutes} {
				r.expectRepair(ctx, cut)
			}
		}
	})

	It("is repaired when a second fault comes while the first lasts", func(ctx context.Context) {
		r := run(aliased)
		r.setHealth(false)
		r.live.For(12 * time.Minute)
		r.deleteRecord(ctx)
		Expect(r.live.Within(time.Minute, func() bool { return len(recordValues(r.World, r.zone, ownName, "A")) > 0 })).To(BeTrue())
	})

	It("is repaired when the machines come back and a fault that they hid remains", func(ctx context.Context) {
		r := run(balanced)
		r.Reach = func(string) error { return errCutOff }
		r.setHealth(false)
		r.live.For(12 * time.Minute)
		r.deleteRoutes(ctx)
		r.setHealth(true)
		Expect(r.live.Within(time.Minute, r.answers)).To(BeTrue())
	})

	It("is reported while AWS refuses every call", func(ctx context.Context) {
		r := run(balanced)
		r.AWS.Inject(fakeaws.Fault{Code: "AccessDenied"})
		r.deleteListener(ctx)
		r.expectReport()
	})

	It("is reported if it began while the manager was down, and not again after the next restart", func() {
		r := run(balanced)
		r.setHealth(false)
		r.live = r.Live()
		r.expectReport()

		r.Manager.Writes, r.Manager.Events = nil, nil
		r.live = r.Live()
		r.live.For(5 * time.Minute)
		Expect(r.Manager.Writes).To(BeEmpty())
		Expect(r.Manager.Events).To(BeEmpty())
		r.setHealth(true)
		r.live = r.Live()
		Expect(r.live.Within(time.Minute, func() bool { return !r.reported() })).To(BeTrue())
	})

	DescribeTable("names the allow-list that shuts the management cluster out, until that is mended", func(port int, source string) {
		r, management := run(balanced), fakeaws.ManagementAddress.String()+"/32"
		allow := func(port int32, source string) {
			r.Edit(r.aws, func() {
				r.aws.Spec.ControlPlaneLoadBalancer = &infrav1.LoadBalancerSpec{IngressRules: []infrav1.IngressRule{
					{Description: "office", Protocol: "tcp", FromPort: port, ToPort: port, CIDRBlocks: []string{source}},
				}}
			})
		}
		allow(int32(port), cmp.Or(source, management))
		r.expectReport()
		Expect(r.reachable()).To(ContainSubstring("add the management cluster's outgoing addresses, for port 6443"))
		Expect(r.Condition(r.aws, infrav1.ReadyCondition)).To(HavePrefix("True"))

		allow(6443, management)
		r.live.For(2 * time.Minute)
		Expect(r.reachable()).To(HavePrefix("True"))
	},
		Entry("by its sources", 6443, "198.51.100.0/24"),
		Entry("by its port", 8132, ""),
	)

	DescribeTable("is only reported", func(ctx context.Context, annotation string) {
		r := run(balanced)
		r.Edit(r.aws, func() { r.aws.Annotations = labels.Merge(r.aws.Annotations, labels.Set{annotation: "true"}) })
		r.live.For(time.Minute)
		r.deleteListener(ctx)
		r.expectReport()
		Expect(r.AWS.Writes()).To(BeEmpty())
	},
		Entry("in a cluster that is observed", infrav1.ObserveOnlyAnnotation),
		Entry("in a cluster that is managed elsewhere", clusterv1.ManagedByAnnotation),
	)

	It("is no longer reported once the cluster is being deleted", func() {
		r := run(balanced)
		r.setHealth(false)
		r.expectReport()
		r.Delete(r.owner)
		r.live.For(time.Second)
		Expect(r.reachable()).To(BeEmpty())
	})
})

var _ = Describe("The probes of an endpoint", func() {
	var (
		r         *running
		mu        sync.Mutex
		addresses []string
	)
	// answer has every connection recorded, and fail unless up.
	answer := func(up func() bool) {
		addresses = nil
		r.Reach = func(address string) error {
			mu.Lock()
			defer mu.Unlock()
			if addresses = append(addresses, address); !up() {
				return errCutOff
			}
			return nil
		}
	}
	always, never := func() bool { return true }, func() bool { return false }
	BeforeEach(func() { r = run(balanced) })

	It("cost a healthy cluster no call and no write", func() {
		answer(always)
		r.live.For(30 * time.Minute)
		Expect(len(addresses)).To(BeNumerically("~", 125, 5))
		Expect(r.AWS.Calls()).To(BeEmpty())
		Expect(r.Manager.Writes).To(BeEmpty())
	})

	It("take no notice of a connection that fails now and then", func() {
		answer(func() bool { return len(addresses)%10 != 0 })
		r.live.For(30 * time.Minute)
		Expect(r.AWS.Calls()).To(BeEmpty())
		Expect(r.Manager.Writes).To(BeEmpty())
	})

	It("raise no alarm in a rollout", func() {
		r.AWS.SetDelays(fakeaws.SlowDelays(time.Second))
		for i, old := range slices.Clone(r.machines) {
			r.addMachine(fmt.Sprint("new-", i))
			r.live.For(5 * time.Minute)
			r.Delete(old.Core)
			r.nodeIs(old, metav1.ConditionFalse)
			Expect(r.live.Within(15*time.Minute, func() bool { return !r.Refresh(old.Core) })).To(BeTrue())
		}
		Expect(r.reachable()).To(BeEmpty())
		Expect(r.Manager.Events).NotTo(ContainElement(HavePrefix("Warning")))
	})

	It("stop reading AWS for an endpoint that never answers", func() {
		answer(never)
		r.live.For(10 * time.Minute)
		Expect(r.fullReads()).To(Equal(6))
		Expect(len(r.AWS.Calls())).To(BeNumerically("<", 300))
		r.AWS.ResetCalls()
		r.live.For(40 * time.Minute)
		Expect(r.AWS.Calls()).To(BeEmpty())
		Expect(r.Manager.Writes).To(HaveLen(1))
	})

	DescribeTable("read AWS once in five minutes for an endpoint that keeps flapping", func(up, down time.Duration) {
		start := r.Clock.Now()
		answer(func() bool { return r.Clock.Since(start)%(up+down) < up })
		r.live.For(20 * time.Minute)
		Expect(r.fullReads()).To(BeNumerically("<=", 14))
		r.AWS.ResetCalls()
		r.Manager.Writes = nil
		r.live.For(30 * time.Minute)
		Expect(r.fullReads()).To(BeNumerically("<=", 7))
		Expect(len(r.Manager.Writes)).To(BeNumerically("<=", 30))
		Expect(r.AWS.Writes()).To(BeEmpty())
	},
		Entry("every few seconds", 3*time.Second, 4*time.Second),
		Entry("with each probe", 15*time.Second, 15*time.Second),
		Entry("every minute", time.Minute, time.Minute),
	)

	It("have AWS read when a machine stops being ready, although the others answer", func(ctx context.Context) {
		id := r.InstanceID(r.machines[0])
		account.Must(r.ELBv2.DeregisterTargets(ctx, &elbv2.DeregisterTargetsInput{TargetGroupArn: r.group(), Targets: []elbv2types.TargetDescription{{Id: &id}}}))
		r.nodeIs(r.machines[0], metav1.ConditionUnknown)
		r.live.For(5 * time.Second)
		Expect(r.Targets(*r.group())).To(HaveKeyWithValue(id, elbv2types.TargetHealthStateEnumHealthy))
		Expect(r.reachable()).To(BeEmpty())
	})

	It("go where the kubeconfig leads, and follow it without an alarm when that address ends", func() {
		r.addKubeconfig("{server: 'https://inside.example.com'}")
		answer(func() bool { return addresses[len(addresses)-1] == "inside.example.com:443" })
		r.live.For(2 * time.Minute)
		Expect(addresses[1:]).To(HaveEach("inside.example.com:443"))
		Expect(r.AWS.Calls()).To(BeEmpty())
		Expect(r.reachable()).To(BeEmpty())
	})

	DescribeTable("leave it to Cluster API's probe", func(ctx context.Context, arrange func()) {
		arrange()
		answer(never)
		r.live = r.Live()
		r.live.For(time.Minute)
		Expect(r.reachable()).To(BeEmpty())
		r.deleteListener(ctx)
		r.clusterAPISees(metav1.ConditionFalse)
		r.live.For(5 * time.Second)
		Expect(r.reported()).To(BeTrue())
		Expect(r.answers()).To(BeTrue())
		Expect(addresses).To(BeEmpty())
	},
		Entry("if the kubeconfig has a proxy of its own", func() {
			r.addKubeconfig("{server: 'https://inside.example.com', proxy-url: 'socks5://proxy.example.com'}")
		}),
		Entry("if they are turned off", func() { r.ProbeInterval = 0 }),
	)

	DescribeTable("leave a cluster alone", func(edit func()) {
		r.Edit(r.owner, edit)
		r.live.For(time.Minute)
		answer(never)
		r.live.For(2 * time.Minute)
		Expect(addresses).To(BeEmpty())
		Expect(r.reachable()).To(BeEmpty())
	},
		Entry("that is paused", func() { r.owner.Spec.Paused = new(true) }),
		Entry("whose control plane has yet to start", func() { r.owner.Status.Initialization.ControlPlaneInitialized = nil }),
	)
})
