package plan_test

import (
	"context"
	"strconv"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/ballast/v3/pkg/plan"
)

var _ = Describe("A guarded create", func() {
	var b *bench
	BeforeEach(func() { b = newBench() })
	// try waits, runs a reconcile whose reads do not show the resource, and returns the calls so far.
	try := func(wait time.Duration, result error) int {
		b.clock.Step(wait)
		change := b.change(first, plan.Create, "vpc", result)
		change.Guarded = true
		Expect(b.reconcile(round(change)).Done(first)).To(BeFalse())
		return len(b.calls)
	}

	It("is tried again at once after a refusal", func() {
		try(0, awsError(400, "VpcLimitExceeded"))
		Expect(try(0, nil)).To(Equal(2))
	})

	It("waits out the read lag after a lost reply, and keeps its token", func() {
		try(0, awsError(500, "InternalError"))
		Expect(try(plan.DefaultReadLag-time.Second, nil)).To(Equal(1))
		Expect(try(time.Second, nil)).To(Equal(2))
		Expect(b.attempts[1]).To(Equal(b.attempts[0]))
	})

	It("waits five minutes for a resource that AWS said it made", func() {
		try(0, nil)
		Expect(try(5*time.Minute-time.Second, nil)).To(Equal(1))
		Expect(try(time.Second, nil)).To(Equal(2))
	})

	It("gets a new token once its resource was seen and has gone", func() {
		try(0, nil)
		b.reconcile(round())
		Expect(try(plan.DefaultReadLag, nil)).To(Equal(2))
		Expect(b.attempts[1]).NotTo(Equal(b.attempts[0]))
	})

	It("is not taken as seen by a plan for other parts", func() {
		try(0, nil)
		b.converge([]plan.Part{second}, func(context.Context) (plan.Plan, error) { return plan.Plan{}, nil })
		Expect(try(plan.DefaultReadLag, nil)).To(Equal(1))
	})

	It("waits out the read lag of the manager before, unless the object is new", func() {
		b.ledger.Begin()
		b.ledger.NoteNew("new/prod")
		Expect(try(plan.DefaultReadLag-time.Second, nil)).To(BeZero())
		inherited := b.object
		b.object = "new/prod"
		Expect(try(0, nil)).To(Equal(1))
		b.object = inherited
		Expect(try(time.Second, nil)).To(Equal(2))
	})

	It("blocks neither another object nor a new one of the same name", func() {
		try(0, nil)
		b.object = "other/prod"
		Expect(try(0, nil)).To(Equal(2))
		b.ledger.Forget(b.object)
		Expect(try(0, nil)).To(Equal(3))
	})
})

var _ = Describe("The ledger", func() {
	var b *bench
	BeforeEach(func() { b = newBench() })

	DescribeTable("counts the read lag from the last create that may have worked", func(result error, waits bool) {
		deleted := b.clock.Now()
		b.clock.Step(plan.DefaultReadLag)
		b.reconcile(round(b.change(first, plan.Create, "group", result)))
		Expect(b.ledger.CaughtUp(b.object, deleted)).To(Equal(!waits))
		Expect(b.ledger.CaughtUp("other/prod", deleted)).To(BeTrue())
		b.clock.Step(plan.DefaultReadLag)
		Expect(b.ledger.CaughtUp(b.object, deleted)).To(BeTrue())
	},
		Entry("one that worked", nil, true),
		Entry("a lost reply", awsError(500, "InternalError"), true),
		Entry("a refusal", awsError(403, "AccessDenied"), false),
	)

	It("counts the read lag from the manager's start, and from the deletion", func() {
		deleted := b.clock.Now()
		Expect(b.ledger.CaughtUp(b.object, deleted)).To(BeFalse())
		b.clock.Step(time.Hour)
		b.ledger.Begin()
		Expect(b.ledger.CaughtUp(b.object, deleted)).To(BeFalse())
		b.clock.Step(plan.DefaultReadLag)
		b.ledger.Begin()
		Expect(b.ledger.CaughtUp(b.object, deleted)).To(BeTrue())
	})

	// remembers makes a guarded create, and reports whether it got a token that follows an earlier one.
	remembers := func(name string) bool {
		change := b.change(first, plan.Create, name, nil)
		change.Guarded = true
		b.reconcile(round(change), round())
		return b.attempts[len(b.attempts)-1] != ""
	}

	It("keeps only the latest of an endless series of creates", func() {
		for version := range 200 {
			remembers(strconv.Itoa(version))
			b.clock.Step(10 * time.Minute)
		}
		Expect(remembers("0")).To(BeFalse())
		Expect(remembers("100")).To(BeTrue())
	})

	It("drops an object that is no longer reconciled, and keeps one that is", func() {
		remembers("vpc")
		b.object = "other/prod"
		remembers("vpc")
		for range 30 {
			b.clock.Step(time.Hour)
			b.reconcile(round())
		}
		Expect(remembers("vpc")).To(BeTrue())
		b.object = "default/prod"
		Expect(remembers("vpc")).To(BeFalse())
	})
})
