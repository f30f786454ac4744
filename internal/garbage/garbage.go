// Package garbage paces the garbage collector.
package garbage

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

const (
	// smallHeap is the size up to which a collection takes a few milliseconds.
	smallHeap = 32 << 20
	// largeHeap is the size from which memory is dearer than CPU time.
	largeHeap = 1 << 30
)

// Pace collects garbage sooner than Go would, unless GOGC is set. The heap is mostly caches that last, and Go's
// default would double it.
func Pace(ctx context.Context) {
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	current := 0
	wait.UntilWithContext(ctx, func(context.Context) {
		metrics.Read(live)
		if percent := growth(int64(live[0].Value.Uint64())); percent != current { // setting it stops the world
			debug.SetGCPercent(percent)
			current = percent
		}
	}, time.Second)
}

// growth returns by how many percent a heap may grow before the next collection.
func growth(live int64) int {
	if live < smallHeap {
		return 25
	}
	return int(min(max(100*(largeHeap-live)/live, 20), 50))
}
