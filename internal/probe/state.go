package probe

import (
	"math/bits"
	"time"

	"golang.org/x/time/rate"
	"k8s.io/apimachinery/pkg/types"
)

const (
	// retryPause follows a failure that has yet to be confirmed.
	retryPause = 2 * time.Second
	// failuresToReport in a row make an endpoint unreachable, so that one API server that goes away raises no alarm.
	failuresToReport = 4
	// successesToClear in a row make it reachable again, so that one that flaps stays reported.
	successesToClear = 3

	addressTimeout = 2 * time.Second
	// The kubeconfig is read again this often, since Secrets are not watched.
	addressLifetime, failingAddressLifetime = 30 * time.Minute, 2 * time.Minute
)

// Result is what is known of an endpoint. The zero value is nothing.
type Result struct {
	Known bool
	// Address is where the connections went. It is empty if none can be made.
	Address string
	// Fault is how the outage began, or 0 if the endpoint answers.
	Fault Fault
}

// state is one cluster's. The Prober's mutex guards it.
type state struct {
	key     types.NamespacedName
	cluster Cluster
	result  Result

	address       string
	addressReadAt time.Time
	due           time.Time
	connecting    bool
	// history has a bit for each of the last eight attempts, which is set if it failed. The lowest is the latest.
	history uint8
	// faults are those that have been acted on since the last success.
	faults Fault
	down   bool

	suspectedAt time.Time
	// reconcileAt is zero unless a reconcile is wanted.
	reconcileAt time.Time
	cause       cause
	followUps   int
	budget      *rate.Limiter
}

func (s *state) failuresInARow() int  { return bits.TrailingZeros8(^s.history) }
func (s *state) successesInARow() int { return bits.TrailingZeros8(s.history) }

// inDoubt lasts for a few attempts after a failure, so that one that hits only some connections shows too.
func (s *state) inDoubt() bool { return !s.down && s.successesInARow() < successesToClear }

// addressIsStale is also true after a first failure, which may only mean that the kubeconfig has moved on.
func (s *state) addressIsStale(now time.Time) bool {
	age := now.Sub(s.addressReadAt)
	return age > addressLifetime || s.failuresInARow() == 1 && !s.down || s.down && age > failingAddressLifetime
}

// resumeOutage takes over an outage that an earlier manager has reported, and has already reconciled for.
func (s *state) resumeOutage(now time.Time) {
	s.history, s.faults, s.down = ^uint8(0), ^Fault(0), true
	s.suspectedAt, s.reconcileAt, s.cause, s.followUps = now, now, followUp, len(followUpPauses)
}

func (s *state) record(now time.Time, address string, fault Fault) {
	if s.history <<= 1; fault == 0 {
		if s.faults != 0 && s.down {
			s.restartFollowUps(now) // the health checks lag behind, and the status should not keep what they said last
		}
		s.faults = 0
		if s.down = s.down && s.successesInARow() < successesToClear; !s.down {
			s.result = Result{Known: true, Address: address}
		}
		return
	}
	s.history |= 1
	// An endpoint that fails in another way may have a second fault.
	if bits.OnesCount8(s.history) > 1 && s.faults&fault == 0 {
		s.faults |= fault
		s.suspect(now, failed)
	}
	if s.failuresInARow() >= failuresToReport && (s.result.Fault == 0 || s.result.Address != address) {
		s.down, s.result = true, Result{Known: true, Address: address, Fault: fault}
	}
}
