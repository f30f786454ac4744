package faults_test

import (
	"reflect"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"
	ctrlevent "sigs.k8s.io/controller-runtime/pkg/event"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/internal/reconciler"
	"example.com/ballast/v3/test/world"
)

// onChange queues what the controllers' own watches ask for, and tells Cluster API of what it would react to.
func (r *run) onChange(change world.Change) {
	if r.track(change); r.slips != nil && change.Is != nil {
		r.slips.backUp(change.Is)
	}
	for _, wake := range r.WakesFor(change) {
		t := task{loop: slices.Index(r.Loops(), wake.Loop), key: wake.Key, cluster: reconciler.ClusterKeyOf(change.Object())}
		if i := slices.IndexFunc(r.known, func(known task) bool { return known.loop == t.loop && known.key == t.key }); i >= 0 {
			t = r.known[i] // an identity belongs to no cluster
		} else if wake.Loop == r.Membership {
			t.cluster = wake.Key // it still works for a Cluster that was removed by force
		}
		r.wake(t)
	}
	r.coreDue = r.coreDue || change.Was == nil || change.Is == nil || isReady(change.Was) != isReady(change.Is) ||
		reconciler.WhenEdited().Update(ctrlevent.UpdateEvent{ObjectOld: change.Was, ObjectNew: change.Is})
}

// track keeps the objects that a new manager would list: those of each controller's first watch.
func (r *run) track(change world.Change) {
	object := change.Object()
	for i, loop := range r.Loops() {
		t := task{loop: i, key: client.ObjectKeyFromObject(object), cluster: reconciler.ClusterKeyOf(object)}
		switch {
		case reflect.TypeOf(reconciler.Watches(loop)[0].Kind) != reflect.TypeOf(object):
		case change.Was == nil:
			r.known = append(r.known, t)
		case change.Is == nil:
			r.known = slices.DeleteFunc(r.known, func(other task) bool { return other == t })
		}
	}
}

func isReady(object client.Object) bool {
	switch object := object.(type) {
	case *infrav1.AWSCluster:
		return object.Status.Ready
	case *infrav1.AWSMachine:
		return object.Status.Ready
	}
	return false
}
