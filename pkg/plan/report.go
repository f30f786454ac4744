package plan

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"time"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/pkg/cloud"
)

// Report says how each part that a reconcile covered has ended.
type Report struct {
	parts    []Part
	blockers map[Part]Blocker
	// probes are those of all waits. A nil one is a wait that only a full reconcile can end.
	probes []func(context.Context) bool
	// due has the times from which waits are likely to end.
	due []time.Time
	// resume is set if a read was put off, which leaves the reconcile with no result.
	resume   time.Time
	withheld []Change
}

// Cover records that parts were reconciled. They are done unless they get a blocker.
func (r *Report) Cover(parts ...Part) {
	for _, part := range parts {
		if !slices.Contains(r.parts, part) {
			r.parts = append(r.parts, part)
		}
	}
}

// AddBlocker records why a part is not done. The first of the most severe blockers is kept.
func (r *Report) AddBlocker(blocker Blocker) { r.addWithProbe(nil, blocker) }

func (r *Report) add(part Part, severity Severity, reason, message string) {
	r.AddBlocker(Blocker{Part: part, Severity: severity, Reason: reason, Message: message})
}

func (r *Report) addWithProbe(clients *cloud.Clients, blocker Blocker) {
	if blocker.Severity == Waiting && blocker.While != nil && clients != nil {
		r.probes = append(r.probes, func(ctx context.Context) bool { return blocker.While(ctx, clients) })
	} else if blocker.Severity == Waiting || blocker.Severity == Blocked {
		r.probes = append(r.probes, nil)
	}
	if !blocker.Due.IsZero() {
		r.due = append(r.due, blocker.Due)
	}
	r.Cover(blocker.Part)
	if r.blockers == nil {
		r.blockers = map[Part]Blocker{}
	}
	if blocker.Severity > r.blockers[blocker.Part].Severity {
		r.blockers[blocker.Part] = blocker
	}
}

// Wait records that a part waits. The text completes "waiting for".
func (r *Report) Wait(part Part, what string) {
	r.add(part, Waiting, infrav1.WaitingReason, "waiting for "+what)
}

// Depend records that a part waits for another one. The text completes "waiting for".
func (r *Report) Depend(part Part, what string) {
	r.add(part, Dependent, infrav1.WaitingReason, "waiting for "+what)
}

// Block records that a part cannot be done as things stand.
func (r *Report) Block(part Part, reason, message string) {
	r.add(part, Blocked, reason, message)
}

const rateLimits = "a turn within AWS's rate limits"

var notInReason = regexp.MustCompile(`^[^A-Za-z]+|[^A-Za-z0-9]`)

func reasonFor(err error) string {
	return cmp.Or(notInReason.ReplaceAllString(cloud.Code(err), ""), infrav1.RequestFailedReason)
}

// Fail records an error, with AWS's code as the reason.
func (r *Report) Fail(part Part, err error) {
	if until, postponed := cloud.PostponedUntil(err); postponed {
		r.resume = until
		r.Depend(part, rateLimits)
		return
	}
	r.Block(part, reasonFor(err), cloud.Explain(err))
}

// Interrupted reports that a read was put off, and until when. Conditions are then left as they were.
func (r *Report) Interrupted() (resume time.Time, interrupted bool) {
	return r.resume, !r.resume.IsZero()
}

// Pollable reports that the reconcile waits, and only for what probes can watch.
func (r *Report) Pollable() bool {
	return len(r.probes) > 0 && r.resume.IsZero() && !slices.ContainsFunc(r.probes, func(probe func(context.Context) bool) bool { return probe == nil })
}

// StillWaiting polls, and reports that another reconcile would end as this one did.
func (r *Report) StillWaiting(ctx context.Context) bool {
	return r.Pollable() && !slices.ContainsFunc(r.probes, func(probe func(context.Context) bool) bool { return !probe(ctx) })
}

// Due returns the times from which its waits are likely to end, as far as those are known.
func (r *Report) Due() []time.Time { return r.due }

// Parts returns the parts that were reconciled, in order.
func (r *Report) Parts() []Part { return r.parts }

// BlockerOf returns why a part is not done, if it is not.
func (r *Report) BlockerOf(part Part) (Blocker, bool) {
	blocker, blocked := r.blockers[part]
	return blocker, blocked
}

// Done reports whether all these parts were reconciled and need nothing more.
func (r *Report) Done(parts ...Part) bool {
	return !slices.ContainsFunc(parts, func(part Part) bool {
		return !slices.Contains(r.parts, part) || r.blockers[part].Severity > Noted
	})
}

// Has reports whether any part has a blocker of this severity.
func (r *Report) Has(severity Severity) bool {
	return slices.ContainsFunc(r.parts, func(part Part) bool { return r.blockers[part].Severity == severity })
}

// Worst returns the first of the most severe blockers that keep these parts from being done.
func (r *Report) Worst(parts []Part) (worst Blocker, blocked bool) {
	for _, part := range parts {
		if blocker := r.blockers[part]; blocker.Severity > max(worst.Severity, Noted) {
			worst, blocked = blocker, true
		}
	}
	return worst, blocked
}
