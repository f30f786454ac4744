// Package kube has what the controllers share on the Kubernetes side: the one commit of a reconcile,
// conditions, events and pacing.
package kube

import (
	"context"
	"encoding/json"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	infrav1 "example.com/ballast/v3/api/v1beta2"
)

// Object is an object with conditions.
type Object interface {
	client.Object
	GetConditions() []metav1.Condition
	SetConditions([]metav1.Condition)
	GetUnreadable() infrav1.Unreadable
}

// Store reads and writes the objects that are reconciled.
type Store struct {
	// Client reads from the cache.
	client.Client
	// Live reads from the API server. What leads to a write to AWS is read here, since a cache may lack what
	// the last reconcile recorded.
	Live client.Reader
}

// Commit writes what changed between before and after: once to the object, then once to its status, so that
// nobody sees Ready without what it stands for. It fails with a conflict if the object has changed meanwhile.
func (s Store) Commit(ctx context.Context, before, after Object) error {
	main, err := objectPatch(before, after)
	if err != nil {
		return err
	}
	// A status that could not be read is replaced by writing what was.
	sameStatus := !before.GetUnreadable().Status && equal(statusOf(before).Interface(), statusOf(after).Interface())
	if main == nil && sameStatus {
		return nil
	}
	base := Copy(before)
	if main != nil {
		if err := s.Patch(ctx, base, client.RawPatch(types.MergePatchType, main)); err != nil {
			return client.IgnoreNotFound(err)
		}
	}
	if sameStatus || !after.GetDeletionTimestamp().IsZero() && len(after.GetFinalizers()) == 0 {
		return nil
	}
	// Our own write to the spec is no news to the conditions.
	generation := base.GetGeneration()
	for attempt := 1; ; attempt++ {
		next := Copy(base)
		mergeFields(statusOf(next), statusOf(before), statusOf(Copy(after)))
		next.SetConditions(mergeConditions(base, before, after, generation))
		// Another controller of ours may have written its share of the status meanwhile.
		if err = s.Status().Update(ctx, next); !apierrors.IsConflict(err) || attempt == 3 {
			return client.IgnoreNotFound(err)
		}
		base = empty(base)
		if err := s.Live.Get(ctx, client.ObjectKeyFromObject(before), base); err != nil || base.GetUID() != before.GetUID() {
			return client.IgnoreNotFound(err)
		}
	}
}

// objectPatch returns a merge patch, with an optimistic lock, for all but the status. Nil is no change.
func objectPatch(before, after Object) ([]byte, error) {
	was, is := withoutStatus(before), withoutStatus(after)
	if equal(was, is) {
		return nil, nil
	}
	return client.MergeFromWithOptions(was, client.MergeFromWithOptimisticLock{}).Data(is)
}

// withoutStatus returns a shallow copy.
func withoutStatus(object Object) Object {
	copied := empty(object)
	reflect.ValueOf(copied).Elem().Set(reflect.ValueOf(object).Elem())
	statusOf(copied).SetZero()
	return copied
}

func statusOf(object Object) reflect.Value {
	return reflect.ValueOf(object).Elem().FieldByName("Status")
}

// equal takes an empty list for none, as the API server does. The strict comparison is there for its speed.
func equal[T any](a, b T) bool { return reflect.DeepEqual(a, b) || equality.Semantic.DeepEqual(a, b) }

// mergeFields sets the fields that differ between before and after, and leaves the others as they are.
func mergeFields(into, before, after reflect.Value) {
	if _, opaque := reflect.TypeAssert[json.Marshaler](into.Addr()); into.Kind() == reflect.Struct && !opaque {
		for i := range into.NumField() {
			mergeFields(into.Field(i), before.Field(i), after.Field(i))
		}
	} else if !equal(before.Interface(), after.Interface()) {
		into.Set(after)
	}
}

// mergeConditions applies to base's conditions the changes between before's and after's.
func mergeConditions(base, before, after Object, generation int64) []metav1.Condition {
	merged := slices.DeleteFunc(slices.Clone(base.GetConditions()), func(c metav1.Condition) bool {
		return meta.FindStatusCondition(before.GetConditions(), c.Type) != nil && meta.FindStatusCondition(after.GetConditions(), c.Type) == nil
	})
	for _, c := range after.GetConditions() {
		untouched := equal(meta.FindStatusCondition(before.GetConditions(), c.Type), &c)
		existing := meta.FindStatusCondition(merged, c.Type)
		if untouched && (existing == nil || !equal(existing, &c)) {
			continue
		}
		if c.ObservedGeneration == before.GetGeneration() {
			c.ObservedGeneration = generation
		}
		if existing != nil {
			*existing = c
		} else {
			merged = append(merged, c)
		}
	}
	return repaired(merged)
}

// Copy returns a deep copy of the same type.
func Copy[T client.Object](object T) T {
	return object.DeepCopyObject().(T) //nolint:errcheck // a deep copy has its original's type
}

func empty(like Object) Object {
	return reflect.New(reflect.TypeOf(like).Elem()).Interface().(Object) //nolint:errcheck // it has like's type
}
