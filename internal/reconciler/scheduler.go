package reconciler

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync"
	"time"

	ctrl "sigs.k8s.io/controller-runtime"

	"example.com/ballast/v3/internal/cpu"
	"example.com/ballast/v3/internal/progress"
)

const (
	// patience is how long a worker waits for a reconcile, and how long a reconcile may go without progress before it
	// counts as stuck. It is divided among those that are stuck, so that a thousand more cost little more than ten.
	patience = time.Second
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
	// limit is how many reconciles an account runs at once, and turns how many checks all accounts do.
	limit, turns int

	mu     sync.Mutex
	jobs   map[ctrl.Request]*job
	shares map[place]*share
	stuck  int
	// active counts the reconciles that have a goroutine and may write. None begins once stopped is set.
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
	// needsCore keeps the turn from running out.
	needsCore bool
	// inCheck is true while it runs a periodic check, and usesAWS once it has reported progress. Such a job is replaced when
	// its object is edited: it writes nothing, and may be waiting for its account's lists.
	inCheck, usesAWS, replaced bool

	result ctrl.Result
	err    error
}

// Start returns once the manager is stopping and every reconcile that may write has ended. The manager keeps its lease until
// then, whereas the controller waits only for its workers.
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
	s.active.Add(1)
	go func(urgent bool) {
		if !urgent {
			cpu.MakeWay()
		}
		j.run()
	}(j.urgent)
	return true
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

func (s *scheduler) noteProgress(j *job, pause time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if j.usesAWS = true; j.state != finished {
		s.move(j, running)
		j.watchdog.Reset(pause + s.patienceWith(j))
	}
	if needsCore := pause == progress.ForCore; j.inCheck && needsCore != j.needsCore {
		j.needsCore = needsCore
		s.giveTurn(j)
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
	if !j.inCheck {
		s.active.Done()
	}
	j.inCheck = false
	close(j.done)
	s.mu.Unlock()
	if uncollected {
		s.collect(j.request)
	}
}
