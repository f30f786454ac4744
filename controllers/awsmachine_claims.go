package controllers

import (
	"context"

	"example.com/ballast/v3/internal/reconciler"
)

// dataContested reports whether another AWSMachine has as good a claim to the bootstrap data that CAPA stored, whose tags
// name no namespace. One that Ballast has launched has none, since its data is marked.
func (r *machineReconciler) dataContested(ctx context.Context) (bool, error) {
	rivals, err := reconciler.RivalsForData(ctx, r.Store, r.Object)
	if err != nil {
		return false, err
	}
	prefix, bucket := r.Object.Spec.CloudInit.SecretPrefix, r.AWSCluster.Spec.S3Bucket
	for i := range rivals {
		other := &rivals[i]
		if prefix != "" && other.Spec.CloudInit.SecretPrefix == prefix {
			return true, nil
		}
		if bucket == nil || other.Name != r.Object.Name {
			continue
		}
		_, theirs, err := reconciler.ClusterObjects(ctx, r.Store, reconciler.ClusterKeyOf(other))
		if err != nil || theirs != nil && theirs.Spec.S3Bucket != nil && theirs.Spec.S3Bucket.Name == bucket.Name {
			return err == nil, err
		}
	}
	return false, nil
}
