package status

import (
	"cmp"
	"slices"
	"time"
)

// Health is how a cluster, or a part of it, is doing. The zero value is for a part of which no health is recorded.
type Health string

// The kinds of health.
const (
	// Down means that no API server answers at the endpoint.
	Down Health = "Down"
	// Failing means that an object cannot become Ready, or cannot be deleted.
	Failing Health = "Failing"
	// Degraded means that some of what serves the cluster does not work.
	Degraded Health = "Degraded"
	// Unknown means that a status is missing, out of date or unreadable.
	Unknown Health = "Unknown"
	// Paused means that nobody keeps the status current.
	Paused Health = "Paused"
	// Warning means that something needs attention, and does no harm meanwhile.
	Warning Health = "Warning"
	// Deleting means that a deletion takes its course.
	Deleting Health = "Deleting"
	// Progressing means a wait that ends by itself.
	Progressing Health = "Progressing"
	// Healthy means that all is known, and in order.
	Healthy Health = "Healthy"
)

// Healths lists them worst first.
var Healths = []Health{Down, Failing, Degraded, Unknown, Paused, Warning, Deleting, Progressing, Healthy}

// compare is negative if a is the worse.
func compare(a, b Health) int {
	return cmp.Compare(uint(slices.Index(Healths, a)), uint(slices.Index(Healths, b))) // none, at -1, goes last
}

// AtLeast reports that h is as bad as the other, or worse.
func (h Health) AtLeast(other Health) bool { return compare(h, other) <= 0 }

func worst(healths ...Health) Health { return slices.MinFunc(healths, compare) }

// Finding is one reason why something is not healthy.
type Finding struct {
	Health Health `json:"health"`
	// Condition is the type of the condition that says so, if one does.
	Condition string    `json:"condition,omitempty"`
	Reason    string    `json:"reason"`
	Message   string    `json:"message,omitempty"`
	Since     time.Time `json:"since,omitzero"`
}

// patience is well above the time that AWS and kubeadm take to build or delete a cluster.
const patience = 30 * time.Minute

// unlessOverdue turns a wait that has lasted too long into a failure.
func (f Finding) unlessOverdue(now time.Time) Finding {
	if !f.Since.IsZero() && now.Sub(f.Since) > patience {
		f.Health = Failing
	}
	return f
}

// Part is a cluster or a piece of it. Its health is the worst of its own, its findings' and its parts'.
type Part struct {
	Kind     string    `json:"kind"`
	Name     string    `json:"name,omitempty"`
	Health   Health    `json:"health,omitempty"`
	Details  []string  `json:"details,omitempty"`
	Findings []Finding `json:"findings,omitempty"`
	Parts    []Part    `json:"parts,omitempty"`
}

func (p *Part) describe(details ...string) {
	p.Details = append(p.Details, slices.DeleteFunc(details, func(detail string) bool { return detail == "" })...)
}

func (p *Part) report(findings ...Finding) {
	for _, f := range findings {
		p.Findings, p.Health = append(p.Findings, f), worst(p.Health, f.Health)
	}
}

func (p *Part) add(parts ...Part) {
	for _, part := range parts {
		p.Parts, p.Health = append(p.Parts, part), worst(p.Health, part.Health)
	}
}

// addMembers adds machines, worst first. One that fails only degrades its group, and one that goes is a step of a rollout.
func (p *Part) addMembers(members []Part) {
	slices.SortFunc(members, func(a, b Part) int { return cmp.Or(compare(a.Health, b.Health), cmp.Compare(a.Name, b.Name)) })
	for _, member := range members {
		effect := member.Health
		if effect == Deleting {
			effect = Progressing
		} else if effect.AtLeast(Degraded) {
			effect = Degraded
		}
		p.Parts, p.Health = append(p.Parts, member), worst(p.Health, effect)
	}
}

// Cause is the finding that matters most in a cluster, with the part that has it.
type Cause struct {
	Kind string `json:"kind"`
	Name string `json:"name,omitempty"`
	Finding
}

// cause prefers a part's own finding to an equal one further down. It is nil if there is none.
func (p *Part) cause() (cause *Cause) {
	var health Health
	for _, f := range p.Findings {
		if !health.AtLeast(f.Health) {
			cause, health = &Cause{p.Kind, p.Name, f}, f.Health
		}
	}
	for _, part := range p.Parts {
		if health.AtLeast(part.Health) {
			continue
		}
		if below := part.cause(); below != nil && !health.AtLeast(below.Health) {
			cause, health = below, below.Health
			if !part.Health.AtLeast(health) { // a member counts for no more than it does to its group
				health = part.Health
			}
		}
	}
	return cause
}
