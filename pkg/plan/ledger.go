package plan

import (
	"cmp"
	"maps"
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
	// maxOldCreates is how many of an object's creates are remembered after reads must show them, each only to give its
	// successor a new token. It is more than a cluster has at once, whereas a pool makes versions without end.
	maxOldCreates = 128
	// abandonedAfter is how long an object is remembered that is no longer reconciled, as when its finalizer was removed.
	abandonedAfter = 24 * time.Hour
)

// Ledger remembers guarded creates, so that a read that lags does not lead to a duplicate. It lives in memory,
// so a manager that begins first waits out the lag of whatever the one before it may have created.
type Ledger struct {
	clock   clock.PassiveClock
	readLag time.Duration

	mu      sync.Mutex
	objects map[string]*history
	swept   time.Time
	// began is when this manager began to reconcile, or zero if no other can have come before it.
	began time.Time
}

// history is what is remembered of one object.
type history struct {
	guarded map[changeKey]entry
	// lastCreate is when it last tried a create, guarded or not, that may have worked.
	lastCreate time.Time
	reconciled time.Time
	// isNew is true if no earlier manager can have created anything for it.
	isNew bool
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
	return &Ledger{clock: clock, readLag: readLag, objects: map[string]*history{}}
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

// NoteNew records that no earlier manager can have created anything for an object, so that it need not wait after Begin.
func (l *Ledger) NoteNew(object string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.Settled(l.began) {
		l.remember(object).isNew = true
	}
}

// CaughtUp reports whether reads now show all that was ever created for a deleted object. The read lag counts from the
// deletion, from the object's last create, and from Begin, since the manager before may have created something at its end.
func (l *Ledger) CaughtUp(object string, deleted time.Time) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.Settled(deleted) && l.Settled(l.recall(object).lastCreate) && l.Settled(l.began)
}

func (l *Ledger) noteCreate(object string, err error) {
	if cloud.WasRefused(err) && !cloud.IsDuplicate(err) {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.remember(object).lastCreate = l.clock.Now()
}

// Forget drops what is remembered for a deleted object.
func (l *Ledger) Forget(object string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.objects, object)
}

func (l *Ledger) recall(object string) *history { return cmp.Or(l.objects[object], &history{}) }

func (l *Ledger) remember(object string) *history {
	if l.objects[object] == nil {
		l.objects[object] = &history{guarded: map[changeKey]entry{}, reconciled: l.clock.Now()}
	}
	return l.objects[object]
}

// visit records that an object still exists, and now and then drops what is no longer needed of any.
func (l *Ledger) visit(object string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	now := l.clock.Now()
	l.recall(object).reconciled = now
	if now.Sub(l.swept) < longestReadLag {
		return
	}
	l.swept = now
	shownBefore := now.Add(-max(longestReadLag, l.readLag))
	for name, h := range l.objects {
		if h.reconciled.Add(abandonedAfter).Before(shownBefore) {
			delete(l.objects, name)
		} else {
			h.trim(shownBefore)
		}
	}
}

func (h *history) trim(shownBefore time.Time) {
	if len(h.guarded) <= maxOldCreates {
		return
	}
	oldestFirst := slices.SortedFunc(maps.Keys(h.guarded), func(a, b changeKey) int { return h.guarded[a].at.Compare(h.guarded[b].at) })
	for _, key := range oldestFirst[:len(oldestFirst)-maxOldCreates] {
		if h.guarded[key].at.Before(shownBefore) {
			delete(h.guarded, key)
		}
	}
}

// admit reports whether a create may be tried now, and as which attempt.
func (l *Ledger) admit(object string, change Change) (attempt string, ok bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	last, tried := l.recall(object).guarded[change.key()]
	switch {
	case !tried:
		return "", l.Settled(l.began) || l.recall(object).isNew || change.TokenStored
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
	last := l.recall(object).guarded[change.key()]
	if _, postponed := cloud.PostponedUntil(last.err); last.made || postponed { // its turn has long come
		return nil
	}
	return last.err
}

func (l *Ledger) record(object string, change Change, attempt string, err error) {
	made := err == nil || cloud.IsDuplicate(err)
	if !made && cloud.WasRefused(err) {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.remember(object).guarded[change.key()] = entry{part: change.Part, at: l.clock.Now(), attempt: attempt, err: err, made: made}
}

// confirm marks the creates that a plan for these parts no longer asks for.
func (l *Ledger) confirm(object string, parts []Part, p Plan) {
	asked := map[changeKey]bool{}
	for _, change := range p.Changes {
		asked[change.key()] = true
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	guarded := l.recall(object).guarded
	for key, last := range guarded {
		if !last.seen && !asked[key] && slices.Contains(parts, last.part) {
			last.made, last.seen = true, true
			guarded[key] = last
		}
	}
}
