// Package cpu lets periodic checks make way for other work. Go has no priorities: on a manager that lacks CPU time, each of a
// deregistration's dozens of steps would wait behind all that is ready to run.
package cpu

import (
	"runtime"
	"runtime/metrics"
	"time"
)

const (
	pause = 5 * time.Millisecond
	// mostPauses keeps a manager that is always busy from never checking.
	mostPauses = 16
)

// MakeWay returns when few goroutines wait for a core, or after about 0.1 s.
func MakeWay() { makeWay(crowded, time.Sleep) }

func makeWay(crowded func() bool, sleep func(time.Duration)) {
	for pauses := 0; pauses < mostPauses && crowded(); pauses++ {
		sleep(pause)
	}
}

func crowded() bool {
	waiting := []metrics.Sample{{Name: "/sched/goroutines/runnable:goroutines"}}
	metrics.Read(waiting)
	return waiting[0].Value.Uint64() > 2*uint64(runtime.GOMAXPROCS(0))
}
