package interruption

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/annotations"
	"sigs.k8s.io/controller-runtime/pkg/client"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/internal/annotation"
	"example.com/ballast/v3/internal/reconciler"
	"example.com/ballast/v3/pkg/instance"
	"example.com/ballast/v3/pkg/plan"
)

// +kubebuilder:rbac:groups=cluster.x-k8s.io,resources=machines/status,verbs=patch

const part plan.Part = infrav1.NoInterruptionScheduledCondition

// machine has the cache's own objects, which must not be changed.
type machine struct {
	*infrav1.AWSMachine
	cluster *infrav1.AWSCluster
}

// notice returns nil if there is nothing to say. Only a read that has worked takes a retirement back, and nothing a spot instance's notice.
func (m machine) notice(reclaimed map[string]bool, retirements map[string]time.Time) *plan.Report {
	id, known := instance.IDOf(m.Spec.ProviderID), meta.FindStatusCondition(m.Status.Conditions, string(part))
	at, retiring := retirements[id]
	blocker := plan.Blocker{Part: part, Severity: plan.Noted}
	report := &plan.Report{}
	switch {
	case id != "" && reclaimed[id] || known != nil && known.Reason == infrav1.SpotInterruptionReason:
		blocker.Reason, blocker.Message = infrav1.SpotInterruptionReason, fmt.Sprintf("AWS has given its two minutes' notice to the spot instance %s", id)
		report.AddBlocker(blocker)
	case retiring:
		blocker.Reason = infrav1.ScheduledRetirementReason
		blocker.Message = fmt.Sprintf("AWS will stop or terminate instance %s at %s or later: replace the machine before then", id, at.UTC().Format(time.RFC3339))
		report.AddBlocker(blocker)
	case known != nil && known.Status == metav1.ConditionFalse && retirements != nil:
		report.Cover(part)
	default:
		return nil
	}
	return report
}

// show bypasses the cache, for the few machines that have a notice. The AWSMachine is written last, since its condition is what
// brings the next poll here to take a notice back.
func (p *Poller) show(ctx context.Context, m machine, reclaimed map[string]bool, retirements map[string]time.Time) error {
	report := m.notice(reclaimed, retirements)
	if report == nil {
		return nil
	}
	before, err := reconciler.Get[*infrav1.AWSMachine](ctx, p.Store.Live, client.ObjectKeyFromObject(m))
	if before == nil || before.UID != m.UID || !before.DeletionTimestamp.IsZero() {
		return err
	}
	after := before.DeepCopy()
	p.SetConditions(ctx, after, report)
	if !annotation.ObserveOnly(m.cluster) { // no replacement would be launched
		if err := p.showOnMachine(ctx, after); err != nil {
			return err
		}
	}
	return p.Store.Commit(ctx, before, after)
}

// showOnMachine copies the condition to where a MachineHealthCheck sees it. Cluster API itself copies only Ready, which is
// also false while a machine starts.
func (p *Poller) showOnMachine(ctx context.Context, awsMachine *infrav1.AWSMachine) error {
	key := client.ObjectKey{Namespace: awsMachine.Namespace, Name: reconciler.OwnerName(awsMachine, "Machine")}
	condition := *meta.FindStatusCondition(awsMachine.Status.Conditions, string(part))
	condition.ObservedGeneration = 0 // it is not the Machine's
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		owner, err := reconciler.Get[*clusterv1.Machine](ctx, p.Store.Live, key)
		if owner == nil || owner.Spec.InfrastructureRef.Name != awsMachine.Name || !owner.DeletionTimestamp.IsZero() || annotations.HasPaused(owner) {
			return err
		}
		before := owner.DeepCopy()
		if meta.SetStatusCondition(&owner.Status.Conditions, condition) {
			return client.IgnoreNotFound(p.Store.Status().Patch(ctx, owner, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{})))
		}
		// Cluster API replaces no pool's machine that a MachineHealthCheck has marked.
		marked := meta.IsStatusConditionFalse(owner.Status.Conditions, clusterv1.MachineHealthCheckSucceededCondition) &&
			meta.IsStatusConditionFalse(owner.Status.Conditions, clusterv1.MachineOwnerRemediatedCondition)
		if marked && condition.Status == metav1.ConditionFalse && reconciler.PoolOf(awsMachine) != "" {
			return client.IgnoreNotFound(p.Store.Delete(ctx, owner, client.Preconditions{UID: &owner.UID}))
		}
		return nil
	})
}
