package reconciler

import (
	"cmp"
	"context"

	"k8s.io/client-go/tools/record"
	"sigs.k8s.io/controller-runtime/pkg/client"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/internal/annotation"
	"example.com/ballast/v3/internal/reads"
	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/kube"
	"example.com/ballast/v3/pkg/metrics"
	"example.com/ballast/v3/pkg/plan"
)

// Mode says how a reconcile runs. The zero value applies its changes. Everything that differs between modes is in
// this file, so that no reconciler has to know.
type Mode struct {
	kind modeKind
	// onChange gets the changes of a mode that makes none, and onReport, if set, each reconcile's report.
	onChange func(kube.Object, plan.Change)
	onReport func(*plan.Report)
	// assumeBootstrapData says that bootstrap Secrets contain placeholders.
	assumeBootstrapData bool
	// observeOnly takes the writes to AWS away from a reconcile or a periodic check.
	observeOnly bool
	// earlier, if set, are answers that the last reconcile got from AWS. A check that has them does not use the shared view.
	earlier *reads.Kept
}

type modeKind int

const (
	_ modeKind = iota // the zero value applies changes
	// repairDrift applies changes that a periodic check or a probe led to, and no edit in Kubernetes asked for.
	repairDrift
	// periodicCheck reads the cache and the shared view of AWS, and writes to neither Kubernetes nor AWS.
	periodicCheck
	// dryRun reads AWS afresh and does not write to it.
	dryRun
)

// DryRun collects what reconciles would do in AWS. They still write to their Store, which should contain copies.
type DryRun struct {
	// AssumeBootstrapData says that the bootstrap Secret is a placeholder, which counts as unchanged.
	AssumeBootstrapData bool

	Changes []plan.Change
	// Report is the last reconcile's. It stays nil if the controller ignores the object.
	Report *plan.Report
}

// Mode returns the mode that fills in d.
func (d *DryRun) Mode() Mode {
	return Mode{
		kind: dryRun, assumeBootstrapData: d.AssumeBootstrapData,
		onChange: func(_ kube.Object, change plan.Change) { d.Changes = append(d.Changes, change) },
		onReport: func(report *plan.Report) { d.Report = report },
	}
}

// forPeriodicCheck takes every write away from a reconcile, and calls wanted in place of each.
func (s Shared) forPeriodicCheck(wanted func()) Shared {
	s.Store, s.Recorder = s.Store.WithoutWrites(wanted), &record.FakeRecorder{} // with no channel, it drops every event
	return s.withMode(Mode{kind: periodicCheck, onChange: func(_ kube.Object, change plan.Change) {
		if change.Needs == "" {
			wanted()
		}
	}})
}

// afterOwnWrite turns a periodic check into one of the object as it is now, against the reads that led to it.
func (s Shared) afterOwnWrite(live client.Reader, earlier *reads.Kept) Shared {
	s.Store.Live, s.Mode.earlier = live, earlier
	return s
}

// usesView is true of the periodic check proper.
func (s Shared) usesView() bool { return s.mode().kind == periodicCheck && s.Mode.earlier == nil }

// KeepReads returns a context in which a read is repeated only after a write that changes its answer. All calls with it have
// to be made with the same clients.
func (r *Run[T, Owner]) KeepReads(ctx context.Context) context.Context {
	if r.usesView() {
		return ctx
	}
	r.reads = cmp.Or(r.Mode.earlier, &reads.Kept{})
	return reads.With(ctx, r.reads)
}

// For returns the mode for a cluster's objects. The AWSCluster, which may be nil, has to come from Store.Live. A dry run
// shows what would happen once the cluster is released.
func (s Shared) For(awsCluster *infrav1.AWSCluster) Shared {
	s.Mode.observeOnly = awsCluster != nil && annotation.ObserveOnly(awsCluster) && s.mode().kind != dryRun
	return s
}

// ObservesOnly reports that nothing may be written to AWS, while Kubernetes still gets what is read.
func (s Shared) ObservesOnly() bool { return s.Mode.observeOnly }

// Guard returns the context for a reconcile's calls to AWS. In an observed cluster it stops a write that bypasses the Applier.
func (s Shared) Guard(ctx context.Context) context.Context {
	if s.ObservesOnly() {
		return cloud.ReadOnly(ctx)
	}
	return ctx
}

// Reader reads AWS afresh, except in a periodic check.
func (s Shared) Reader(clients *cloud.Clients) cloud.Reader {
	if s.usesView() {
		return clients.Shared()
	}
	return clients.Fresh()
}

// Applier returns a reconcile's one writer to AWS.
func (s Shared) Applier(ctx context.Context, object kube.Object, clients *cloud.Clients, report *plan.Report) *plan.Applier {
	mode := s.mode()
	applier := &plan.Applier{
		Clients: clients, Ledger: s.Ledger, Object: string(object.GetUID()), Report: report, ObserveOnly: mode.observeOnly,
		Applied: func(change plan.Change) {
			s.announce(ctx, object, change, mode.kind == repairDrift)
			metrics.Changes.WithLabelValues(string(change.Action), change.Kind).Inc()
			if mode.kind == repairDrift {
				metrics.DriftRepaired.WithLabelValues(string(change.Action), change.Kind).Inc()
				metrics.LastDrift.WithLabelValues(object.GetNamespace(), ClusterNameOf(object), change.Kind).SetToCurrentTime()
			}
			if _, isCluster := object.(*infrav1.AWSCluster); isCluster && s.Prober != nil {
				s.Prober.Repaired(ClusterKeyOf(object))
			}
		},
	}
	// The check of an observed cluster plans just as its reconcile does, and finds something only if a condition would change.
	if mode.onChange != nil && !mode.observeOnly {
		applier.Preview = func(change plan.Change) { mode.onChange(object, change) }
		applier.Checking = mode.kind == periodicCheck
	}
	return applier
}

// UpdateMetrics runs an update that goes with a write to Kubernetes, unless that write is not really made.
func (s Shared) UpdateMetrics(update func()) {
	if s.mode().kind != periodicCheck {
		update()
	}
}

// noteNew tells the ledger of an object that has no finalizer yet. The cache may just not show the last leader's.
func (s Shared) noteNew(object kube.Object) {
	if s.mode().kind != periodicCheck {
		s.Ledger.NoteNew(string(object.GetUID()))
	}
}

// Finish returns a reconcile's outcome. The revision changes whenever the object starts to wait for something else.
func (s Shared) Finish(report *plan.Report, revision string) Outcome {
	if onReport := s.mode().onReport; onReport != nil {
		onReport(report)
	}
	return Outcome{Report: report, revision: revision}
}
