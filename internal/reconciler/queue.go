package reconciler

import (
	"runtime"

	"k8s.io/client-go/util/workqueue"
	"k8s.io/utils/ptr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
	"sigs.k8s.io/controller-runtime/pkg/handler"
)

// Options are those of the controller that runs the loop.
func (l *Loop) Options(workers int) controller.Options {
	return controller.Options{
		MaxConcurrentReconciles: workers, ReconciliationTimeout: reconcileDeadline, RateLimiter: newBackoff(l),
		NewQueue: func(name string, limiter workqueue.TypedRateLimiter[ctrl.Request]) workqueue.TypedRateLimitingInterface[ctrl.Request] {
			return l.newQueue(name, limiter)
		},
	}
}

// scheduled returns the loop behind a scheduler, with the options of their controller.
func (l *Loop) scheduled(workers int) (*scheduler, controller.Options) {
	s := &scheduler{
		reconcile: l.Reconcile, placeOf: l.placeOf, pending: l.pending, limit: workers, turns: min(workers, max(fewestTurns, runtime.GOMAXPROCS(0))),
		jobs: map[ctrl.Request]*job{}, shares: map[place]*share{},
	}
	options := l.Options(workers)
	options.ReconciliationTimeout = 0 // the scheduler sets it, since a reconcile may outlast its worker's call
	options.NewQueue = func(name string, limiter workqueue.TypedRateLimiter[ctrl.Request]) workqueue.TypedRateLimitingInterface[ctrl.Request] {
		queue := l.newQueue(name, limiter)
		s.collect = func(request ctrl.Request) { // it goes first, and wakes nothing
			queue.PriorityQueue.AddWithOpts(priorityqueue.AddOpts{Priority: new(1)}, request)
		}
		return queue
	}
	return s, options
}

func (l *Loop) newQueue(name string, limiter workqueue.TypedRateLimiter[ctrl.Request]) wakingQueue {
	l.Ledger.Begin() // a controller makes its queue when it starts, which is once the manager has the lease
	queue := wakingQueue{priorityqueue.New(name, func(o *priorityqueue.Opts[ctrl.Request]) { o.RateLimiter = limiter }), l}
	OnEnqueue(l, queue.Add)
	return queue
}

// wakingQueue tells the loop which requests came from a change in Kubernetes. The queue merges those with the
// loop's own timers, so a request alone does not show it. The objects listed at the start are no change.
type wakingQueue struct {
	priorityqueue.PriorityQueue[ctrl.Request]
	loop *Loop
}

func (q wakingQueue) Add(request ctrl.Request) { q.AddWithOpts(priorityqueue.AddOpts{}, request) }

func (q wakingQueue) AddWithOpts(options priorityqueue.AddOpts, requests ...ctrl.Request) {
	for _, request := range requests {
		q.loop.due.add(request.NamespacedName, q.loop.Clock.Now().Add(options.After))
	}
	if options.RateLimited || options.After == 0 && ptr.Deref(options.Priority, 0) > handler.LowPriority {
		for _, request := range requests {
			q.loop.Wake(request.NamespacedName)
		}
	}
	q.PriorityQueue.AddWithOpts(options, requests...)
}
