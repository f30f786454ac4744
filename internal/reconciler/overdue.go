package reconciler

import (
	"context"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/ballast/v3/pkg/metrics"
)

const overdueInterval = 15 * time.Second

// dueTimes has when each queued object's turn is. It stays until a reconcile has run to its end, so it shows one that
// hangs, never starts, is always put off or cannot be saved.
type dueTimes struct {
	mu sync.Mutex
	at map[client.ObjectKey]time.Time
}

func (d *dueTimes) add(key client.ObjectKey, at time.Time) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.at == nil {
		d.at = map[client.ObjectKey]time.Time{}
	}
	if earlier, queued := d.at[key]; !queued || at.Before(earlier) {
		d.at[key] = at
	}
}

func (d *dueTimes) remove(key client.ObjectKey) {
	d.mu.Lock()
	defer d.mu.Unlock()
	delete(d.at, key)
}

// overdue returns how long the object that has waited longest is past its turn.
func (d *dueTimes) overdue(now time.Time) (longest time.Duration) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, at := range d.at {
		longest = max(longest, now.Sub(at))
	}
	return longest
}

// recordEnd tells the metrics of a reconcile, check or poll that ended without an error. One that was put off has no result.
func (l *Loop) recordEnd(key client.ObjectKey, outcome Outcome) {
	if outcome.Report != nil {
		if _, interrupted := outcome.Report.Interrupted(); interrupted {
			return
		}
	}
	l.due.remove(key)
	l.Failures.record(l.name, key, outcome.Report)
}

// reportOverdue runs for as long as the manager leads.
func (l *Loop) reportOverdue(ctx context.Context) error {
	wait.Until(func() { metrics.Overdue.WithLabelValues(l.name).Set(l.due.overdue(l.Clock.Now()).Seconds()) }, overdueInterval, ctx.Done())
	return nil
}
