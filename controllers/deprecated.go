package controllers

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/internal/annotation"
	"example.com/ballast/v3/internal/reconciler"
	"example.com/ballast/v3/pkg/kube"
)

// AWSDeadline bounds a reconcile's calls to AWS.
//
// Deprecated: it has moved to internal/reconciler.
const AWSDeadline = reconciler.AWSDeadline

// ClusterNameIndex is the cache's index of objects by the name of their Cluster.
//
// Deprecated: it has moved to internal/reconciler.
const ClusterNameIndex = reconciler.ClusterNameIndex

// Reconciler reconciles an object once.
//
// Deprecated: it has moved to internal/reconciler.
type Reconciler = reconciler.Reconciler

// Outcome is how a reconcile ended.
//
// Deprecated: it has moved to internal/reconciler.
type Outcome = reconciler.Outcome

// NewLoop returns the loop of a kind.
//
// Deprecated: it has moved to internal/reconciler.
func NewLoop(name string, shared Shared, build func(Shared) Reconciler) *Loop {
	return reconciler.NewLoop(name, shared, build)
}

// IndexedKinds are the kinds that need ClusterNameIndex.
//
// Deprecated: it has moved to internal/reconciler.
func IndexedKinds() []client.Object { return reconciler.IndexedKinds() }

// IndexByCluster gives an object's value in ClusterNameIndex.
//
// Deprecated: it has moved to internal/reconciler.
func IndexByCluster(object client.Object) []string { return reconciler.IndexByCluster(object) }

// ListInCluster lists the objects that have the same Cluster as this one.
//
// Deprecated: it has moved to internal/reconciler.
func ListInCluster(ctx context.Context, cache client.Reader, object client.Object, list client.ObjectList) error {
	return reconciler.ListInCluster(ctx, cache, object, list)
}

// Get returns nil for an object that does not exist.
//
// Deprecated: it has moved to internal/reconciler.
func Get[T any, P interface {
	*T
	client.Object
}](ctx context.Context, reader client.Reader, key client.ObjectKey) (P, error) {
	return reconciler.Get[P](ctx, reader, key)
}

// ClusterObjects returns a Cluster and its AWSCluster.
//
// Deprecated: it has moved to internal/reconciler.
func ClusterObjects(ctx context.Context, cache client.Reader, key client.ObjectKey) (*clusterv1.Cluster, *infrav1.AWSCluster, error) {
	return reconciler.ClusterObjects(ctx, cache, key)
}

// OwnerName returns the name of the object's owner of one of Cluster API's kinds.
//
// Deprecated: it has moved to internal/reconciler.
func OwnerName(object metav1.Object, kind string) string { return reconciler.OwnerName(object, kind) }

// IsAWS reports whether a reference is to that kind of ours.
//
// Deprecated: it has moved to internal/reconciler.
func IsAWS(ref clusterv1.ContractVersionedObjectReference, kind string) bool {
	return reconciler.IsAWS(ref, kind)
}

// InPool is true of the Machine and the AWSMachine of a pool's instance.
//
// Deprecated: it has moved to internal/reconciler.
func InPool(machine client.Object) bool { return reconciler.InPool(machine) }

// PoolOf returns the name of the AWSMachinePool that owns an AWSMachine.
//
// Deprecated: it has moved to internal/reconciler.
func PoolOf(awsMachine client.Object) string { return reconciler.PoolOf(awsMachine) }

// ClusterProvisioned reports whether instances can be launched in a cluster.
//
// Deprecated: it has moved to internal/reconciler.
func ClusterProvisioned(owner *clusterv1.Cluster, awsCluster *infrav1.AWSCluster) bool {
	return reconciler.ClusterProvisioned(owner, awsCluster)
}

// WhatMachinesUse sums up the part of an AWSCluster on which instances depend.
//
// Deprecated: it has moved to internal/reconciler.
func WhatMachinesUse(c *infrav1.AWSCluster) string { return reconciler.WhatMachinesUse(c) }

// WhenEdited lets every event through but an update of the status alone.
//
// Deprecated: it has moved to internal/reconciler.
func WhenEdited() predicate.Predicate { return reconciler.WhenEdited() }

// WhenChanged lets an update through only if it changes the summary.
//
// Deprecated: it has moved to internal/reconciler.
func WhenChanged[T client.Object, Summary comparable](summary func(T) Summary) predicate.Predicate {
	return reconciler.WhenChanged(summary)
}

// DrainHook is the annotation that keeps Cluster API from terminating a control-plane Machine.
//
// Deprecated: annotations have moved to internal/annotation.
const DrainHook = clusterv1.PreTerminateDeleteHookAnnotationPrefix + "/ballast-drain"

// SetAnnotation removes the annotation if the value is empty. It reports whether that was a change.
//
// Deprecated: annotations have moved to internal/annotation.
func SetAnnotation(object kube.Object, key, value string) bool {
	text := annotation.Key[string]{Name: key, Encode: func(value string) string { return value }}
	if text.Text(object) == value {
		return false
	}
	text.Set(object, value)
	return true
}

// SetAnnotations is SetAnnotation for several.
//
// Deprecated: annotations have moved to internal/annotation.
func SetAnnotations(object kube.Object, values map[string]string) (changed bool) {
	for key, value := range values {
		changed = SetAnnotation(object, key, value) || changed
	}
	return changed
}
