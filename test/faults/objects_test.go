package faults_test

import (
	"cmp"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	expv1 "example.com/ballast/v3/exp/api/v1beta2"
	"example.com/ballast/v3/internal/lists"
	"example.com/ballast/v3/internal/reconciler"
	"example.com/ballast/v3/internal/validation"
	"example.com/ballast/v3/pkg/kube"
)

// nameOf reads as "AWSCluster red/prod".
func nameOf(object client.Object) string {
	return reflect.TypeOf(object).Elem().Name() + " " + client.ObjectKeyFromObject(object).String()
}

func listAll[T client.Object](r *run, kinds ...client.ObjectList) (objects []T) {
	for _, kind := range kinds {
		must(0, r.Kube.List(ctx, kind))
		for _, item := range must(meta.ExtractList(kind)) {
			objects = append(objects, item.(T))
		}
	}
	return objects
}

// infrastructure returns the objects that own something in AWS.
func (r *run) infrastructure() []kube.Object {
	return listAll[kube.Object](r, &infrav1.AWSClusterList{}, &infrav1.AWSMachineList{}, &expv1.AWSMachinePoolList{})
}

func isInfrastructure(object client.Object) bool {
	switch object.(type) {
	case *infrav1.AWSCluster, *infrav1.AWSMachine, *expv1.AWSMachinePool:
		return true
	}
	return false
}

// everything returns the infrastructure and Cluster API's own objects.
func (r *run) everything() []client.Object {
	return listAll[client.Object](r, &infrav1.AWSClusterList{}, &infrav1.AWSMachineList{}, &expv1.AWSMachinePoolList{},
		&clusterv1.ClusterList{}, &clusterv1.MachineList{}, &clusterv1.MachinePoolList{})
}

func inCluster[T client.Object](c *cluster, objects []T) []T {
	return lists.Filter(objects, func(object T) bool { return reconciler.ClusterKeyOf(object) == c.key })
}

// exported returns what `kubectl get -o yaml` and `kubectl create` make of an object.
func exported[T client.Object](object T) T {
	object = kube.Copy(object)
	object.SetResourceVersion("")
	object.SetDeletionTimestamp(nil)
	clearStatus(object)
	return object
}

func clearStatus(object client.Object) {
	if status := reflect.ValueOf(object).Elem().FieldByName("Status"); status.IsValid() {
		status.SetZero()
	}
}

func (r *run) dropStatus(object client.Object) {
	r.EditStatus(object, func() { clearStatus(object) })
	if r.slips != nil {
		r.slips.lostStatus[nameOf(object)] = true
	}
}

// submitNew creates an object, unless admission refuses it.
func (r *run) submitNew(object client.Object) (admitted bool) {
	if _, err := validation.Admit(object); err != nil {
		r.note("refused: %v", err)
		return false
	}
	r.Create(object)
	return true
}

// submit edits an object, unless it is gone or admission refuses the edit.
func (r *run) submit(object client.Object, change func()) (admitted bool) {
	if !r.Refresh(object) {
		return false
	}
	stored := kube.Copy(object)
	change()
	if err := cmp.Or(
		admitEdit(validation.Cluster, stored, object), admitEdit(validation.Machine, stored, object), admitEdit(validation.Pool, stored, object),
		admitEdit(validation.RoleIdentity, stored, object), admitEdit(validation.StaticIdentity, stored, object),
	); err != nil {
		r.note("refused: %v", err)
		r.Refresh(object)
		return false
	}
	must(0, r.Kube.Update(ctx, object))
	return true
}

// admitEdit accepts any object of another kind.
func admitEdit[T client.Object](rules validation.Rules[T], stored, incoming client.Object) error {
	was, applies := stored.(T)
	if !applies {
		return nil
	}
	if err := rules.Default(was, incoming.(T)); err != nil {
		return err
	}
	_, err := rules.ValidateUpdate(was, incoming.(T), false)
	return err
}

func (r *run) deleteIfThere(object client.Object) {
	if r.Refresh(object) {
		r.Delete(object)
	}
}

// collectGarbage deletes the objects whose owners are all gone. A Machine or MachinePool counts as its Cluster's.
func (r *run) collectGarbage() {
	all := r.everything()
	for _, object := range all {
		owners := object.GetOwnerReferences()
		owned := slices.ContainsFunc(all, func(other client.Object) bool {
			return slices.ContainsFunc(owners, func(owner metav1.OwnerReference) bool { return owner.UID == other.GetUID() })
		})
		switch object.(type) {
		case *clusterv1.Machine, *clusterv1.MachinePool:
			owned = r.Refresh(r.cluster(reconciler.ClusterKeyOf(object)).core)
		default:
			owned = owned || len(owners) == 0
		}
		if !owned {
			r.Delete(object)
		}
	}
}
