package reconciler

import (
	"slices"
	"sync"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/ballast/v3/internal/lists"
	"example.com/ballast/v3/pkg/metrics"
	"example.com/ballast/v3/pkg/plan"
)

// Failures has the parts that were blocked or stalled in each object's last reconcile or check. A condition alone does not
// tell those from a part that only has a note.
type Failures struct {
	mu    sync.Mutex
	parts map[loopObject][]plan.Part
}

type loopObject struct {
	controller string
	key        client.ObjectKey
}

// Has reports whether a controller failed on a part of an object.
func (f *Failures) Has(controller string, key client.ObjectKey, part plan.Part) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Contains(f.parts[loopObject{controller, key}], part)
}

// record takes a nil report for an object that is gone.
func (f *Failures) record(controller string, key client.ObjectKey, report *plan.Report) {
	var failed []plan.Part
	if report != nil {
		failed = lists.Filter(report.Parts(), func(part plan.Part) bool {
			blocker, _ := report.BlockerOf(part)
			return blocker.Severity >= plan.Blocked
		})
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	object := loopObject{controller, key}
	if _, was := f.parts[object]; was {
		delete(f.parts, object)
		metrics.FailingObjects.WithLabelValues(controller).Dec()
	}
	if len(failed) > 0 {
		if f.parts == nil {
			f.parts = map[loopObject][]plan.Part{}
		}
		f.parts[object] = failed
		metrics.FailingObjects.WithLabelValues(controller).Inc()
	}
}
