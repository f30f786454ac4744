package controllers

import (
	"context"
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/internal/reconciler"
	"example.com/ballast/v3/pkg/kube"
	"example.com/ballast/v3/pkg/membership"
)

// setWorkerConditions gives ELBAttached to pools, and to the machines of no pool. A control-plane machine's is about the endpoint.
func (r *membershipReconciler) setWorkerConditions(ctx context.Context) (err error) {
	if _, interrupted := r.report.Interrupted(); interrupted {
		return nil
	}
	for _, pool := range r.pools {
		if pool.idle || !pool.object.DeletionTimestamp.IsZero() {
			continue
		}
		var serving []membership.Worker
		for _, w := range pool.workers {
			if w.Phase == membership.Serving {
				serving = append(serving, w.Worker)
			}
		}
		err = errors.Join(err, r.setAttachment(ctx, pool.object, len(pool.Wanted) > 0, r.workerTargets.AttachmentOf(pool.Wanted, serving...)))
	}
	for _, w := range r.workers {
		if w.pool == nil && w.awsMachine != nil && !w.drain.Paused && !reconciler.IsControlPlane(w.machine) && (w.Phase != membership.Untouched || len(w.Wanted) == 0) {
			err = errors.Join(err, r.setAttachment(ctx, w.awsMachine, len(w.Wanted) > 0, r.attachmentOf(w)))
		}
	}
	return err
}

func (r *membershipReconciler) attachmentOf(w *worker) membership.Attachment {
	switch {
	case w.Phase < membership.Leaving:
		return r.workerTargets.AttachmentOf(w.Wanted, w.Worker)
	case slices.ContainsFunc(w.Recorded, func(arn string) bool { return !r.workerTargets.HasLeft(w.Worker, arn) }):
		return membership.Attachment{Reason: infrav1.DrainingReason, Message: "the machine is leaving its target groups"}
	}
	return membership.Attachment{Reason: infrav1.DeletedReason, Message: "the machine has left its target groups"}
}

// setAttachment keeps a true condition while the targets are unknown, and otherwise says why they are.
func (r *membershipReconciler) setAttachment(ctx context.Context, before kube.Object, hasGroups bool, a membership.Attachment) error {
	after := kube.Copy(before)
	a.Reason, a.Message = r.orUntilReleased(a.Reason, a.Message)
	conditions := after.GetConditions()
	switch blocker, blocked := r.report.BlockerOf(membership.WorkersPart); {
	case !hasGroups:
		meta.RemoveStatusCondition(&conditions, infrav1.ELBAttachedCondition)
		after.SetConditions(conditions)
	case a.Reason != "":
		kube.SetCondition(after, infrav1.ELBAttachedCondition, a.Reason == infrav1.ReadyReason, a.Reason, a.Message)
	case blocked && !meta.IsStatusConditionTrue(conditions, infrav1.ELBAttachedCondition):
		kube.SetCondition(after, infrav1.ELBAttachedCondition, false, blocker.Reason, blocker.Message)
	}
	if equality.Semantic.DeepEqual(before.GetConditions(), after.GetConditions()) || !r.mayWriteWorker() {
		return nil
	}
	return r.Store.Commit(ctx, before, after)
}
