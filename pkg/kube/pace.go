package kube

import (
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/clock"

	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/plan"
)

const (
	shortestPause = cloud.PollInterval
	longestProbe  = 10 * time.Second
	longestPoll   = time.Minute
	longestRetry  = 5 * time.Minute
	// promptFor is how long a wait is polled as often as at first, once it is due to end.
	promptFor = 2 * time.Minute
)

// Pacer says when to requeue an unsettled object. The pause grows with the time that the object has been
// unsettled, so a short wait ends promptly and a lasting failure costs few calls.
type Pacer struct {
	Clock clock.PassiveClock

	mu        sync.Mutex
	unsettled map[types.NamespacedName]wait
}

type wait struct {
	since    time.Time
	revision string
}

// Pause returns the time until the next reconcile, or 0 if the object is settled. A new revision, such as an edit,
// starts the count again.
func (p *Pacer) Pause(key types.NamespacedName, revision string, report *plan.Report) time.Duration {
	if !report.Has(plan.Waiting) && !report.Has(plan.Blocked) {
		p.Forget(key)
		return 0
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	current, known := p.unsettled[key]
	if !known || current.revision != revision {
		current = wait{since: p.Clock.Now(), revision: revision}
		if p.unsettled == nil {
			p.unsettled = map[types.NamespacedName]wait{}
		}
		p.unsettled[key] = current
	}
	elapsed := p.Clock.Since(current.since)
	if report.Pollable() {
		return p.untilPoll(elapsed, report.Due())
	}
	if report.Has(plan.Waiting) {
		return min(max(elapsed/10, shortestPause), longestPoll)
	}
	return min(max(elapsed/2, shortestPause), longestRetry)
}

// untilPoll slows down sooner if a wait is known to be long, and speeds up again when that is due to end.
func (p *Pacer) untilPoll(elapsed time.Duration, due []time.Time) time.Duration {
	pause, longest := elapsed/20, longestProbe
	for _, at := range due {
		if left := at.Sub(p.Clock.Now()); left > -promptFor {
			pause, longest = elapsed/5, min(longest, left)
		}
	}
	return max(min(pause, longest), shortestPause)
}

// Forget drops what is known of an object.
func (p *Pacer) Forget(key types.NamespacedName) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.unsettled, key)
}
