package controllers

import (
	"time"

	"example.com/ballast/v3/internal/annotation"
	"example.com/ballast/v3/internal/reconciler"
)

// shortestTimeForAWS lets a machine whose time is up still be deregistered, if AWS answers.
const shortestTimeForAWS = 5 * time.Second

// timeForAWS ends a call that hangs when the first draining machine has to be released.
func (r *membershipReconciler) timeForAWS() time.Duration {
	limit := reconciler.AWSDeadline
	for _, m := range r.members {
		if !m.drain.Deleted.IsZero() && !m.drain.Paused && annotation.DrainHook.Has(m.machine) {
			limit = min(limit, m.drain.Deleted.Add(r.DrainDeadline).Sub(r.now))
		}
	}
	return max(limit, shortestTimeForAWS)
}

// dueAfter asks for a prompt retry after an error that may keep a machine beyond its deadline.
func (r *membershipReconciler) dueAfter(err error, outcome reconciler.Outcome) reconciler.Outcome {
	if err != nil {
		outcome.Deadline = r.now
	}
	return outcome
}
