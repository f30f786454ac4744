package kube_test

import (
	"context"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/types"
	clocktesting "k8s.io/utils/clock/testing"

	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/kube"
	"example.com/ballast/v3/pkg/plan"
)

var _ = Describe("A Pacer", func() {
	var (
		clock            *clocktesting.FakeClock
		pacer            *kube.Pacer
		key              = types.NamespacedName{Name: "web"}
		waiting, blocked = withSeverity(plan.Waiting), withSeverity(plan.Blocked)
	)
	BeforeEach(func() {
		clock = clocktesting.NewFakeClock(time.Unix(0, 0))
		pacer = &kube.Pacer{Clock: clock}
	})
	// polling is a wait that a probe can watch.
	polling := func(r *plan.Report) {
		applier := plan.Applier{Clients: &cloud.Clients{}, Ledger: plan.NewLedger(clock, 0), Report: r}
		applier.Converge(ctx, nil, func(context.Context) (p plan.Plan, _ error) {
			p.WaitWhile("A", cloud.Before(time.Time{}), "it")
			return p, nil
		})
	}

	dueAt := func(second int64) func(*plan.Report) {
		return func(r *plan.Report) {
			polling(r)
			r.AddBlocker(plan.Blocker{Part: "B", Severity: plan.Noted, Due: time.Unix(second, 0)})
		}
	}

	DescribeTable("requeues", func(edit func(*plan.Report), unsettledFor, want time.Duration) {
		pacer.Pause(key, "1", reportOf(edit))
		clock.Step(unsettledFor)
		Expect(pacer.Pause(key, "1", reportOf(edit))).To(Equal(want))
	},
		Entry("no settled object", allDone, time.Minute, time.Duration(0)),
		Entry("no note", withSeverity(plan.Noted), time.Minute, time.Duration(0)),
		Entry("no failure that a retry cannot correct", withSeverity(plan.Stalled), time.Minute, time.Duration(0)),
		Entry("a new poll after 2 s", polling, time.Second, 2*time.Second),
		Entry("a poll after a twentieth of its age", polling, 100*time.Second, 5*time.Second),
		Entry("an old poll after 10 s", polling, time.Hour, 10*time.Second),
		Entry("a poll that is not yet due after a fifth of its age", dueAt(120), 40*time.Second, 8*time.Second),
		Entry("an old poll when it is due to end", dueAt(3605), time.Hour, 5*time.Second),
		Entry("a poll that is due to end after 2 s", dueAt(3500), time.Hour, 2*time.Second),
		Entry("a poll that is long overdue after 10 s", dueAt(3000), time.Hour, 10*time.Second),
		Entry("a new wait after 2 s", waiting, time.Second, 2*time.Second),
		Entry("a wait after a tenth of its age", waiting, 100*time.Second, 10*time.Second),
		Entry("an old wait after a minute", waiting, time.Hour, time.Minute),
		Entry("a new failure after 2 s", blocked, time.Second, 2*time.Second),
		Entry("a failure after half of its age", blocked, 100*time.Second, 50*time.Second),
		Entry("an old failure after 5 minutes", blocked, time.Hour, 5*time.Minute),
		Entry("a poll beside a failure as a wait", func(r *plan.Report) { polling(r); r.Block("B", "Why", "what") }, time.Hour, time.Minute),
	)

	DescribeTable("starts to count again", func(between func(), next types.NamespacedName, version string) {
		pacer.Pause(key, "1", reportOf(blocked))
		clock.Step(time.Hour)
		between()
		Expect(pacer.Pause(next, version, reportOf(blocked))).To(Equal(2 * time.Second))
	},
		Entry("after an edit", func() {}, key, "2"),
		Entry("after the object has settled", func() { pacer.Pause(key, "1", reportOf(allDone)) }, key, "1"),
		Entry("after the object was forgotten", func() { pacer.Forget(key) }, key, "1"),
		Entry("for each object", func() {}, types.NamespacedName{Name: "other"}, "1"),
	)
})
