package reconciler

import (
	"context"
	"reflect"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"

	"example.com/ballast/v3/internal/reads"
	"example.com/ballast/v3/pkg/kube"
	"example.com/ballast/v3/pkg/metrics"
	"example.com/ballast/v3/pkg/plan"
)

// ownWriteTime is how soon a write to an object has to wake it, for the reads before that write to be of use.
const ownWriteTime = 10 * time.Second

// ownWrite is a reconcile that left nothing to do, and wrote to the spec, as when it publishes the endpoint. That wakes
// the object once more.
type ownWrite struct {
	// object is as that reconcile stored it.
	object kube.Object
	reads  *reads.Kept
	at     time.Time
}

// asOwnWrite returns nil for any other reconcile.
func (r *Run[T, Owner]) asOwnWrite(outcome Outcome) *ownWrite {
	spec := func(object T) any { return reflect.ValueOf(object).Elem().FieldByName("Spec").Interface() }
	if r.reads == nil || !outcome.settled() || r.Report.Has(plan.Dependent) || equality.Semantic.DeepEqual(spec(r.before), spec(r.Object)) {
		return nil
	}
	stored := kube.Copy(r.Object)
	stored.SetGeneration(stored.GetGeneration() + 1)
	return &ownWrite{stored, r.reads, r.Clock.Now()}
}

func (l *Loop) rememberOwnWrite(key client.ObjectKey, w *ownWrite) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if w != nil {
		l.ownWrites[key] = w
	}
}

// takeOwnWrite returns the reads of the object's last reconcile, if that has just written to it and nobody else has since.
// A sign of an outage always leads to fresh reads.
func (l *Loop) takeOwnWrite(ctx context.Context, key client.ObjectKey) *reads.Kept {
	l.mu.Lock()
	w := l.ownWrites[key]
	delete(l.ownWrites, key)
	l.mu.Unlock()
	if _, drifted := l.drifted.Load(key); drifted || w == nil || l.Clock.Since(w.at) > ownWriteTime {
		return nil
	}
	live, _ := reflect.TypeAssert[client.Object](reflect.New(reflect.TypeOf(w.object).Elem()))
	if l.Store.Live.Get(ctx, key, live) != nil || WhenEdited().Update(event.UpdateEvent{ObjectOld: w.object, ObjectNew: live}) {
		return nil
	}
	return w.reads
}

// checkOwnWrite is a check like the periodic one, and so can only conclude that there is nothing to do.
func (l *Loop) checkOwnWrite(ctx context.Context, key client.ObjectKey, earlier *reads.Kept) (outcome Outcome, nothingToDo bool) {
	metrics.Reconciles.WithLabelValues(l.name, "check").Inc()
	wanted := false
	shared := l.forPeriodicCheck(func() { wanted = true }).afterOwnWrite(l.Store.Live, earlier)
	outcome, err := l.build(shared).Reconcile(logr.NewContext(ctx, logr.Discard()), key)
	return outcome, err == nil && !wanted && outcome.settled()
}
