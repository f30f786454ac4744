package reconciler

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	expv1 "example.com/ballast/v3/exp/api/v1beta2"
	"example.com/ballast/v3/internal/lists"
	"example.com/ballast/v3/pkg/kube"
	"example.com/ballast/v3/pkg/naming"
	"example.com/ballast/v3/pkg/plan"
)

// referenced reports whether the object's owner names it. An owner reference alone proves nothing: a copy has one too.
func (r *Run[T, Owner]) referenced() bool {
	if !r.owned() {
		return false
	}
	ref := r.kind.Reference(r.Owner)
	return IsAWS(ref, r.kind.Name) && ref.Name == r.Object.GetName()
}

// explainIdle says why a live object that no owner names does nothing.
func (r *Run[T, Owner]) explainIdle(ctx context.Context) {
	idle := func(format string, args ...any) {
		r.Report.AddBlocker(plan.Blocker{Part: readyPart, Severity: plan.Noted, Reason: infrav1.NotReferencedReason, Message: fmt.Sprintf(format, args...)})
	}
	if r.owned() {
		if ref := r.kind.Reference(r.Owner); ref.IsDefined() {
			idle("the %s %s names the %s %s, so this object is idle: delete it, or correct that infrastructureRef", r.kind.OwnerKind, r.Owner.GetName(), ref.Kind, ref.Name)
		} else {
			r.Report.Depend(readyPart, fmt.Sprintf("the %s %s to name this %s", r.kind.OwnerKind, r.Owner.GetName(), r.kind.Name))
		}
	} else if original, err := r.findOriginal(ctx); original != "" {
		idle("this is a copy of the %s %s, and no %s names it, so it is idle: delete it", r.kind.Name, original, r.kind.OwnerKind)
	} else if r.Succeeded(err) && !knownCopy(r.Object) {
		r.Report.Depend(readyPart, fmt.Sprintf("a %s to own this %s", r.kind.OwnerKind, r.kind.Name))
	}
}

// knownCopy stays true after the original and the owner have gone, when nothing else would tell.
func knownCopy(object kube.Object) bool {
	ready := meta.FindStatusCondition(object.GetConditions(), infrav1.ReadyCondition)
	return ready != nil && ready.Reason == infrav1.NotReferencedReason && !provisioned(object)
}

// isCopy reports whether what a deleted object leads to in AWS is another object's. Its owner may be gone, as after
// a forced removal, or may have come to name a replacement.
func (r *Run[T, Owner]) isCopy(ctx context.Context) (bool, error) {
	if r.referenced() {
		return false, nil
	}
	if knownCopy(r.Object) || r.owned() && !provisioned(r.Object) { // a status is not copied, so only an original is provisioned
		return true, nil
	}
	original, err := r.findOriginal(ctx)
	return original != "", err
}

// findOriginal returns the name of an object that leads to the same resources and has the better claim, or "".
func (r *Run[T, Owner]) findOriginal(ctx context.Context) (string, error) {
	own, siblings := lists.Without(r.kind.Claims(r.Object), []string{""}), r.kind.NewList()
	if len(own) == 0 {
		return "", nil
	}
	if err := r.Store.Live.List(ctx, siblings, client.InNamespace(r.Object.GetNamespace())); err != nil {
		return "", err
	}
	items, err := meta.ExtractList(siblings)
	for _, item := range items {
		other, _ := item.(T)
		if other.GetName() == r.Object.GetName() || len(lists.Without(own, r.kind.Claims(other))) == len(own) {
			continue
		}
		// One with an owner of its own only has a typed id, and the domains tell by the tags whose that is.
		mine, theirs := OwnerName(r.Object, r.kind.OwnerKind), OwnerName(other, r.kind.OwnerKind)
		if mine != "" && theirs != "" && mine != theirs {
			continue
		}
		if r.owned() && r.kind.Reference(r.Owner).Name == other.GetName() || !provisioned(r.Object) && r.yieldsTo(other) {
			return other.GetName(), nil
		}
	}
	return "", err
}

// yieldsTo settles a tie, as of two objects from one second, for the one that stays and will delete the resources in its turn.
func (r *Run[T, Owner]) yieldsTo(other T) bool {
	order := CompareClaims(other, r.Object)
	stays := other.GetDeletionTimestamp().IsZero() && controllerutil.ContainsFinalizer(other, r.kind.Finalizer) && !knownCopy(other)
	return order < 0 || order == 0 && r.deleting() && stays
}

// CompareClaims puts the original first among objects that lead to the same resource: it has a status, or is older.
func CompareClaims[T client.Object](a, b T) int {
	return cmp.Or(preferring(provisioned(a), provisioned(b)), a.GetCreationTimestamp().Compare(b.GetCreationTimestamp().Time))
}

// preferring orders two things so that one with a property comes before one without.
func preferring(a, b bool) int {
	rank := map[bool]int{false: 1}
	return rank[a] - rank[b]
}

func provisioned(object client.Object) bool {
	ready, _ := readiness(object)
	return *ready
}

// readiness returns the fields that tell Cluster API that an object has been provisioned.
func readiness(object client.Object) (ready *bool, initialization *infrav1.InitializationStatus) {
	switch o := object.(type) {
	case *infrav1.AWSCluster:
		return &o.Status.Ready, &o.Status.Initialization
	case *infrav1.AWSMachine:
		return &o.Status.Ready, &o.Status.Initialization
	case *expv1.AWSMachinePool:
		return &o.Status.Ready, &o.Status.Initialization
	}
	panic(fmt.Sprintf("%T owns nothing in AWS", object))
}

// ResourceOwner returns whose tags a cluster's resources have. CAPA's tags have no namespace, so they fit every Cluster
// of one name that names the VPC. Until the one that runs there, or else the oldest, has added its namespace to them,
// the others are contested. The AWSCluster may be nil.
func ResourceOwner(ctx context.Context, cache client.Reader, key client.ObjectKey, awsCluster *infrav1.AWSCluster) (naming.Owner, error) {
	owner := naming.Owner{Namespace: key.Namespace, Cluster: key.Name}
	if awsCluster == nil || awsCluster.Spec.Network.VPC.ID == "" {
		return owner, nil
	}
	namesakes := &infrav1.AWSClusterList{}
	err := cache.List(ctx, namesakes, client.MatchingFields{ClusterNameIndex: inVPC(key.Name, awsCluster)}, client.UnsafeDisableDeepCopy)
	owner.Contested = slices.ContainsFunc(namesakes.Items, func(other infrav1.AWSCluster) bool {
		order := cmp.Or(preferring(other.Spec.ControlPlaneEndpoint.Host != "", awsCluster.Spec.ControlPlaneEndpoint.Host != ""),
			other.CreationTimestamp.Compare(awsCluster.CreationTimestamp.Time), preferring(other.Status.Ready, awsCluster.Status.Ready))
		return other.Namespace != key.Namespace && order < 0 && !meta.IsStatusConditionTrue(other.Status.Conditions, infrav1.TagsReadyCondition)
	})
	return owner, err
}

// inVPC is a further value in ClusterNameIndex, by which namesakes are found however many clusters have the name.
func inVPC(clusterName string, awsCluster *infrav1.AWSCluster) string {
	return clusterName + "/" + awsCluster.Spec.Network.VPC.ID
}
