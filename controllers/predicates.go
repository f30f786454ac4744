package controllers

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
)

// WhenEdited passes every event but an update of the status alone, which is our own.
func WhenEdited() predicate.Predicate {
	return predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
		was, is := e.ObjectOld, e.ObjectNew
		return was.GetGeneration() != is.GetGeneration() || was.GetUID() != is.GetUID() ||
			!was.GetDeletionTimestamp().Equal(is.GetDeletionTimestamp()) ||
			!maps.Equal(was.GetAnnotations(), is.GetAnnotations()) || !maps.Equal(was.GetLabels(), is.GetLabels()) ||
			!slices.Equal(was.GetFinalizers(), is.GetFinalizers()) || !equality.Semantic.DeepEqual(was.GetOwnerReferences(), is.GetOwnerReferences())
	}}
}

// WhenChanged passes an update only if it changes what the watcher cares about.
func WhenChanged[T client.Object, Concern comparable](concern func(T) Concern) predicate.Predicate {
	return predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
		was, wasT := e.ObjectOld.(T)
		is, isT := e.ObjectNew.(T)
		return !wasT || !isT || concern(was) != concern(is)
	}}
}

// Watches reports whether the object is this manager's share of the fleet.
func (s Shared) Watches(object client.Object) bool {
	return s.WatchFilter == "" || object.GetLabels()[clusterv1.WatchLabel] == s.WatchFilter
}
