package world

import (
	"context"
	"slices"
	"time"

	"github.com/go-logr/logr"
	. "github.com/onsi/ginkgo/v2" //nolint:revive,staticcheck // reads as in a spec
	. "github.com/onsi/gomega"    //nolint:revive,staticcheck // reads as in a spec
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/controllers"
	"example.com/ballast/v3/internal/probe"
	"example.com/ballast/v3/internal/reconciler"
)

// Live is a manager with a Prober, in which only watches, timers and probes cause reconciles. So it shows how soon something is noticed.
type Live struct {
	w *World
	// enqueued takes the requests of the Prober's goroutines.
	enqueued chan Wake
	queue    []queued
}

type queued struct {
	Wake
	due time.Time
}

// Live restarts the manager as one that is run by the returned value.
func (w *World) Live() *Live {
	w.Prober = &probe.Prober{}
	w.Restart()
	l := &Live{w: w, enqueued: make(chan Wake, 1000)}
	for _, loop := range w.Loops() {
		reconciler.OnEnqueue(loop, func(request ctrl.Request) { l.enqueued <- Wake{loop, request.NamespacedName} })
	}
	listed := func(loop *controllers.Loop, kind client.ObjectList) {
		for _, object := range list[client.Object](w, kind) {
			l.add(Wake{loop, client.ObjectKeyFromObject(object)}, 0)
		}
	}
	listed(w.Clusters, &infrav1.AWSClusterList{})
	listed(w.Machines, &infrav1.AWSMachineList{})
	listed(w.Membership, &clusterv1.ClusterList{})
	listed(w.Endpoints, &clusterv1.ClusterList{})
	w.Cache.OnChange = func(change Change) {
		for _, wake := range w.WakesFor(change) {
			wake.Loop.Wake(wake.Key)
			l.add(wake, 0)
		}
	}
	return l
}

func (l *Live) add(wake Wake, after time.Duration) {
	due := l.w.Clock.Now().Add(after)
	if i := slices.IndexFunc(l.queue, func(q queued) bool { return q.Wake == wake }); i < 0 {
		l.queue = append(l.queue, queued{wake, due})
	} else if due.Before(l.queue[i].due) {
		l.queue[i].due = due
	}
}

// For lets this much time go by, a second at a time.
func (l *Live) For(duration time.Duration) {
	GinkgoHelper()
	l.Within(duration, func() bool { return false })
}

// Within runs until done, and reports whether that was in time.
func (l *Live) Within(limit time.Duration, done func() bool) bool {
	GinkgoHelper()
	ctx := logr.NewContext(context.Background(), logr.Discard())
	for range int(limit / time.Second) {
		l.w.Prober.Step(ctx)
		l.w.Prober.Wait()
		for len(l.enqueued) > 0 {
			l.add(<-l.enqueued, 0)
		}
		if l.reconcileDue(ctx); done() {
			return true
		}
		l.w.Clock.Step(time.Second)
	}
	return false
}

func (l *Live) reconcileDue(ctx context.Context) {
	GinkgoHelper()
	for worked := false; ; {
		i := slices.IndexFunc(l.queue, func(q queued) bool { return !q.due.After(l.w.Clock.Now()) })
		if i < 0 && (!worked || !l.w.PlayCore()) {
			return
		}
		if worked = true; i < 0 {
			continue
		}
		wake := l.queue[i].Wake
		l.queue = slices.Delete(l.queue, i, i+1)
		result, err := wake.Loop.Reconcile(ctx, ctrl.Request{NamespacedName: wake.Key})
		Expect(err).NotTo(HaveOccurred())
		if result.RequeueAfter > 0 {
			l.add(wake, result.RequeueAfter)
		}
	}
}
