package monitoring

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/annotations"
	"sigs.k8s.io/controller-runtime/pkg/client"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/internal/lists"
	"example.com/ballast/v3/internal/reconciler"
	"example.com/ballast/v3/pkg/kube"
	"example.com/ballast/v3/pkg/plan"
)

// longestWait is how long one object may wait to be Ready, or to go. An alert's own wait cannot measure that: in a long
// rollout some machine is always coming or going.
const longestWait = 20 * time.Minute

var (
	// progressReasons are no failures. Those that say more about a wait come first.
	progressReasons = []string{
		infrav1.ObserveOnlyReason, infrav1.DrainingReason, infrav1.WaitingReason, infrav1.NotReferencedReason, infrav1.DeletingReason, infrav1.DeletedReason,
	}
	// noteReasons can also be those of a note, such as that a bucket is the user's own.
	noteReasons = []string{
		infrav1.MismatchReason, infrav1.ConflictReason, infrav1.NotFoundReason, infrav1.InUseReason, infrav1.NotOwnedReason, infrav1.InvalidSpecReason,
		infrav1.LeftBehindReason, infrav1.OpenToAllReason, infrav1.OutdatedReason, infrav1.DeletionProtectedReason, "TooManyTags",
	}
	// rejectedKeyReasons are the services' codes for a key or token that is wrong or has expired.
	rejectedKeyReasons = []string{
		"AuthFailure", "ExpiredToken", "ExpiredTokenException", "InvalidAccessKeyId", "InvalidClientTokenId", "InvalidSignatureException",
		"RequestExpired", "SignatureDoesNotMatch", "UnrecognizedClientException",
	}

	identityConditions = []string{infrav1.PrincipalCredentialRetrievedCondition, infrav1.PrincipalUsageAllowedCondition}
)

// unmet leaves out what CAPA wrote and nothing keeps current, which has no generation.
func unmet(c metav1.Condition) bool {
	return c.Status == metav1.ConditionFalse && c.ObservedGeneration != 0 && c.Type != infrav1.PausedCondition && c.Type != infrav1.ObserveOnlyCondition
}

func unmetCondition(object kube.Object, conditionType string) *metav1.Condition {
	return lists.First(object.GetConditions(), func(c metav1.Condition) bool { return c.Type == conditionType && unmet(c) })
}

func inProgress(c metav1.Condition) bool { return slices.Contains(progressReasons, c.Reason) }

func badCredentials(c metav1.Condition) bool {
	return unmet(c) && !inProgress(c) && c.Type != infrav1.ReadyCondition &&
		(slices.Contains(identityConditions, c.Type) || slices.Contains(rejectedKeyReasons, c.Reason) || c.Reason == infrav1.WrongAccountReason)
}

// addObject adds what is wrong with one object. Bad credentials make everything fail, so they hide its other failures.
func (f *fleet) addObject(kind, controller string, object kube.Object) {
	cluster := reconciler.ClusterKeyOf(object)
	if cluster.Name == "" || !f.Watches(object) {
		return
	}
	add := func(problem problem, controller string, c *metav1.Condition) {
		if c != nil {
			f.add(problemKey{cluster, problem, controller}, cause{kind + "/" + object.GetName(), c.Type, c.Reason})
		}
	}
	owner := f.owners[cluster]
	paused := annotations.HasPaused(object) || owner != nil && ptr.Deref(owner.Spec.Paused, false)
	if f.deletedLongAgo(object) {
		add(deletionStuck, controller, obstacle(object, paused))
	}
	switch rejected := lists.First(object.GetConditions(), badCredentials); {
	case paused:
	case rejected != nil:
		add(credentials, controller, rejected)
	case !reconciler.TornDown(object) && (owner == nil || !deleting(owner)):
		add(failing, controller, cmp.Or(f.failure(controller, object), f.longWait(object)))
		if controller == clusterController {
			add(failing, membershipController, lists.First(object.GetConditions(), func(c metav1.Condition) bool {
				return slices.Contains(reconciler.MembershipConditions, c.Type) && f.failed(membershipController, cluster, c)
			}))
		}
	}
}

// failure prefers the part that keeps the object from being Ready. The endpoint's troubles are problems of their own.
func (f *fleet) failure(controller string, object kube.Object) *metav1.Condition {
	parts := lists.Filter(object.GetConditions(), func(c metav1.Condition) bool {
		return unmet(c) && c.Type != infrav1.ReadyCondition && c.Type != infrav1.EndpointReachableCondition && !isLost(c) && !slices.Contains(reconciler.MembershipConditions, c.Type)
	})
	if ready := unmetCondition(object, infrav1.ReadyCondition); ready != nil && !inProgress(*ready) && ready.Reason != infrav1.EndpointLostReason && !deleting(object) {
		return cmp.Or(lists.First(parts, func(c metav1.Condition) bool { return c.Reason == ready.Reason }), ready)
	}
	return lists.First(parts, func(c metav1.Condition) bool { return f.failed(controller, client.ObjectKeyFromObject(object), c) })
}

func (f *fleet) failed(controller string, key client.ObjectKey, c metav1.Condition) bool {
	return unmet(c) && !inProgress(c) && (!slices.Contains(noteReasons, c.Reason) || f.Failures.Has(controller, key, plan.Part(c.Type)))
}

// longWait is nil in a cluster that is only observed, where the wait is the user's wish.
func (f *fleet) longWait(object kube.Object) *metav1.Condition {
	ready := unmetCondition(object, infrav1.ReadyCondition)
	if ready == nil || ready.Reason != infrav1.WaitingReason || f.Clock.Since(ready.LastTransitionTime.Time) < longestWait ||
		meta.FindStatusCondition(object.GetConditions(), infrav1.ObserveOnlyCondition) != nil {
		return nil
	}
	return ready
}

func (f *fleet) deletedLongAgo(object client.Object) bool {
	return deleting(object) && f.Clock.Since(object.GetDeletionTimestamp().Time) >= longestWait
}

// obstacle returns the condition that best explains why a deleted object is still there.
func obstacle(object kube.Object, paused bool) *metav1.Condition {
	if paused {
		return &metav1.Condition{Type: infrav1.PausedCondition, Reason: clusterv1.PausedReason}
	}
	candidates := append(lists.Filter(object.GetConditions(), unmet), metav1.Condition{Reason: infrav1.DeletingReason})
	best := slices.MinFunc(candidates, func(a, b metav1.Condition) int { return rank(a.Reason) - rank(b.Reason) })
	return cmp.Or(unmetCondition(object, infrav1.DeletionAllowedCondition), &best)
}
