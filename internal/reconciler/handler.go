package reconciler

import (
	"context"

	"k8s.io/client-go/util/workqueue"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	infrav1 "example.com/ballast/v3/api/v1beta2"
)

type requestQueue = workqueue.TypedRateLimitingInterface[ctrl.Request]

// kindHandler runs all of a controller's watches on one kind, since each handler costs a buffer and two goroutines.
type kindHandler []Watch

// Create takes an object that a starting manager finds being created or deleted for a change. The others get a periodic
// check, and in a large fleet it would wait for minutes among them.
func (h kindHandler) Create(ctx context.Context, e event.CreateEvent, queue requestQueue) {
	switch e.Object.(type) {
	case *clusterv1.Machine, *infrav1.AWSMachine:
		if e.IsInInitialList && !foundUnfinished(e) {
			return // what it would wake is listed too, and the controller starts only when all machines have been handled
		}
	}
	passed := e
	passed.IsInInitialList = e.IsInInitialList && !foundUnfinished(e)
	for _, w := range h {
		if w.Predicate.Create(e) {
			handler.EnqueueRequestsFromMapFunc(w.Map).Create(ctx, passed, queue)
		}
	}
}

func (h kindHandler) Update(ctx context.Context, e event.UpdateEvent, queue requestQueue) {
	for _, w := range h {
		if w.Predicate.Update(e) {
			handler.EnqueueRequestsFromMapFunc(w.Map).Update(ctx, e, queue)
		}
	}
}

func (h kindHandler) Delete(ctx context.Context, e event.DeleteEvent, queue requestQueue) {
	for _, w := range h {
		if w.Predicate.Delete(e) {
			handler.EnqueueRequestsFromMapFunc(w.Map).Delete(ctx, e, queue)
		}
	}
}

// Generic has nothing to do, since a cache sends no such event.
func (kindHandler) Generic(context.Context, event.GenericEvent, requestQueue) {}

func foundUnfinished(e event.CreateEvent) bool {
	unfinished := !e.Object.GetDeletionTimestamp().IsZero()
	switch object := e.Object.(type) {
	case *infrav1.AWSCluster, *infrav1.AWSMachine:
		unfinished = unfinished || !provisioned(object)
	}
	return e.IsInInitialList && unfinished
}

// whenFoundUnfinished is for a controller's own kind, whose other events have the builder's handler.
var whenFoundUnfinished = predicate.Funcs{
	CreateFunc: foundUnfinished,
	UpdateFunc: func(event.UpdateEvent) bool { return false },
	DeleteFunc: func(event.DeleteEvent) bool { return false },
}
