package plan

import (
	"slices"

	infrav1 "example.com/ballast/v3/api/v1beta2"
)

// Frozen lists the parts that must be left as they are, because the spec says something of them that Ballast cannot
// act on. They are still observed.
type Frozen map[Part]Cause

// Cause is why a part is frozen.
type Cause struct {
	// Reason is that of the part's condition while a change is not made.
	Reason string
	// Field is the path of the field that governs the part.
	Field string
}

// Freeze adds parts. Each keeps its first cause.
func (f Frozen) Freeze(cause Cause, parts ...Part) {
	for _, part := range parts {
		if _, known := f[part]; !known {
			f[part] = cause
		}
	}
}

// lossReasons are facts about AWS, which are true whatever the spec means.
var lossReasons = []string{infrav1.EndpointLostReason, infrav1.NotFoundReason, infrav1.FailedReason}

// filter turns the frozen parts' changes into notes. parts are those that the plan was made for.
func (f Frozen) filter(parts []Part, p Plan) Plan {
	if len(f) == 0 {
		return p
	}
	var allowed Plan
	for _, blocker := range p.Holds {
		if _, frozen := f.causeFor(blocker.Part, parts); frozen && !slices.Contains(lossReasons, blocker.Reason) {
			blocker.Severity = Noted
		}
		allowed.Holds = append(allowed.Holds, blocker)
	}
	for _, change := range p.Changes {
		if cause, frozen := f.causeFor(change.Part, parts); frozen {
			allowed.Note(change.Part, cause.Reason, "left as it is because of %s, so Ballast does not %s", cause.Field, change)
		} else {
			allowed.Add(change)
		}
	}
	return allowed
}

// causeFor also freezes the leftovers of a domain with a frozen part: what seems unused may serve that field.
func (f Frozen) causeFor(part Part, parts []Part) (Cause, bool) {
	cause, frozen := f[part]
	if frozen || part != Leftovers {
		return cause, frozen
	}
	for _, sibling := range parts {
		if cause, frozen := f[sibling]; frozen && sibling != Tagging {
			return cause, true
		}
	}
	return Cause{}, false
}
