package reconciler

import (
	"cmp"
	"context"
	"reflect"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	expv1 "example.com/ballast/v3/exp/api/v1beta2"
	"example.com/ballast/v3/internal/annotation"
)

// ClusterNameIndex is the cache's index of objects by the name of their Cluster.
const ClusterNameIndex = "clusterName"

// IndexedKinds are the kinds that need ClusterNameIndex.
func IndexedKinds() []client.Object {
	return []client.Object{&clusterv1.Machine{}, &infrav1.AWSCluster{}, &infrav1.AWSMachine{}, &infrav1.AWSMachineTemplate{}}
}

// IndexByCluster gives an object's values in ClusterNameIndex. The first is the name of its Cluster.
func IndexByCluster(object client.Object) []string {
	name := ClusterNameOf(object)
	switch object := object.(type) {
	case *infrav1.AWSCluster:
		return []string{name, inVPC(name, object)}
	case *infrav1.AWSMachine:
		if !annotation.Launch.Has(object) {
			return append([]string{name}, dataClaims(object)...)
		}
	}
	return []string{name}
}

// dataClaims are further values in ClusterNameIndex, for what leads a machine that CAPA launched to its bootstrap data.
func dataClaims(m *infrav1.AWSMachine) []string {
	if prefix := m.Spec.CloudInit.SecretPrefix; prefix != "" {
		return []string{"/name/" + m.Name, "/prefix/" + prefix}
	}
	return []string{"/name/" + m.Name}
}

// RivalsForData lists from the cache, in all namespaces, the other AWSMachines that have this one's name or secret prefix,
// and that Ballast has not launched.
func RivalsForData(ctx context.Context, cache client.Reader, m *infrav1.AWSMachine) (rivals []infrav1.AWSMachine, _ error) {
	for _, claim := range dataClaims(m) {
		found := &infrav1.AWSMachineList{}
		if err := cache.List(ctx, found, client.MatchingFields{ClusterNameIndex: claim}); err != nil {
			return nil, err
		}
		rivals = append(rivals, found.Items...)
	}
	return slices.DeleteFunc(rivals, func(other infrav1.AWSMachine) bool { return other.Namespace == m.Namespace && other.Name == m.Name }), nil
}

// ClusterNameOf returns the name of the Cluster that an object belongs to, or "".
func ClusterNameOf(object client.Object) string {
	switch object := object.(type) {
	case *clusterv1.Cluster:
		return object.Name
	case *clusterv1.Machine:
		return object.Spec.ClusterName
	case *clusterv1.MachinePool:
		return object.Spec.ClusterName
	}
	return cmp.Or(OwnerName(object, clusterv1.ClusterKind), object.GetLabels()[clusterv1.ClusterNameLabel])
}

// IsControlPlane reports whether a Machine or an AWSMachine is one of the control plane's.
func IsControlPlane(object client.Object) bool {
	_, labelled := object.GetLabels()[clusterv1.MachineControlPlaneLabel]
	return labelled
}

// ClusterKeyOf returns the key of the Cluster that an object belongs to.
func ClusterKeyOf(object client.Object) client.ObjectKey {
	return client.ObjectKey{Namespace: object.GetNamespace(), Name: ClusterNameOf(object)}
}

// InCluster selects a Cluster's objects from the cache.
func InCluster(key client.ObjectKey) client.ListOption {
	return &client.ListOptions{Namespace: key.Namespace, FieldSelector: fields.OneTermEqualSelector(ClusterNameIndex, key.Name)}
}

// ListInCluster lists, from the cache, the objects that have the same Cluster as this one.
func ListInCluster(ctx context.Context, cache client.Reader, object client.Object, list client.ObjectList) error {
	key := ClusterKeyOf(object)
	if key.Name == "" {
		return nil
	}
	if _, pools := list.(*expv1.AWSMachinePoolList); pools { // they have no index, since their gate may be off
		return cache.List(ctx, list, client.InNamespace(key.Namespace), client.MatchingLabels{clusterv1.ClusterNameLabel: key.Name})
	}
	return cache.List(ctx, list, InCluster(key))
}

// Get returns nil for an object that does not exist.
func Get[T client.Object](ctx context.Context, reader client.Reader, key client.ObjectKey) (none T, err error) {
	if key.Name == "" {
		return none, nil
	}
	object := newObject[T]()
	if err := reader.Get(ctx, key, object); err != nil {
		return none, client.IgnoreNotFound(err)
	}
	return object, nil
}

// Uncopied reads objects that share their contents with the cache, and so must not be changed.
type Uncopied struct{ Cache client.Reader }

// Get reads one.
func (u Uncopied) Get(ctx context.Context, key client.ObjectKey, into client.Object, options ...client.GetOption) error {
	return u.Cache.Get(ctx, key, into, append(options, client.UnsafeDisableDeepCopy)...)
}

// List reads many.
func (u Uncopied) List(ctx context.Context, into client.ObjectList, options ...client.ListOption) error {
	return u.Cache.List(ctx, into, append(options, client.UnsafeDisableDeepCopy)...)
}

func newObject[T client.Object]() T {
	object, _ := reflect.TypeAssert[T](reflect.New(reflect.TypeFor[T]().Elem()))
	return object
}

// ClusterObjects returns a Cluster and its AWSCluster from the cache. Either is nil if it does not exist.
func ClusterObjects(ctx context.Context, cache client.Reader, key client.ObjectKey) (*clusterv1.Cluster, *infrav1.AWSCluster, error) {
	owner, err := Get[*clusterv1.Cluster](ctx, cache, key)
	if err != nil || key.Name == "" || owner != nil && !IsAWS(owner.Spec.InfrastructureRef, "AWSCluster") {
		return owner, nil, err
	}
	if owner != nil {
		awsCluster, err := Get[*infrav1.AWSCluster](ctx, cache, client.ObjectKey{Namespace: key.Namespace, Name: owner.Spec.InfrastructureRef.Name})
		return owner, awsCluster, err
	}
	orphans := &infrav1.AWSClusterList{}
	if err := cache.List(ctx, orphans, InCluster(key)); err != nil || len(orphans.Items) == 0 {
		return nil, nil, err
	}
	original := slices.MinFunc(orphans.Items, func(a, b infrav1.AWSCluster) int { return CompareClaims(&a, &b) })
	return nil, &original, nil
}

// OwnerName returns the name of the object's owner of one of Cluster API's own kinds, or "".
func OwnerName(object metav1.Object, kind string) string {
	for _, ref := range object.GetOwnerReferences() {
		if schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind).GroupKind() == clusterv1.GroupVersion.WithKind(kind).GroupKind() {
			return ref.Name
		}
	}
	return ""
}

// IsAWS reports whether a reference is to that kind of ours.
func IsAWS(ref clusterv1.ContractVersionedObjectReference, kind string) bool {
	return ref.APIGroup == infrav1.GroupVersion.Group && ref.Kind == kind
}

// InPool is true of the Machine and the AWSMachine that represent an instance of a pool.
func InPool(machine client.Object) bool {
	_, labelled := machine.GetLabels()[clusterv1.MachinePoolNameLabel]
	return labelled
}

// PoolOf returns the name of the AWSMachinePool that owns an AWSMachine, or "".
func PoolOf(awsMachine client.Object) string {
	for _, ref := range awsMachine.GetOwnerReferences() {
		if ref.Kind == "AWSMachinePool" {
			return ref.Name
		}
	}
	return ""
}
