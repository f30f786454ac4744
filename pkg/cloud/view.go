package cloud

import (
	"hash/maphash"
	"maps"
	"sync"
	"time"

	"k8s.io/utils/clock"

	"example.com/ballast/v3/internal/compact"
)

// lifetime is how long a view keeps what it has read.
type lifetime int

const (
	// forPoll lasts one poll interval, so that one read serves all objects that are waiting.
	forPoll lifetime = iota
	// forPoolPeriod lasts until the next check of machine pools.
	forPoolPeriod
	// forSyncPeriod lasts until the sync period ends, so one read serves every object's check.
	forSyncPeriod
	// forManyPeriods is for what seldom drifts and costs a call for each resource. It lasts 8 to 16 sync periods, spread
	// so that the reads of many clusters are not all due together.
	forManyPeriods
	// forDozensOfPeriods is for the attributes that every cluster has. It lasts 40 to 60 sync periods, spread likewise.
	forDozensOfPeriods
	// whileUsed is for what a periodic check must not pay for. Only a fresh read replaces it.
	whileUsed
)

// PollInterval is the least time between two polls of an object. A poll sees nothing older.
const PollInterval = 2 * time.Second

// PoolPeriod is how often machine pools are checked. AWS changes them by itself, and their join tokens expire in minutes.
func PoolPeriod(syncPeriod time.Duration) time.Duration { return min(syncPeriod, time.Minute) }

// view caches what one identity has recently read in one region. It may only be used to conclude that there is nothing to
// do.
type view struct {
	clock      clock.PassiveClock
	syncPeriod time.Duration
	seed       maphash.Seed

	mu      sync.Mutex
	entries map[string]*entry
	swept   time.Time

	elbv2Tags, classicTags tagsView
	watchedNATs            watchedNATs
}

type entry struct {
	mu      sync.Mutex // locked during the read, so that concurrent callers share it
	value   any
	expires time.Time
	// dropAt is when the entry may be removed. The view's mutex guards it.
	dropAt time.Time
}

// ShareReads gives the clients a view for their periodic checks and polls.
func (c *Clients) ShareReads(clock clock.PassiveClock, syncPeriod time.Duration) *Clients {
	c.view = &view{clock: clock, syncPeriod: syncPeriod, seed: maphash.MakeSeed(), entries: map[string]*entry{}}
	return c
}

// Shared returns a Reader that answers from the view. No write may be planned from it.
func (c *Clients) Shared() Reader { return Reader{clients: c, shared: c.view != nil} }

func (v *view) expiry(key string, life lifetime) time.Time {
	now := v.clock.Now()
	switch life {
	case forPoll:
		return now.Add(PollInterval)
	case forPoolPeriod:
		return now.Truncate(PoolPeriod(v.syncPeriod)).Add(PoolPeriod(v.syncPeriod))
	case forSyncPeriod:
		return now.Truncate(v.syncPeriod).Add(v.syncPeriod)
	case forDozensOfPeriods:
		return now.Truncate(v.syncPeriod).Add(time.Duration(40+maphash.String(v.seed, key)%21) * v.syncPeriod)
	default:
		return now.Truncate(v.syncPeriod).Add(time.Duration(8+maphash.String(v.seed, key)%9) * v.syncPeriod)
	}
}

func (v *view) entry(key string, expires time.Time) *entry {
	v.mu.Lock()
	defer v.mu.Unlock()
	if now := v.clock.Now(); now.Sub(v.swept) > v.syncPeriod {
		v.swept = now
		maps.DeleteFunc(v.entries, func(_ string, e *entry) bool { return now.After(e.dropAt) })
	}
	if v.entries[key] == nil {
		v.entries[key] = &entry{}
	}
	v.entries[key].dropAt = expires
	return v.entries[key]
}

// cached answers a shared Reader from the view. A fresh Reader always calls AWS, and updates the long-lived entries:
// otherwise the periodic checks would go on seeing the state before a write.
func cached[T any](r Reader, key string, life lifetime, read func() (T, error)) (T, error) {
	v := r.clients.view
	if v == nil || !r.shared && life < forManyPeriods {
		return read()
	}
	expires := v.expiry(key, life)
	e := v.entry(key, expires)
	e.mu.Lock()
	defer e.mu.Unlock()
	if known, ok := e.value.(T); ok && r.shared && (life == whileUsed || v.clock.Now().Before(e.expires)) {
		return known, nil
	}
	e.value = nil
	value, err := read()
	if err == nil {
		e.value, e.expires = compact.Of(value), expires
	}
	return value, err
}
