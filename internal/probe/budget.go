package probe

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"golang.org/x/time/rate"
	"k8s.io/apimachinery/pkg/types"
)

// A reconcile for an outage reads all of a cluster afresh, so each cluster and each account has a budget of them. The reserves
// are kept for endpoints that have only just failed.
const (
	clusterBurst, clusterReserve = 10, 2
	clusterRefill                = 5 * time.Minute
	accountBurst, accountReserve = 20, 10
	accountRefill                = 30 * time.Second
	// accountPause keeps these reconciles from emptying the account's rate limits, which a deregistration would wait for.
	accountPause = 3 * time.Second
	// longestSuspicion ends the reconciles that have had to wait for a budget. By then a periodic check has read the cluster.
	longestSuspicion = 15 * time.Minute
)

// followUpPauses lie between the reconciles of one outage, since AWS's reads and health checks may not show it at first.
var followUpPauses = []time.Duration{20 * time.Second, 30 * time.Second, time.Minute, 2 * time.Minute, 4 * time.Minute}

// cause is why a reconcile is wanted. A higher one goes first.
type cause int

const (
	followUp cause = iota
	hinted
	failed
)

// place is an account in a region.
type place struct{ account, region string }

// allowance is a place's budget.
type allowance struct {
	*rate.Limiter
	last time.Time
}

func newClusterBudget() *rate.Limiter {
	return rate.NewLimiter(rate.Every(clusterRefill), clusterBurst)
}

func (c cause) mayTake(budget *rate.Limiter, reserve float64, now time.Time) bool {
	if c == failed {
		reserve = 0
	}
	return budget.TokensAt(now) >= reserve+1
}

func (s *state) suspect(now time.Time, why cause) {
	s.suspectedAt, s.reconcileAt, s.cause, s.followUps = now, now, max(s.cause, why), 0
}

func (s *state) restartFollowUps(now time.Time) {
	if s.suspectedAt, s.followUps = now, 0; s.cause == followUp {
		s.scheduleFollowUp(now)
	}
}

func (s *state) scheduleFollowUp(now time.Time) {
	s.reconcileAt, s.cause = time.Time{}, followUp
	if s.followUps < len(followUpPauses) {
		s.reconcileAt = now.Add(followUpPauses[s.followUps])
		s.followUps++
	}
}

// wantsReconcile drops the wish once nothing is wrong any more.
func (s *state) wantsReconcile(now time.Time) bool {
	if s.reconcileAt.IsZero() || now.Before(s.reconcileAt) {
		return false
	}
	over := s.cause == followUp && s.failuresInARow() == 0 && !s.cluster.Degraded || s.cause == failed && s.history == 0
	if over || now.Sub(s.suspectedAt) > longestSuspicion {
		s.reconcileAt, s.cause = time.Time{}, followUp
		return false
	}
	return s.cause.mayTake(s.budget, clusterReserve, now)
}

// admit picks at most one cluster of each place.
func (p *Prober) admit(now time.Time, suspects []*state) (admitted []types.NamespacedName) {
	maps.DeleteFunc(p.accounts, func(_ place, a *allowance) bool {
		return a.TokensAt(now) >= accountBurst && now.Sub(a.last) >= accountPause
	})
	byPlace := map[place][]*state{}
	for _, s := range suspects {
		at := p.placeOf(s)
		byPlace[at] = append(byPlace[at], s)
	}
	for at, waiting := range byPlace {
		if p.accounts[at] == nil {
			p.accounts[at] = &allowance{Limiter: rate.NewLimiter(rate.Every(accountRefill), accountBurst)}
		}
		a := p.accounts[at]
		if now.Sub(a.last) < accountPause || a.TokensAt(now) < 1 {
			continue
		}
		// Neither a cluster that flaps nor a backlog from a wide outage comes before one that has just failed.
		s := slices.MaxFunc(waiting, func(x, y *state) int {
			return cmp.Or(cmp.Compare(x.cause, y.cause), cmp.Compare(int(x.budget.TokensAt(now)), int(y.budget.TokensAt(now))), x.reconcileAt.Compare(y.reconcileAt))
		})
		if s.cause.mayTake(a.Limiter, accountReserve, now) {
			a.last = now
			a.AllowN(now, 1)
			s.budget.AllowN(now, 1)
			s.scheduleFollowUp(now)
			admitted = append(admitted, s.key)
		}
	}
	return admitted
}

func (p *Prober) placeOf(s *state) place {
	return place{p.Account(s.cluster.Identity, s.cluster.Region), s.cluster.Region}
}

// Repaired says that a reconcile has changed something of a cluster's in AWS. Only reads that find nothing are a waste, so the
// account gets that reconcile back, and the cluster its whole budget for the next fault.
func (p *Prober) Repaired(key types.NamespacedName) {
	p.mu.Lock()
	defer p.mu.Unlock()
	now, s := p.clock.Now(), p.clusters[key]
	if s == nil {
		return
	}
	if a := p.accounts[p.placeOf(s)]; a != nil && s.budget.TokensAt(now) < clusterBurst {
		a.AllowN(now, -1)
	}
	s.budget = newClusterBudget()
	if s.failuresInARow() > 0 {
		s.restartFollowUps(now)
	}
}
