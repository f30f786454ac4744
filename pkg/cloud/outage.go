package cloud

import (
	"context"
	"errors"
	"fmt"
	"net"
	"time"
)

// trialInterval is how often a request is let through to a call that has timed out, until one is answered. The others
// fail at once, so that the rest of their reconciles goes on.
const trialInterval = time.Second

// call is an operation of a service. One can hang while the others work.
type call struct{ service, operation string }

// admit refuses a request to a call that is not answering.
func (b *Budget) admit(now time.Time, c call) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	lastTrial, out := b.outages[c]
	if !out {
		return nil
	}
	if now.Sub(lastTrial) < trialInterval {
		return fmt.Errorf("%s is not answering in this account and region", c.service)
	}
	b.outages[c] = now
	return nil
}

// noteResult starts or ends an outage. A request that our own deadline or shutdown ended says nothing about AWS.
func (b *Budget) noteResult(ctx context.Context, now time.Time, c call, err error) {
	if deadline, set := ctx.Deadline(); err != nil && (ctx.Err() != nil || set && !now.Before(deadline)) {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if network, failed := errors.AsType[net.Error](err); !failed || !network.Timeout() {
		delete(b.outages, c)
	} else if _, out := b.outages[c]; !out {
		b.outages[c] = now
	}
}
