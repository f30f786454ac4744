package reconciler

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/annotations"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/internal/validation"
	"example.com/ballast/v3/pkg/identity"
	"example.com/ballast/v3/pkg/kube"
	"example.com/ballast/v3/pkg/metrics"
	"example.com/ballast/v3/pkg/plan"
)

// readyPart reports a wait that comes before any part of the object can be reconciled.
const readyPart plan.Part = infrav1.ReadyCondition

// Kind is a kind of object that owns resources in AWS, with the kind of Cluster API's that owns it in turn.
// Its reconcile is the same for all kinds, but for their steps.
type Kind[T kube.Object, Owner interface {
	client.Object
	comparable
}] struct {
	Name, OwnerKind, Finalizer string
	// Ignore, if set, is true of an object that something else manages.
	Ignore func(context.Context, Shared, T) (bool, error)
	// Reference returns the object that an owner names.
	Reference func(Owner) clusterv1.ContractVersionedObjectReference
	// Claims returns the names and ids by which an object leads to resources. A copy has the same.
	Claims  func(T) []string
	NewList func() client.ObjectList
	Steps   func(*Run[T, Owner]) Steps
}

// Step is one step of a reconcile. One that returns false ends it, with the reason in the report.
type Step func(context.Context) (proceed bool)

// Steps are what is particular to a kind.
type Steps struct {
	// RepairStatus brings a status that CAPA wrote to the form that Cluster API reads now, even while the object is paused.
	RepairStatus func()
	// Converge runs for a live object, and TearDown for a deleted one. The finalizer goes when all of TearDown proceeds.
	Converge, TearDown []Step
	// Kept, if set, is true of a deleted object that goes on as a live one. It blocks DeletionPart to say why.
	Kept func(context.Context) bool
	// Required are the parts that Ready sums up, besides the spec and the identity.
	Required []plan.Part
}

// Build returns the kind's reconciler, for NewLoop.
func (k Kind[T, Owner]) Build(shared Shared) Reconciler {
	return &Run[T, Owner]{Shared: shared, kind: k}
}

// Reconcile reads the object, runs its steps, and commits the result once.
func (r *Run[T, Owner]) Reconcile(ctx context.Context, key client.ObjectKey) (Outcome, error) {
	if ours, err := r.readObject(ctx, key); !ours || err != nil {
		return Outcome{}, err
	}
	if err := r.readOwners(ctx); err != nil {
		return Outcome{}, err
	}
	if err := r.readObserveOnly(ctx); err != nil {
		return Outcome{}, err
	}

	r.before, r.Report = kube.Copy(r.Object), &plan.Report{}
	steps := r.kind.Steps(r)
	steps.RepairStatus()
	if kube.SetPaused(r.Object, r.Cluster) {
		r.setObserveOnly(true, false)
	} else {
		r.required = steps.Required
		finished := r.runSteps(r.Guard(ctx), steps)
		r.dropIntent()
		r.SetConditions(ctx, r.Object, r.Report)
		r.setReady(steps.Required)
		r.setObserveOnly(false, finished)
		r.keepConditionsInPlace()
	}
	if ready, initialization := readiness(r.Object); *ready {
		initialization.Provisioned = new(true)
	}

	outcome, err := r.Commit(ctx, r.before, r.Object, r.Report)
	if err == nil {
		r.announceMilestone()
	}
	outcome.missingSecret, outcome.checkAt = r.missingSecret, r.CheckAt
	outcome.reads, outcome.ownWrite = r.reads.WhileWaiting(), r.asOwnWrite(outcome)
	return outcome, errors.Join(r.err, err)
}

// readObject reports whether there is an object for this controller to reconcile.
func (r *Run[T, Owner]) readObject(ctx context.Context, key client.ObjectKey) (ours bool, err error) {
	r.Object = newObject[T]()
	if err := r.Store.Live.Get(ctx, key, r.Object); err != nil {
		return false, client.IgnoreNotFound(err)
	}
	if !r.Watches(r.Object) || r.deleting() && !controllerutil.ContainsFinalizer(r.Object, r.kind.Finalizer) {
		return false, nil
	}
	if awsCluster, ok := client.Object(r.Object).(*infrav1.AWSCluster); ok && annotations.IsExternallyManaged(awsCluster) {
		return false, r.leaveToOtherManager(ctx, awsCluster)
	}
	if r.kind.Ignore == nil {
		return true, nil
	}
	ignored, err := r.kind.Ignore(ctx, r.Shared, r.Object)
	return !ignored, err
}

// readOwners bypasses the cache for the owner and the Cluster: a move pauses the Cluster and then deletes its objects,
// and stale replicas would end instances.
func (r *Run[T, Owner]) readOwners(ctx context.Context) (err error) {
	key := client.ObjectKey{Namespace: r.Object.GetNamespace(), Name: OwnerName(r.Object, r.kind.OwnerKind)}
	if r.Owner, err = Get[Owner](ctx, r.Store.Live, key); err != nil {
		return err
	}
	if key.Name = ClusterNameOf(r.Object); r.owned() {
		key.Name = ClusterNameOf(r.Owner)
	}
	if r.Cluster, _ = client.Object(r.Owner).(*clusterv1.Cluster); r.Cluster == nil {
		if r.Cluster, err = Get[*clusterv1.Cluster](ctx, r.Store.Live, key); err != nil {
			return err
		}
	}
	if r.AWSCluster, _ = client.Object(r.Object).(*infrav1.AWSCluster); r.AWSCluster == nil {
		if _, r.AWSCluster, err = ClusterObjects(ctx, r.Store, key); err != nil {
			return err
		}
	} else if r.deleting() {
		r.Owner, _ = client.Object(r.Cluster).(Owner) // its label will do, if the owner reference was dropped
	}
	r.ClusterName = key.Name
	r.ResourceOwner, err = ResourceOwner(ctx, r.Store, key, r.AWSCluster)
	return err
}

// runSteps reports whether all of them ran.
func (r *Run[T, Owner]) runSteps(ctx context.Context, steps Steps) (finished bool) {
	ctx, cancel := context.WithTimeout(ctx, AWSDeadline)
	defer cancel()

	kept := r.deleting() && steps.Kept != nil && steps.Kept(ctx)
	switch {
	case r.deleting() && !kept:
		r.recordDrainStart()
		if finished = r.tearDown(ctx, steps.TearDown); finished && len(r.Report.Withheld()) == 0 {
			controllerutil.RemoveFinalizer(r.Object, r.kind.Finalizer)
			r.Ledger.Forget(string(r.Object.GetUID()))
		}
	case !r.referenced():
		r.explainIdle(ctx)
	case r.Cluster == nil:
		r.Report.Depend(readyPart, "the Cluster "+r.ClusterName+" to exist")
	default:
		finished = r.runAll(ctx, steps.Converge)
	}
	return finished
}

// tearDown reports whether nothing of the object's is left in AWS.
func (r *Run[T, Owner]) tearDown(ctx context.Context, steps []Step) bool {
	// This is decided before the first read, since only a read that starts late enough can show that nothing is left.
	r.readsCaughtUp = r.Ledger.CaughtUp(string(r.Object.GetUID()), r.Object.GetDeletionTimestamp().Time)
	isCopy, err := r.isCopy(ctx)
	if !r.Succeeded(err) || !isCopy && r.protected() {
		return false
	}
	kube.RepairConditions(r.Object, string(DeletionPart))
	return isCopy || r.runAll(ctx, steps)
}

func (r *Run[T, Owner]) runAll(ctx context.Context, steps []Step) bool {
	return validation.CheckReadable(r.Report, r.kind.Name, r.Object.GetUnreadable()) &&
		!slices.ContainsFunc(steps, func(step Step) bool { return !step(ctx) })
}

func (r *Run[T, Owner]) setReady(required []plan.Part) {
	if !kube.SetReady(r.Object, r.Report, slices.Concat([]plan.Part{validation.SpecPart, identity.AllowedPart, identity.CredentialsPart}, required)) {
		return
	}
	r.Provisioned(r.kind.Name, r.Object, !provisioned(r.before))
	ready, _ := readiness(r.Object)
	*ready = true
}

// keepConditionsInPlace keeps a condition that RepairStatus dropped, and a step set again, from being a change
// in its time or its position.
func (r *Run[T, Owner]) keepConditionsInPlace() {
	conditions := r.Object.GetConditions()
	for i, c := range conditions {
		if was := meta.FindStatusCondition(r.before.GetConditions(), c.Type); was != nil && was.Status == c.Status && !was.LastTransitionTime.IsZero() {
			conditions[i].LastTransitionTime = was.LastTransitionTime
		}
	}
	position := func(c metav1.Condition) uint { // a new one, at -1, goes last
		return uint(slices.IndexFunc(r.before.GetConditions(), func(was metav1.Condition) bool { return was.Type == c.Type }))
	}
	slices.SortStableFunc(conditions, func(a, b metav1.Condition) int { return cmp.Compare(position(a), position(b)) })
}

// Provisioned times an object's way to its first Ready.
func (s Shared) Provisioned(kind string, object kube.Object, first bool) {
	if first {
		s.UpdateMetrics(func() {
			metrics.TimeToReady.WithLabelValues(kind).Observe(s.Clock.Since(object.GetCreationTimestamp().Time).Seconds())
		})
	}
}
