package reconciler

import (
	"context"
	"errors"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	dto "github.com/prometheus/client_model/go"
	clocktesting "k8s.io/utils/clock/testing"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	"example.com/ballast/v3/pkg/metrics"
	"example.com/ballast/v3/pkg/plan"
)

var _ = Describe("A loop's metrics", func() {
	var (
		clock   *clocktesting.FakeClock
		loop    *Loop
		queue   wakingQueue
		report  *plan.Report
		failure error
	)
	request := ctrl.Request{NamespacedName: client.ObjectKey{Name: "object"}}
	BeforeEach(func() {
		clock, report, failure = clocktesting.NewFakeClock(time.Unix(0, 0)), &plan.Report{}, nil
		loop = loopOf(clock, func(context.Context, client.ObjectKey) (Outcome, error) { return Outcome{Report: report}, failure })
		queue = loop.newQueue("", newBackoff(loop))
		DeferCleanup(queue.ShutDown)
	})
	// turn requeues as the controller does.
	turn := func(ctx context.Context) time.Duration {
		result, err := loop.Reconcile(ctx, request)
		if err != nil || result.RequeueAfter > 0 {
			queue.AddWithOpts(priorityqueue.AddOpts{After: result.RequeueAfter, RateLimited: err != nil}, request)
		}
		return result.RequeueAfter
	}
	overdueAfter := func(pause time.Duration) time.Duration {
		clock.Step(pause)
		return loop.due.overdue(clock.Now())
	}

	DescribeTable("count a check as overdue only after its turn", func(ctx context.Context, period time.Duration) {
		loop.SyncPeriod = period
		Expect(overdueAfter(3*period)).To(BeZero(), "there is no object")
		for range 3 {
			Expect(overdueAfter(turn(ctx))).To(BeZero())
		}
		Expect(overdueAfter(time.Minute)).To(Equal(time.Minute))

		report = nil
		turn(ctx)
		Expect(overdueAfter(3*period)).To(BeZero(), "the object is gone")
	}, EntryDescription("of %s"), Entry(nil, time.Second), Entry(nil, 24*time.Hour))

	It("count an object that was listed at the start, and never had its turn", func() {
		queue.AddWithOpts(priorityqueue.AddOpts{Priority: new(handler.LowPriority)}, request)
		Expect(overdueAfter(time.Minute)).To(Equal(time.Minute))
	})

	It("count from an edit for as long as its reconciles cannot be saved", func(ctx context.Context) {
		turn(ctx)
		queue.Add(request)
		failure = errors.New("forbidden")
		for minutes := range time.Duration(3) {
			turn(ctx)
			Expect(overdueAfter(time.Minute)).To(Equal((minutes + 1) * time.Minute))
		}
		failure = nil
		turn(ctx)
		Expect(overdueAfter(time.Minute)).To(BeZero())
	})

	DescribeTable("count a failing object once, until it is gone", func(ctx context.Context, severity plan.Severity, want int) {
		failing := func() float64 {
			value := &dto.Metric{}
			Expect(metrics.FailingObjects.WithLabelValues(loop.name).Write(value)).To(Succeed())
			return value.GetGauge().GetValue()
		}
		report.AddBlocker(plan.Blocker{Part: "Part", Severity: severity})
		turn(ctx)
		turn(ctx)
		Expect(failing()).To(BeEquivalentTo(want))
		report = nil
		turn(ctx)
		Expect(failing()).To(BeZero())
	}, Entry("blocked", plan.Blocked, 1), Entry("stalled", plan.Stalled, 1), Entry("waiting", plan.Waiting, 0), Entry("noted", plan.Noted, 0))
})
