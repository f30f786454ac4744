package reconciler

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/utils/clock"
	clocktesting "k8s.io/utils/clock/testing"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/source"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/internal/progress"
	"example.com/ballast/v3/pkg/plan"
)

func TestReconciler(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(time.Minute)
	RunSpecs(t, "Reconciler")
}

type reconcileFunc func(context.Context, client.ObjectKey) (Outcome, error)

func (f reconcileFunc) Reconcile(ctx context.Context, key client.ObjectKey) (Outcome, error) {
	return f(ctx, key)
}

func loopOf(clock clock.PassiveClock, reconcile reconcileFunc) *Loop {
	return NewLoop("test", Shared{Clock: clock, Ledger: plan.NewLedger(clock, 0), SyncPeriod: time.Hour}, func(Shared) Reconciler { return reconcile })
}

var _ = Describe("A controller with two workers", func() {
	var (
		mu      sync.Mutex
		names   []string
		release chan struct{}
		queue   workqueue.TypedRateLimitingInterface[ctrl.Request]
		s       *scheduler
	)
	started := func() []string {
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(names)
	}
	// An object's namespace is its account.
	edit := func(account, name string) {
		queue.Add(ctrl.Request{NamespacedName: client.ObjectKey{Namespace: account, Name: name}})
	}
	find := func(account, name string, deleted *metav1.Time) {
		found := &clusterv1.Cluster{ObjectMeta: metav1.ObjectMeta{Namespace: account, Name: name, DeletionTimestamp: deleted}}
		kindHandler{Self(found)}.Create(context.Background(), event.CreateEvent{Object: found, IsInInitialList: true}, queue)
	}
	BeforeEach(func() {
		names, release = nil, make(chan struct{})
		ctx, cancel := context.WithCancel(context.Background())
		var options controller.Options
		s, options = loopOf(clock.RealClock{}, func(ctx context.Context, key client.ObjectKey) (Outcome, error) {
			mu.Lock()
			again := slices.Contains(names, key.Name)
			names = append(names, key.Name)
			mu.Unlock()
			switch key.Name[0] {
			case 'r': // it waits for the rate limits
				progress.Report(ctx, 10*time.Minute)
				<-release
			case 'l': // its check waits for a list, and then finds something
				if !again {
					progress.Report(ctx, 0)
					<-release
					return Outcome{}, errors.New("drift")
				}
			case 'c': // it waits for AWS, and then for a core
				time.Sleep(2 * checkTurn)
				progress.Report(ctx, progress.ForCore)
				<-release
			case 's': // it is stuck
				<-release
			}
			if key.Name == "stuck, then panics" && !again {
				panic("a bug")
			}
			return Outcome{}, ctx.Err()
		}).scheduled(2)
		s.placeOf = func(_ context.Context, request ctrl.Request) place { return place{account: request.Namespace} }
		options.Reconciler, options.SkipNameValidation = s, new(true)
		c, err := controller.NewUnmanaged("test", options)
		Expect(err).NotTo(HaveOccurred())
		queues, stopped := make(chan workqueue.TypedRateLimitingInterface[ctrl.Request], 1), make(chan error)
		Expect(c.Watch(source.Func(func(_ context.Context, q workqueue.TypedRateLimitingInterface[ctrl.Request]) error {
			queues <- q
			return nil
		}))).To(Succeed())
		go func() { stopped <- c.Start(ctx) }()
		queue = <-queues
		DeferCleanup(func() {
			Eventually(func() int {
				s.mu.Lock()
				defer s.mu.Unlock()
				return len(s.jobs) + len(s.shares) + s.stuck + s.checking + len(s.line)
			}).Should(BeZero())
			cancel()
			Expect(<-stopped).To(Succeed())
		})
	})

	DescribeTable("reaches a healthy object behind 500 that are stuck", func(accountOf func(int) string) {
		defer close(release)
		for i := range 500 {
			edit(accountOf(i), "stuck-"+strconv.Itoa(i))
		}
		edit("a", "healthy")
		Eventually(started).Should(ContainElement("healthy"))
	},
		Entry("in its own account", func(int) string { return "a" }),
		Entry("in an account each", strconv.Itoa),
	)

	It("runs two at once for an account that waits for its rate limits, and serves another meanwhile", func() {
		for i := range 100 {
			edit("busy", "rate-"+strconv.Itoa(i))
		}
		edit("a", "healthy")
		Eventually(started).Should(ConsistOf("rate-0", "rate-1", "healthy"))
		close(release)
		Eventually(started).Should(HaveLen(101))
	})

	It("keeps room in an account for a deletion that it finds at its start, among checks that wait", func() {
		for i := range 100 {
			find("a", "rate-"+strconv.Itoa(i), nil)
		}
		Eventually(started).Should(HaveLen(1))
		find("a", "deleted", new(metav1.Now()))
		Eventually(started).Should(ConsistOf(HavePrefix("rate-"), "deleted"))
		close(release)
		Eventually(started).Should(HaveLen(101))
	})

	It("puts a machine that it finds half made before the checks, and one that is ready among them", func() {
		find("a", "rate-0", nil)
		Eventually(started).Should(HaveLen(1))
		for name, ready := range map[string]bool{"made": true, "half made": false} {
			found := &infrav1.AWSMachine{ObjectMeta: metav1.ObjectMeta{Namespace: "a", Name: name}, Status: infrav1.AWSMachineStatus{Ready: ready}}
			kindHandler{Self(found)}.Create(context.Background(), event.CreateEvent{Object: found, IsInInitialList: true}, queue)
		}
		Eventually(started).Should(ContainElement("half made"))
		Consistently(started).ShouldNot(ContainElement("made"))
		close(release)
	})

	It("reconciles an edited object beside its check that waits, and then drops that check", func() {
		find("a", "listing", nil)
		Eventually(func() bool {
			s.mu.Lock()
			defer s.mu.Unlock()
			return slices.ContainsFunc(slices.Collect(maps.Values(s.jobs)), func(j *job) bool { return j.usesAWS })
		}).Should(BeTrue())
		edit("a", "listing")
		Eventually(started).Should(HaveLen(2))
		close(release)
		Consistently(started).Should(HaveLen(2))
	})

	It("gives two turns at once to the checks of all accounts, and takes them from those that hang", func() {
		defer close(release)
		for i := range 20 {
			find(strconv.Itoa(i), "stuck-"+strconv.Itoa(i), nil)
		}
		find("a", "healthy", nil)
		Eventually(func() []string {
			s.mu.Lock()
			defer s.mu.Unlock()
			turns := 0
			for _, j := range s.jobs {
				if j.turn != nil {
					turns++
				}
			}
			Expect(turns).To(And(Equal(s.checking), BeNumerically("<=", 2)))
			return started()
		}).Should(HaveLen(21))
	})

	It("begins no further check while others wait for a core, and still reconciles an edit", func() {
		find("a", "core-a", nil)
		find("b", "core-b", nil)
		Eventually(func() int {
			s.mu.Lock()
			defer s.mu.Unlock()
			return len(slices.DeleteFunc(slices.Collect(maps.Values(s.jobs)), func(j *job) bool { return !j.needsCore }))
		}).Should(Equal(2))
		find("c", "healthy", nil)
		edit("d", "edited")
		Eventually(started).Should(ContainElement("edited"))
		Consistently(started, 5*checkTurn).ShouldNot(ContainElement("healthy"))
		close(release)
		Eventually(started).Should(ContainElement("healthy"))
	})

	It("reconciles an object that was edited while it was stuck again, afterwards", func() {
		edit("a", "stuck")
		Eventually(started).Should(HaveLen(1))
		edit("a", "stuck")
		Consistently(started, 2*patience).Should(HaveLen(1))
		close(release)
		Eventually(started).Should(HaveLen(2))
	})

	It("retries a reconcile that fails after its worker has left", func() {
		edit("a", "stuck, then panics")
		edit("a", "stuck")
		edit("a", "healthy")
		Eventually(started).Should(HaveLen(3))
		close(release)
		Eventually(started).Should(ConsistOf("stuck, then panics", "stuck", "healthy", "stuck, then panics"))
	})
})

var _ = It("retries errors from Kubernetes by the last known deadline, and promptly after it", func(ctx context.Context) {
	clock, request := clocktesting.NewFakeClock(time.Unix(0, 0)), ctrl.Request{}
	outcome, failure := Outcome{Report: &plan.Report{}, Deadline: clock.Now().Add(time.Minute)}, error(nil)
	loop := loopOf(clock, func(context.Context, client.ObjectKey) (Outcome, error) { return outcome, failure })
	limiter := loop.Options(1).RateLimiter
	pauseAfterErrors := func() (pause time.Duration) {
		outcome, failure = Outcome{}, errors.New("etcd has no leader")
		for range 30 {
			Expect(loop.Reconcile(ctx, request)).Error().To(MatchError(failure))
			pause = limiter.When(request)
		}
		return pause
	}
	Expect(loop.Reconcile(ctx, request)).To(HaveField("RequeueAfter", time.Minute))
	Expect(pauseAfterErrors()).To(Equal(time.Minute))
	clock.Step(time.Minute)
	Expect(pauseAfterErrors()).To(Equal(promptRetry))

	failure = nil
	Expect(loop.Reconcile(ctx, request)).To(BeZero())
	Expect(pauseAfterErrors()).To(Equal(5 * time.Minute))
})

var _ = Describe("A scheduler whose manager stops", func() {
	var (
		loop             *Loop
		s                *scheduler
		started          chan string
		release, stopped chan struct{}
	)
	submit := func(name string, edited bool) *job {
		key := client.ObjectKey{Name: name}
		if edited {
			loop.Wake(key)
		}
		j, _ := s.submit(context.Background(), ctrl.Request{NamespacedName: key}, place{})
		return j
	}
	stop := func() {
		ctx, cancel := context.WithCancel(context.Background())
		cancel()
		go func() {
			_ = s.Start(ctx)
			close(stopped)
		}()
		Eventually(func() bool {
			s.mu.Lock()
			defer s.mu.Unlock()
			return s.stopped
		}).Should(BeTrue())
	}
	BeforeEach(func() {
		started, release, stopped = make(chan string, 2), make(chan struct{}), make(chan struct{})
		loop = loopOf(clock.RealClock{}, func(ctx context.Context, key client.ObjectKey) (Outcome, error) {
			progress.Report(ctx, 10*time.Minute)
			started <- key.Name
			<-release
			return Outcome{}, errors.New("drift")
		})
		s, _ = loop.scheduled(1)
		s.collect = func(ctrl.Request) {}
	})

	It("waits for a reconcile that no worker waits for, and starts none that is queued", func() {
		submit("running", true)
		Eventually(started).Should(Receive())
		submit("queued", true)
		stop()
		Consistently(stopped).ShouldNot(BeClosed())
		close(release)
		Eventually(stopped).Should(BeClosed())
		Expect(started).NotTo(Receive())
	})

	It("does not wait for a check that hangs, and lets no full reconcile follow it", func() {
		check := submit("checked", false)
		Eventually(started).Should(Receive())
		stop()
		Eventually(stopped).Should(BeClosed())
		close(release)
		Eventually(check.done).Should(BeClosed())
		Expect(started).NotTo(Receive())
	})
})
