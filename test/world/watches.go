package world

import (
	"context"
	"reflect"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"example.com/ballast/v3/controllers"
	"example.com/ballast/v3/internal/reconciler"
)

// Wake is a request that one of the controllers' watches makes.
type Wake struct {
	Loop *controllers.Loop
	Key  client.ObjectKey
}

// Loops returns all of the manager's controllers.
func (w *World) Loops() []*controllers.Loop {
	loops := append([]*controllers.Loop{w.Clusters, w.Machines, w.Membership, w.Pools, w.Templates}, w.Identities...)
	if w.Endpoints != nil {
		loops = append(loops, w.Endpoints)
	}
	return loops
}

// WakesFor runs the controllers' own watches on a change, as controller-runtime would.
func (w *World) WakesFor(change Change) (wakes []Wake) {
	for _, loop := range w.Loops() {
		for _, watch := range reconciler.Watches(loop) {
			if reflect.TypeOf(watch.Kind) != reflect.TypeOf(change.Object()) || !change.satisfies(watch.Predicate) {
				continue
			}
			for _, object := range []client.Object{change.Was, change.Is} {
				if object == nil {
					continue
				}
				for _, request := range watch.Map(context.Background(), object) {
					if wake := (Wake{loop, request.NamespacedName}); !slices.Contains(wakes, wake) {
						wakes = append(wakes, wake)
					}
				}
			}
		}
	}
	return wakes
}

// WokenBy returns what the watches wake for the writes that a function makes.
func (w *World) WokenBy(write func()) (wakes []Wake) {
	defer func(earlier func(Change)) { w.Cache.OnChange = earlier }(w.Cache.OnChange)
	w.Cache.OnChange = func(change Change) { wakes = append(wakes, w.WakesFor(change)...) }
	write()
	return wakes
}

func (c Change) satisfies(p predicate.Predicate) bool {
	switch {
	case c.Was == nil:
		return p.Create(event.CreateEvent{Object: c.Is})
	case c.Is == nil:
		return p.Delete(event.DeleteEvent{Object: c.Was})
	}
	return p.Update(event.UpdateEvent{ObjectOld: c.Was, ObjectNew: c.Is})
}
