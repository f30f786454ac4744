package status

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/labels/format"
	"sigs.k8s.io/controller-runtime/pkg/client"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	expv1 "example.com/ballast/v3/exp/api/v1beta2"
	"example.com/ballast/v3/internal/reconciler"
)

const pageSize = 500

// listed is the objects of one kind. If err is set there are none, since a part of a list proves nothing.
type listed[T client.Object] struct {
	kind      string
	err       error
	byName    map[client.ObjectKey]T
	byCluster map[client.ObjectKey][]T
}

func newListed[T client.Object](kind string, objects ...T) listed[T] {
	l := listed[T]{kind: kind, byName: map[client.ObjectKey]T{}, byCluster: map[client.ObjectKey][]T{}}
	for _, object := range objects {
		l.keep(object)
	}
	return l
}

func (l *listed[T]) keep(object T) {
	cluster := reconciler.ClusterKeyOf(object)
	l.byName[client.ObjectKeyFromObject(object)], l.byCluster[cluster] = object, append(l.byCluster[cluster], object)
}

func (l *listed[T]) unread() []Unread {
	if l.err == nil {
		return nil
	}
	return []Unread{{Kind: l.kind, Error: l.err.Error()}}
}

// list reads a kind page by page.
func list[T client.Object](ctx context.Context, reader client.Reader, kind string, empty client.ObjectList, options ...client.ListOption) listed[T] {
	l := newListed[T](kind)
	for next := ""; ; {
		page, _ := empty.DeepCopyObject().(client.ObjectList)
		err := reader.List(ctx, page, append(slices.Clip(options), client.Limit(pageSize), client.Continue(next))...)
		if err == nil {
			err = meta.EachListItem(page, func(item runtime.Object) error {
				if object, ok := item.(T); ok {
					trim(object)
					l.keep(object)
				}
				return nil
			})
		}
		if err != nil {
			return listed[T]{kind: kind, err: err}
		}
		if next = page.GetContinue(); next == "" {
			return l
		}
	}
}

// trim drops what is large and never looked at, since a fleet has tens of thousands of machines.
func trim(object client.Object) {
	object.SetManagedFields(nil)
	if m, ok := object.(*clusterv1.Machine); ok {
		node := meta.FindStatusCondition(m.Status.Conditions, clusterv1.MachineNodeReadyCondition)
		if m.Status = (clusterv1.MachineStatus{NodeRef: m.Status.NodeRef}); node != nil {
			m.Status.Conditions = []metav1.Condition{*node}
		}
	}
}

// optional takes a kind that is not installed to have no objects.
func optional[T client.Object](l listed[T]) listed[T] {
	if meta.IsNoMatchError(l.err) || apierrors.IsNotFound(l.err) {
		l.err = nil
	}
	return l
}

// objects are all that is read of a management cluster.
type objects struct {
	clusters    listed[*clusterv1.Cluster]
	awsClusters listed[*infrav1.AWSCluster]
	machines    listed[*clusterv1.Machine]
	awsMachines listed[*infrav1.AWSMachine]
	pools       listed[*clusterv1.MachinePool]
	awsPools    listed[*expv1.AWSMachinePool]
}

// read takes an empty namespace for all of them, and an empty name for all clusters.
func read(ctx context.Context, reader client.Reader, key client.ObjectKey) (*objects, error) {
	o, inNamespace := &objects{}, client.InNamespace(key.Namespace)
	if !o.getCluster(ctx, reader, key) {
		o.clusters = list[*clusterv1.Cluster](ctx, reader, "Clusters", &clusterv1.ClusterList{}, inNamespace)
		o.awsClusters = list[*infrav1.AWSCluster](ctx, reader, "AWSClusters", &infrav1.AWSClusterList{}, inNamespace)
	}
	if o.awsClusters.err != nil && (o.clusters.err != nil || meta.IsNoMatchError(o.awsClusters.err)) {
		return nil, fmt.Errorf("cannot list AWSClusters: %w. Check that --kubeconfig and --context lead to the management cluster, and that you may read this namespace", o.awsClusters.err)
	}
	ofCluster := []client.ListOption{inNamespace}
	if key.Name != "" {
		ofCluster = append(ofCluster, client.MatchingLabels{clusterv1.ClusterNameLabel: format.MustFormatValue(key.Name)})
	}
	o.machines = list[*clusterv1.Machine](ctx, reader, "Machines", &clusterv1.MachineList{}, ofCluster...)
	o.awsMachines = list[*infrav1.AWSMachine](ctx, reader, "AWSMachines", &infrav1.AWSMachineList{}, ofCluster...)
	o.pools = optional(list[*clusterv1.MachinePool](ctx, reader, "MachinePools", &clusterv1.MachinePoolList{}, inNamespace))
	o.awsPools = optional(list[*expv1.AWSMachinePool](ctx, reader, "AWSMachinePools", &expv1.AWSMachinePoolList{}, inNamespace))
	return o, nil
}

// getCluster spares the lists of a large namespace in the usual case: one Cluster that exists, with its AWSCluster.
func (o *objects) getCluster(ctx context.Context, reader client.Reader, key client.ObjectKey) (found bool) {
	owner, _ := reconciler.Get[*clusterv1.Cluster](ctx, reader, key) // the lists will meet the same error
	if owner == nil || !reconciler.IsAWS(owner.Spec.InfrastructureRef, "AWSCluster") {
		return false
	}
	awsCluster, _ := reconciler.Get[*infrav1.AWSCluster](ctx, reader, referenced(owner, owner.Spec.InfrastructureRef))
	if awsCluster != nil {
		o.clusters, o.awsClusters = newListed("Clusters", owner), newListed("AWSClusters", awsCluster)
	}
	return awsCluster != nil
}

func (o *objects) unread() []Unread {
	return slices.Concat(o.clusters.unread(), o.awsClusters.unread(), o.machines.unread(), o.awsMachines.unread(), o.pools.unread(), o.awsPools.unread())
}

func referenced(owner client.Object, ref clusterv1.ContractVersionedObjectReference) client.ObjectKey {
	return client.ObjectKey{Namespace: owner.GetNamespace(), Name: ref.Name}
}
