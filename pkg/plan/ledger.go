package plan

import (
	"slices"
	"sync"
	"time"

	"k8s.io/utils/clock"

	"example.com/ballast/v3/pkg/cloud"
)

const (
	// DefaultReadLag is how long Ballast allows by default for a new resource to show in AWS's lists.
	DefaultReadLag = 20 * time.Second
	// longestReadLag is AWS's own bound. It is waited out only for a create that is known to have worked.
	longestReadLag = 5 * time.Minute
)

// Ledger remembers guarded creates, so that a read that lags does not lead to a duplicate. It lives in memory: a
// duplicate made across a restart is found by its tags and removed.
type Ledger struct {
	clock   clock.PassiveClock
	readLag time.Duration

	mu      sync.Mutex
	entries map[string]map[changeKey]entry // by object, then by change
	// lastCreate is when each object last tried a create, guarded or not, that may have worked.
	lastCreate map[string]time.Time
	// began is when this manager began to reconcile, or zero if no other can have come before it.
	began time.Time
}

type entry struct {
	part    Part
	at      time.Time
	attempt string
	err     error
	made    bool // AWS said that it exists
	seen    bool // and a read has shown it since
}

// NewLedger returns an empty ledger.
func NewLedger(clock clock.PassiveClock, readLag time.Duration) *Ledger {
	return &Ledger{clock: clock, readLag: readLag, entries: map[string]map[changeKey]entry{}, lastCreate: map[string]time.Time{}}
}

// Settled reports whether reads now show whatever was created up to that time.
func (l *Ledger) Settled(since time.Time) bool { return l.clock.Since(since) >= l.readLag }

// Begin records that this manager reconciles from now on. Only the first call counts.
func (l *Ledger) Begin() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.began.IsZero() {
		l.began = l.clock.Now()
	}
}

// CaughtUp reports whether reads now show all that was ever created for a deleted object. The read lag counts from the
// deletion, from the object's last create, and from Begin, since the manager before may have created something at its end.
func (l *Ledger) CaughtUp(object string, deleted time.Time) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.Settled(deleted) && l.Settled(l.lastCreate[object]) && l.Settled(l.began)
}

func (l *Ledger) noteCreate(object string, err error) {
	if cloud.WasRefused(err) && !cloud.IsDuplicate(err) {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.lastCreate[object] = l.clock.Now()
}

// Forget drops what is remembered for a deleted object.
func (l *Ledger) Forget(object string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.entries, object)
	delete(l.lastCreate, object)
}

// admit reports whether a create may be tried now, and as which attempt.
func (l *Ledger) admit(object string, change Change) (attempt string, ok bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	last, tried := l.entries[object][change.key()]
	switch {
	case !tried:
		return "", true
	case !l.Settled(last.at), last.made && !last.seen && l.clock.Since(last.at) < longestReadLag:
		return "", false
	case last.made:
		return last.at.UTC().Format(time.RFC3339Nano), true
	default:
		return last.attempt, true
	}
}

// failure returns the error that keeps a create from being tried again, if there is one.
func (l *Ledger) failure(object string, change Change) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if last := l.entries[object][change.key()]; !last.made {
		return last.err
	}
	return nil
}

func (l *Ledger) record(object string, change Change, attempt string, err error) {
	made := err == nil || cloud.IsDuplicate(err)
	if !made && cloud.WasRefused(err) {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.entries[object] == nil {
		l.entries[object] = map[changeKey]entry{}
	}
	l.entries[object][change.key()] = entry{part: change.Part, at: l.clock.Now(), attempt: attempt, err: err, made: made}
}

// confirm marks the creates that a plan for these parts no longer asks for.
func (l *Ledger) confirm(object string, parts []Part, p Plan) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for key, last := range l.entries[object] {
		if last.seen || !slices.Contains(parts, last.part) {
			continue
		}
		if !slices.ContainsFunc(p.Changes, func(c Change) bool { return c.key() == key }) {
			last.made, last.seen = true, true
			l.entries[object][key] = last
		}
	}
}
