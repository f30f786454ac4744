package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"example.com/ballast/v3/test/fakeaws"
	"example.com/ballast/v3/test/sandbox"
)

const deregistrationTimeout = 2 * time.Minute

// The times at which machines are deleted.
const (
	whileStopped = iota
	afterRestart
	duringCheck
)

var rolloutNames = [...]string{whileStopped: "while the manager was stopped", afterRestart: "just after the restart", duringCheck: "during a periodic check"}

// rollout is what came of deleting one machine in each of some clusters.
type rollout struct {
	// latencies run from the request to delete a Machine, or else from when the caches were filled, to its DeregisterTargets.
	// The shortest is first.
	latencies []time.Duration
	// checks is how many objects the periodic check reconciled meanwhile.
	checks int
}

func (r rollout) percentile(p float64) time.Duration {
	return r.latencies[int(math.Ceil(p*float64(len(r.latencies))/100))-1]
}

// chooseLosers picks other clusters for each rollout.
func chooseLosers(fleet []member, deletions int) (losers [len(rolloutNames)][]member) {
	fleet, deletions = slices.Clone(fleet), min(deletions, len(fleet)/3)
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(fleet), func(i, j int) { fleet[i], fleet[j] = fleet[j], fleet[i] })
	losers[afterRestart], losers[duringCheck] = fleet[:deletions], fleet[deletions:2*deletions]
	losers[whileStopped] = fleet[2*deletions:][:1+deletions/11]
	return losers
}

// rollOut deletes the machines at random times in a span. With no span, they have been deleted earlier.
func (b *bench) rollOut(ctx context.Context, losers []member, begin time.Time, span time.Duration) (r rollout, _ error) {
	r.latencies = make([]time.Duration, len(losers))
	before, err := b.counters(ctx)
	if err != nil {
		return r, err
	}
	random := rand.New(rand.NewPCG(1, 1))
	group, groupCtx := errgroup.WithContext(ctx)
	for i, m := range losers {
		asked := begin.Add(time.Duration(random.Float64() * float64(span)))
		group.Go(func() error {
			if span > 0 {
				if err := sleepUntil(groupCtx, b.Sandbox, asked); err != nil {
					return err
				}
				asked = time.Now()
				if err := deleteMachine(groupCtx, b.Sandbox, m); err != nil {
					return err
				}
			}
			select {
			case at := <-b.deregistered(m.instanceID):
				r.latencies[i] = max(at.Sub(asked), 0)
				return nil
			case <-time.After(deregistrationTimeout):
				return fmt.Errorf("%s was not deregistered within %s", m.machine, deregistrationTimeout)
			case <-groupCtx.Done():
				return groupCtx.Err()
			}
		})
	}
	if err := group.Wait(); err != nil {
		return r, err
	}
	slices.Sort(r.latencies)
	after, err := b.counters(ctx)
	r.checks = int(after.sum(passes, checkMode) - before.sum(passes, checkMode))
	return r, err
}

func deleteMachine(ctx context.Context, s *sandbox.Sandbox, m member) error {
	return s.Management.Client.Delete(ctx, &clusterv1.Machine{ObjectMeta: metav1.ObjectMeta{Namespace: m.machine.Namespace, Name: m.machine.Name}})
}

// watchDeregistrations returns, for an instance, a channel with the time at which it was first deregistered.
func watchDeregistrations(aws *fakeaws.Server) func(instanceID string) chan time.Time {
	var mu sync.Mutex
	channels := map[string]chan time.Time{}
	channelOf := func(id string) chan time.Time {
		mu.Lock()
		defer mu.Unlock()
		if channels[id] == nil {
			channels[id] = make(chan time.Time, 1)
		}
		return channels[id]
	}
	aws.OnCall(func(call fakeaws.Call) {
		if call.Action != "DeregisterTargets" || call.ErrorCode != "" {
			return
		}
		for _, id := range call.Resources {
			select {
			case channelOf(id) <- call.At:
			default:
			}
		}
	})
	return channelOf
}
