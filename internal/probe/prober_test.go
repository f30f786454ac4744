package probe_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/types"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/internal/probe"
)

// fleet runs a Prober on synctest's clock, where a connection that hangs takes its whole time. Ginkgo cannot run there.
type fleet struct {
	*probe.Prober
	repairs  atomic.Bool
	attempts atomic.Int64
	clock    lateClock

	mu sync.Mutex
	// hanging are prefixes of addresses.
	hanging    []string
	reconciles map[string][]time.Time
}

// lateClock shows more time than the timers have taken, as it seems to a goroutine that has waited for a core.
type lateClock struct{ lost atomic.Int64 }

func (c *lateClock) Now() time.Time                  { return time.Now().Add(time.Duration(c.lost.Load())) }
func (c *lateClock) Since(t time.Time) time.Duration { return c.Now().Sub(t) }

func startFleet(t *testing.T) *fleet {
	f := &fleet{reconciles: map[string][]time.Time{}}
	f.Prober = probe.New(probe.DefaultInterval, &f.clock, f.reach)
	f.Hooks = probe.Hooks{
		Address: func(_ context.Context, _ types.NamespacedName, endpoint string) (string, error) { return endpoint, nil },
		Account: func(ref infrav1.IdentityReference, _ string) string { return ref.Name },
		Report:  func(context.Context, types.NamespacedName) {},
		Reconcile: func(_ context.Context, key types.NamespacedName) {
			if f.repairs.Load() {
				f.Repaired(key)
			}
			f.mu.Lock()
			defer f.mu.Unlock()
			f.reconciles[key.Namespace] = append(f.reconciles[key.Namespace], time.Now())
			f.reconciles[key.String()] = append(f.reconciles[key.String()], time.Now())
		},
	}
	go func() { _ = f.Start(t.Context()) }()
	return f
}

func (f *fleet) reach(ctx context.Context, address string) error {
	f.attempts.Add(1)
	f.mu.Lock()
	hanging := f.hanging
	f.mu.Unlock()
	for _, prefix := range hanging {
		if strings.HasPrefix(address, prefix) {
			<-ctx.Done()
			return ctx.Err()
		}
	}
	return nil
}

func (f *fleet) hang(prefixes ...string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.hanging = prefixes
}

func (f *fleet) reconciled(accountOrCluster string) []time.Time {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.reconciles[accountOrCluster]
}

func (f *fleet) track(account, name string) probe.Result {
	key := types.NamespacedName{Namespace: account, Name: name}
	return f.Track(key, probe.Cluster{Endpoint: key.String(), Identity: infrav1.IdentityReference{Name: account}})
}

func TestThousandsThatHangDelayNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, f := NewWithT(t), startFleet(t)
		for i := range 5000 {
			f.track("lost", fmt.Sprint(i))
		}
		f.track("other", "a")
		time.Sleep(probe.DefaultInterval + time.Second)
		f.hang("lost/", "other/")
		time.Sleep(30 * time.Second)
		g.Expect(f.reconciled("other/a")).NotTo(BeEmpty())
		time.Sleep(15 * time.Second)
		for i := range 5000 {
			g.Expect(f.track("lost", fmt.Sprint(i)).Fault).To(Equal(probe.TimedOut))
		}
	})
}

func TestAnAccountThatIsCutOffIsReadSparingly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, f := NewWithT(t), startFleet(t)
		for i := range 100 {
			f.track("a", fmt.Sprint("lost-", i))
		}
		f.track("a", "late")
		f.hang("a/lost")
		time.Sleep(5 * time.Minute)

		f.hang("a/")
		time.Sleep(time.Minute)
		g.Expect(f.reconciled("a/late")).NotTo(BeEmpty(), "a new outage goes before the backlog")

		time.Sleep(15 * time.Minute)
		all := f.reconciled("a")
		g.Expect(len(all)).To(BeNumerically("<=", 20+2*21))
		for i := range all[1:] {
			g.Expect(all[i+1].Sub(all[i])).To(BeNumerically(">=", 3*time.Second))
		}
		time.Sleep(10 * time.Minute)
		g.Expect(f.reconciled("a")).To(HaveLen(len(all)))
	})
}

func TestRepairsDoNotUseUpAnAccountsBudget(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, f := NewWithT(t), startFleet(t)
		f.repairs.Store(true)
		for i := range 50 {
			f.track("a", fmt.Sprint(i))
		}
		f.hang("a/")
		time.Sleep(3*time.Minute + 15*time.Second)
		for i := range 50 {
			g.Expect(f.reconciled(fmt.Sprint("a/", i))).NotTo(BeEmpty())
		}
	})
}

func TestAManagerWithoutCPUBlamesNoEndpoint(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, f := NewWithT(t), startFleet(t)
		for i := range 1000 {
			f.track("a", fmt.Sprint(i))
		}
		time.Sleep(probe.DefaultInterval)

		// Two seconds in every four are lost, and no handshake ends in time.
		f.hang("a/")
		before := f.attempts.Load()
		for range 30 {
			f.clock.lost.Add(int64(2 * time.Second))
			time.Sleep(2 * time.Second)
		}
		g.Expect(f.reconciled("a")).To(BeEmpty())
		for i := range 1000 {
			g.Expect(f.track("a", fmt.Sprint(i)).Fault).To(BeZero())
		}
		g.Expect(f.attempts.Load()-before).To(BeNumerically("<", 1000*2*time.Minute/probe.DefaultInterval), "fewer than a healthy fleet gets")

		time.Sleep(time.Minute)
		g.Expect(f.track("a", "0").Fault).To(Equal(probe.TimedOut), "with CPU to spare, a timeout counts again")
	})
}
