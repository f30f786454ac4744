// Package plan defines the list of changes that a domain derives from what is wanted and what is there, and
// the one loop that applies such lists to AWS.
package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/pkg/cloud"
)

// Part is a piece of infrastructure that succeeds or fails on its own. It is the type of the condition that
// reports it.
type Part string

// Parts that several domains share.
const (
	Tagging   Part = infrav1.TagsReadyCondition
	Leftovers Part = infrav1.LeftoversRemovedCondition
)

// Action is what a change does to its resource.
type Action string

// The actions.
const (
	Create Action = "create"
	Update Action = "update"
	Delete Action = "delete"
)

// Change is one write to AWS. The changes of a part are applied in order, up to the first that fails.
type Change struct {
	Part   Part
	Action Action
	// Risk has to be stated. Read it through Worst, so that a change without one does not pass as harmless.
	Risk Risk
	// Kind and Name say what is changed, in words that stay the same before and after AWS gives it an id.
	Kind   string
	Name   string
	Detail string
	// Needs names what has to happen first. Such a change is shown but not applied.
	Needs string
	// Guarded marks a create that is not repeated while reads may lag, as a rule because AWS does not tie it to a name.
	Guarded bool
	// TokenStored marks a guarded create whose client token is stored with its object, so that a new manager need not wait.
	TokenStored bool
	// BestEffort marks a change that may be refused: that is noted, and the part counts as done.
	BestEffort bool
	// Adjustment marks a create without which its part still works, and Essential an update without which it does not.
	// They decide whether a cluster that is only observed is Ready.
	Adjustment, Essential bool
	Do                    Step
}

func (c Change) String() string {
	if c.Detail == "" {
		return c.subject()
	}
	return c.subject() + ": " + c.Detail
}

// changeKey identifies a change from one plan to the next.
type changeKey struct {
	action     Action
	kind, name string
}

func (c Change) key() changeKey { return changeKey{c.Action, c.Kind, c.Name} }

func (c Change) subject() string { return fmt.Sprintf("%s %s %s", c.Action, c.Kind, c.Name) }

// Severity says how a part that is not done goes on. A higher one hides a lower one.
type Severity int

const (
	// Noted needs no retry: it lasts until someone acts, and does no harm meanwhile.
	Noted Severity = iota + 1
	// Dependent waits for another part, whose own blocker decides when to requeue.
	Dependent
	// Waiting ends by itself, and is polled.
	Waiting
	// Blocked is a failure, and is retried less and less often.
	Blocked
	// Stalled is a failure that trying again would not mend.
	Stalled
)

// Blocker says why a part is not done. It becomes the part's condition.
type Blocker struct {
	Part     Part
	Severity Severity
	Reason   string
	Message  string
	// While, if set, tells cheaply that a wait still lasts.
	While cloud.Probe
	// Due, if set, is from when the wait is likely to end.
	Due time.Time
}

// Plan is what stands between the observed and the desired state.
type Plan struct {
	Changes []Change
	// Holds are the blockers. The field keeps the name under which it was released.
	Holds []Blocker
}

// Add appends a change.
func (p *Plan) Add(change Change) { p.Changes = append(p.Changes, change) }

// Wait records that a part waits for AWS. The text completes "waiting for".
func (p *Plan) Wait(part Part, format string, args ...any) {
	p.WaitWhile(part, nil, format, args...)
}

// WaitWhile is Wait for something that can be polled without a full reconcile.
func (p *Plan) WaitWhile(part Part, probe cloud.Probe, format string, args ...any) {
	p.add(part, Waiting, infrav1.WaitingReason, "waiting for "+fmt.Sprintf(format, args...))
	p.Holds[len(p.Holds)-1].While = probe
}

func (p *Plan) add(part Part, severity Severity, reason, message string) {
	p.Holds = append(p.Holds, Blocker{Part: part, Severity: severity, Reason: reason, Message: message})
}

// Depend records that a part waits for another one. The text completes "waiting for".
func (p *Plan) Depend(part Part, what string) {
	p.add(part, Dependent, infrav1.WaitingReason, "waiting for "+what)
}

// Block records that a part cannot be done as things stand.
func (p *Plan) Block(part Part, reason, format string, args ...any) {
	p.add(part, Blocked, reason, fmt.Sprintf(format, args...))
}

// Fail records that a read for this part alone has failed.
func (p *Plan) Fail(part Part, err error) { p.add(part, Blocked, reasonFor(err), cloud.Explain(err)) }

// Stall records that a part has failed for good.
func (p *Plan) Stall(part Part, reason, format string, args ...any) {
	p.add(part, Stalled, reason, fmt.Sprintf(format, args...))
}

// Include appends another plan.
func (p *Plan) Include(other Plan) {
	p.Changes, p.Holds = append(p.Changes, other.Changes...), append(p.Holds, other.Holds...)
}

// Empty reports that nothing is left to do or to wait for.
func (p *Plan) Empty() bool { return len(p.Changes) == 0 && len(p.Holds) == 0 }

// Note records something that the user should know, and that trying again would not change.
func (p *Plan) Note(part Part, reason, format string, args ...any) {
	p.add(part, Noted, reason, fmt.Sprintf(format, args...))
}

// After marks every change that could be applied now as needing something first.
func (p Plan) After(needs string) Plan {
	p.Changes = slices.Clone(p.Changes)
	for i := range p.Changes {
		p.Changes[i].Needs = cmp.Or(p.Changes[i].Needs, needs)
	}
	return p
}

// Unless returns what a change needs, or "" when the condition is met. Combine several with cmp.Or.
func Unless(met bool, needs string) string {
	if met {
		return ""
	}
	return needs
}

// List joins names for a message, and counts those beyond the first few.
func List(names []string) string {
	const shown = 5
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}
