// Package probe notices within seconds that a cluster's endpoint has stopped answering, at no cost in calls to AWS, and
// decides when that is worth a full reconcile.
package probe

import (
	"context"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/clock"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/internal/endpoint"
	"example.com/ballast/v3/pkg/metrics"
)

// DefaultInterval leaves the time to confirm a failure and to repair it within a minute.
const DefaultInterval = 15 * time.Second

// Cluster is what Kubernetes says of a cluster that is probed.
type Cluster struct {
	// Endpoint is the AWSCluster's, as host:port.
	Endpoint string
	Identity infrav1.IdentityReference
	Region   string
	// Reported is true while the AWSCluster says that the endpoint is unreachable, and Degraded while it counts a target as unhealthy.
	Reported, Degraded bool
	// Passing and Failing name Cluster API's own signs of life: its probe, and each control-plane machine.
	Passing, Failing []string
}

// Hooks connect a Prober to the controllers. None is called while the Prober is locked, except Account.
type Hooks struct {
	// Address returns the host:port by which Cluster API connects, or "" if it takes a way that the Prober cannot.
	Address func(ctx context.Context, key types.NamespacedName, endpoint string) (string, error)
	// Account names the account that an identity leads to, from memory.
	Account func(ref infrav1.IdentityReference, region string) string
	// Report is called when a cluster's Result has changed, and Reconcile when its resources should be read afresh.
	Report, Reconcile func(ctx context.Context, key types.NamespacedName)
}

// Prober connects to each endpoint once an interval. A cluster has at most one connection at a time, and shares no pool of
// workers, so any number that hang delay no other.
type Prober struct {
	Hooks
	interval time.Duration
	clock    clock.PassiveClock
	reach    func(ctx context.Context, address string) error
	attempts sync.WaitGroup

	mu       sync.Mutex
	jitter   *rand.Rand
	clusters map[types.NamespacedName]*state
	accounts map[place]*allowance
	// overloaded adds up the time for which the manager has lacked CPU.
	overloaded time.Duration
}

// New returns a Prober that has no clusters yet. reach makes one connection. With an interval of 0 it makes none, and goes by
// Cluster API's signs of life alone.
func New(interval time.Duration, clock clock.PassiveClock, reach func(ctx context.Context, address string) error) *Prober {
	if interval == 0 {
		interval, reach = DefaultInterval, nil
	}
	return &Prober{
		interval: interval, clock: clock, reach: reach, jitter: rand.New(rand.NewPCG(1, 1)),
		clusters: map[types.NamespacedName]*state{}, accounts: map[place]*allowance{},
	}
}

// Track begins or goes on probing a cluster, and returns what is known of it.
func (p *Prober) Track(key types.NamespacedName, cluster Cluster) Result {
	p.mu.Lock()
	defer p.mu.Unlock()
	now, s := p.clock.Now(), p.clusters[key]
	if s == nil {
		s = &state{key: key, cluster: cluster, due: now.Add(p.upTo(p.interval)), budget: newClusterBudget()}
		if p.clusters[key] = s; cluster.Reported {
			s.resumeOutage(now)
		}
	}
	if cluster.Endpoint != s.cluster.Endpoint {
		s.addressReadAt = time.Time{}
	}
	beginsToFail := slices.ContainsFunc(cluster.Failing, func(sign string) bool { return slices.Contains(s.cluster.Passing, sign) })
	// If the targets recover and the endpoint does not, one fault has hidden another.
	if beginsToFail || s.cluster.Degraded && !cluster.Degraded && s.failuresInARow() >= failuresToReport {
		s.due = now
		s.suspect(now, hinted)
	}
	s.cluster = cluster
	return s.result
}

// Forget stops probing a cluster.
func (p *Prober) Forget(key types.NamespacedName) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.clusters, key)
}

// Step starts the connections and the reconciles that are due.
func (p *Prober) Step(ctx context.Context) {
	p.mu.Lock()
	now, overloaded := p.clock.Now(), p.overloaded
	var suspects []*state
	for _, s := range p.clusters {
		if !s.connecting && !now.Before(s.due) {
			s.connecting = true
			p.attempts.Go(func() { p.attempt(ctx, s, overloaded) })
		}
		if s.wantsReconcile(now) {
			suspects = append(suspects, s)
		}
	}
	admitted := p.admit(now, suspects)
	p.mu.Unlock()
	for _, key := range admitted {
		p.Reconcile(ctx, key)
	}
}

// Wait returns when the connections that Step has started have ended.
func (p *Prober) Wait() { p.attempts.Wait() }

func (p *Prober) attempt(ctx context.Context, s *state, overloadedBefore time.Duration) {
	started, address := p.clock.Now(), p.addressOf(ctx, s)
	var fault Fault
	if address != "" {
		limited, cancel := context.WithTimeout(ctx, endpoint.ReachTimeout)
		fault = faultOf(p.reach(limited, address))
		cancel()
		metrics.EndpointProbes.WithLabelValues(fault.label()).Inc()
	}
	if ctx.Err() != nil { // the manager is stopping, which says nothing of the endpoint
		return
	}

	p.mu.Lock()
	now, before := p.clock.Now(), s.result
	s.connecting, s.due = false, started.Add(p.interval-p.upTo(p.interval/10))
	if fault != TimedOut || p.overloaded-overloadedBefore < excusingDelay {
		if s.record(now, address, fault); s.inDoubt() {
			s.due = now.Add(min(retryPause, p.interval))
		}
	}
	changed := s.result != before
	p.mu.Unlock()
	if changed {
		p.Report(ctx, s.key)
	}
}

// addressOf goes by the last answer, or else by the endpoint, while Kubernetes gives none.
func (p *Prober) addressOf(ctx context.Context, s *state) string {
	if p.reach == nil {
		return ""
	}
	p.mu.Lock()
	now, published, address := p.clock.Now(), s.cluster.Endpoint, s.address
	first, stale := s.addressReadAt.IsZero(), s.addressIsStale(now)
	p.mu.Unlock()
	if !stale {
		return address
	}
	ctx, cancel := context.WithTimeout(ctx, addressTimeout)
	defer cancel()
	if found, err := p.Address(ctx, s.key, published); err == nil {
		address = found
	} else if first {
		address = published
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	s.address, s.addressReadAt = address, now
	return address
}

func (p *Prober) upTo(limit time.Duration) time.Duration {
	return time.Duration(p.jitter.Int64N(int64(limit) + 1))
}
