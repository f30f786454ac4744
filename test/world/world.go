// Package world runs the real reconcilers step by step against the fake AWS, an in-memory API server and a fake
// clock. It needs no outside program and never sleeps.
package world

import (
	"context"
	"fmt"
	"net"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/go-logr/logr"
	"github.com/go-logr/logr/funcr"
	. "github.com/onsi/ginkgo/v2" //nolint:revive,staticcheck // reads as in a spec
	. "github.com/onsi/gomega"    //nolint:revive,staticcheck // reads as in a spec
	"k8s.io/component-base/featuregate"
	clocktesting "k8s.io/utils/clock/testing"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/controllers"
	expv1 "example.com/ballast/v3/exp/api/v1beta2"
	expcontrollers "example.com/ballast/v3/exp/controllers"
	"example.com/ballast/v3/internal/interruption"
	"example.com/ballast/v3/internal/probe"
	"example.com/ballast/v3/internal/reconciler"
	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/feature"
	"example.com/ballast/v3/pkg/identity"
	"example.com/ballast/v3/pkg/kube"
	"example.com/ballast/v3/pkg/plan"
	"example.com/ballast/v3/test/fakeaws"
)

// Region is where the world's clusters are.
const Region = "us-east-1"

// ControllerNamespace has the Secrets of static identities.
const ControllerNamespace = "capa-system"

// SyncPeriod is the manager's.
const SyncPeriod = time.Hour

// World is one management cluster and one AWS account.
type World struct {
	Clock *clocktesting.FakeClock
	AWS   *fakeaws.Server
	// Kube, EC2, ELBv2 and AutoScaling are the user's clients. Their calls are neither recorded nor failed.
	Kube        client.WithWatch
	EC2         *ec2.Client
	ELBv2       *elbv2.Client
	AutoScaling *autoscaling.Client
	// Cache is what the manager reads, unless it reads live.
	Cache *Cache

	// Idle makes each reconcile one that a timer started, which checks or polls first. Otherwise it is
	// one that a change in Kubernetes started.
	Idle bool

	// Budgets, if set, pace the manager from the next Restart. They go by the real time, not by Clock.
	Budgets *cloud.Budgets

	// Prober is nil until Live.
	Prober *probe.Prober
	// ProbeInterval counts from the next Live.
	ProbeInterval time.Duration
	// Reach, if set, stands in for the fake's routes and rules.
	Reach func(address string) error

	// Log has the lines that the reconcilers log at the normal level.
	Log []string
	// Manager records what the reconcilers do in Kubernetes.
	Manager                                          *Recording
	Clusters, Machines, Membership, Templates, Pools *controllers.Loop
	// Identities has a loop for each kind: controller, role and static.
	Identities []*controllers.Loop
	// Interruptions polls only when a spec has it take a step.
	Interruptions *interruption.Poller
	// Endpoints is nil without a Prober.
	Endpoints *controllers.Loop
	// Failures is where the loops record what fails.
	Failures *reconciler.Failures
	// Gates are the manager's, with MachinePoolMachines on.
	Gates featuregate.MutableFeatureGate
}

// New returns an empty world that ends with the spec.
func New() *World {
	GinkgoHelper()
	w := Open()
	DeferCleanup(w.AWS.Close)
	return w
}

// Open returns an empty world whose AWS the caller has to close.
func Open() *World {
	GinkgoHelper()
	w := &World{Clock: clocktesting.NewFakeClock(time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)), Manager: &Recording{}}
	w.Kube, w.Cache = newAPIServer(w.Clock)
	var err error
	w.AWS, err = fakeaws.Start(fakeaws.Options{Clock: w.Clock})
	Expect(err).NotTo(HaveOccurred())
	w.EC2, w.ELBv2 = ec2.NewFromConfig(w.AWS.InProcessUserConfig(Region)), elbv2.NewFromConfig(w.AWS.InProcessUserConfig(Region))
	w.AutoScaling, w.Gates = autoscaling.NewFromConfig(w.AWS.InProcessUserConfig(Region)), feature.NewGates()
	Expect(w.Gates.Set(string(feature.MachinePoolMachines) + "=true")).To(Succeed())
	w.ProbeInterval = probe.DefaultInterval
	w.Restart()
	return w
}

// Restart replaces the manager with one that remembers nothing.
func (w *World) Restart() {
	w.Cache.CatchUp()
	recorded := w.Manager.wrap(w.Cache.client)
	config := w.AWS.InProcessConfig(Region)
	if w.Budgets != nil {
		config = w.AWS.Config(Region) // budgets pace requests, and a call in process sends none
	}
	shared := controllers.Shared{
		Store:    kube.Store{Client: recorded, Live: w.Kube},
		Recorder: w.Manager,
		Identities: &identity.Resolver{
			Client: recorded, Live: w.Kube, Namespace: ControllerNamespace, Own: identity.Fixed(config),
			CreateDefault: true, Budgets: w.Budgets, SyncPeriod: SyncPeriod, Clock: w.Clock,
		},
		Ledger:        plan.NewLedger(w.Clock, plan.DefaultReadLag),
		Clock:         w.Clock,
		Gates:         w.Gates,
		SyncPeriod:    SyncPeriod,
		DrainDeadline: controllers.DefaultDrainDeadline,
		LookupHost:    w.lookupHost,
	}
	if w.Prober != nil {
		w.Prober = probe.New(w.ProbeInterval, w.Clock, w.reach)
		shared.Prober = w.Prober
	}
	w.Failures = &reconciler.Failures{}
	shared.Failures = w.Failures
	w.Clusters, w.Machines = controllers.Clusters(shared), controllers.Machines(shared)
	w.Membership, w.Templates, w.Pools = controllers.Membership(shared), controllers.Templates(shared), expcontrollers.Pools(shared)
	w.Identities, w.Interruptions = controllers.Identities(shared), &interruption.Poller{Shared: shared}
	if w.Prober != nil {
		w.Endpoints = controllers.Endpoints(shared, w.Clusters, w.Membership, w.Machines)
	}
}

func (w *World) lookupHost(_ context.Context, host string) (found []string, _ error) {
	for _, address := range w.AWS.Resolve(host) {
		found = append(found, address.String())
	}
	return found, nil
}

func (w *World) reach(_ context.Context, address string) error {
	if w.Reach != nil {
		return w.Reach(address)
	}
	host, _, _ := net.SplitHostPort(address)
	return w.AWS.Connect(host, infrav1.APIServerPort)
}

// ReconcileAll reconciles every object once, and returns the shortest pause that any asked for.
func (w *World) ReconcileAll() time.Duration {
	GinkgoHelper()
	pause := min(
		w.Reconcile(w.Clusters, &infrav1.AWSClusterList{}),
		w.Reconcile(w.Machines, &infrav1.AWSMachineList{}),
		w.Reconcile(w.Membership, &clusterv1.ClusterList{}),
		w.Reconcile(w.Pools, &expv1.AWSMachinePoolList{}),
		w.Reconcile(w.Templates, &infrav1.AWSMachineTemplateList{}),
		w.Reconcile(w.Identities[0], &infrav1.AWSClusterControllerIdentityList{}),
		w.Reconcile(w.Identities[1], &infrav1.AWSClusterRoleIdentityList{}),
		w.Reconcile(w.Identities[2], &infrav1.AWSClusterStaticIdentityList{}),
	)
	if w.PlayCore() {
		return 0
	}
	return pause
}

// Reconcile runs one reconciler on each object of a kind, and returns the shortest pause that it asked for.
// An error that the test did not inject fails it.
func (w *World) Reconcile(loop *controllers.Loop, kind client.ObjectList) time.Duration {
	GinkgoHelper()
	ctx := logr.NewContext(context.Background(), funcr.New(func(_, line string) { w.Log = append(w.Log, line) }, funcr.Options{}))
	pause := SyncPeriod
	for _, object := range list[client.Object](w, kind) {
		writes := len(w.Manager.Writes)
		if !w.Idle {
			loop.Wake(client.ObjectKeyFromObject(object))
		}
		result, err := loop.Reconcile(ctx, ctrl.Request{NamespacedName: client.ObjectKeyFromObject(object)})
		switch {
		case !w.Manager.Injected(err):
			Fail(fmt.Sprintf("reconciling %T %s: %v", object, object.GetName(), err))
		case err != nil:
			pause = min(pause, time.Second)
		case len(w.Manager.Writes) > writes:
			pause = 0 // a write wakes those who watch the object
		case result.RequeueAfter > 0 && ptr.Deref(result.Priority, 0) >= 0: // not a periodic check
			pause = min(pause, result.RequeueAfter)
		}
	}
	return pause
}

// Run reconciles everything this many times, and lets the time between go by.
func (w *World) Run(rounds int) {
	GinkgoHelper()
	for range rounds {
		w.Clock.Step(min(w.ReconcileAll(), time.Minute))
	}
}

// RunFor reconciles everything for this long, as often as any object asks.
func (w *World) RunFor(duration time.Duration) {
	for end := w.Clock.Now().Add(duration); w.Clock.Now().Before(end); {
		w.Clock.Step(min(w.ReconcileAll(), end.Sub(w.Clock.Now())))
	}
}

// Settle reconciles everything until a round writes nothing, to AWS or to Kubernetes, and waits for nothing.
func (w *World) Settle() {
	GinkgoHelper()
	for range 300 {
		writes := len(w.AWS.Writes())
		pause := w.ReconcileAll()
		if pause < SyncPeriod/2 {
			w.Clock.Step(pause)
		} else if writes == len(w.AWS.Writes()) {
			return
		}
	}
	Fail("the world does not settle:\n" + w.falseConditions())
}
