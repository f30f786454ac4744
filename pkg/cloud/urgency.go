package cloud

import (
	"context"
	"math"
	"slices"
	"sync"
	"time"

	"example.com/ballast/v3/internal/lists"
)

// Urgency orders the calls that compete for a bucket.
type Urgency int

const (
	// Normal calls wait a moment for their turn.
	Normal Urgency = iota
	// Background reconciles never wait to start, and start only while the bucket is over three quarters full.
	Background
	// Urgent calls wait longer than normal ones, and so still get a turn when those are postponed.
	Urgent
	// Patient calls wait for their turn as long as their context lasts. They are for a command, which has no queue to return to.
	Patient
)

// longestWait is how long a call may block its worker, at a bucket that gains a token each interval.
func (u Urgency) longestWait(read bool, interval time.Duration) time.Duration {
	longest := 2 * time.Second
	switch u {
	case Background:
		return 0
	case Urgent:
		longest = 5 * time.Second
	case Patient:
		return math.MaxInt64
	case Normal:
	}
	// A postponed reconcile starts again from its first read, so at a slow bucket it would never get to the second.
	if read {
		return max(longest, interval)
	}
	return longest
}

// reconcile tracks the calls of one reconcile, which are made with one context.
type reconcile struct {
	urgency Urgency

	mu       sync.Mutex
	admitted []bucketID
}

type reconcileKey struct{}

// WithUrgency sets the urgency of the calls made with a context, which has to serve one reconcile only. An urgency that
// is already set is kept.
func WithUrgency(ctx context.Context, urgency Urgency) context.Context {
	if ctx.Value(reconcileKey{}) != nil {
		return ctx
	}
	return context.WithValue(ctx, reconcileKey{}, &reconcile{urgency: urgency})
}

// InBackground reports whether a context is that of a periodic check, or of another read that leads to no write.
func InBackground(ctx context.Context) bool { return reconcileOf(ctx).urgency == Background }

func reconcileOf(ctx context.Context) *reconcile {
	if marked, ok := ctx.Value(reconcileKey{}).(*reconcile); ok {
		return marked
	}
	return &reconcile{urgency: Normal}
}

// urgencyIn lets a background reconcile that has begun continue as a normal one. It is retried as soon as there is room
// for one call, so if its second call were postponed, it would repeat its first for ever.
func (r *reconcile) urgencyIn(buckets []bucketID) Urgency {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.urgency == Background && slices.ContainsFunc(buckets, func(id bucketID) bool { return slices.Contains(r.admitted, id) }) {
		return Normal
	}
	return r.urgency
}

func (r *reconcile) admitTo(buckets []bucketID) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.admitted = append(r.admitted, lists.Without(buckets, r.admitted)...)
}
