package cloud

import (
	"errors"
	"runtime"
	"sync"
	"time"
	"weak"

	"golang.org/x/time/rate"

	"example.com/ballast/v3/internal/turns"
)

// PostponedError says that a call was not sent, because the account's budget has no room for it yet.
type PostponedError struct{ Until time.Time }

func (*PostponedError) Error() string { return "put off to stay within AWS's rate limits" }

// PostponedUntil returns when to try a postponed call again.
func PostponedUntil(err error) (time.Time, bool) {
	if postponed, ok := errors.AsType[*PostponedError](err); ok {
		return postponed.Until, true
	}
	return time.Time{}, false
}

// Budgets has one Budget for each account and region, whichever identities reach it. A budget lasts as long as
// any clients use it.
type Budgets struct {
	Rates Rates
	// Share is the part of each bucket that Ballast may use. The rest is left to the account's other users.
	Share float64

	mu      sync.Mutex
	budgets map[[2]string]weak.Pointer[Budget]
}

// For returns the budget of an account in a region.
func (b *Budgets) For(account, region string) *Budget {
	b.mu.Lock()
	defer b.mu.Unlock()
	budget := b.of(account, region)
	if budget.global == nil {
		budget.global = b.of(account, "")
	}
	return budget
}

func (b *Budgets) of(account, region string) *Budget {
	key := [2]string{account, region}
	if known := b.budgets[key].Value(); known != nil {
		return known
	}
	if b.budgets == nil {
		b.budgets = map[[2]string]weak.Pointer[Budget]{}
	}
	budget := &Budget{rates: b.Rates, share: b.Share, buckets: map[bucketID]*bucket{}, outages: map[call]time.Time{}}
	b.budgets[key] = weak.Make(budget)
	runtime.AddCleanup(budget, b.forget, key)
	return budget
}

func (b *Budgets) forget(key [2]string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.budgets[key].Value() == nil {
		delete(b.budgets, key)
	}
}

// Budget paces the calls to one account in one region.
type Budget struct {
	rates Rates
	share float64
	// global paces Route 53, whose limit counts all regions together.
	global *Budget

	mu      sync.Mutex
	buckets map[bucketID]*bucket
	outages map[call]time.Time // when a request was last let through
}

type bucket struct {
	*rate.Limiter
	full rate.Limit
	// lastTurn is the retry time of the call that was last postponed, so that postponed calls do not all return at once.
	lastTurn map[Urgency]time.Time
	// line has the objects whose writes were postponed.
	line turns.Line
}

func (k *bucket) interval() time.Duration {
	return time.Duration(float64(time.Second) / float64(k.Limit()))
}

func (b *Budget) bucket(id bucketID) *bucket {
	if b.buckets[id] == nil {
		r, burstShare, rateShare := b.rates[id.rate], b.share, b.share
		if id.rate == createBalancerBucket {
			burstShare, rateShare = 1, 0.98 // a call arrives a little after it takes its token
		}
		full := rate.Limit(r.PerSecond * rateShare)
		b.buckets[id] = &bucket{Limiter: rate.NewLimiter(full, max(1, int(r.Burst*burstShare))), full: full, lastTurn: map[Urgency]time.Time{}}
	}
	return b.buckets[id]
}

// reserve takes a token from every bucket or from none, and returns how long to wait before the call.
func (b *Budget) reserve(now time.Time, caller *reconcile, service, operation string) (time.Duration, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	ids := bucketsOf(service, operation)
	urgency := caller.urgencyIn(ids)
	var wait time.Duration
	for _, id := range ids {
		k := b.bucket(id)
		needed := 1.0
		if urgency == Background {
			needed += float64(k.Burst() * 3 / 4)
		}
		interval := k.interval()
		delay := time.Duration((needed - k.TokensAt(now)) * float64(interval))
		if longest := urgency.longestWait(isRead(operation), interval); delay > longest {
			turn := now.Add(delay - longest/2)
			if next := k.lastTurn[urgency].Add(interval); next.After(turn) {
				turn = next
			}
			k.lastTurn[urgency] = turn
			return 0, &PostponedError{Until: turn}
		}
		// Hundreds of periodic checks may be queued. If each one that got through reset the queue, the rest would be
		// retried again and again.
		if delay <= 0 && (urgency != Background || k.TokensAt(now) >= float64(k.Burst())) {
			delete(k.lastTurn, urgency)
		}
		wait = max(wait, delay)
	}
	for _, id := range ids {
		b.bucket(id).ReserveN(now, 1)
	}
	caller.admitTo(ids)
	return wait, nil
}

// reserveInLine is reserve for an object's write, which leaves the tokens of its scarcest bucket to those who came first.
func (b *Budget) reserveInLine(now time.Time, claim turns.Claim, caller *reconcile, service, operation string) (time.Duration, error) {
	ids := bucketsOf(service, operation)
	if len(ids) == 0 || isRead(operation) || caller.urgency != Normal {
		return b.reserve(now, caller, service, operation)
	}
	b.mu.Lock()
	k := b.bucket(ids[0])
	turn, putOff := k.line.Join(now, claim, turns.Bucket{Tokens: k.TokensAt(now), Burst: k.Burst(), Interval: k.interval()}, Normal.longestWait(false, 0))
	b.mu.Unlock()
	if putOff {
		return 0, &PostponedError{Until: turn}
	}
	wait, err := b.reserve(now, caller, service, operation)
	if err == nil {
		b.mu.Lock()
		defer b.mu.Unlock()
		k.line.Served(claim)
	}
	return wait, err
}

// adapt halves the rate when AWS throttles, which shows that others use more than was left to them, and raises it again
// step by step.
func (b *Budget) adapt(now time.Time, ids []bucketID, throttled bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, id := range ids {
		k := b.bucket(id)
		if throttled {
			k.ReserveN(now, max(0, int(k.TokensAt(now))))
			k.SetLimitAt(now, max(k.Limit()/2, k.full/8))
		} else if k.Limit() < k.full {
			k.SetLimitAt(now, min(k.Limit()+k.full/16, k.full))
		}
	}
}
