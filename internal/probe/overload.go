package probe

import (
	"context"
	"runtime"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

// A manager that lacks CPU time cannot finish its handshakes in time. Taking that for outages would add retries and
// reconciles to its load, and it would never recover.
const (
	tick = 200 * time.Millisecond
	// longestDelay is how late a tick may be on a manager that has CPU time to spare.
	longestDelay = 200 * time.Millisecond
	// excusingDelay is how much overload during a connection makes its timeout meaningless.
	excusingDelay = time.Second
)

// Start probes until the context ends. A manager runs it only while it has the lease.
func (p *Prober) Start(ctx context.Context) error {
	last := p.clock.Now()
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		runtime.Gosched() // its timer has put this goroutine ahead of all that wait for a core
		if passed := p.clock.Since(last); passed > tick+longestDelay {
			p.postpone(passed)
		} else {
			p.Step(ctx)
		}
		last = p.clock.Now()
	}, tick)
	p.Wait()
	return nil
}

// postpone moves every connection by the time that was lost, so that they do not all follow at once.
func (p *Prober) postpone(lost time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.overloaded += lost
	for _, s := range p.clusters {
		s.due = s.due.Add(lost)
	}
}
