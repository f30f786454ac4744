package status_test

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	elbv2types "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	expv1 "example.com/ballast/v3/exp/api/v1beta2"
	"example.com/ballast/v3/internal/status"
	"example.com/ballast/v3/pkg/feature"
	"example.com/ballast/v3/pkg/kube"
	"example.com/ballast/v3/test/account"
	"example.com/ballast/v3/test/fakeaws"
	"example.com/ballast/v3/test/world"
)

func TestStatus(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "status")
}

var (
	ctx  = context.Background()
	demo = client.ObjectKey{Namespace: "default", Name: "demo"}
)

// bench is a cluster whose statuses the real reconcilers write.
type bench struct {
	*world.World
	owner        *clusterv1.Cluster
	awsCluster   *infrav1.AWSCluster
	controlPlane []world.Machine
	worker       world.Machine
	reader       client.Reader
	// now is the real time at first, which is what conditions are stamped with.
	now time.Time
}

func newBench() *bench {
	w := world.New()
	return &bench{World: w, reader: world.ReadsOnly(w.Kube), now: time.Now()}
}

func (b *bench) add(spec infrav1.AWSClusterSpec) *bench {
	b.owner, b.awsCluster = b.AddCluster(demo.Namespace, demo.Name, spec)
	b.controlPlane = []world.Machine{b.AddControlPlane(b.owner, "a"), b.AddControlPlane(b.owner, "b")}
	b.worker = b.AddWorker(b.owner, "worker", infrav1.AWSMachineSpec{})
	return b
}

func (b *bench) up() *bench {
	b.Settle()
	for _, m := range append(b.controlPlane, b.worker) {
		b.ready(m)
	}
	b.Edit(b.owner, func() { b.owner.Status.Initialization.ControlPlaneInitialized = new(true) })
	b.Settle()
	b.Refresh(b.awsCluster)
	return b
}

func (b *bench) ready(m world.Machine) {
	b.Edit(m.Core, func() { m.Core.Status = world.ReadyNode(m.Core.Name) })
}

func (b *bench) probe(answer metav1.ConditionStatus) {
	b.Edit(b.owner, func() {
		b.owner.Status.Conditions = []metav1.Condition{{Type: clusterv1.ClusterRemoteConnectionProbeCondition, Status: answer, Reason: "Probed"}}
	})
}

func (b *bench) terminate(machines ...world.Machine) {
	for _, m := range machines {
		account.Must(b.EC2.TerminateInstances(ctx, &ec2.TerminateInstancesInput{InstanceIds: []string{b.InstanceID(m)}}))
	}
	b.Run(5)
}

// refuse fails every read of these lists' kinds.
func (b *bench) refuse(err error, lists ...client.ObjectList) {
	refused := func(object any) bool {
		for _, list := range lists {
			if strings.TrimSuffix(reflect.TypeOf(list).String(), "List") == strings.TrimSuffix(reflect.TypeOf(object).String(), "List") {
				return true
			}
		}
		return false
	}
	b.reader = interceptor.NewClient(b.Kube, interceptor.Funcs{
		Get: func(ctx context.Context, c client.WithWatch, key client.ObjectKey, object client.Object, _ ...client.GetOption) error {
			if refused(object) {
				return err
			}
			return c.Get(ctx, key, object)
		},
		List: func(ctx context.Context, c client.WithWatch, list client.ObjectList, options ...client.ListOption) error {
			if refused(list) {
				return err
			}
			return c.List(ctx, list, options...)
		},
	})
}

// status also checks that the fleet's row says what the tree does, and that only health goes without a cause.
func (b *bench) status() status.Cluster {
	GinkgoHelper()
	one := account.Must(status.Read(ctx, b.reader, demo, b.now)).Clusters
	Expect(one).To(HaveLen(1))
	row := one[0]
	row.Tree = nil
	Expect(account.Must(status.Read(ctx, b.reader, client.ObjectKey{}, b.now)).Clusters).To(ContainElement(row))
	Expect(row.Cause == nil).To(Equal(row.Health == status.Healthy), outline(*one[0].Tree, ""))
	return one[0]
}

// verdict reads as "Down NoTargets".
func (b *bench) verdict() string {
	GinkgoHelper()
	c := b.status()
	GinkgoWriter.Printf("%s%+v\n", outline(*c.Tree, ""), c.Cause)
	if c.Cause == nil {
		return string(c.Health)
	}
	return string(c.Health) + " " + c.Cause.Reason
}

// outline has the kinds and healths of a tree.
func outline(p status.Part, indent string) string {
	text := strings.TrimRight(indent+p.Kind+" "+string(p.Health), " ") + "\n"
	for _, part := range p.Parts {
		text += outline(part, indent+" ")
	}
	return text
}

func (b *bench) endpoint() string { return "\n" + outline(b.status().Tree.Parts[0], "") }

func balancer(kind infrav1.LoadBalancerType) *infrav1.LoadBalancerSpec {
	return &infrav1.LoadBalancerSpec{LoadBalancerType: kind}
}

var forbidden = apierrors.NewForbidden(schema.GroupResource{Resource: "things"}, "", errors.New("no role allows it"))

var _ = DescribeTable("A working cluster is healthy, with the way from its endpoint to its targets", func(spec func(*bench) infrav1.AWSClusterSpec, want string) {
	b := newBench()
	b.add(spec(b)).up()
	if name := b.awsCluster.Spec.ControlPlaneDNS; name != nil {
		Expect(b.verdict()).To(Equal("Degraded Mismatch"), "the machines cannot resolve a private name")
		Expect(b.AWS.AssociateVPC(name.HostedZoneID, world.Region, b.awsCluster.Spec.Network.VPC.ID)).To(Succeed())
		b.Settle()
	}
	Expect(b.verdict()).To(Equal("Healthy"))
	Expect(b.endpoint()).To(Equal(want))
	Expect(fmt.Sprint(b.status().Targets, b.status().ControlPlane, b.status().Workers)).To(Equal("2/2 2/2 1/1"))
},
	Entry("a network load balancer with a second listener, and a secondary", func(*bench) infrav1.AWSClusterSpec {
		return infrav1.AWSClusterSpec{
			ControlPlaneLoadBalancer:          &infrav1.LoadBalancerSpec{AdditionalListeners: []infrav1.AdditionalListener{{Port: 9345}}},
			SecondaryControlPlaneLoadBalancer: &infrav1.LoadBalancerSpec{Name: "inner", LoadBalancerType: infrav1.LoadBalancerTypeNLB, Scheme: infrav1.SchemeInternal},
		}
	}, `
Endpoint Healthy
 Load balancer Healthy
  Listener Healthy
   Target group Healthy
    Targets Healthy
  Listener Healthy
   Target group
 Secondary load balancer Healthy
  Listener Healthy
   Target group
`),
	Entry("a classic one", func(*bench) infrav1.AWSClusterSpec {
		return infrav1.AWSClusterSpec{ControlPlaneLoadBalancer: balancer(infrav1.LoadBalancerTypeClassic)}
	}, `
Endpoint Healthy
 Load balancer Healthy
  Listener Healthy
   Targets Healthy
`),
	Entry("a DNS name alone", func(b *bench) infrav1.AWSClusterSpec {
		zone := b.AWS.CreateHostedZone(fakeaws.DefaultAccount, "example.test", true)
		return infrav1.AWSClusterSpec{
			ControlPlaneLoadBalancer: balancer(infrav1.LoadBalancerTypeDisabled), ControlPlaneDNS: &infrav1.ControlPlaneDNS{HostedZoneID: zone, Name: "api.example.test"},
		}
	}, `
Endpoint Healthy
 DNS name Healthy
  Targets Healthy
`),
	Entry("the user's own load balancer and VPC", func(b *bench) infrav1.AWSClusterSpec {
		user := account.Account{EC2: b.EC2}
		vpc := user.NewVPC()
		user.AddNAT(vpc, &ec2.CreateNatGatewayInput{SubnetId: &vpc.Public[0], AllocationId: new(user.NewAddress())})
		lb := account.Must(b.ELBv2.CreateLoadBalancer(ctx, &elbv2.CreateLoadBalancerInput{Name: new("mine"), Type: elbv2types.LoadBalancerTypeEnumNetwork, Subnets: vpc.Public}))
		group := account.Must(b.ELBv2.CreateTargetGroup(ctx, &elbv2.CreateTargetGroupInput{Name: new("mine"), Port: new(int32(6443)), Protocol: elbv2types.ProtocolEnumTcp, VpcId: &vpc.ID}))
		account.Must(b.ELBv2.CreateListener(ctx, &elbv2.CreateListenerInput{
			LoadBalancerArn: lb.LoadBalancers[0].LoadBalancerArn, Port: new(int32(6443)), Protocol: elbv2types.ProtocolEnumTcp,
			DefaultActions: []elbv2types.Action{{Type: elbv2types.ActionTypeEnumForward, TargetGroupArn: group.TargetGroups[0].TargetGroupArn}},
		}))
		spec := vpc.Spec()
		spec.ControlPlaneLoadBalancer = &infrav1.LoadBalancerSpec{Name: "mine", PreserveClientIP: true}
		return spec
	}, `
Endpoint Healthy
 Load balancer Healthy
  Listener Healthy
   Target group Healthy
    Targets Healthy
`),
)

var _ = DescribeTable("A running cluster", func(happen func(*bench), want string) {
	b := newBench().add(infrav1.AWSClusterSpec{}).up()
	happen(b)
	Expect(b.verdict()).To(Equal(want))
},
	Entry("whose API servers all fail their checks", func(b *bench) {
		for _, m := range b.controlPlane {
			b.AWS.SetTargetHealthy(b.InstanceID(m), false)
		}
		b.RunFor(time.Hour)
	}, "Down NoHealthyTarget"),
	Entry("with one that does", func(b *bench) {
		b.AWS.SetTargetHealthy(b.InstanceID(b.controlPlane[0]), false)
		b.RunFor(time.Hour)
	}, "Degraded UnhealthyTargets"),
	Entry("whose control plane was terminated", func(b *bench) { b.terminate(b.controlPlane...) }, "Down NoTargets"),
	Entry("whose control-plane Machines are gone", func(b *bench) {
		for _, m := range b.controlPlane {
			b.Delete(m.Core)
		}
		b.Settle()
	}, "Down NoTargets"),
	Entry("whose load balancer is gone", func(b *bench) {
		account.Must(b.ELBv2.DeleteLoadBalancer(ctx, &elbv2.DeleteLoadBalancerInput{LoadBalancerArn: &b.awsCluster.Status.NetworkStatus.APIServerELB.ARN}))
		b.Run(3)
	}, "Down EndpointLost"),
	Entry("whose endpoint does not answer", func(b *bench) {
		b.EditStatus(b.awsCluster, func() {
			kube.SetCondition(b.awsCluster, infrav1.EndpointReachableCondition, false, infrav1.UnreachableReason, "no answer")
		})
	}, "Down Unreachable"),
	Entry("that Cluster API cannot connect to", func(b *bench) { b.probe(metav1.ConditionFalse) }, "Degraded Probed"),
	Entry("that lacks a permission", func(b *bench) {
		b.AWS.Inject(fakeaws.Fault{Action: "DescribeRouteTables", Code: "UnauthorizedOperation", Status: 403})
		b.Run(2)
	}, "Failing UnauthorizedOperation"),
	Entry("whose identity is missing", func(b *bench) {
		b.Edit(b.awsCluster, func() {
			b.awsCluster.Spec.IdentityRef = &infrav1.IdentityReference{Kind: "AWSClusterRoleIdentity", Name: "gone"}
		})
		b.Run(2)
		Expect(b.status().Tree.Parts[1]).To(And(HaveField("Kind", "Network"), HaveField("Health", status.Unknown)))
	}, "Failing NotFound"),
	Entry("whose bastion cannot be launched", func(b *bench) {
		b.AWS.Inject(fakeaws.Fault{Action: "RunInstances", Code: "VcpuLimitExceeded"})
		b.Edit(b.awsCluster, func() { b.awsCluster.Spec.Bastion.Enabled = true })
		b.Run(4)
	}, "Warning VcpuLimitExceeded"),
	Entry("that has lost a worker", func(b *bench) {
		b.terminate(b.worker)
		Expect(b.status().Workers.String()).To(Equal("0/1"))
	}, "Degraded InstanceTerminated"),
	Entry("whose worker's Node is not ready", func(b *bench) {
		b.Edit(b.worker.Core, func() {
			b.worker.Core.Status.Conditions[0].Status, b.worker.Core.Status.Conditions[0].Reason = metav1.ConditionFalse, "NodeNotReady"
		})
		b.now = b.Clock.Now().Add(time.Hour)
	}, "Degraded NodeNotReady"),
	Entry("that lacks workers which Cluster API wants", func(b *bench) {
		b.Edit(b.owner, func() { b.owner.Status.Workers = &clusterv1.WorkersStatus{DesiredReplicas: new(int32(3))} })
		Expect(b.status().Workers.String()).To(Equal("1/3"))
	}, "Progressing Waiting"),
	Entry("with an edit that the manager has not seen", func(b *bench) {
		b.Edit(b.awsCluster, func() { b.awsCluster.Spec.AdditionalTags = infrav1.Tags{"team": "a"} })
		Expect(b.endpoint()).NotTo(ContainSubstring("Healthy"))
	}, "Unknown StatusOutdated"),
	Entry("with CAPA's status", func(b *bench) {
		b.EditStatus(b.awsCluster, func() {
			b.awsCluster.Status.ControlPlaneTargets = infrav1.ControlPlaneTargets{}
			b.awsCluster.Status.Conditions = []metav1.Condition{{Type: "Ready", Status: metav1.ConditionTrue}, {Type: "LoadBalancerReady", Status: metav1.ConditionTrue}}
		})
		Expect(b.endpoint()).NotTo(ContainSubstring("Healthy"))
	}, "Unknown NotReconciled"),
	Entry("that has lost its status in a move", func(b *bench) {
		b.EditStatus(b.awsCluster, func() { b.awsCluster.Status = infrav1.AWSClusterStatus{} })
	}, "Unknown NoStatus"),
	Entry("that is paused", func(b *bench) {
		b.Edit(b.owner, func() { b.owner.Spec.Paused = new(true) })
		b.Settle()
		Expect(b.status().Modes).To(ConsistOf("paused"))
		Expect(outline(*b.status().Tree, "")).NotTo(ContainSubstring("Healthy"))
	}, "Paused Paused"),
	Entry("that is only observed", func(b *bench) {
		b.Observe(b.awsCluster)
		b.Settle()
		Expect(b.status().Modes).To(ConsistOf("observed only"))
		Expect(b.verdict()).To(Equal("Healthy"))
		b.Edit(b.awsCluster, func() { b.awsCluster.Spec.AdditionalTags = infrav1.Tags{"team": "a"} })
		b.Settle()
	}, "Warning ObserveOnly"),
	Entry("whose AWSCluster was deleted alone", func(b *bench) {
		b.Delete(b.awsCluster)
		b.Run(3)
	}, "Failing InUse"),
	Entry("whose AWSCluster was removed by force", func(b *bench) {
		b.Edit(b.awsCluster, func() { b.awsCluster.Finalizers = nil })
		b.Delete(b.awsCluster)
	}, "Failing NotFound"),
	Entry("whose Cluster was", func(b *bench) {
		b.Edit(b.owner, func() { b.owner.Finalizers = nil })
		b.Delete(b.owner)
	}, "Unknown NotReferenced"),
	Entry("whose deletion is refused", func(b *bench) {
		b.AWS.Inject(fakeaws.Fault{Action: "DeleteVpc", Code: "UnauthorizedOperation", Status: 403})
		b.Delete(b.owner)
		b.RunFor(15 * time.Minute)
	}, "Failing UnauthorizedOperation"),
	Entry("whose deletion does not end", func(b *bench) {
		b.Delete(b.owner)
		b.now = b.Clock.Now().Add(time.Hour)
	}, "Failing Deleting"),
	Entry("with no pool kinds installed", func(b *bench) {
		b.refuse(&meta.NoKindMatchError{}, &clusterv1.MachinePoolList{}, &expv1.AWSMachinePoolList{})
	}, "Healthy"),
	Entry("that has no pool, where pools are forbidden", func(b *bench) { b.refuse(forbidden, &expv1.AWSMachinePoolList{}) }, "Healthy"),
)

var _ = It("raises no alarm at any step of a cluster's creation, rollout and deletion", func() {
	b := newBench().add(infrav1.AWSClusterSpec{})
	b.AWS.SetDelays(fakeaws.SlowDelays(time.Second))
	Expect(b.verdict()).To(Equal("Unknown NoStatus"))
	// watch ends once the cluster is healthy or gone.
	watch := func(machines ...world.Machine) (seen []status.Health) {
		for range 300 {
			b.Run(1)
			if !b.Refresh(b.owner) {
				return seen
			}
			for _, m := range machines {
				if b.Refresh(m.AWS) && m.AWS.Status.Ready {
					b.probe(metav1.ConditionTrue)
					b.ready(m)
				}
			}
			c := b.status()
			if seen = append(seen, c.Health); c.Cause != nil && c.Health.AtLeast(status.Warning) {
				Fail(fmt.Sprintf("%+v", *c.Cause))
			} else if c.Health == status.Healthy {
				break
			}
		}
		return seen
	}
	thenHealthy := func(seen []status.Health) {
		GinkgoHelper()
		Expect(seen[:len(seen)-1]).To(HaveEach(status.Progressing))
		Expect(seen[len(seen)-1]).To(Equal(status.Healthy))
	}

	thenHealthy(watch(append(b.controlPlane, b.worker)...))
	replacement := b.AddControlPlane(b.owner, "c")
	b.Delete(b.controlPlane[0].Core)
	thenHealthy(watch(replacement))
	b.Delete(b.owner)
	Expect(watch()).To(HaveEach(status.Deleting))
})

var _ = It("allows Cluster API time for its first connection", func() {
	b := newBench().add(infrav1.AWSClusterSpec{})
	b.Settle()
	b.Edit(b.owner, func() { b.owner.Status.Initialization.ControlPlaneInitialized = new(true) })
	b.probe(metav1.ConditionFalse)
	Expect(b.verdict()).To(Equal("Progressing Probed"))
})

var _ = It("calls a creation that does not end a failure", func() {
	b := newBench().add(infrav1.AWSClusterSpec{})
	b.AWS.SetDelays(fakeaws.SlowDelays(time.Second))
	b.Run(4)
	Expect(b.verdict()).To(Equal("Progressing Waiting"))
	b.now = b.now.Add(time.Hour)
	Expect(b.verdict()).To(Equal("Failing Waiting"))
})

var _ = DescribeTable("Where Ballast keeps no targets, Cluster API's probe decides", func(prepare func(*bench)) {
	b := newBench()
	b.owner, b.awsCluster = b.AddCluster(demo.Namespace, demo.Name, infrav1.AWSClusterSpec{
		ControlPlaneLoadBalancer: balancer(infrav1.LoadBalancerTypeDisabled), ControlPlaneEndpoint: infrav1.APIEndpoint{Host: "api.example.test", Port: 6443},
	})
	prepare(b)
	b.Settle()
	Expect(b.verdict()).To(Equal("Progressing Waiting"))
	b.Edit(b.owner, func() { b.owner.Status.Initialization.ControlPlaneInitialized = new(true) })
	Expect(b.verdict()).To(Equal("Unknown NotProbed"))
	b.probe(metav1.ConditionTrue)
	Expect(b.verdict()).To(Equal("Healthy"))
	b.probe(metav1.ConditionFalse)
	Expect(b.verdict()).To(Equal("Down Probed"))
},
	Entry("the user's own endpoint", func(*bench) {}),
	Entry("an externally managed cluster", func(b *bench) {
		b.Edit(b.awsCluster, func() { b.awsCluster.Annotations = map[string]string{clusterv1.ManagedByAnnotation: "other"} })
		Expect(b.status().Cause.Message).To(ContainSubstring("own manager"))
		b.EditStatus(b.awsCluster, func() { b.awsCluster.Status.Ready = true })
	}),
)

var _ = Describe("A pool", func() {
	It("shows its Machines, and degrades the cluster when it cannot grow", func() {
		b := newBench().add(infrav1.AWSClusterSpec{})
		pool := b.AddPool(b.owner, "pool", 2, expv1.AWSMachinePoolSpec{})
		Expect(b.up().verdict()).To(Equal("Healthy"))
		Expect(outline(*b.status().Tree, "")).To(HaveSuffix(" Pools Healthy\n  Pool Healthy\n   Machine Healthy\n   Machine Healthy\n"))

		b.AWS.Inject(fakeaws.Fault{Action: "UpdateAutoScalingGroup", Code: "AccessDenied", Status: 403})
		b.AWS.Inject(fakeaws.Fault{Action: "SetDesiredCapacity", Code: "AccessDenied", Status: 403})
		b.Scale(pool, 4)
		b.Run(2)
		Expect(b.verdict()).To(Equal("Degraded AccessDenied"))
		Expect(b.status().Workers.String()).To(Equal("3/5"))
	})

	It("has only instances without the gate for its Machines, and is healthy once Cluster API has their Nodes", func() {
		b := newBench().add(infrav1.AWSClusterSpec{})
		Expect(b.Gates.Set(string(feature.MachinePoolMachines) + "=false")).To(Succeed())
		pool := b.AddPool(b.owner, "pool", 2, expv1.AWSMachinePoolSpec{})
		Expect(b.up().verdict()).To(Equal("Unknown NodesNotReady"))
		b.Edit(pool.Core, func() { pool.Core.Status.ReadyReplicas = new(int32(2)) })
		Expect(outline(*b.status().Tree, "")).To(HaveSuffix(" Pools Healthy\n  Pool Healthy\n   Instance\n   Instance\n"))
	})
})

var _ = Describe("The fleet", func() {
	It("is unknown, and neither healthy nor broken, if any one kind is forbidden", func() {
		b := newBench().add(infrav1.AWSClusterSpec{})
		b.AddPool(b.owner, "pool", 1, expv1.AWSMachinePoolSpec{})
		b.up()
		for _, list := range []client.ObjectList{
			&clusterv1.ClusterList{}, &infrav1.AWSClusterList{}, &clusterv1.MachineList{}, &infrav1.AWSMachineList{}, &clusterv1.MachinePoolList{}, &expv1.AWSMachinePoolList{},
		} {
			b.refuse(forbidden, list)
			Expect(b.verdict()).To(Equal("Unknown Unread"), "%T", list)
		}
		b.refuse(forbidden, &clusterv1.ClusterList{}, &infrav1.AWSClusterList{})
		Expect(status.Read(ctx, b.reader, demo, b.now)).Error().To(MatchError(ContainSubstring("no role allows it")))
	})

	It("comes worst first, with a copy on its own and without the clusters of other providers", func() {
		b := newBench().add(infrav1.AWSClusterSpec{}).up()
		b.AddCluster("team", "new", infrav1.AWSClusterSpec{})
		_, gone := b.AddCluster("zone", "gone", infrav1.AWSClusterSpec{})
		b.Delete(gone)
		other := &clusterv1.Cluster{ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "other"}}
		other.Spec.InfrastructureRef = clusterv1.ContractVersionedObjectReference{APIGroup: infrav1.GroupVersion.Group, Kind: "DockerCluster", Name: "other"}
		b.Create(other)
		b.Create(&infrav1.AWSCluster{ObjectMeta: metav1.ObjectMeta{Namespace: demo.Namespace, Name: "copy", Labels: b.awsCluster.Labels}})

		Expect(account.Must(status.Read(ctx, b.reader, client.ObjectKey{}, b.now))).To(And(HaveField("Health", status.Failing),
			HaveField("Clusters", HaveExactElements(HaveField("Name", "gone"), HaveField("Name", "copy"), HaveField("Name", "new"), HaveField("Name", "demo")))))
		Expect(account.Must(status.Read(ctx, b.reader, client.ObjectKey{Namespace: "team"}, b.now)).Clusters).To(HaveLen(1))
		Expect(status.Read(ctx, b.reader, client.ObjectKeyFromObject(other), b.now)).Error().To(MatchError(ContainSubstring(`has no cluster "other"`)))
	})

	It("takes one request for each 500 objects of a kind", func() {
		b := newBench()
		for i := range 1001 {
			b.AddCluster("default", fmt.Sprint("c", i), infrav1.AWSClusterSpec{})
		}
		requests := 0
		paged := interceptor.NewClient(b.Kube, interceptor.Funcs{
			Get: func(context.Context, client.WithWatch, client.ObjectKey, client.Object, ...client.GetOption) error {
				return forbidden
			},
			List: func(ctx context.Context, c client.WithWatch, list client.ObjectList, options ...client.ListOption) error {
				requests++
				page := (&client.ListOptions{}).ApplyOptions(options)
				Expect(c.List(ctx, list)).To(Succeed())
				start, _ := strconv.Atoi(page.Continue)
				items := account.Must(meta.ExtractList(list))[start:]
				if len(items) > int(page.Limit) {
					items = items[:page.Limit]
					list.SetContinue(strconv.Itoa(start + len(items)))
				}
				return meta.SetList(list, items)
			},
		})
		Expect(account.Must(status.Read(ctx, paged, client.ObjectKey{}, b.now)).Clusters).To(And(HaveLen(1001), HaveEach(HaveField("Cause.Reason", "NoStatus"))))
		Expect(requests).To(Equal(3 + 3 + 4))
	})
})
