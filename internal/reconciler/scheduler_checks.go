package reconciler

import (
	"context"
	"time"
)

const (
	// maxStuckForChecks keeps all periodic checks of an account from piling up behind one slow read.
	maxStuckForChecks = 50
	// checkTurn is how long a periodic check holds up the next of any account. One that takes longer is waiting for AWS, unless it
	// says that it waits for a core.
	checkTurn = 100 * time.Millisecond
	// fewestTurns lets 40 checks a second begin, however slowly AWS answers.
	fewestTurns = 4
	// checkPatience is longer, since an account's checks all wait for its lists, and more of them would only take memory.
	checkPatience = 10 * time.Second
)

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
	for s.checking < s.turns && len(s.line) > 0 {
		sh := next(&s.line)
		if sh.inLine = false; s.mayCheck(sh) {
			if j := next(&sh.checks); s.start(j) {
				s.giveTurn(j)
			}
		}
		s.joinLine(sh)
	}
}

// giveTurn begins a job's turn anew. A check that needs a core gets one even if none is free, so that no more join it.
func (s *scheduler) giveTurn(j *job) {
	s.endTurn(j)
	s.checking++
	j.turn = time.AfterFunc(checkTurn, func() { s.noteSlow(j) })
}

func (s *scheduler) noteSlow(j *job) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !j.needsCore {
		s.endTurn(j)
		s.startChecks()
	}
}

func (s *scheduler) endTurn(j *job) {
	if j.turn != nil {
		j.turn.Stop()
		j.turn = nil
		s.checking--
	}
}

type checkKey struct{}

// markCheck tells the scheduler, if there is one, that a periodic check begins or has ended. It reports false if another
// reconcile of the object has taken this one's place, or the manager is stopping.
func markCheck(ctx context.Context, inCheck bool) (current bool) {
	note, scheduled := ctx.Value(checkKey{}).(func(bool) bool)
	return !scheduled || note(inCheck)
}

func (s *scheduler) noteCheck(j *job, inCheck bool) (current bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case inCheck:
		s.active.Done()
	case j.replaced || s.stopped:
		return false
	default:
		s.active.Add(1)
	}
	j.inCheck = inCheck
	return true
}
