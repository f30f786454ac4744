package reconciler

import (
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// OnEnqueue says how to add to the queue that feeds a loop.
func OnEnqueue(l *Loop, add func(ctrl.Request)) { l.add.Store(&add) }

// Enqueue gives an object a full reconcile for a cause outside Kubernetes. What that changes in AWS counts as drift.
func Enqueue(l *Loop, key client.ObjectKey) {
	l.drifted.Store(key, true)
	l.Wake(key)
	if add := l.add.Load(); add != nil { // a controller that has yet to start will list the object
		(*add)(ctrl.Request{NamespacedName: key})
	}
}
