package kube_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/client-go/tools/record"

	"example.com/ballast/v3/pkg/kube"
	"example.com/ballast/v3/pkg/plan"
)

// eventsOf returns the events that a function records.
func eventsOf(announce func(record.EventRecorder)) (events []string) {
	recorder := record.NewFakeRecorder(10)
	announce(recorder)
	close(recorder.Events)
	for event := range recorder.Events {
		events = append(events, event)
	}
	return events
}

var _ = DescribeTable("AnnounceChange records", func(change plan.Change, want string) {
	Expect(eventsOf(func(r record.EventRecorder) { kube.AnnounceChange(ctx, r, newMachine(), change) })).To(HaveExactElements(want))
},
	Entry("a creation", plan.Change{Action: plan.Create, Kind: "NAT gateway", Name: "a"}, "Normal CreatedNATGateway Created NAT gateway a"),
	Entry("an update", plan.Change{Action: plan.Update, Kind: "instance", Name: "web", Detail: "set tags team"}, "Normal UpdatedInstance Updated instance web: set tags team"),
	Entry("a deletion", plan.Change{Action: plan.Delete, Kind: "security group", Name: "sg-1"}, "Normal DeletedSecurityGroup Deleted security group sg-1"),
)

var _ = DescribeTable("AnnounceTrouble records", func(earlier, now func(*plan.Report), want ...string) {
	m := newMachine()
	kube.SetConditions(m, reportOf(earlier))
	Expect(eventsOf(func(r record.EventRecorder) { kube.AnnounceTrouble(ctx, r, m, reportOf(now)) })).To(HaveExactElements(want))
},
	Entry("a failure", allDone, withSeverity(plan.Blocked), "Warning Why A: what"),
	Entry("a lasting failure", allDone, withSeverity(plan.Stalled), "Warning Why A: what"),
	Entry("a note", allDone, withSeverity(plan.Noted), "Warning Why A: what"),
	Entry("no wait for AWS", allDone, withSeverity(plan.Waiting)),
	Entry("no wait for another part", allDone, withSeverity(plan.Dependent)),
	Entry("no recovery", withSeverity(plan.Blocked), allDone),
	Entry("no failure that the condition already has", withSeverity(plan.Blocked), withSeverity(plan.Blocked)),
	Entry("a new cause", withSeverity(plan.Blocked), func(r *plan.Report) { r.Block("A", "Why", "else") }, "Warning Why A: else"),
	Entry("one cause of two parts once", allDone, func(r *plan.Report) { r.Block("A", "Why", "what"); r.Block("B", "Why", "what") }, "Warning Why A: what"),
)
