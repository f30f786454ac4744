package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/ballast/v3/test/fakeaws"
	"example.com/ballast/v3/test/sandbox"
)

const deregistrationTimeout = 2 * time.Minute

// rollout is what came of deleting machines during a periodic check.
type rollout struct {
	// latencies run from the request to delete a Machine to its DeregisterTargets, the shortest first.
	latencies []time.Duration
	// checks is how many objects the periodic check reconciled meanwhile.
	checks int
}

func (r rollout) percentile(p float64) time.Duration {
	return r.latencies[int(math.Ceil(p*float64(len(r.latencies))/100))-1]
}

// rollOut deletes one machine in each of some clusters, at random times in the half of a period that has the checks.
func rollOut(ctx context.Context, s *sandbox.Sandbox, fleet []*cluster, begin time.Time, o options) (r rollout, _ error) {
	random := rand.New(rand.NewPCG(1, 1))
	chosen := random.Perm(len(fleet))[:min(o.deletions, len(fleet))]
	r.latencies = make([]time.Duration, len(chosen))
	checksBefore, err := checksMade(ctx, s)
	if err != nil {
		return r, err
	}
	deregistrations := watchDeregistrations(s.AWS)
	group, groupCtx := errgroup.WithContext(ctx)
	for i, number := range chosen {
		m, at := fleet[number].machines[0], begin.Add(o.period/100+time.Duration(random.Int64N(int64(o.period/2))))
		group.Go(func() (err error) {
			if err = sleepUntil(groupCtx, s, at); err == nil {
				r.latencies[i], err = timeDeletion(groupCtx, s, m, deregistrations)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return r, err
	}
	slices.Sort(r.latencies)
	checks, err := checksMade(ctx, s)
	r.checks = checks - checksBefore
	return r, err
}

func timeDeletion(ctx context.Context, s *sandbox.Sandbox, m machine, deregistrations func(string) chan time.Time) (time.Duration, error) {
	asked := time.Now()
	if err := s.Management.Client.Delete(ctx, m.core); err != nil {
		return 0, err
	}
	select {
	case at := <-deregistrations(m.aws.Spec.InstanceID):
		return at.Sub(asked), nil
	case <-time.After(deregistrationTimeout):
		return 0, fmt.Errorf("%s was not deregistered within %s", m.core.Name, deregistrationTimeout)
	case <-ctx.Done():
		return 0, ctx.Err()
	}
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

var checkReconciles = regexp.MustCompile(`(?m)^ballast_passes_total\{.*mode="check".*\} (\S+)$`)

func checksMade(ctx context.Context, s *sandbox.Sandbox) (total int, _ error) {
	metrics, err := s.Manager.Metrics(ctx)
	for _, match := range checkReconciles.FindAllSubmatch(metrics, -1) {
		count, err := strconv.ParseFloat(string(match[1]), 64)
		if err != nil {
			return 0, err
		}
		total += int(count)
	}
	return total, err
}
