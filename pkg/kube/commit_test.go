package kube_test

import (
	"context"
	"errors"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/pkg/kube"
)

var _ = Describe("Commit", func() {
	var (
		// server is the API server as others use it. Writes through the store are also listed in writes.
		server        client.WithWatch
		store         kube.Store
		writes        []string
		before, after *machine
		// beforeStatusWrite runs ahead of each of the store's writes to the status.
		beforeStatusWrite func() error
	)
	stored := func() *machine {
		m := &machine{}
		Expect(server.Get(ctx, client.ObjectKeyFromObject(newMachine()), m)).To(Succeed())
		return m
	}
	editStatus := func(edit func(*machine)) {
		m := stored()
		edit(m)
		Expect(server.Status().Update(ctx, m)).To(Succeed())
	}

	BeforeEach(func() {
		scheme := runtime.NewScheme()
		Expect(infrav1.AddToScheme(scheme)).To(Succeed())
		m := newMachine()
		kube.SetCondition(m, "Ours", false, "Waiting", "")
		kube.SetCondition(m, "Theirs", false, "Waiting", "")
		server = fake.NewClientBuilder().WithScheme(scheme).WithObjects(m).WithStatusSubresource(m).Build()
		writes, beforeStatusWrite = nil, func() error { return nil }
		store = kube.Store{Live: server, Client: interceptor.NewClient(server, interceptor.Funcs{
			Patch: func(ctx context.Context, c client.WithWatch, object client.Object, patch client.Patch, options ...client.PatchOption) error {
				writes = append(writes, "object")
				err := c.Patch(ctx, object, patch, options...)
				if patched := object.(*machine); err == nil && patched.Spec.ProviderID != before.Spec.ProviderID {
					patched.Generation++ // as the API server does, and its fake does not
					return c.Update(ctx, patched)
				}
				return err
			},
			SubResourceUpdate: func(ctx context.Context, c client.Client, _ string, object client.Object, options ...client.SubResourceUpdateOption) error {
				writes = append(writes, "status")
				if err := beforeStatusWrite(); err != nil {
					return err
				}
				return c.Status().Update(ctx, object, options...)
			},
		})}
		before, after = stored(), stored()
	})
	provision := func() { after.Spec.ProviderID, after.Status.Ready = "aws:///a/i-1", true }

	DescribeTable("writes", func(edit func(), want ...string) {
		edit()
		unchanged := kube.Copy(after)
		Expect(store.Commit(ctx, before, after)).To(Succeed())
		Expect(writes).To(HaveExactElements(want))
		Expect(after).To(Equal(unchanged))
		Expect(stored().Spec.ProviderID).To(Equal(after.Spec.ProviderID))
		Expect(stored().Status.Ready).To(Equal(after.Status.Ready))
		Expect(stored().Finalizers).To(ConsistOf(after.Finalizers))
	},
		Entry("nothing without a change", func() {}),
		Entry("nothing for an empty list in place of none", func() { after.Finalizers, after.Status.Addresses = []string{}, clusterv1.MachineAddresses{} }),
		Entry("nothing for a condition that is set to what it was", func() { kube.SetCondition(after, "Ours", false, "Waiting", "") }),
		Entry("the object alone for a finalizer", func() { after.Finalizers = []string{infrav1.MachineFinalizer} }, "object"),
		Entry("the status alone for a change in it", func() { after.Status.Ready = true }, "status"),
		Entry("the object before the status", func() { provision() }, "object", "status"),
		Entry("a status that could not be read in full", func() { before.Unreadable.Status, after.Unreadable.Status = true, true }, "status"),
	)

	It("stamps the conditions with the generation that its own write to the spec made", func() {
		provision()
		kube.SetCondition(after, "Ours", true, "Ready", "")
		Expect(store.Commit(ctx, before, after)).To(Succeed())
		Expect(conditions(stored())).To(HaveExactElements(`Ours=True Ready "" at 2`, `Theirs=False Waiting "" at 2`))
	})

	It("fails with a conflict, and leaves the status, if the object has changed since it was read", func() {
		edited := stored()
		edited.Spec.InstanceType = "m5.large"
		Expect(server.Update(ctx, edited)).To(Succeed())
		provision()
		Expect(store.Commit(ctx, before, after)).To(MatchError(apierrors.IsConflict, "a conflict"))
		Expect(writes).To(HaveExactElements("object"))
		Expect(stored()).To(Equal(edited))
	})

	DescribeTable("merges its status with another controller's write", func(theirs, ours func(*machine), want ...string) {
		editStatus(func(m *machine) { m.Status.FailureDomain = "us-east-1a"; theirs(m) })
		after.Status.Initialization.Provisioned = new(true)
		ours(after)
		Expect(store.Commit(ctx, before, after)).To(Succeed())
		Expect(writes).To(HaveExactElements("status", "status"))
		Expect(conditions(stored())).To(HaveExactElements(want))
		Expect(stored().Status.FailureDomain).To(Equal("us-east-1a"))
		Expect(stored().Status.Initialization.Provisioned).To(HaveValue(BeTrue()))
	},
		Entry("when each changes a condition", set("Theirs", "Done"), set("Ours", "Ready"), `Ours=True Ready "" at 1`, `Theirs=True Done "" at 1`),
		Entry("when each adds one", set("New", "Done"), set("Other", "Ready"),
			`Ours=False Waiting "" at 1`, `Theirs=False Waiting "" at 1`, `New=True Done "" at 1`, `Other=True Ready "" at 1`),
		Entry("when it removes one", set("Theirs", "Done"), remove("Ours"), `Theirs=True Done "" at 1`),
		Entry("when the other removes one", remove("Theirs"), set("Ours", "Ready"), `Ours=True Ready "" at 1`),
		Entry("when both change the same one", set("Ours", "Done"), set("Ours", "Ready"), `Ours=True Ready "" at 1`, `Theirs=False Waiting "" at 1`),
	)

	It("does not stamp its conditions with a generation that it has not seen", func() {
		edited := stored()
		edited.Generation = 2
		Expect(server.Update(ctx, edited)).To(Succeed())
		kube.SetCondition(after, "Ours", true, "Ready", "")
		Expect(store.Commit(ctx, before, after)).To(Succeed())
		Expect(conditions(stored())).To(ContainElement(`Ours=True Ready "" at 1`))
	})

	It("gives up after three conflicts", func() {
		beforeStatusWrite = func() error { //nolint:unparam // the hook's type has the result
			editStatus(func(m *machine) { m.Status.FailureMessage += "x" })
			return nil
		}
		after.Status.Ready = true
		Expect(store.Commit(ctx, before, after)).To(MatchError(apierrors.IsConflict, "a conflict"))
		Expect(writes).To(HaveExactElements("status", "status", "status"))
	})

	It("returns any other error at once, and keeps what it has written to the object", func() {
		refused := errors.New("refused")
		beforeStatusWrite = func() error { return refused }
		provision()
		Expect(store.Commit(ctx, before, after)).To(MatchError(refused))
		Expect(writes).To(HaveExactElements("object", "status"))
		Expect(stored().Spec.ProviderID).To(Equal("aws:///a/i-1"))
	})

	It("gives its status to no new object of the same name", func() {
		Expect(server.Delete(ctx, stored())).To(Succeed())
		successor := newMachine()
		successor.UID = "second"
		Expect(server.Create(ctx, successor)).To(Succeed())
		after.Status.Ready = true
		Expect(store.Commit(ctx, before, after)).To(Succeed())
		Expect(stored().Status).To(BeZero())
	})

	DescribeTable("succeeds when the object has gone", func(edit func(), want string) {
		Expect(server.Delete(ctx, stored())).To(Succeed())
		edit()
		Expect(store.Commit(ctx, before, after)).To(Succeed())
		Expect(writes).To(HaveExactElements(want))
	},
		Entry("before a write to it", func() { provision() }, "object"),
		Entry("before a write to its status", func() { after.Status.Ready = true }, "status"),
	)

	It("writes no status after it has removed the last finalizer", func() {
		after.Finalizers = []string{infrav1.MachineFinalizer}
		Expect(server.Update(ctx, after)).To(Succeed())
		Expect(server.Delete(ctx, after)).To(Succeed())
		before, after = stored(), stored()
		after.Finalizers, after.Status.Ready = nil, true
		Expect(store.Commit(ctx, before, after)).To(Succeed())
		Expect(writes).To(HaveExactElements("object"))
		Expect(server.Get(ctx, client.ObjectKeyFromObject(after), after)).To(MatchError(apierrors.IsNotFound, "not found"))
	})

	It("repairs a condition that the API server would refuse", func() {
		after.Status.Conditions = append(after.Status.Conditions, metav1.Condition{Type: "Old", Status: metav1.ConditionTrue})
		Expect(store.Commit(ctx, before, after)).To(Succeed())
		Expect(conditions(stored())).To(ContainElement(`Old=True NoReasonReported "" at 0`))
	})

	DescribeTable("without writes reports each write that was wanted, and makes none", func(write func(kube.Store) error, want int) {
		wanted := 0
		Expect(write(store.WithoutWrites(func() { wanted++ }))).To(Succeed())
		Expect(wanted).To(Equal(want))
		Expect(stored()).To(Equal(before))
	},
		Entry("for no change", func(s kube.Store) error { return s.Commit(ctx, before, after) }, 0),
		Entry("for a commit", func(s kube.Store) error { provision(); return s.Commit(ctx, before, after) }, 2),
		Entry("for a creation", func(s kube.Store) error { return s.Create(ctx, newMachine()) }, 1),
		Entry("for a deletion", func(s kube.Store) error { return s.Delete(ctx, after) }, 1),
	)
})

func set(conditionType, reason string) func(*machine) {
	return func(m *machine) { kube.SetCondition(m, conditionType, true, reason, "") }
}

func remove(conditionType string) func(*machine) {
	return func(m *machine) { meta.RemoveStatusCondition(&m.Status.Conditions, conditionType) }
}
