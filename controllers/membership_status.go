package controllers

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/cluster-api/util/annotations"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/internal/reconciler"
	"example.com/ballast/v3/pkg/kube"
	"example.com/ballast/v3/pkg/membership"
	"example.com/ballast/v3/pkg/metrics"
	"example.com/ballast/v3/pkg/plan"
)

func (r *membershipReconciler) setMachineConditions(ctx context.Context) (err error) {
	if r.observed == nil || !r.observed.HasMembers() {
		return nil
	}
	for _, m := range r.members {
		if m.awsMachine == nil || m.InstanceID == "" || m.Phase == membership.Untouched {
			continue
		}
		after := m.awsMachine.DeepCopy()
		reason, message := r.orUntilReleased(attachment(m.Phase, r.observed.StatusOf(m.InstanceID)))
		kube.SetCondition(after, infrav1.ELBAttachedCondition, reason == infrav1.ReadyReason, reason, message)
		err = errors.Join(err, r.Store.Commit(ctx, m.awsMachine, after))
	}
	return err
}

// orUntilReleased tells the true cause of a wait to join or to leave in a cluster that is only observed.
func (r *membershipReconciler) orUntilReleased(reason, message string) (string, string) {
	if r.ObservesOnly() && (reason == infrav1.WaitingReason || reason == infrav1.DrainingReason) {
		return infrav1.ObserveOnlyReason, plan.UntilReleased
	}
	return reason, message
}

func attachment(phase membership.Phase, status membership.Status) (reason, message string) {
	switch {
	case phase >= membership.Leaving && status.Drained:
		return infrav1.DeletedReason, "the machine has left the endpoint"
	case phase == membership.Leaving && status.Registered:
		return infrav1.DrainingReason, "the machine stays until another is healthy"
	case phase >= membership.Leaving:
		return infrav1.DrainingReason, "the machine is leaving the endpoint"
	case !status.Registered:
		return infrav1.WaitingReason, "see the AWSCluster's condition " + infrav1.TargetsRegisteredCondition
	case status.Unused != "":
		return infrav1.MismatchReason, "the target gets no traffic (" + status.Unused + "): check that the load balancer has a listener and is in the machine's zone"
	default:
		return infrav1.ReadyReason, ""
	}
}

func (r *membershipReconciler) setClusterStatus(ctx context.Context) error {
	if r.awsCluster == nil || annotations.IsExternallyManaged(r.awsCluster) ||
		reconciler.TornDown(r.awsCluster) {
		return nil
	}
	after, hasEndpoint := r.awsCluster.DeepCopy(), r.hasEndpoint()
	if !hasEndpoint || len(r.launchedMembers()) == 0 { // what was said of the last machine, name or group is no longer true
		after.Status.ControlPlaneTargets = infrav1.ControlPlaneTargets{}
		meta.RemoveStatusCondition(&after.Status.Conditions, string(membership.JoinPart))
		meta.RemoveStatusCondition(&after.Status.Conditions, string(membership.LeavePart))
	} else if r.observed != nil {
		after.Status.ControlPlaneTargets = r.countTargets()
	}
	if !slices.Contains(r.report.Parts(), membership.WorkersPart) {
		meta.RemoveStatusCondition(&after.Status.Conditions, string(membership.WorkersPart))
	}
	r.SetConditions(ctx, after, r.report)

	// The gauges follow the status, so one that needs no write sets them too, as after a restart.
	if targets := after.Status.ControlPlaneTargets; hasEndpoint && targets == r.awsCluster.Status.ControlPlaneTargets {
		r.setGauges(targets)
	} else if hasEndpoint {
		r.UpdateMetrics(func() { r.setGauges(targets) })
	}
	return r.Store.Commit(ctx, r.awsCluster, after)
}

func (r *membershipReconciler) countTargets() (targets infrav1.ControlPlaneTargets) {
	for _, m := range r.launchedMembers() {
		status := r.observed.StatusOf(m.InstanceID)
		if status.Healthy {
			targets.Healthy++
		}
		if status.Registered || m.Phase < membership.Leaving {
			targets.Total++
		}
	}
	if targets.Total == 0 {
		return infrav1.ControlPlaneTargets{}
	}
	targets.Summary = fmt.Sprintf("%d/%d", targets.Healthy, targets.Total)
	return targets
}

func (r *membershipReconciler) setGauges(targets infrav1.ControlPlaneTargets) {
	metrics.HealthyTargets.WithLabelValues(r.cluster.Owner.Namespace, r.cluster.Owner.Cluster).Set(float64(targets.Healthy))
	metrics.Targets.WithLabelValues(r.cluster.Owner.Namespace, r.cluster.Owner.Cluster).Set(float64(targets.Total))
}
