package plan_test

import (
	"context"
	"strconv"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/ballast/v3/pkg/plan"
)

var _ = Describe("The applier", func() {
	var b *bench
	BeforeEach(func() { b = newBench() })
	create := func(name string, result error) plan.Change { return b.change(first, plan.Create, name, result) }

	It("plans again until nothing is left", func() {
		report := b.reconcile(round(create("a", nil)), round(create("b", nil)), round())
		Expect(b.events).To(Equal([]string{"a", "b"}))
		Expect(report.Done(first, second)).To(BeTrue())
	})

	It("stops only the part that fails, and reports AWS's code", func() {
		report := b.reconcile(round(create("a", awsError(400, "Quota.Exceeded")), create("b", nil), b.change(second, plan.Create, "c", nil)), round(create("b", nil)))
		Expect(b.calls).To(Equal([]string{"a", "c"}))
		Expect(b.events).To(Equal([]string{"c"}))
		Expect(blockerOfFirst(report)).To(And(HaveField("Severity", plan.Blocked), HaveField("Reason", "QuotaExceeded")))
		Expect(report.Done(second)).To(BeTrue())
	})

	It("makes a change once while reads do not show it", func() {
		report := b.reconcile(round(create("a", nil)))
		Expect(b.calls).To(HaveLen(1))
		Expect(blockerOfFirst(report).Severity).To(Equal(plan.Waiting))
	})

	It("does not make a change that needs something else", func() {
		change := create("a", nil)
		change.Needs = "the VPC"
		Expect(blockerOfFirst(b.reconcile(round(change)))).To(And(HaveField("Severity", plan.Dependent), HaveField("Message", "waiting for the VPC")))
		Expect(b.calls).To(BeEmpty())
	})

	It("counts already gone as deleted, with no event", func() {
		Expect(b.reconcile(round(b.change(first, plan.Delete, "a", awsError(400, "ListenerNotFound"))), round()).Done(first)).To(BeTrue())
		Expect(b.events).To(BeEmpty())
	})

	It("waits for what is in use", func() {
		report := b.reconcile(round(b.change(first, plan.Delete, "a", awsError(400, "ResourceInUse"))))
		Expect(blockerOfFirst(report)).To(And(HaveField("Severity", plan.Waiting), HaveField("Message", ContainSubstring("ResourceInUse"))))
	})

	It("reads again after a duplicate before it goes on", func() {
		Expect(b.reconcile(round(create("a", awsError(400, "DuplicateListener")), create("b", nil)), round()).Done(first)).To(BeTrue())
		Expect(b.calls).To(Equal([]string{"a"}))
	})

	It("delays what follows a duplicate that the next read does not show", func() {
		report := b.reconcile(round(create("a", awsError(400, "DuplicateListener")), b.change(first, plan.Delete, "old", nil)))
		Expect(b.calls).To(Equal([]string{"a"}))
		Expect(blockerOfFirst(report).Message).To(ContainSubstring("DuplicateListener"))
	})

	It("applies nothing from a failed read", func() {
		report, read := b.converge([]plan.Part{first}, func(context.Context) (plan.Plan, error) {
			return plan.Plan{Changes: round(create("a", nil))}, awsError(403, "AccessDenied")
		})
		Expect(read).To(BeFalse())
		Expect(b.calls).To(BeEmpty())
		Expect(blockerOfFirst(report).Reason).To(Equal("AccessDenied"))
	})

	It("ends a reconcile whose plan never runs out", func() {
		report, _ := b.converge([]plan.Part{first}, func(context.Context) (plan.Plan, error) {
			return plan.Plan{Changes: round(create(strconv.Itoa(len(b.calls)), nil))}, nil
		})
		Expect(report.Done(first)).To(BeFalse())
	})
})
