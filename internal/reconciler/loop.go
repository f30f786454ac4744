package reconciler

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/ballast/v3/internal/reads"
	"example.com/ballast/v3/pkg/kube"
	"example.com/ballast/v3/pkg/metrics"
	"example.com/ballast/v3/pkg/plan"
)

// Reconciler reconciles an object once. It keeps nothing from one reconcile to the next.
type Reconciler interface {
	Reconcile(ctx context.Context, key client.ObjectKey) (Outcome, error)
}

// Outcome is how a reconcile ended. The zero value means that the object is gone or is not ours, and is not requeued.
type Outcome struct {
	Report *plan.Report
	// Deadline, if set, is the latest time for the next reconcile. It counts after an error too.
	Deadline time.Time

	revision string
	// missingSecret is a Secret in the object's namespace that it waits for.
	missingSecret string
	// checkAt, if set, is the latest time for the next periodic check.
	checkAt time.Time
	// reads are what a reconcile that follows a poll need not read again.
	reads    *reads.Kept
	ownWrite *ownWrite
}

func (o Outcome) failing() bool { return o.Report != nil && o.Report.Has(plan.Blocked) }

func (o Outcome) settled() bool {
	if o.Report == nil {
		return true
	}
	_, interrupted := o.Report.Interrupted()
	return !interrupted && !o.Report.Has(plan.Waiting) && !o.failing() && o.Deadline.IsZero()
}

// Loop runs a reconciler no more than it has to. A change in Kubernetes gets a full reconcile. Otherwise a waiting
// object is polled and a settled one is checked against the shared view, and a full reconcile follows only if that
// finds something.
type Loop struct {
	Shared
	name    string
	build   func(Shared) Reconciler
	watches []Watch
	pacer   kube.Pacer
	// add and drifted are Enqueue's.
	add     atomic.Pointer[func(ctrl.Request)]
	drifted sync.Map
	due     dueTimes
	// timedOut has the objects whose last check ran out of time.
	timedOut sync.Map

	mu    sync.Mutex
	woken map[client.ObjectKey]bool
	// unsettled has the last full reconcile of each object that needs another.
	unsettled map[client.ObjectKey]lastReconcile
	// retryBy has the deadline of each object whose last reconcile ended in an error.
	retryBy map[client.ObjectKey]time.Time
	// ownWrites are kept until the reconcile that each of them causes.
	ownWrites map[client.ObjectKey]*ownWrite
}

type lastReconcile struct {
	Outcome
	at, retryAt time.Time
}

// NewLoop returns the loop of a kind. build makes its reconciler anew each time. The first watch is on the kind itself.
func NewLoop(name string, shared Shared, build func(Shared) Reconciler, watches ...Watch) *Loop {
	if shared.Failures == nil {
		shared.Failures = &Failures{}
	}
	return &Loop{
		Shared: shared, name: name, build: build, watches: watches, pacer: kube.Pacer{Clock: shared.Clock},
		woken: map[client.ObjectKey]bool{}, unsettled: map[client.ObjectKey]lastReconcile{}, retryBy: map[client.ObjectKey]time.Time{},
		ownWrites: map[client.ObjectKey]*ownWrite{},
	}
}

// Wake makes an object's next reconcile a full one.
func (l *Loop) Wake(key client.ObjectKey) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.woken[key] = true
}

// Reconcile checks, polls or reconciles an object, and says when to requeue it.
func (l *Loop) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	key, shared := request.NamespacedName, l.Shared
	last, unsettled, woken := l.recall(key)
	switch earlier := l.takeOwnWrite(ctx, key); {
	case l.mode().kind == dryRun:
	case woken && earlier != nil:
		if outcome, nothingToDo := l.checkOwnWrite(ctx, key, earlier); nothingToDo {
			return l.requeue(key, outcome, 0), nil
		}
	case woken:
	case !unsettled:
		if result, ended := l.periodicCheck(ctx, key); ended {
			return result, nil
		}
		shared.Mode.kind = repairDrift
	case l.secretStillMissing(ctx, key, last):
		return ctrl.Result{RequeueAfter: min(secretPollInterval, last.retryAt.Sub(l.Clock.Now())), Priority: new(0)}, nil
	case l.mayPoll(last):
		metrics.Reconciles.WithLabelValues(l.name, "poll").Inc()
		if l.stillWaiting(ctx, last) {
			return l.requeue(key, last.Outcome, 0), nil
		}
		shared.Mode.earlier = last.reads
	}

	metrics.Reconciles.WithLabelValues(l.name, "fresh").Inc()
	if _, drifted := l.drifted.LoadAndDelete(key); drifted {
		shared.Mode.kind = repairDrift
	}
	outcome, err := l.build(shared).Reconcile(ctx, key)
	if err != nil {
		l.Wake(key)
		l.limitBackoff(key, outcome)
		if apierrors.IsConflict(err) {
			return ctrl.Result{RequeueAfter: 100 * time.Millisecond, Priority: new(0)}, nil
		}
		return ctrl.Result{}, err
	}
	l.rememberOwnWrite(key, outcome.ownWrite)
	result := l.requeue(key, outcome, 0)
	l.remember(key, lastReconcile{Outcome: outcome, at: l.Clock.Now(), retryAt: l.Clock.Now().Add(result.RequeueAfter)})
	if outcome.missingSecret != "" && !outcome.settled() {
		result.RequeueAfter = min(result.RequeueAfter, secretPollInterval)
	}
	return result, nil
}

// pending says what an object's next reconcile is for, and leaves that as it is.
func (l *Loop) pending(request ctrl.Request) (woken, onlyCheck bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	_, unsettled := l.unsettled[request.NamespacedName]
	woken = l.woken[request.NamespacedName]
	return woken, !woken && !unsettled
}

func (l *Loop) recall(key client.ObjectKey) (last lastReconcile, unsettled, woken bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	last, unsettled = l.unsettled[key]
	woken = l.woken[key]
	delete(l.woken, key)
	return last, unsettled, woken
}

func (l *Loop) remember(key client.ObjectKey, last lastReconcile) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.retryBy, key)
	if l.unsettled[key] = last; last.settled() {
		delete(l.unsettled, key)
	}
}
