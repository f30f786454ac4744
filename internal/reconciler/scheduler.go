package reconciler

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync"
	"time"

	ctrl "sigs.k8s.io/controller-runtime"

	"example.com/ballast/v3/internal/progress"
)

const (
	// patience is how long a worker waits for a reconcile, and how long a reconcile may go without progress before it
	// counts as stuck. It is divided among those that are stuck, so that a thousand more cost little more than ten.
	patience = time.Second
	// maxStuckForChecks keeps all periodic checks of an account from piling up behind one slow read.
	maxStuckForChecks = 50
	// checkTurn is how long a periodic check holds up the next of any account. One that takes longer is waiting for AWS.
	checkTurn = 100 * time.Millisecond
	// checkPatience is longer, since an account's checks all wait for its lists, and more of them would only take memory.
	checkPatience = 10 * time.Second
)

// scheduler stands between a controller's workers and its loop, so that no account can occupy them. Each reconcile has a
// goroutine of its own, and a worker waits for it only briefly. An account runs a limited number at once in each region,
// not counting those that are stuck, and the rest wait in its own queue. Periodic checks are mostly computation, so the accounts
// take turns with them: with thousands at once, every step of an urgent reconcile would wait for a core.
type scheduler struct {
	reconcile func(context.Context, ctrl.Request) (ctrl.Result, error)
	placeOf   func(context.Context, ctrl.Request) place
	// pending says whether Kubernetes has changed since the last reconcile began, and whether only a check is due.
	pending func(ctrl.Request) (woken, onlyCheck bool)
	// collect has a worker come back for the result of a reconcile that none waited for.
	collect func(ctrl.Request)
	limit   int

	mu     sync.Mutex
	jobs   map[ctrl.Request]*job
	shares map[place]*share
	stuck  int
	// active counts the reconciles that have a goroutine. None gets one once stopped is set.
	active  sync.WaitGroup
	stopped bool
	// line has the shares whose next check waits for a turn, and checking counts the turns that are taken.
	line     []*share
	checking int
}

// place is an account in a region. An identity stands for its account until that is known.
type place struct{ account, region string }

// share is what one place has of a controller.
type share struct {
	place          place
	running, stuck int
	// A job can be in both queues, since an edit makes a check urgent.
	urgent, checks []*job
	inLine         bool
}

type jobState int

const (
	queued jobState = iota
	running
	stuck
	finished
)

// job is one reconcile, from the request until a worker has returned its result.
type job struct {
	request ctrl.Request
	run     func()
	share   *share
	state   jobState
	urgent  bool
	// awaited is true while a worker waits for done.
	awaited  bool
	done     chan struct{}
	watchdog *time.Timer
	// turn is set while the job has one.
	turn *time.Timer
	// inCheck is true while it runs a periodic check, and usesAWS once it has reported progress. Such a job is replaced when
	// its object is edited: it writes nothing, and may be waiting for its account's lists.
	inCheck, usesAWS, replaced bool

	result ctrl.Result
	err    error
}

// Start returns once the manager is stopping and every reconcile has ended. The manager keeps its lease until then,
// whereas the controller waits only for its workers.
func (s *scheduler) Start(ctx context.Context) error {
	<-ctx.Done()
	s.mu.Lock()
	s.stopped = true
	s.mu.Unlock()
	s.active.Wait()
	return nil
}

// Reconcile returns an empty result for a reconcile that has not ended. The object is queued again when it has.
func (s *scheduler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	j, wait := s.submit(ctx, request, s.placeOf(ctx, request))
	if wait > 0 {
		select {
		case <-j.done:
		case <-time.After(wait):
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if j.awaited = false; j.state != finished {
		return ctrl.Result{}, nil
	}
	delete(s.jobs, request)
	return j.result, j.err
}

// submit returns the object's job, and how long to wait for it. An object never has two that may write.
func (s *scheduler) submit(ctx context.Context, request ctrl.Request, at place) (*job, time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	woken, onlyCheck := s.pending(request)
	j := s.jobs[request]
	if j != nil && woken && j.inCheck && j.usesAWS {
		j.replaced = true
	}
	if j == nil || j.replaced || j.state == finished && j.err == nil && woken {
		if s.shares[at] == nil {
			s.shares[at] = &share{place: at}
		}
		j = &job{request: request, share: s.shares[at], done: make(chan struct{})}
		j.run = func() { s.run(ctx, j) }
		s.jobs[request] = j
		if onlyCheck {
			j.share.checks = append(j.share.checks, j)
		}
	}
	if j.state != queued {
		return j, 0
	}
	if !onlyCheck && !j.urgent {
		j.urgent, j.share.urgent = true, append(j.share.urgent, j)
	}
	if s.startQueued(j.share); j.state == queued {
		return j, 0
	}
	if j.awaited = true; !j.urgent {
		return j, checkTurn
	}
	return j, patience / time.Duration(1+s.stuck)
}

func (s *scheduler) startQueued(sh *share) {
	for sh.running < s.limit && len(sh.urgent) > 0 {
		s.start(next(&sh.urgent))
	}
	s.joinLine(sh)
	s.startChecks()
}

// mayCheck keeps half of a share free for urgent work.
func (s *scheduler) mayCheck(sh *share) bool {
	return len(sh.checks) > 0 && 2*sh.running < s.limit && sh.stuck < maxStuckForChecks
}

// joinLine forgets a share that has nothing left to do.
func (s *scheduler) joinLine(sh *share) {
	switch {
	case sh.inLine:
	case s.mayCheck(sh):
		sh.inLine, s.line = true, append(s.line, sh)
	case sh.running+sh.stuck == 0:
		delete(s.shares, sh.place)
	}
}

func (s *scheduler) startChecks() {
	for s.checking < s.limit && len(s.line) > 0 {
		sh := next(&s.line)
		if sh.inLine = false; s.mayCheck(sh) {
			if j := next(&sh.checks); s.start(j) {
				s.checking++
				j.turn = time.AfterFunc(checkTurn, func() { s.noteSlow(j) })
			}
		}
		s.joinLine(sh)
	}
}

func next[T any](queue *[]*T) *T {
	first := (*queue)[0]
	(*queue)[0], *queue = nil, (*queue)[1:]
	return first
}

// start is false for a job that has already left by its other queue, and once the manager is stopping.
func (s *scheduler) start(j *job) bool {
	if j.state != queued || s.stopped {
		return false
	}
	s.move(j, running)
	j.watchdog = time.AfterFunc(s.patienceWith(j), func() { s.noteStuck(j) })
	s.active.Go(j.run)
	return true
}

func (s *scheduler) noteSlow(j *job) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.endTurn(j)
	s.startChecks()
}

func (s *scheduler) endTurn(j *job) {
	if j.turn != nil {
		j.turn.Stop()
		j.turn = nil
		s.checking--
	}
}

func (s *scheduler) patienceWith(j *job) time.Duration {
	if !j.urgent && s.limit > 1 { // or it would leave no room for urgent work
		return checkPatience
	}
	return patience / time.Duration(1+j.share.stuck)
}

// move changes a job's state, and the counts with it.
func (s *scheduler) move(j *job, to jobState) {
	count := func(n int) {
		switch j.state {
		case running:
			j.share.running += n
		case stuck:
			j.share.stuck += n
			s.stuck += n
		case queued, finished:
		}
	}
	count(-1)
	j.state = to
	count(1)
}

func (s *scheduler) run(ctx context.Context, j *job) {
	ctx, cancel := context.WithTimeout(progress.Watch(ctx, func(pause time.Duration) { s.noteProgress(j, pause) }), reconcileDeadline)
	defer cancel()
	defer s.finish(j)
	defer func() {
		if cause := recover(); cause != nil { // the controller recovers only its own goroutines
			j.err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	j.result, j.err = s.reconcile(context.WithValue(ctx, checkKey{}, func(inCheck bool) bool { return s.noteCheck(j, inCheck) }), j.request)
}

type checkKey struct{}

// markCheck tells the scheduler, if there is one, that a periodic check begins or has ended. It reports false if another
// reconcile of the object has taken this one's place.
func markCheck(ctx context.Context, inCheck bool) (current bool) {
	note, scheduled := ctx.Value(checkKey{}).(func(bool) bool)
	return !scheduled || note(inCheck)
}

func (s *scheduler) noteCheck(j *job, inCheck bool) (current bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	j.inCheck = inCheck
	return !j.replaced
}

func (s *scheduler) noteProgress(j *job, pause time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if j.usesAWS = true; j.state != finished {
		s.move(j, running)
		j.watchdog.Reset(pause + s.patienceWith(j))
	}
}

func (s *scheduler) noteStuck(j *job) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if j.state == running {
		s.move(j, stuck)
		s.startQueued(j.share)
	}
}

func (s *scheduler) finish(j *job) {
	s.mu.Lock()
	j.watchdog.Stop()
	s.endTurn(j)
	s.move(j, finished)
	s.startQueued(j.share)
	uncollected := !j.awaited && !j.replaced
	j.inCheck = false // after a panic
	close(j.done)
	s.mu.Unlock()
	if uncollected {
		s.collect(j.request)
	}
}
