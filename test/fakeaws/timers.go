package fakeaws

import (
	"slices"
	"sort"
	"time"
)

type timer struct {
	at  time.Time
	run func()
}

// timers are pending state changes, earliest first.
type timers []timer

// after schedules a state change. Even with no delay, the reply to the current call still shows the earlier state.
func (s *Server) after(delay time.Duration, run func()) {
	at := s.now.Add(delay)
	i := sort.Search(len(s.timers), func(i int) bool { return s.timers[i].at.After(at) })
	s.timers = slices.Insert(s.timers, i, timer{at, run})
}

// advance runs what is due, each at its own time, so one big step of the clock equals many small ones.
func (s *Server) advance() {
	now := s.opts.Clock.Now()
	for len(s.timers) > 0 && !s.timers[0].at.After(now) {
		next := s.timers[0]
		s.timers = s.timers[1:]
		s.now = next.at
		next.run()
	}
	s.now = now
}

// watchClock keeps health checks and draining going while no call comes in.
func (s *Server) watchClock() {
	ticker := time.NewTicker(10 * time.Millisecond)
	defer ticker.Stop()
	for {
		select {
		case <-s.ctx.Done():
			return
		case <-ticker.C:
			s.locked(func() {})
		}
	}
}
