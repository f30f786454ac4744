package controllers

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/cache"

	"example.com/ballast/v3/internal/compact"
	"example.com/ballast/v3/internal/reconciler"
)

// CacheOptions keep in memory only what the controllers read. Cluster API's own objects are never written whole,
// so most of them can go. Cached objects share their equal parts, and each read makes a copy.
func CacheOptions() cache.Options {
	return cache.Options{NewInformer: reconciler.PagedInformers(trim), DefaultTransform: func(cached any) (any, error) {
		if object, ok := cached.(runtime.Object); ok {
			return trim(object), nil
		}
		return cached, nil
	}}
}

// trim leaves an empty list of managed fields, which no API server sends. By that it knows an object that it has seen, and
// whose maps it must not change again.
func trim(cached runtime.Object) runtime.Object {
	stored, ok := cached.(metav1.Object)
	if !ok || stored.GetManagedFields() != nil && len(stored.GetManagedFields()) == 0 {
		return cached
	}
	stored.SetManagedFields([]metav1.ManagedFieldsEntry{})
	switch object := cached.(type) {
	case *clusterv1.Cluster:
		delete(object.Annotations, corev1.LastAppliedConfigAnnotation)
		status := clusterv1.ClusterStatus{Initialization: object.Status.Initialization}
		if probe := remoteProbe(object); probe != "" {
			status.Conditions = []metav1.Condition{{Type: clusterv1.ClusterRemoteConnectionProbeCondition, Status: probe}}
		}
		object.Spec.Topology, object.Status = clusterv1.Topology{}, status
	case *clusterv1.MachinePool:
		delete(object.Annotations, corev1.LastAppliedConfigAnnotation)
		object.Spec.ProviderIDList, object.Status = nil, clusterv1.MachinePoolStatus{NodeRefs: object.Status.NodeRefs}
	case *clusterv1.Machine:
		delete(object.Annotations, corev1.LastAppliedConfigAnnotation)
		object.Status = clusterv1.MachineStatus{NodeRef: object.Status.NodeRef, Conditions: readiness(object)}
	}
	return compact.Of(cached)
}

// readiness returns only the status of the Node's condition and of the readiness gates.
func readiness(machine *clusterv1.Machine) (kept []metav1.Condition) {
	for _, c := range machine.Status.Conditions {
		gated := slices.ContainsFunc(machine.Spec.ReadinessGates, func(gate clusterv1.MachineReadinessGate) bool { return gate.ConditionType == c.Type })
		if gated || c.Type == clusterv1.MachineNodeReadyCondition {
			kept = append(kept, metav1.Condition{Type: c.Type, Status: c.Status})
		}
	}
	return kept
}
