package reconciler

import (
	"context"
	"hash/fnv"
	"time"

	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
)

const (
	// longestPolling is how long polls may replace a full reconcile, which would also see drift.
	longestPolling = 5 * time.Minute
	pollTimeout    = 20 * time.Second
	// secretPollInterval is how soon a missing Secret is noticed. A watch would cache every Secret of the management cluster.
	secretPollInterval = 5 * time.Second
)

func (l *Loop) mayPoll(last lastReconcile) bool {
	return last.Report.Pollable() && l.Clock.Since(last.at) < min(longestPolling, l.SyncPeriod) &&
		(last.Deadline.IsZero() || l.Clock.Now().Before(last.Deadline))
}

// stillWaiting polls. A poll that hangs ends at the deadline, and leaves time for the reconcile that follows it.
func (l *Loop) stillWaiting(ctx context.Context, last lastReconcile) bool {
	timeout := pollTimeout
	if !last.Deadline.IsZero() {
		timeout = min(timeout, last.Deadline.Sub(l.Clock.Now()))
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	return last.Report.StillWaiting(ctx)
}

// secretStillMissing is false once the object is due for a retry anyway.
func (l *Loop) secretStillMissing(ctx context.Context, key client.ObjectKey, last lastReconcile) bool {
	if last.missingSecret == "" || last.retryAt.Sub(l.Clock.Now()) < time.Second {
		return false
	}
	data, err := readBootstrapData(ctx, l.Store.Live, client.ObjectKey{Namespace: key.Namespace, Name: last.missingSecret})
	return data == nil && err == nil
}

// requeue says when to come back. A reconcile that the rate limits put off returns with the priority that it had.
func (l *Loop) requeue(key client.ObjectKey, outcome Outcome, priority int) ctrl.Result {
	l.recordEnd(key, outcome)
	if outcome.Report == nil {
		l.pacer.Forget(key)
		return ctrl.Result{}
	}
	var pause time.Duration
	if resume, interrupted := outcome.Report.Interrupted(); interrupted {
		pause = max(resume.Sub(l.Clock.Now()), 100*time.Millisecond)
	} else if pause = l.pacer.Pause(key, outcome.revision, outcome.Report); pause == 0 {
		pause, priority = l.untilCheck(key), handler.LowPriority
		if !outcome.checkAt.IsZero() {
			pause = min(pause, l.until(outcome.checkAt))
		}
	} else {
		pause = min(pause, l.SyncPeriod) // an object that fails is reconciled no less often than one that is well
	}
	if !outcome.Deadline.IsZero() {
		pause, priority = min(pause, l.until(outcome.Deadline)), 0
	}
	return ctrl.Result{RequeueAfter: pause, Priority: &priority}
}

// until is never zero, which would mean no requeue.
func (l *Loop) until(t time.Time) time.Duration { return max(t.Sub(l.Clock.Now()), time.Millisecond) }

// untilCheck spreads the checks over the first half of each sync period. So they all use that period's reads,
// and see any drift within one and a half periods.
func (l *Loop) untilCheck(key client.ObjectKey) time.Duration {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(key.String())) // it cannot fail
	now := l.Clock.Now()
	offset := l.SyncPeriod/100 + time.Duration(hash.Sum64()%uint64(l.SyncPeriod/2))
	return now.Truncate(l.SyncPeriod).Add(l.SyncPeriod + offset).Sub(now)
}
