package reconciler

import (
	"context"
	"errors"
	"maps"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	infrav1 "example.com/ballast/v3/api/v1beta2"
)

// Watch says which changes to a kind wake which objects. Watches are data, so that tests run the very same ones.
type Watch struct {
	Kind      client.Object
	Predicate predicate.Predicate
	Map       handler.MapFunc
	// onlyUnsettled spares the objects that wait for nothing.
	onlyUnsettled bool
}

// Self wakes an object of the loop's own kind when it is edited.
func Self(kind client.Object) Watch {
	return Watch{Kind: kind, Predicate: WhenEdited(), Map: func(_ context.Context, object client.Object) []ctrl.Request {
		return Named(object, object.GetName())
	}}
}

// On wakes others when an object of type T is created or deleted, or when the summary of it changes.
func On[T client.Object, Summary comparable](summary func(T) Summary, wake func(context.Context, T) []ctrl.Request) Watch {
	return Watch{Kind: newObject[T](), Predicate: WhenChanged(summary), Map: func(ctx context.Context, object client.Object) []ctrl.Request {
		return wake(ctx, object.(T)) //nolint:errcheck // only objects of Kind arrive
	}}
}

// Existence is the summary of a watch that cares only about creation and deletion.
func Existence[T client.Object](object T) types.UID { return object.GetUID() }

// OrWhenEdited widens a watch to every edit of the watched object.
func (w Watch) OrWhenEdited() Watch {
	w.Predicate = predicate.Or(WhenEdited(), w.Predicate)
	return w
}

// IfWaiting limits a watch to the objects that are waiting or failing. It is for a change that can only end a wait.
func (w Watch) IfWaiting() Watch {
	w.onlyUnsettled = true
	return w
}

// Watches returns all that wakes a loop's objects. A new or edited identity may be what any waiting object lacks.
func Watches(l *Loop) []Watch {
	all := slices.Clone(l.watches)
	for i, w := range all {
		if w.onlyUnsettled {
			all[i].Map = func(ctx context.Context, object client.Object) []ctrl.Request {
				return slices.DeleteFunc(w.Map(ctx, object), func(r ctrl.Request) bool { return !l.isUnsettled(r.NamespacedName) })
			}
		}
	}
	for _, kind := range []client.Object{&infrav1.AWSClusterControllerIdentity{}, &infrav1.AWSClusterRoleIdentity{}, &infrav1.AWSClusterStaticIdentity{}} {
		all = append(all, Watch{Kind: kind, Predicate: predicate.GenerationChangedPredicate{}, Map: l.failingObjects})
	}
	return all
}

func (l *Loop) isUnsettled(key client.ObjectKey) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	_, unsettled := l.unsettled[key]
	return unsettled
}

func (l *Loop) failingObjects(context.Context, client.Object) (requests []ctrl.Request) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for key, last := range l.unsettled {
		if last.failing() {
			requests = append(requests, ctrl.Request{NamespacedName: key})
		}
	}
	return requests
}

// AddToManager runs a loop with its watches.
func AddToManager(mgr ctrl.Manager, l *Loop, workers int) error {
	watches := Watches(l)
	scheduler, options := l.scheduled(workers)
	b := ctrl.NewControllerManagedBy(mgr).Named(l.name).WithOptions(options).For(watches[0].Kind, builder.WithPredicates(watches[0].Predicate))
	watches[0].Predicate = whenFoundUnfinished
	byKind := map[reflect.Type]kindHandler{}
	for _, w := range watches {
		byKind[reflect.TypeOf(w.Kind)] = append(byKind[reflect.TypeOf(w.Kind)], w)
	}
	for _, h := range byKind {
		b.Watches(h[0].Kind, h)
	}
	return errors.Join(b.Complete(scheduler), mgr.Add(scheduler), mgr.Add(manager.RunnableFunc(l.reportOverdue)))
}

// WhenEdited lets every event through but an update of the status alone, which is our own.
func WhenEdited() predicate.Predicate {
	return predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
		was, is := e.ObjectOld, e.ObjectNew
		return was.GetGeneration() != is.GetGeneration() || was.GetUID() != is.GetUID() ||
			!was.GetDeletionTimestamp().Equal(is.GetDeletionTimestamp()) ||
			!maps.Equal(was.GetAnnotations(), is.GetAnnotations()) || !maps.Equal(was.GetLabels(), is.GetLabels()) ||
			!slices.Equal(was.GetFinalizers(), is.GetFinalizers()) || !equality.Semantic.DeepEqual(was.GetOwnerReferences(), is.GetOwnerReferences())
	}}
}

// WhenChanged lets an update through only if it changes the summary, or replaces the object.
func WhenChanged[T client.Object, Summary comparable](summary func(T) Summary) predicate.Predicate {
	return predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
		was, wasT := e.ObjectOld.(T)
		is, isT := e.ObjectNew.(T)
		return !wasT || !isT || was.GetUID() != is.GetUID() || summary(was) != summary(is)
	}}
}

// Named returns the request for a name in the object's namespace, or none for an empty name.
func Named(neighbour client.Object, name string) []ctrl.Request {
	if name == "" {
		return nil
	}
	return []ctrl.Request{{NamespacedName: client.ObjectKey{Namespace: neighbour.GetNamespace(), Name: name}}}
}

// Referenced returns the request for what a reference names, if that is this kind of ours.
func Referenced(owner client.Object, ref clusterv1.ContractVersionedObjectReference, kind string) []ctrl.Request {
	if !IsAWS(ref, kind) {
		return nil
	}
	return Named(owner, ref.Name)
}

// InSameCluster returns requests for the objects of a list's kind that have the same Cluster as this one.
func InSameCluster(ctx context.Context, cache client.Reader, object client.Object, list client.ObjectList) (requests []ctrl.Request) {
	err := errors.Join(ListInCluster(ctx, Uncopied{Cache: cache}, object, list), meta.EachListItem(list, func(item runtime.Object) error {
		requests = append(requests, Named(object, item.(client.Object).GetName())...) //nolint:errcheck // the items of an ObjectList
		return nil
	}))
	if err != nil {
		ctrl.LoggerFrom(ctx).Error(err, "Cannot list a cluster's objects")
	}
	return requests
}
