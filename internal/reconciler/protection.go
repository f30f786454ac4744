package reconciler

import (
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/internal/annotation"
	"example.com/ballast/v3/pkg/kube"
	"example.com/ballast/v3/pkg/plan"
)

// DeletionPart is blocked while a deleted object's resources are kept.
const DeletionPart plan.Part = infrav1.DeletionAllowedCondition

// TornDown is true of a deleted object, unless it is kept and goes on as a live one.
func TornDown(object kube.Object) bool {
	return !object.GetDeletionTimestamp().IsZero() && !meta.IsStatusConditionFalse(object.GetConditions(), string(DeletionPart))
}

// protected stops the deletion of a protected cluster that got past the webhook, as while the manager was away.
func (r *Run[T, Owner]) protected() bool {
	protector := annotation.Protector(r.Cluster, r.AWSCluster)
	whole := r.kind.Name == "AWSCluster" || r.Cluster == nil || !r.Cluster.DeletionTimestamp.IsZero()
	if protector == "" || !whole {
		return false
	}
	r.Report.AddBlocker(plan.Blocker{
		Part: DeletionPart, Severity: plan.Noted, Reason: infrav1.DeletionProtectedReason,
		Message: fmt.Sprintf("the cluster is protected, so nothing is deleted in AWS: to go on, remove the annotation %s from %s",
			infrav1.DeletionProtectionAnnotation, protector),
	})
	return true
}
