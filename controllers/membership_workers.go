package controllers

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/ballast/v3/internal/annotation"
	"example.com/ballast/v3/internal/drain"
	"example.com/ballast/v3/internal/lists"
	"example.com/ballast/v3/pkg/kube"
	"example.com/ballast/v3/pkg/membership"
	"example.com/ballast/v3/pkg/plan"
)

const (
	// workersTimeForAWS is short, since the control plane's next reconcile waits for this one.
	workersTimeForAWS = 20 * time.Second
	// workerWritesPerReconcile keeps a reconcile as short when many machines change at once.
	workerWritesPerReconcile = 100
	// drainRetry is how often a drain is looked at while another group's failure slows the reconciles down.
	drainRetry = 30 * time.Second
)

// reconcileWorkers keeps the target groups that machines and pools name. releaseErr may keep a machine beyond its deadline.
func (r *membershipReconciler) reconcileWorkers(ctx context.Context) (releaseErr, err error) {
	err = r.recordWorkerGroups(ctx) // before an instance gets traffic
	if desired := r.desireWorkers(); r.awsCluster != nil && len(desired.Groups()) > 0 {
		r.workerTargets = r.convergeWorkers(ctx, desired)
	}
	releaseErr = r.releaseWorkers(ctx)
	return releaseErr, errors.Join(err, r.forgetLeftGroups(ctx), r.setWorkerConditions(ctx))
}

func (r *membershipReconciler) desireWorkers() membership.Workers {
	return membership.Workers{
		Owner: r.cluster.Owner, Reserved: r.reservedGroups(),
		Members: lists.Map(r.workers, func(w *worker) membership.Worker { return w.Worker }),
		Pools:   lists.Map(r.pools, func(p *workerPool) membership.Pool { return p.Pool }),
	}
}

func (r *membershipReconciler) convergeWorkers(ctx context.Context, desired membership.Workers) membership.WorkerTargets {
	ctx, cancel := context.WithTimeout(ctx, min(workersTimeForAWS, r.timeForAWS()))
	defer cancel()
	aws := r.ConnectPart(ctx, r.awsCluster, r.report, membership.WorkersPart)
	if aws == nil {
		return membership.WorkerTargets{}
	}
	return membership.ConvergeWorkers(ctx, aws.Applier, aws.Reader, desired)
}

// recordWorkerGroups stores the groups that are about to be joined, so that one that leaves the spec is not forgotten.
func (r *membershipReconciler) recordWorkerGroups(ctx context.Context) (err error) {
	if r.awsCluster == nil {
		return nil
	}
	reserved := r.reservedGroups()
	widened := func(recorded, wanted []string) []string {
		return lists.SortedSet(slices.Concat(recorded, lists.Without(wanted, reserved)))
	}
	for _, pool := range r.pools {
		if !pool.idle && pool.object.DeletionTimestamp.IsZero() {
			err = errors.Join(err, r.recordPool(ctx, pool, widened(pool.Recorded, pool.Wanted)))
		}
	}
	for _, w := range r.workers {
		if w.machine == nil || w.Phase != membership.Serving {
			continue
		}
		groups := w.Recorded
		if w.pool == nil {
			groups = widened(w.Recorded, w.Wanted)
		}
		stored, patchErr := r.recordWorker(ctx, w, groups, len(groups) > 0 && r.DrainDeadline > 0)
		if err = errors.Join(err, patchErr); !stored {
			w.Phase, w.Launching = membership.Untouched, true
		}
	}
	return err
}

// forgetLeftGroups drops the groups that have left the spec and have no target any more, and the hook with the last.
func (r *membershipReconciler) forgetLeftGroups(ctx context.Context) (err error) {
	for _, pool := range r.pools {
		kept := lists.Filter(pool.Recorded, func(arn string) bool {
			return slices.Contains(pool.Wanted, arn) || !r.workerTargets.PoolHasLeft(pool.Pool, arn) ||
				slices.ContainsFunc(pool.workers, func(w *worker) bool { return !r.workerTargets.HasLeft(w.Worker, arn) })
		})
		if !pool.idle && pool.object.DeletionTimestamp.IsZero() {
			err = errors.Join(err, r.recordPool(ctx, pool, kept))
		}
	}
	for _, w := range r.workers {
		if w.machine == nil || w.drain.Paused || !w.drain.Deleted.IsZero() {
			continue
		}
		kept := lists.Filter(w.Recorded, func(arn string) bool {
			return w.pool != nil || slices.Contains(w.Wanted, arn) || !r.workerTargets.HasLeft(w.Worker, arn)
		})
		_, patchErr := r.recordWorker(ctx, w, kept, len(kept) > 0 && annotation.WorkerDrainHook.Has(w.machine))
		err = errors.Join(err, patchErr)
	}
	return err
}

func (r *membershipReconciler) recordPool(ctx context.Context, pool *workerPool, groups []string) error {
	after := pool.object.DeepCopy()
	annotation.WorkerTargetGroups.Set(after, groups)
	stored, err := r.storeAnnotations(ctx, pool.object, after)
	if stored {
		pool.object, pool.Recorded = after, groups
		for _, w := range pool.workers {
			if !w.drain.Paused {
				w.Recorded = groups
			}
		}
	}
	return err
}

// recordWorker leaves the groups of a pool's Machine to the pool.
func (r *membershipReconciler) recordWorker(ctx context.Context, w *worker, groups []string, hook bool) (stored bool, err error) {
	after := kube.Copy(w.machine)
	if annotation.WorkerDrainHook.Set(after, hook); w.pool == nil {
		annotation.WorkerTargetGroups.Set(after, groups)
	}
	if stored, err = r.storeAnnotations(ctx, w.machine, after); stored {
		w.machine, w.Recorded = after, groups
	}
	return stored, err
}

// storeAnnotations fails with a conflict if the cache lags, since the record would lose the groups that it lacks.
// An observed cluster's machines join and leave nothing, so their record is changed only in memory, for the plan.
func (r *membershipReconciler) storeAnnotations(ctx context.Context, before, after client.Object) (stored bool, err error) {
	if r.ObservesOnly() || annotation.WorkerTargetGroups.Text(before) == annotation.WorkerTargetGroups.Text(after) &&
		annotation.WorkerDrainHook.Has(before) == annotation.WorkerDrainHook.Has(after) {
		return true, nil
	}
	if !r.mayWriteWorker() {
		return false, nil
	}
	err = r.Store.Patch(ctx, after, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
	return err == nil, client.IgnoreNotFound(err)
}

func (r *membershipReconciler) mayWriteWorker() bool {
	if r.workerWrites++; r.workerWrites == workerWritesPerReconcile+1 {
		r.report.Wait(membership.WorkersPart, "the rest of the machines to be updated")
	}
	return r.workerWrites <= workerWritesPerReconcile
}

// decideWorker uses what is known of the worker's targets so far. Without an AWSCluster nothing more can be known.
func (r *membershipReconciler) decideWorker(w *worker) drain.Decision {
	m := w.drain
	m.InUserGroups = r.awsCluster != nil && slices.ContainsFunc(w.Recorded, func(arn string) bool { return !r.workerTargets.HasLeft(w.Worker, arn) })
	m.Drained = !m.InUserGroups
	return drain.Decide(m, r.DrainDeadline, r.now)
}

// endOfStay leaves a deleted worker that waits for a replacement half of its time to drain.
func (r *membershipReconciler) endOfStay(w *worker) time.Time {
	return w.drain.Deleted.Add(r.DrainDeadline / 2)
}

// releaseWorkers lets go of the deleted machines that have drained, and of those that cannot or need not.
func (r *membershipReconciler) releaseWorkers(ctx context.Context) (err error) {
	for _, w := range r.workers {
		decision := r.decideWorker(w)
		if w.drain.Deleted.IsZero() || !decision.MayGo || !annotation.WorkerDrainHook.Has(w.machine) {
			continue
		}
		if decision.TimedOut {
			r.countDrainDeadline(w.machine)
			r.Recorder.Eventf(w.machine, corev1.EventTypeWarning, "DrainDeadlineExceeded", "The machine had not drained from its target groups after %s", r.DrainDeadline)
		}
		err = errors.Join(err, r.patch(ctx, member{machine: w.machine}, annotation.WorkerDrainHook.Patch(false)))
	}
	return err
}

// withWorkerDeadlines returns the earlier of a deadline, which may be zero, and the next time that a worker's fate changes.
func (r *membershipReconciler) withWorkerDeadlines(next time.Time) time.Time {
	for _, w := range r.workers {
		deadline := r.decideWorker(w).Deadline
		if deadline.IsZero() {
			continue
		}
		times := []time.Time{deadline, r.endOfStay(w)}
		if r.report.Has(plan.Blocked) {
			times = append(times, r.now.Add(drainRetry))
		}
		for _, due := range times {
			if due.After(r.now) && (next.IsZero() || due.Before(next)) {
				next = due
			}
		}
	}
	return next
}

// workersRevision changes whenever there is something else to wait for.
func (r *membershipReconciler) workersRevision() string {
	return fmt.Sprint(r.desireWorkers().Groups(), lists.Map(r.workers, func(w *worker) string { return fmt.Sprint(w.InstanceID, w.Phase) }))
}
