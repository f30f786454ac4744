package main

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/test/fakeaws"
)

// restart starts the manager on the running fleet, and ends when it has checked everything and the drains are over.
func (b *bench) restart(ctx context.Context) error {
	b.AWS.SetDelays(fakeaws.Delays{TargetGroupSecond: restartDrain / time.Duration(infrav1.DefaultDeregistrationDelaySeconds)})
	for _, m := range b.losers[whileStopped] {
		if err := deleteMachine(ctx, b.Sandbox, m); err != nil {
			return err
		}
	}
	started := time.Now()
	warmUp := rolloutTime + restartDrain + 2*drainPoll + time.Duration(b.clusters)*40*time.Millisecond
	b.period = periodBeginningAt(started.Add(warmUp), b.period)
	if err := b.Manager.Start(ctx, append([]string{"--sync-period=" + b.period.String()}, b.managerFlags...)...); err != nil {
		return err
	}
	if err := b.await(ctx, "Filling the caches", 100*time.Millisecond, func(c counters) bool {
		return c.sum(passes, `controller="membership"`)+c.sum(passes, `controller="awsmachine"`) > 0
	}); err != nil {
		return err
	}
	filled := time.Now()
	b.filling = filled.Sub(started)

	group, groupCtx := errgroup.WithContext(ctx)
	for when, span := range map[int]time.Duration{whileStopped: 0, afterRestart: rolloutTime} {
		group.Go(func() (err error) {
			if b.rollouts[when], err = b.rollOut(groupCtx, b.losers[when], filled, span); err != nil {
				return err
			}
			progress("Machines deleted %s were deregistered within %s", rolloutNames[when], b.rollouts[when].percentile(100).Round(time.Millisecond))
			return sleepUntil(groupCtx, b.Sandbox, time.Now().Add(restartDrain+drainPoll))
		})
	}
	group.Go(func() error {
		defer func() { b.firstCheck = time.Since(filled) }()
		return b.await(groupCtx, "Checking everything, while machines are deleted", 5*time.Second, func(c counters) bool {
			return c.sum(passes, `controller="awsmachine"`) >= b.machines() && c.sum(passes, `controller="awscluster"`) >= float64(b.clusters) &&
				everyClusterChecked(b.AWS.Calls(), b.clusters) == nil
		})
	})
	return group.Wait()
}

func (b *bench) machines() float64 { return float64(b.clusters * (controlPlaneSize + b.workers)) }

// periodBeginningAt lengthens a period by a few nanoseconds, so that the benchmark need not wait for one to begin. The manager's
// begin at whole multiples of their length, counted from the year 1.
func periodBeginningAt(at time.Time, period time.Duration) time.Duration {
	for at.Sub(at.Truncate(period)) >= time.Second {
		period++
	}
	return period
}
