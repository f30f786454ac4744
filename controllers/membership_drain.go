package controllers

import (
	"context"
	"errors"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/ballast/v3/internal/annotation"
	"example.com/ballast/v3/internal/drain"
	"example.com/ballast/v3/pkg/membership"
	"example.com/ballast/v3/pkg/metrics"
)

// decide uses what is known of the machine's targets so far.
func (r *membershipReconciler) decide(m member) drain.Decision {
	m.drain.Drained, m.drain.InUserGroups = r.observed != nil && r.observed.StatusOf(m.InstanceID).Drained, len(m.Groups) > 0
	return drain.Decide(m.drain, r.DrainDeadline, r.now)
}

func (r *membershipReconciler) addDrainHooks(ctx context.Context) (err error) {
	for _, m := range r.members {
		if m.Phase == membership.Serving && r.hasEndpoint() && r.DrainDeadline > 0 && !annotation.DrainHook.Has(m.machine) {
			err = errors.Join(err, r.patch(ctx, m, annotation.DrainHook.Patch(true)))
		}
	}
	return err
}

// releaseDrainHooks lets go of the machines that have drained, and of those that cannot or need not.
func (r *membershipReconciler) releaseDrainHooks(ctx context.Context) (err error) {
	for _, m := range r.members {
		decision := r.decide(m)
		if !decision.MayGo || !annotation.DrainHook.Has(m.machine) {
			continue
		}
		if decision.TimedOut {
			r.countDrainDeadline(m.machine)
			r.Recorder.Eventf(m.machine, corev1.EventTypeWarning, "DrainDeadlineExceeded", "The machine had not left the endpoint after %s", r.DrainDeadline)
		}
		err = errors.Join(err, r.patch(ctx, m, annotation.DrainHook.Patch(false)))
	}
	return err
}

func (r *membershipReconciler) countDrainDeadline(machine *clusterv1.Machine) {
	r.UpdateMetrics(func() {
		metrics.DrainDeadlines.Inc()
		metrics.LastDrainDeadline.WithLabelValues(machine.Namespace, machine.Spec.ClusterName).SetToCurrentTime()
	})
}

// nextDeadline returns when a draining machine may go without any change in Kubernetes or AWS, or the zero time.
func (r *membershipReconciler) nextDeadline() (next time.Time) {
	for _, m := range r.members {
		deadline := r.decide(m).Deadline
		for _, due := range []time.Time{deadline, m.Withdrawal.Until} {
			if !deadline.IsZero() && due.After(r.now) && (next.IsZero() || due.Before(next)) {
				next = due
			}
		}
	}
	return next
}

// recordUserGroups runs before a machine joins the user's groups, so that one that leaves the spec is not forgotten.
func (r *membershipReconciler) recordUserGroups(ctx context.Context) error {
	if !r.hasEndpoint() {
		return nil
	}
	for i := range r.members {
		m := &r.members[i]
		for _, arn := range r.cluster.ListedGroups() {
			if m.Phase != membership.Serving || slices.Contains(m.Groups, arn) {
				continue
			}
			if !r.ObservesOnly() { // or it joins none, and only the plan needs the group
				if err := r.patch(ctx, *m, annotation.TargetGroup(arn).Patch(true)); err != nil {
					return err
				}
			}
			m.Groups = append(m.Groups, arn)
		}
	}
	return nil
}

// recordDrainProgress forgets the groups that machines have left for good, and stores how far their withdrawal from DNS is.
func (r *membershipReconciler) recordDrainProgress(ctx context.Context) (err error) {
	if r.observed == nil || r.awsCluster == nil {
		return nil
	}
	listed := r.cluster.ListedGroups()
	for i := range r.members {
		m := &r.members[i]
		m.Groups = slices.DeleteFunc(m.Groups, func(arn string) bool {
			left := (m.Phase == membership.Gone || !slices.Contains(listed, arn)) && !r.observed.MayBeIn(arn, m.InstanceID)
			if left {
				err = errors.Join(err, r.patch(ctx, *m, annotation.TargetGroup(arn).Patch(false)))
			}
			return left
		})
		if now := r.observed.WithdrawalOf(m.InstanceID); m.Phase == membership.Leaving && now != m.Withdrawal {
			m.Withdrawal, err = now, errors.Join(err, r.patch(ctx, *m, annotation.DNSWithdrawal.Patch(now)))
		}
	}
	return err
}

func (r *membershipReconciler) patch(ctx context.Context, m member, patch []byte) error {
	return client.IgnoreNotFound(r.Store.Patch(ctx, m.machine.DeepCopy(), client.RawPatch(types.MergePatchType, patch)))
}
