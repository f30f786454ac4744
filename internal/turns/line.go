// Package turns keeps the order among the objects whose writes wait for a rate limit. A turn that is lost to a later
// object, or that has room for only one of several writes, costs another reconcile with all of its reads.
package turns

import (
	"context"
	"slices"
	"time"
)

// keptFor is how long a place is kept after its turn, for an object that is slow to return or has gone.
const keptFor = 30 * time.Second

// Claim says who makes a write, and how many like it are left to make, this one included.
type Claim struct {
	Object string
	Writes int
}

type claimKey struct{}

// With returns the context for a write.
func With(ctx context.Context, c Claim) context.Context { return context.WithValue(ctx, claimKey{}, c) }

// Of returns the claim of a context.
func Of(ctx context.Context) (Claim, bool) {
	c, ok := ctx.Value(claimKey{}).(Claim)
	return c, ok
}

// Bucket is a token bucket at one moment.
type Bucket struct {
	Tokens float64
	Burst  int
	// Interval is the time in which it gains a token.
	Interval time.Duration
}

func (b Bucket) timeUntil(tokens int) time.Duration {
	return time.Duration((float64(tokens) - b.Tokens) * float64(b.Interval))
}

// Line is the objects that wait for one bucket. It takes no tokens, so those that an object leaves unused go to the next.
type Line struct{ places []place }

type place struct {
	Claim
	turn time.Time
}

// Join reports whether a write that can wait so long has to be put off, and then keeps a place for the object. Its turn is
// when there are tokens for those before it and for its own writes, up to half a bucket of them.
func (l *Line) Join(now time.Time, c Claim, b Bucket, longest time.Duration) (turn time.Time, putOff bool) {
	l.places = slices.DeleteFunc(l.places, func(p place) bool { return now.Sub(p.turn) > keptFor })
	own, before := l.placeOf(c), 0
	if own < len(l.places) && !now.Before(l.places[own].turn) {
		return now, false
	}
	for _, p := range l.places[:own] {
		before += p.Writes
	}
	if b.timeUntil(before+1) <= longest {
		return now, false
	}
	if own == len(l.places) {
		l.places = append(l.places, place{})
	}
	c.Writes = max(1, min(c.Writes, b.Burst/2))
	l.places[own] = place{c, now.Add(b.timeUntil(before+c.Writes) - longest/2)}
	return l.places[own].turn, true
}

// Served records that a write has its token.
func (l *Line) Served(c Claim) {
	own := l.placeOf(c)
	if own == len(l.places) {
		return
	}
	if l.places[own].Writes = min(l.places[own].Writes, c.Writes) - 1; l.places[own].Writes <= 0 {
		l.places = slices.Delete(l.places, own, own+1)
	}
}

// placeOf returns the end of the line for an object that has no place.
func (l *Line) placeOf(c Claim) int {
	if i := slices.IndexFunc(l.places, func(p place) bool { return p.Object == c.Object }); i >= 0 {
		return i
	}
	return len(l.places)
}
