package reconciler

import (
	"cmp"
	"time"

	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// promptRetry is the longest backoff of an object whose deadline has gone by.
const promptRetry = 5 * time.Second

// backoff is the usual one after an error from Kubernetes, but it ends by the object's deadline.
type backoff struct {
	workqueue.TypedRateLimiter[ctrl.Request]
	loop *Loop
}

func newBackoff(l *Loop) backoff {
	return backoff{workqueue.NewTypedItemExponentialFailureRateLimiter[ctrl.Request](5*time.Millisecond, 5*time.Minute), l}
}

func (b backoff) When(request ctrl.Request) time.Duration {
	pause := b.TypedRateLimiter.When(request)
	b.loop.mu.Lock()
	defer b.loop.mu.Unlock()
	deadline, limited := b.loop.retryBy[request.NamespacedName]
	if !limited {
		return pause
	}
	if left := deadline.Sub(b.loop.Clock.Now()); left > 0 {
		return min(pause, left)
	}
	return min(pause, promptRetry)
}

// limitBackoff records the deadline of a reconcile that ended in an error, or else the last one that was known.
func (l *Loop) limitBackoff(key client.ObjectKey, outcome Outcome) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if deadline := cmp.Or(outcome.Deadline, l.retryBy[key], l.unsettled[key].Deadline); !deadline.IsZero() {
		l.retryBy[key] = deadline
	}
}
