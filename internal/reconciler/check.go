package reconciler

import (
	"context"
	"time"

	"github.com/go-logr/logr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/metrics"
)

// periodicCheck reports false if a full reconcile has to follow now.
func (l *Loop) periodicCheck(ctx context.Context, key client.ObjectKey) (_ ctrl.Result, ended bool) {
	metrics.Reconciles.WithLabelValues(l.name, "check").Inc()
	markCheck(ctx, true)
	began := l.Clock.Now()
	outcome, nothingToDo := l.check(ctx, key)
	if !markCheck(ctx, false) {
		return ctrl.Result{}, true
	}
	_, timedOutBefore := l.timedOut.LoadAndDelete(key)
	switch took := l.Clock.Since(began); {
	case nothingToDo:
		return l.requeue(key, outcome, handler.LowPriority), true
	case took >= AWSDeadline && !timedOutBefore:
		// It may have waited for this manager's own CPU, which full reconciles would load further. What it has listed is kept.
		l.timedOut.Store(key, true)
		return ctrl.Result{RequeueAfter: time.Second, Priority: new(handler.LowPriority)}, true
	case took > reconcileDeadline-AWSDeadline: // too little is left for a full reconcile
		Enqueue(l, key)
		return ctrl.Result{}, true
	}
	return ctrl.Result{}, false
}

// check runs the reconciler as a periodic check. It reports false if that wanted a write, or met anything to wait for.
func (l *Loop) check(ctx context.Context, key client.ObjectKey) (outcome Outcome, nothingToDo bool) {
	wanted := false
	ctx = logr.NewContext(cloud.WithUrgency(ctx, cloud.Background), logr.Discard())
	outcome, err := l.build(l.forPeriodicCheck(func() { wanted = true })).Reconcile(ctx, key)
	if err == nil && outcome.Report != nil {
		if _, interrupted := outcome.Report.Interrupted(); interrupted {
			return outcome, true // so far: it goes on when the account has room
		}
	}
	return outcome, err == nil && !wanted && outcome.settled()
}
