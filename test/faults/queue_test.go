package faults_test

import (
	"slices"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/utils/ptr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/ballast/v3/controllers"
	"example.com/ballast/v3/test/world"
)

// maxReconciles is far more than any convergence takes.
const maxReconciles = 1500

// task is an object in a reconciler's queue.
type task struct {
	// loop is an index in Loops, whose values a restart replaces.
	loop         int
	key, cluster client.ObjectKey
}

type entry struct {
	task
	due      time.Time
	periodic bool
}

// queue stands for the manager's work queues.
type queue struct {
	entries []entry
	// known has every object that a new manager would list.
	known   []task
	working task
	// order varies which of the tasks that are due goes first.
	order int
	// coreDue says that Cluster API may have something to do.
	coreDue bool
	// staleUntil is when a cache that is stalled catches up.
	staleUntil time.Time
}

func (r *run) loopOf(t task) *controllers.Loop {
	return r.Loops()[t.loop]
}

// enqueue keeps the earlier time and the higher priority, as the real queue does.
func (r *run) enqueue(t task, after time.Duration, periodic bool) {
	due := r.Clock.Now().Add(after)
	i := slices.IndexFunc(r.entries, func(e entry) bool { return e.task == t })
	if i < 0 {
		r.entries = append(r.entries, entry{t, due, periodic})
		return
	}
	e := &r.entries[i]
	if e.periodic = e.periodic && periodic; due.Before(e.due) {
		e.due = due
	}
}

func (r *run) wake(t task) {
	r.loopOf(t).Wake(t.key)
	r.enqueue(t, 0, false)
}

// restart starts a manager with no memory. The objects that it lists are no change, so each gets a check first.
func (r *run) restart() {
	r.Cache.CatchUp()
	r.Restart()
	r.entries, r.staleUntil = nil, time.Time{}
	for _, t := range r.known {
		r.enqueue(t, 0, false)
	}
}

// step makes one reconcile, or lets the time until the next go by. It reports false if only later checks are left.
func (r *run) step() bool {
	for r.coreDue {
		r.coreDue = r.PlayCore() || r.joinNodes()
	}
	now, next := r.Clock.Now(), r.staleUntil
	if !next.IsZero() && !now.Before(next) {
		r.staleUntil = time.Time{}
		r.Cache.CatchUp()
		return true
	}
	var due []int
	for i, e := range r.entries {
		if !e.due.After(now) {
			due = append(due, i)
		} else if !e.periodic && (next.IsZero() || e.due.Before(next)) {
			next = e.due
		}
	}
	if len(due) > 0 {
		i := due[r.order%len(due)]
		r.working = r.entries[i].task
		r.entries = slices.Delete(r.entries, i, i+1)
		r.reconcile(r.working)
	} else if !next.IsZero() {
		r.Clock.SetTime(next)
	}
	return len(due) > 0 || !next.IsZero()
}

func (r *run) reconcile(t task) {
	r.beforeReconcile()
	defer func() {
		r.endReconcile()
		if cause := recover(); cause == (crashed{}) {
			r.restart()
		} else if cause != nil {
			panic(cause)
		}
		if r.checkForeign(); r.slips != nil {
			r.slips.afterReconcile()
		}
	}()
	result, err := r.loopOf(t).Reconcile(logr.NewContext(ctx, logr.Discard()), ctrl.Request{NamespacedName: t.key})
	if !r.Manager.Injected(err) {
		r.failf("%s: unexpected error: %v", t.key, err)
	}
	if err != nil {
		r.enqueue(t, time.Second, false)
	} else if result.RequeueAfter > 0 {
		r.enqueue(t, result.RequeueAfter, ptr.Deref(result.Priority, 0) < 0)
	}
}

func (r *run) joinNodes() (joined bool) {
	for _, c := range r.clusters {
		for _, m := range c.machines {
			if !m.Core.Status.NodeRef.IsDefined() && r.Refresh(m.AWS) && m.AWS.Status.Ready && r.Refresh(m.Core) {
				r.Join(m)
				joined = true
			}
		}
	}
	return joined
}

// advance takes up to this many steps, and reports whether the manager came to rest.
func (r *run) advance(steps int) (rests bool) {
	for range steps {
		if !r.step() {
			return true
		}
	}
	return false
}

func (r *run) settle() {
	if !r.advance(maxReconciles) {
		r.failf("the manager does not come to rest")
	}
}

// settleAfterChecks lets enough time go by for every periodic check, the rarest too, and wakes nothing.
func (r *run) settleAfterChecks() {
	r.settle()
	r.Clock.Step(61 * world.SyncPeriod)
	r.settle()
}
