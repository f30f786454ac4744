package reconciler

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/internal/annotation"
	"example.com/ballast/v3/internal/lists"
	"example.com/ballast/v3/pkg/kube"
	"example.com/ballast/v3/pkg/plan"
)

// readObserveOnly bypasses the cache, which may not show the annotation yet.
func (r *Run[T, Owner]) readObserveOnly(ctx context.Context) error {
	awsCluster := r.AWSCluster
	if awsCluster != nil && client.Object(awsCluster) != client.Object(r.Object) {
		live, err := Get[*infrav1.AWSCluster](ctx, Uncopied{Cache: r.Store.Live}, client.ObjectKeyFromObject(awsCluster))
		if err != nil {
			return err
		}
		if live != nil {
			awsCluster = live
		}
	}
	r.Shared = r.For(awsCluster)
	return nil
}

// recordedWhileObserved are the annotations that say what was read, or where to look. The others say what Ballast may
// have done in AWS, and so may undo.
var recordedWhileObserved = []string{
	annotation.Account.Name, annotation.Buckets.Name, annotation.SecondaryLoadBalancers.Name, annotation.RefreshOwed.Name, annotation.DrainFrom.Name,
}

// dropIntent takes back what the steps have recorded for changes that are not going to be made.
func (r *Run[T, Owner]) dropIntent() {
	if !r.ObservesOnly() {
		return
	}
	kept := map[string]string{}
	maps.Copy(kept, r.before.GetAnnotations())
	for _, name := range recordedWhileObserved {
		delete(kept, name)
		if value, found := r.Object.GetAnnotations()[name]; found {
			kept[name] = value
		}
	}
	r.Object.SetAnnotations(kept)
}

// recordDrainStart is for a deleted object. An AWSCluster has no drain of its own.
func (r *Run[T, Owner]) recordDrainStart() {
	if _, isCluster := client.Object(r.Object).(*infrav1.AWSCluster); !isCluster {
		annotation.DrainFrom.Set(r.Object, annotation.NextDrainFrom(r.Object, r.ObservesOnly(), r.Clock.Now()))
	}
}

// DrainStart returns when a deleted object's time to drain began. None of it goes by while the cluster is only observed.
func (r *Run[T, Owner]) DrainStart() time.Time {
	return annotation.DrainStart(r.Object, r.Object.GetDeletionTimestamp().Time, r.Clock.Now())
}

// setObserveOnly says what the reconcile would have changed. finished is true if all its steps ran.
func (r *Run[T, Owner]) setObserveOnly(paused, finished bool) {
	conditions := r.Object.GetConditions()
	_, interrupted := r.Report.Interrupted()
	switch {
	case !r.ObservesOnly():
		meta.RemoveStatusCondition(&conditions, infrav1.ObserveOnlyCondition)
		r.Object.SetConditions(conditions)
	case paused:
		kube.SetCondition(r.Object, infrav1.ObserveOnlyCondition, true, infrav1.ChangesUnknownReason, "Nothing is read while the object is paused.")
	case !interrupted || meta.FindStatusCondition(conditions, infrav1.ObserveOnlyCondition) == nil:
		reason, message := r.describeWithheld(finished && !r.Report.Has(plan.Blocked) && !interrupted)
		kube.SetCondition(r.Object, infrav1.ObserveOnlyCondition, true, reason, message)
	}
}

func (r *Run[T, Owner]) describeWithheld(allRead bool) (reason, message string) {
	var sentences []string
	if r.deleting() || r.owned() && !r.Owner.GetDeletionTimestamp().IsZero() {
		sentences = append(sentences, "The deletion is "+plan.UntilReleased+".")
	}
	if changes := r.Report.Withheld(); len(changes) > 0 {
		sentences = append(sentences, "Ballast would "+plan.Summary(changes)+".")
	}
	if awsCluster, isCluster := client.Object(r.Object).(*infrav1.AWSCluster); isCluster && WithheldTargets(awsCluster) != "" {
		sentences = append(sentences, "It would change targets or addresses: see "+WithheldTargets(awsCluster)+".")
	}
	switch {
	case len(sentences) > 0 && !allRead:
		return infrav1.ChangesPendingReason, strings.Join(sentences, " ") + " More may follow."
	case len(sentences) > 0:
		return infrav1.ChangesPendingReason, strings.Join(sentences, " ")
	case !allRead || r.Report.Has(plan.Dependent):
		return infrav1.ChangesUnknownReason, "Not all changes are known yet: see the conditions that are false."
	}
	return infrav1.NoChangesReason, "Ballast would change nothing."
}

// MembershipConditions are those of an AWSCluster that the membership controller sets.
var MembershipConditions = []string{infrav1.TargetsRegisteredCondition, infrav1.TargetsDrainedCondition, infrav1.WorkerTargetsReadyCondition}

// WithheldTargets names the conditions in which the membership controller says what it would change.
func WithheldTargets(c *infrav1.AWSCluster) string {
	return strings.Join(lists.Filter(MembershipConditions, func(name string) bool { return hasReason(c, name, infrav1.ObserveOnlyReason) }), " and ")
}

// inService returns the parts that others wait for. A deletion has none, since it must wait for every change.
func (r *Run[T, Owner]) inService(required []plan.Part) []plan.Part {
	if r.deleting() {
		return nil
	}
	return append(slices.Clone(required), infrav1.S3BucketCreatedCondition)
}
