// Package progress lets the calls of a reconcile show that it is not stuck.
package progress

import (
	"context"
	"time"
)

// ForCore is the pause of work that waits for CPU time, or is using it. It is longer than any reconcile.
const ForCore = time.Hour

type key struct{}

// Watch returns a context whose calls report to a function, which may be called from any goroutine and at any later time.
func Watch(ctx context.Context, report func(pause time.Duration)) context.Context {
	return context.WithValue(ctx, key{}, report)
}

// Report says that the work goes on, after a pause of its own choosing.
func Report(ctx context.Context, pause time.Duration) {
	if report, watched := ctx.Value(key{}).(func(time.Duration)); watched {
		report(pause)
	}
}
