package controllers

import (
	"context"
	"errors"
	"fmt"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/internal/reconciler"
	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/cluster"
	"example.com/ballast/v3/pkg/membership"
	"example.com/ballast/v3/pkg/metrics"
	"example.com/ballast/v3/pkg/plan"
)

// +kubebuilder:rbac:groups=cluster.x-k8s.io,resources=machines,verbs=get;list;watch;patch

// DefaultDrainDeadline allows AWS 5 minutes to register a replacement, and then the longest usual drain.
const DefaultDrainDeadline = 10 * time.Minute

// Membership is the only writer of targets and of a DNS name's addresses. It is keyed by Cluster, and derives the whole set
// from the control-plane machines, whichever provider made them, and from the machines and pools that name target groups.
func Membership(shared Shared) *Loop {
	build := func(s Shared) reconciler.Reconciler {
		return &membershipReconciler{Shared: s, now: s.Clock.Now(), report: &plan.Report{}}
	}
	return reconciler.NewLoop("membership", shared, build, append(membershipWatches(shared), workerWatches(shared)...)...)
}

type membershipReconciler struct {
	Shared
	now    time.Time
	report *plan.Report
	// awsCluster is nil once it is gone. The hooks are still released then.
	awsCluster *infrav1.AWSCluster
	cluster    cluster.Desired
	members    []member
	// observed is nil if the targets are unknown.
	observed *membership.Observed

	workers       []*worker
	pools         []*workerPool
	workerTargets membership.WorkerTargets
	workerWrites  int
}

// Reconcile goes on after an error: whatever happens in AWS or to one machine, the others are released on time.
func (r *membershipReconciler) Reconcile(ctx context.Context, key client.ObjectKey) (reconciler.Outcome, error) {
	if active, err := r.readMembers(ctx, key); !active || err != nil {
		metrics.ForgetCluster(key.Namespace, key.Name)
		return r.dueAfter(err, reconciler.Outcome{}), err
	}
	ctx = r.Guard(ctx)
	err := errors.Join(r.recordDrainStarts(ctx), r.addDrainHooks(ctx), r.recordUserGroups(ctx)) // these come before a machine gets traffic
	r.converge(ctx)
	err = errors.Join(err, r.recordDrainProgress(ctx))
	releaseErr := r.releaseDrainHooks(ctx)
	err = errors.Join(err, releaseErr, r.setMachineConditions(ctx))
	workerReleaseErr, workerErr := r.reconcileWorkers(ctx) // the control plane does not wait for them
	err = errors.Join(err, workerReleaseErr, workerErr, r.setClusterStatus(ctx))

	outcome := r.Finish(r.report, fmt.Sprint(r.launchedMembers(), r.workersRevision()))
	outcome.Deadline = r.withWorkerDeadlines(r.nextDeadline())
	return r.dueAfter(errors.Join(releaseErr, workerReleaseErr), outcome), err
}

func (r *membershipReconciler) converge(ctx context.Context) {
	r.observed = &membership.Observed{}
	if r.awsCluster == nil {
		return
	}
	ctx, cancel := context.WithTimeout(cloud.WithUrgency(ctx, cloud.Urgent), r.timeForAWS())
	defer cancel()
	desired := membership.Desired{
		Owner: r.cluster.Owner, Members: r.launchedMembers(), Launching: r.launchingNames(), Balancers: r.cluster.ServingBalancers(r.awsCluster.Status),
		Name: r.cluster.BalancedName(), Listed: r.cluster.ListedGroups(), VPCID: r.cluster.Spec.Network.VPC.ID, Now: r.Clock.Now,
	}
	if r.hasEndpoint() && len(desired.Members) > 0 {
		r.observed = r.convergeEndpoint(ctx, desired)
		r.forgetRefused(desired)
	}
	membership.PlanAhead(r.Applier(ctx, r.awsCluster, nil, r.report), desired, r.observed)
}

func (r *membershipReconciler) convergeEndpoint(ctx context.Context, desired membership.Desired) *membership.Observed {
	aws := r.ConnectPart(ctx, r.awsCluster, r.report, membership.JoinPart)
	if aws == nil {
		return nil
	}
	observed := membership.Converge(ctx, aws.Applier, aws.Reader, desired)
	if desired.Name != nil {
		applier, zone := r.Zones(ctx, r.awsCluster, aws)(desired.Name.Identity, membership.JoinPart)
		if applier == nil || !membership.ConvergeName(ctx, applier, zone, aws.Reader, desired, observed) {
			return nil
		}
	}
	return observed
}

// forgetRefused takes a machine that names someone else's instance to have none, so it is not counted and need not drain.
func (r *membershipReconciler) forgetRefused(desired membership.Desired) {
	for i := range r.members {
		if m := &r.members[i]; r.observed != nil && !m.drain.Paused && r.observed.Refused(desired, m.Member) {
			m.InstanceID, m.drain.InstanceEnded = "", true
			m.Phase = r.decide(*m).Phase
		}
	}
}
