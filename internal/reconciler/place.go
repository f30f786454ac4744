package reconciler

import (
	"context"

	"k8s.io/utils/ptr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/internal/validation"
)

// placeOf says, from memory alone, where an object's calls go. Objects that have no AWSCluster share the zero place.
func (l *Loop) placeOf(ctx context.Context, request ctrl.Request) place {
	object, _ := l.watches[0].Kind.DeepCopyObject().(client.Object)
	cache := Uncopied{Cache: l.Store}
	if err := cache.Get(ctx, request.NamespacedName, object); err != nil {
		return place{}
	}
	awsCluster, _ := object.(*infrav1.AWSCluster)
	if awsCluster == nil {
		_, awsCluster, _ = ClusterObjects(ctx, cache, ClusterKeyOf(object)) // the reconcile reports an error
	}
	if awsCluster == nil {
		return place{}
	}
	ref := ptr.Deref(awsCluster.Spec.IdentityRef, validation.DefaultIdentity)
	return place{l.Identities.LastAccount(ref, awsCluster.Spec.Region), awsCluster.Spec.Region}
}
