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
	// dearMemory is the size of the process, without the program's own pages, from which memory is dearer than CPU time.
	dearMemory = 1400 << 20
)

// settings are the collector's.
type settings struct {
	// percent is how much the heap may grow before the next collection.
	percent int
	// limit brings that collection forward. Unlike percent, it counts stacks and fragmentation too.
	limit int64
}

// Pace collects garbage sooner than Go would, unless GOGC is set. The heap is mostly caches that last, and Go's
// default would double it. A memory limit that is already set stays the upper bound.
func Pace(ctx context.Context) {
	if os.Getenv("GOGC") != "" {
		return
	}
	live, bound := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}, debug.SetMemoryLimit(-1)
	var current settings
	wait.UntilWithContext(ctx, func(context.Context) {
		metrics.Read(live)
		if wanted := settingsFor(int64(live[0].Value.Uint64()), bound); wanted != current { // setting them stops the world
			debug.SetGCPercent(wanted.percent)
			debug.SetMemoryLimit(wanted.limit)
			current = wanted
		}
	}, time.Second)
}

// settingsFor leaves a heap of any size room to grow, or the collector would never rest.
func settingsFor(live, bound int64) settings {
	s := settings{percent: 50, limit: min(max(dearMemory, live+live/2), bound)}
	if live < smallHeap {
		s.percent = 25
	}
	return s
}
