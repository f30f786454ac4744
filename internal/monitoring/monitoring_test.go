package monitoring

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	elbv2types "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"
	ctrlmetrics "sigs.k8s.io/controller-runtime/pkg/metrics"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/controllers"
	expv1 "example.com/ballast/v3/exp/api/v1beta2"
	"example.com/ballast/v3/internal/reconciler"
	"example.com/ballast/v3/pkg/kube"
	"example.com/ballast/v3/pkg/metrics"
	"example.com/ballast/v3/test/account"
	"example.com/ballast/v3/test/fakeaws"
	"example.com/ballast/v3/test/world"
)

func TestMonitoring(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Monitoring")
}

// cacheOf passes every object through the manager's own transforms, so these specs fail if the cache drops what the
// metrics need: labels, owners, the pause, the deletion time, the Cluster's initialization and probe, an AWSCluster's
// targets, a machine's provider id, and the type, status, reason, generation and time of each false condition.
func cacheOf(w *world.World) client.WithWatch {
	options := controllers.CacheOptions()
	cache := fake.NewClientBuilder().WithScheme(w.Kube.Scheme()).WithIndex(&infrav1.AWSMachine{}, reconciler.ClusterNameIndex, reconciler.IndexByCluster)
	for _, kind := range suspectKinds() {
		cache.WithIndex(kind, suspectIndex, indexSuspects)
	}
	for _, list := range []client.ObjectList{
		&clusterv1.ClusterList{}, &infrav1.AWSClusterList{}, &infrav1.AWSMachineList{}, &infrav1.AWSMachineTemplateList{}, &expv1.AWSMachinePoolList{},
	} {
		Expect(w.Kube.List(context.Background(), list)).To(Succeed())
		for _, object := range account.Must(meta.ExtractList(list)) {
			transform := options.DefaultTransform
			for kind, own := range options.ByObject {
				if reflect.TypeOf(kind) == reflect.TypeOf(object) && own.Transform != nil {
					transform = own.Transform
				}
			}
			cache.WithObjects(account.Must(transform(object)).(client.Object))
		}
	}
	return cache.Build()
}

func leaderOf(w *world.World) collector {
	elected := make(chan struct{})
	close(elected)
	return collector{shard: "all", elected: elected, Shared: reconciler.Shared{
		Store: kube.Store{Client: cacheOf(w)}, Clock: w.Clock, Gates: w.Gates, Failures: w.Failures,
	}}
}

// scrape returns a line for each series of a metric: the values of these labels, and its own.
func scrape(c prometheus.Collector, metric string, labels ...string) (lines []string) {
	registry := prometheus.NewRegistry()
	registry.MustRegister(c)
	for _, family := range account.Must(registry.Gather()) {
		for _, series := range family.GetMetric() {
			line := ""
			for _, name := range labels {
				for _, label := range series.GetLabel() {
					if label.GetName() == name && label.GetValue() != "" {
						line += label.GetValue() + " "
					}
				}
			}
			if family.GetName() == metric {
				lines = append(lines, fmt.Sprint(line, series.GetGauge().GetValue()))
			}
		}
	}
	return lines
}

var _ = Describe("The metrics of a cluster", func() {
	var (
		w          *world.World
		owner      *clusterv1.Cluster
		awsCluster *infrav1.AWSCluster
		machines   []world.Machine
	)
	BeforeEach(func() {
		metrics.ForgetCluster("team", "demo")
		w = world.New()
		w.Clock.SetTime(time.Now()) // a condition's time is the real one
	})
	problemsOf := func(c collector) []string {
		return scrape(c, "ballast_cluster_problems", "problem", "controller", "object", "condition", "reason")
	}
	problems := func() []string { return problemsOf(leaderOf(w)) }
	states := func() []string {
		return scrape(leaderOf(w), "ballast_cluster_info", "cluster_namespace", "cluster", "region", "state")
	}
	down := func(why string) OmegaMatcher { return ContainElement("EndpointDown awscluster " + why + " 1") }
	notDown := Not(ContainElement(HavePrefix("Endpoint")))

	// probe is what Cluster API says of a control plane that has once come up.
	probe := func(status metav1.ConditionStatus) {
		w.Edit(owner, func() {
			owner.Status.Initialization.ControlPlaneInitialized = new(true)
			owner.Status.Conditions = []metav1.Condition{{Type: clusterv1.ClusterRemoteConnectionProbeCondition, Status: status}}
		})
	}
	create := func(spec infrav1.AWSClusterSpec) {
		owner, awsCluster = w.AddCluster("team", "demo", spec)
		machines = []world.Machine{w.AddControlPlane(owner, "cp-1"), w.AddControlPlane(owner, "cp-2")}
		for _, m := range machines {
			w.Join(m)
		}
	}
	start := func(spec infrav1.AWSClusterSpec) {
		GinkgoHelper()
		create(spec)
		w.Settle()
		if w.Refresh(awsCluster); spec.ControlPlaneDNS != nil {
			Expect(w.AWS.AssociateVPC(spec.ControlPlaneDNS.HostedZoneID, world.Region, awsCluster.Spec.Network.VPC.ID)).To(Succeed())
			w.Settle()
		}
		probe(metav1.ConditionTrue)
		Expect(problems()).To(BeEmpty())
		Expect(w.Refresh(awsCluster)).To(BeTrue())
		Expect(awsCluster.Status.ControlPlaneTargets.Summary).To(Equal("2/2"))
	}
	terminate := func(lost ...world.Machine) {
		for _, m := range lost {
			account.Must(w.EC2.TerminateInstances(context.Background(), &ec2.TerminateInstancesInput{InstanceIds: []string{w.InstanceID(m)}}))
		}
		w.Run(4)
	}
	pause := func() { w.Edit(owner, func() { owner.Spec.Paused = new(true) }) }

	balancer := func(spec infrav1.LoadBalancerSpec) infrav1.AWSClusterSpec {
		return infrav1.AWSClusterSpec{ControlPlaneLoadBalancer: &spec}
	}
	nlb := func() infrav1.AWSClusterSpec { return infrav1.AWSClusterSpec{} }
	classic := func() infrav1.AWSClusterSpec {
		return balancer(infrav1.LoadBalancerSpec{LoadBalancerType: infrav1.LoadBalancerTypeClassic})
	}
	byDNS := func() infrav1.AWSClusterSpec {
		spec := balancer(infrav1.LoadBalancerSpec{LoadBalancerType: infrav1.LoadBalancerTypeDisabled})
		spec.ControlPlaneDNS = &infrav1.ControlPlaneDNS{HostedZoneID: w.AWS.CreateHostedZone(fakeaws.DefaultAccount, "example.com", true), Name: "api.example.com"}
		return spec
	}
	usersOwn := func() infrav1.AWSClusterSpec {
		ctx, vpc := context.Background(), (&account.Account{EC2: w.EC2}).NewVPC()
		theirs := account.Must(w.ELBv2.CreateLoadBalancer(ctx, &elbv2.CreateLoadBalancerInput{Name: new("theirs"), Type: "network", Subnets: vpc.Public}))
		group := account.Must(w.ELBv2.CreateTargetGroup(ctx, &elbv2.CreateTargetGroupInput{Name: new("theirs"), Port: new(int32(6443)), Protocol: "TCP", VpcId: &vpc.ID}))
		account.Must(w.ELBv2.CreateListener(ctx, &elbv2.CreateListenerInput{
			LoadBalancerArn: theirs.LoadBalancers[0].LoadBalancerArn, Port: new(int32(6443)), Protocol: "TCP",
			DefaultActions: []elbv2types.Action{{Type: "forward", TargetGroupArn: group.TargetGroups[0].TargetGroupArn}},
		}))
		spec := balancer(infrav1.LoadBalancerSpec{Name: "theirs"})
		spec.Network = infrav1.NetworkSpec{VPC: infrav1.VPCSpec{ID: vpc.ID}, Subnets: []infrav1.SubnetSpec{{ID: vpc.Public[0]}, {ID: vpc.Private[0]}}}
		return spec
	}
	endpoints := []TableEntry{Entry("an NLB", nlb), Entry("a classic load balancer", classic), Entry("the user's own", usersOwn), Entry("DNS", byDNS)}

	DescribeTable("show a control plane whose instances are terminated, and then its machines deleted, behind", func(spec func() infrav1.AWSClusterSpec) {
		start(spec())
		terminate(machines[0])
		Expect(problems()).To(And(notDown, ContainElement("Failing awsmachine AWSMachine/cp-1 InstanceReady InstanceTerminated 1")))

		terminate(machines[1])
		probe(metav1.ConditionFalse)
		Expect(problems()).To(down("AWSMachine/cp-1 InstanceReady InstanceTerminated"))
		Expect(problems()).To(ContainElement("Failing awsmachine AWSMachine/cp-1 InstanceReady InstanceTerminated 2"))

		for _, m := range machines {
			w.Delete(m.Core)
		}
		w.RunFor(15 * time.Minute)
		Expect(problems()).To(ConsistOf(HavePrefix("EndpointDown")))
	}, endpoints)

	DescribeTable("show API servers that fail on running instances, behind", func(spec func() infrav1.AWSClusterSpec) {
		start(spec())
		for _, m := range machines {
			w.AWS.SetTargetHealthy(w.InstanceID(m), false)
		}
		probe(metav1.ConditionFalse)
		w.Run(2)
		Expect(problems()).To(ConsistOf(HavePrefix("EndpointDown")))
	}, endpoints)

	It("show terminated instances before Cluster API's probe does, and nothing once the cluster is paused", func() {
		start(nlb())
		terminate(machines...)
		Expect(problems()).To(down("AWSMachine/cp-1 InstanceReady InstanceTerminated"))
		pause()
		Expect(problems()).To(BeEmpty())
		Expect(states()).To(ConsistOf("team demo us-east-1 Paused 1"))
	})

	It("show one API server that fails", func() {
		start(nlb())
		w.AWS.SetTargetHealthy(w.InstanceID(machines[0]), false)
		w.Run(1)
		Expect(problems()).To(ConsistOf("TargetsUnhealthy awscluster AWSCluster/demo UnhealthyTarget 1"))
	})

	It("show an endpoint that cannot be reached although its targets are healthy", func() {
		start(nlb())
		w.EditStatus(awsCluster, func() {
			kube.SetCondition(awsCluster, infrav1.EndpointReachableCondition, false, infrav1.UnreachableReason, "")
		})
		Expect(problems()).To(ConsistOf("EndpointDown awscluster AWSCluster/demo EndpointReachable Unreachable 1"))
	})

	It("go by Cluster API's probe for a control plane that has no machines", func() {
		spec := balancer(infrav1.LoadBalancerSpec{LoadBalancerType: infrav1.LoadBalancerTypeDisabled})
		spec.ControlPlaneEndpoint = infrav1.APIEndpoint{Host: "hosted.example.com", Port: 6443}
		owner, _ = w.AddCluster("team", "demo", spec)
		w.Settle()
		probe(metav1.ConditionTrue)
		Expect(problems()).To(BeEmpty())
		probe(metav1.ConditionFalse)
		Expect(problems()).To(down("Cluster/demo RemoteConnectionProbe Unreachable"))
	})

	It("show a lost endpoint, and not as a second outage", func(ctx context.Context) {
		start(nlb())
		w.Refresh(awsCluster)
		account.Must(w.ELBv2.DeleteLoadBalancer(ctx, &elbv2.DeleteLoadBalancerInput{LoadBalancerArn: &awsCluster.Status.NetworkStatus.APIServerELB.ARN}))
		probe(metav1.ConditionFalse)
		w.RunFor(6 * time.Minute)
		Expect(problems()).To(ConsistOf("EndpointLost awscluster AWSCluster/demo LoadBalancerReady EndpointLost 1"))
	})

	It("show no problem in a whole life, and go with the cluster", func() {
		run := func(state string, done func() bool) {
			GinkgoHelper()
			for round := 0; !done(); round++ {
				Expect(round).To(BeNumerically("<", 100))
				Expect(problems()).To(BeEmpty())
				Expect(states()).To(Or(ConsistOf("team demo us-east-1 "+state+" 1"), Satisfy(func([]string) bool { return !w.Refresh(awsCluster) })))
				w.Run(1)
			}
		}
		create(nlb())
		w.AddPool(owner, "pool", 1, expv1.AWSMachinePoolSpec{})
		run("Creating", func() bool { return w.Refresh(awsCluster) && awsCluster.Status.ControlPlaneTargets.Healthy == 2 })
		w.Settle()
		probe(metav1.ConditionTrue)
		w.Clock.Step(time.Hour)
		Expect(states()).To(ConsistOf("team demo us-east-1 Running 1"))
		Expect(problems()).To(BeEmpty())

		account.Must(w.EC2.DeleteTags(context.Background(), &ec2.DeleteTagsInput{Resources: []string{awsCluster.Spec.Network.VPC.ID}, Tags: []ec2types.Tag{{Key: new("Name")}}}))
		w.Idle = true
		w.Clock.Step(world.SyncPeriod)
		w.Run(1)
		everything := ctrlmetrics.Registry.(prometheus.Collector)
		ofCluster := func() []string {
			return append(scrape(everything, "ballast_cluster_last_drift_timestamp_seconds", "cluster"), scrape(everything, "ballast_control_plane_targets", "cluster")...)
		}
		Expect(ofCluster()).To(ConsistOf(HavePrefix("demo 1."), "demo 2"))

		w.Idle = false
		probe(metav1.ConditionFalse)
		w.Delete(owner)
		run("Deleting", func() bool { return !w.Refresh(owner) })
		account.Must(w.Membership.Reconcile(context.Background(), reconciler.Named(owner, owner.Name)[0]))
		Expect(append(states(), ofCluster()...)).To(BeEmpty())
	})

	It("have one series for any number of failing machines, and one each for pools, templates and membership", func() {
		start(nlb())
		w.AWS.Inject(fakeaws.Fault{Action: "RegisterTargets|CreateAutoScalingGroup", Code: "AccessDenied"})
		w.AddControlPlane(owner, "cp-3")
		w.AddPool(owner, "pool", 1, expv1.AWSMachinePoolSpec{})
		missing := infrav1.AWSMachineSpec{InstanceType: "t3.large", AMI: infrav1.AMIReference{ID: "ami-0123456789abcdef0"}}
		for i := range 10 {
			w.AddWorker(owner, fmt.Sprint("worker-", i), missing)
		}
		template := &infrav1.AWSMachineTemplate{ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "workers", Labels: machines[0].AWS.Labels}}
		template.Spec.Template.Spec.InstanceType = "t99.large"
		w.Create(template)
		w.Run(8)
		want := ContainElements(
			"Failing awsmachine AWSMachine/worker-0 InstanceReady ImageNotFound 10",
			"Failing awsmachinepool AWSMachinePool/pool ASGReady AccessDenied 1",
			"Failing membership AWSCluster/demo TargetsRegistered AccessDenied 1",
			HavePrefix("Failing awsmachinetemplate AWSMachineTemplate/workers"),
		)
		Expect(problems()).To(want)
		w.Restart()
		Expect(problems()).To(want, "a new leader knows at once")
	})

	It("tell an add-on that is stalled from one with a note of the same reason", func() {
		start(nlb())
		zone := w.AWS.CreateHostedZone(fakeaws.DefaultAccount, "example.com", true)
		name := func(name string) {
			w.Edit(awsCluster, func() { awsCluster.Spec.ControlPlaneDNS = &infrav1.ControlPlaneDNS{HostedZoneID: zone, Name: name} })
			w.Settle()
			Expect(w.Condition(awsCluster, infrav1.DNSReadyCondition)).To(ContainSubstring(infrav1.MismatchReason))
		}
		name("api.example.org")
		Expect(problems()).To(ConsistOf("Failing awscluster AWSCluster/demo DNSReady Mismatch 1"))
		name("api.example.com") // the private zone is not associated with the VPC
		Expect(problems()).To(BeEmpty())
	})

	It("show a wait that does not end", func() {
		start(nlb())
		worker := w.AddWorker(owner, "worker", infrav1.AWSMachineSpec{})
		w.Edit(worker.Core, func() { worker.Core.Spec.Bootstrap.DataSecretName = nil })
		w.Run(3)
		Expect(problems()).To(BeEmpty())
		w.Clock.Step(longestWait + time.Hour)
		Expect(problems()).To(ConsistOf("Failing awsmachine AWSMachine/worker Ready Waiting 1"))
	})

	It("ignore a condition that CAPA left", func() {
		start(nlb())
		w.EditStatus(awsCluster, func() {
			meta.SetStatusCondition(&awsCluster.Status.Conditions, metav1.Condition{Type: "Former", Status: metav1.ConditionFalse, Reason: infrav1.FailedReason})
		})
		Expect(problems()).To(BeEmpty())
	})

	It("show a deletion that is stuck, with its cause", func() {
		start(nlb())
		w.AWS.Inject(fakeaws.Fault{Action: "TerminateInstances", Code: "OperationNotPermitted"})
		w.Delete(owner)
		w.Run(8)
		Expect(problems()).To(BeEmpty())
		w.Clock.Step(longestWait)
		Expect(problems()).To(ConsistOf(
			"DeletionStuck awscluster Cluster/demo Deleting 1", "DeletionStuck awsmachine AWSMachine/cp-1 InstanceReady OperationNotPermitted 2"))
		pause()
		Expect(problems()).To(ContainElement("DeletionStuck awsmachine AWSMachine/cp-1 Paused Paused 2"))
	})

	It("say when a machine was let go undrained", func() {
		start(nlb())
		w.AWS.Inject(fakeaws.Fault{Action: "DeregisterTargets", Code: "AccessDenied"})
		w.Delete(machines[0].Core)
		w.RunFor(controllers.DefaultDrainDeadline + time.Minute)
		Expect(scrape(metrics.LastDrainDeadline, "ballast_cluster_last_drain_deadline_timestamp_seconds", "cluster_namespace", "cluster")).To(ConsistOf(HavePrefix("team demo ")))
	})

	It("go on watching a cluster whose AWSCluster was deleted alone", func() {
		start(nlb())
		w.Delete(awsCluster)
		terminate(machines...)
		w.Clock.Step(longestWait)
		Expect(problems()).To(ContainElements("DeletionStuck awscluster AWSCluster/demo DeletionAllowed InUse 1", HavePrefix("EndpointDown")))
	})

	DescribeTable("show bad credentials, and not the failures that follow from them", func(reason string, spoil func()) {
		start(nlb())
		spoil()
		w.Run(2)
		Expect(problems()).To(And(HaveEach(HavePrefix("Credentials")), ContainElement(MatchRegexp(`AWSCluster/demo \w+ %s 1`, reason))))
	},
		Entry("a key that AWS rejects", "AuthFailure", func() { w.AWS.Inject(fakeaws.Fault{Code: "AuthFailure"}) }),
		Entry("a missing identity", infrav1.NotFoundReason, func() {
			w.Edit(awsCluster, func() {
				awsCluster.Spec.IdentityRef = &infrav1.IdentityReference{Kind: infrav1.RoleIdentityKind, Name: "gone"}
			})
		}),
	)

	It("come only from the leader of its shard, and only if that can read them", func() {
		start(nlb())
		terminate(machines...)
		expectSilent := func(c collector, leader string) {
			GinkgoHelper()
			Expect(append(problemsOf(c), scrape(c, "ballast_cluster_info")...)).To(BeEmpty())
			Expect(scrape(c, "ballast_leader", "shard")).To(ConsistOf(leader))
		}
		standby, other, blind := leaderOf(w), leaderOf(w), leaderOf(w)
		standby.elected = make(chan struct{})
		expectSilent(standby, "all 0")

		other.WatchFilter, other.shard = "blue", shardName("team", "blue")
		expectSilent(other, "namespace=team,watch-filter=blue 1")

		blind.Store.Client = interceptor.NewClient(cacheOf(w), interceptor.Funcs{
			List: func(context.Context, client.WithWatch, client.ObjectList, ...client.ListOption) error {
				return errors.New("not synced")
			},
		})
		expectSilent(blind, "all 0")
	})
})
