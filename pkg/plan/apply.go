package plan

import (
	"context"
	"fmt"
	"slices"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/internal/reads"
	"example.com/ballast/v3/internal/turns"
	"example.com/ballast/v3/pkg/cloud"
)

// maxRounds is well above the longest chain of changes that need each other's ids.
const maxRounds = 20

// Applier makes the changes of one object in one reconcile. It is the only code that writes to AWS.
type Applier struct {
	Clients *cloud.Clients
	Ledger  *Ledger
	// Object is the key of the reconciled object in the ledger.
	Object string
	// Applied is told of each change that was made.
	Applied func(Change)
	// Preview, if set, gets each change of one plan, and nothing is applied.
	Preview func(Change)
	// Checking marks a preview that nobody reads. It only finds out whether a reconcile would change anything.
	Checking bool
	// ObserveOnly leaves the changes of one plan in the report, and applies none. A part with such a change is not done,
	// unless it is one of InService and works as it is.
	ObserveOnly bool
	InService   []Part
	// Frozen are the parts whose changes are not made.
	Frozen Frozen
	// Report collects how each part ended.
	Report *Report
}

// Converge observes, plans and applies until a plan has nothing left that can be done now. It returns false
// if a read failed, in which case nothing is known about these parts.
func (a *Applier) Converge(ctx context.Context, parts []Part, observeAndPlan Planner) bool {
	a.Report.Cover(parts...)
	if a.Ledger != nil { // a dry run needs none
		a.Ledger.visit(a.Object)
	}
	state := convergence{Applier: a, tried: map[triedKey]error{}, stopped: map[Part]bool{}, queued: map[Part]bool{}}
	for round := 1; ; round++ {
		p, err := a.planAfresh(ctx, observeAndPlan)
		if err != nil {
			for _, part := range parts {
				a.Report.Fail(part, err)
			}
			return false
		}
		p = a.Frozen.filter(parts, p)
		if a.ObserveOnly {
			a.withhold(p)
			return true
		}
		if a.Preview != nil {
			for _, change := range p.Changes {
				a.Preview(change)
			}
			state.report(p)
			return true
		}
		a.Ledger.confirm(a.Object, parts, p)
		if round == maxRounds || !state.apply(ctx, p) {
			state.report(p)
			return true
		}
	}
}

// planAfresh reads and plans once more if the plan rests on kept answers that are too old for its changes. No write is made
// from what an earlier reconcile read, and no deletion from what an earlier plan did.
func (a *Applier) planAfresh(ctx context.Context, observeAndPlan Planner) (Plan, error) {
	kept := reads.Of(ctx)
	kept.Used()
	p, err := observeAndPlan(ctx)
	if err != nil || a.Preview != nil {
		return p, err
	}
	switch age := kept.Used(); {
	case age >= reads.ThisReconcile && slices.ContainsFunc(p.Changes, func(c Change) bool { return c.Needs == "" && c.Action == Delete }):
		kept.Forget(reads.ThisReconcile)
	case age == reads.LastReconcile && slices.ContainsFunc(p.Changes, func(c Change) bool { return c.Needs == "" }):
		kept.Forget(reads.LastReconcile)
		return a.planAfresh(ctx, observeAndPlan)
	default:
		return p, nil
	}
	return observeAndPlan(ctx)
}

// Complete is Converge for a caller that goes on only when the parts need nothing more, which it reports.
func (a *Applier) Complete(ctx context.Context, planner Planner, parts ...Part) bool {
	return a.Converge(ctx, parts, planner) && a.Report.Done(parts...)
}

// PlanAhead gives a dry run the changes that a real reconcile does not plan yet, because they need something else first.
func (a *Applier) PlanAhead(ctx context.Context, part Part, needs string, planner Planner) {
	if a.Preview == nil {
		return
	}
	a.Converge(ctx, []Part{part}, func(ctx context.Context) (Plan, error) {
		p, err := planner(ctx)
		return p.After(needs), err
	})
}

// convergence is what one call of Converge remembers between its plans.
type convergence struct {
	*Applier
	// tried keeps a change from being made twice when a read does not show its effect yet.
	tried   map[triedKey]error
	stopped map[Part]bool
	// queued parts are stopped until their turn within the rate limits.
	queued map[Part]bool
}

// triedKey includes the detail, since one resource can need several updates.
type triedKey struct {
	changeKey
	detail string
}

func triedKeyOf(change Change) triedKey { return triedKey{change.key(), change.Detail} }

// apply reports whether AWS may have changed now.
func (p *convergence) apply(ctx context.Context, plan Plan) (progress bool) {
	for i, change := range plan.Changes {
		earlier, tried := p.tried[triedKeyOf(change)]
		if cloud.IsDuplicate(earlier) {
			// It is still asked for, so what is there is not known to be ours.
			p.stopped[change.Part] = true
		}
		if tried || change.Needs != "" || p.stopped[change.Part] {
			continue
		}
		ran, err := p.run(turns.With(ctx, turns.Claim{Object: p.Object, Writes: p.countAlike(plan.Changes[i:])}), change)
		if !ran {
			continue
		}
		if change.Action == Create {
			p.Ledger.noteCreate(p.Object, err)
		}
		p.tried[triedKeyOf(change)] = err
		turn, postponed := cloud.PostponedUntil(err)
		switch {
		case err == nil:
			progress = true
			p.Applied(change)
		case postponed:
			p.stopped[change.Part], p.queued[change.Part] = true, true
			p.Report.addWithProbe(p.Clients, Blocker{
				Part: change.Part, Severity: Waiting, Reason: infrav1.WaitingReason, Message: "waiting for " + rateLimits, While: cloud.Before(turn), Due: turn,
			})
		case change.Action == Delete && cloud.IsNotFound(err):
			progress = true
		case cloud.IsDuplicate(err):
			// Only another read tells whether what is there is ours, so what follows has to wait for it.
			return true
		case cloud.IsNotFound(err), cloud.IsInUse(err):
			p.stopped[change.Part] = true
			p.Report.add(change.Part, Waiting, reasonFor(err), fmt.Sprintf("waiting to %s: %s", change.subject(), cloud.Explain(err)))
		case change.BestEffort && cloud.WasRefused(err):
			p.Report.add(change.Part, Noted, infrav1.LeftBehindReason, fmt.Sprintf("cannot %s: %s", change.subject(), cloud.Explain(err)))
		default:
			p.stopped[change.Part] = true
			p.fail(change, err)
		}
	}
	return progress
}

// countAlike counts the changes still to be made that are like the first, and so draw on the same rate limit.
func (p *convergence) countAlike(changes []Change) (alike int) {
	for _, c := range changes {
		if _, tried := p.tried[triedKeyOf(c)]; !tried && c.Needs == "" && c.Action == changes[0].Action && c.Kind == changes[0].Kind {
			alike++
		}
	}
	return alike
}

func (p *convergence) fail(change Change, err error) {
	p.Report.Fail(change.Part, fmt.Errorf("cannot %s: %w", change.subject(), err))
}

func (p *convergence) run(ctx context.Context, change Change) (ran bool, err error) {
	if !change.Guarded {
		return true, change.Do(ctx, AWS{Clients: p.Clients})
	}
	attempt, ok := p.Ledger.admit(p.Object, change)
	if !ok {
		if err := p.Ledger.failure(p.Object, change); err != nil {
			p.fail(change, err)
		}
		return false, nil
	}
	err = change.Do(ctx, AWS{Clients: p.Clients, Attempt: attempt})
	p.Ledger.record(p.Object, change, attempt, err)
	return true, err
}

// report records what the last plan still asks for.
func (p *convergence) report(plan Plan) {
	for _, blocker := range plan.Holds {
		p.Report.addWithProbe(p.Clients, blocker)
	}
	for _, change := range plan.Changes {
		if change.Needs != "" || p.queued[change.Part] || change.BestEffort && cloud.WasRefused(p.tried[triedKeyOf(change)]) {
			continue
		}
		what := "AWS to show the result of: " + change.subject()
		if err := p.tried[triedKeyOf(change)]; err != nil {
			what += " (" + cloud.Explain(err) + ")"
		}
		p.Report.Wait(change.Part, what)
	}
	for _, change := range plan.Changes {
		if change.Needs != "" {
			p.Report.Depend(change.Part, change.Needs)
		}
	}
}
