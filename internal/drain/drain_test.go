package drain_test

import (
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/internal/drain"
	"example.com/ballast/v3/pkg/membership"
)

func TestDrain(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Drain")
}

var _ = Describe("Decide", func() {
	const limit = 10 * time.Minute
	now := time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	recently, longAgo := now.Add(-time.Minute), now.Add(-limit)
	running, deadline := infrav1.InstanceStateRunning, now.Add(9*time.Minute)

	DescribeTable("says where a machine belongs and whether it may go",
		func(m drain.Machine, want drain.Decision) { Expect(drain.Decide(m, limit, now)).To(Equal(want)) },
		Entry("running", drain.Machine{InstanceState: running}, drain.Decision{Phase: membership.Serving}),
		Entry("running, and in no target group yet", drain.Machine{InstanceState: running, Drained: true}, drain.Decision{Phase: membership.Serving}),
		Entry("stopped", drain.Machine{InstanceState: infrav1.InstanceStateStopped}, drain.Decision{Phase: membership.Untouched}),
		Entry("last seen running, and since then not found", drain.Machine{InstanceState: running, InstanceEnded: true}, drain.Decision{Phase: membership.Untouched}),
		Entry("terminated", drain.Machine{InstanceState: infrav1.InstanceStateTerminated}, drain.Decision{Phase: membership.Gone, MayGo: true}),
		Entry("draining", drain.Machine{Deleted: recently}, drain.Decision{Phase: membership.Leaving, Deadline: deadline}),
		Entry("drained", drain.Machine{Deleted: recently, Drained: true}, drain.Decision{Phase: membership.Leaving, MayGo: true}),
		Entry("at its deadline", drain.Machine{Deleted: longAgo}, drain.Decision{Phase: membership.Gone, MayGo: true, TimedOut: true}),
		Entry("drained at its deadline", drain.Machine{Deleted: longAgo, Drained: true}, drain.Decision{Phase: membership.Gone, MayGo: true}),
		Entry("paused at its deadline", drain.Machine{Deleted: longAgo, Paused: true}, drain.Decision{Phase: membership.Untouched}),
		Entry("without an instance", drain.Machine{Deleted: recently, InstanceEnded: true}, drain.Decision{Phase: membership.Gone, MayGo: true}),
		Entry("in a deleted cluster", drain.Machine{Deleted: recently, ClusterDeleting: true}, drain.Decision{Phase: membership.Gone, MayGo: true}),
		Entry("in a deleted cluster, and still in a group of the user's", drain.Machine{Deleted: recently, ClusterDeleting: true, InUserGroups: true},
			drain.Decision{Phase: membership.Gone, Deadline: deadline}),
		Entry("still in a group of the user's at its deadline", drain.Machine{Deleted: longAgo, InUserGroups: true},
			drain.Decision{Phase: membership.Gone, MayGo: true, TimedOut: true}),
	)

	It("lets a machine go at once when draining is off, which is no timeout", func() {
		Expect(drain.Decide(drain.Machine{Deleted: now}, 0, now)).To(Equal(drain.Decision{Phase: membership.Gone, MayGo: true}))
	})
})
