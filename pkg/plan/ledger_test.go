package plan_test

import (
	"context"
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

	It("blocks neither another object nor a new one of the same name", func() {
		try(0, nil)
		b.object = "other/prod"
		Expect(try(0, nil)).To(Equal(2))
		b.ledger.Forget(b.object)
		Expect(try(0, nil)).To(Equal(3))
	})
})
