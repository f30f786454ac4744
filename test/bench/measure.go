package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"example.com/ballast/v3/test/fakeaws"
	"example.com/ballast/v3/test/sandbox"
)

// These are the manager's. It waits 8 to 16 periods, and 40 to 60 for attributes, so they overstate the share of those reads.
const fewestPeriodsBetweenRareReads, fewestPeriodsBetweenAttributeReads = 8, 40

const (
	// rolloutTime is the span of each round of deletions.
	rolloutTime = time.Minute
	// restartDrain is how long the drains after the restart take, so that they end before the quiet period. drainPoll is how much
	// later the manager may be done with them.
	restartDrain, drainPoll = 45 * time.Second, 10 * time.Second
	reportInterval          = 30 * time.Second
	longestWarmUp           = 30 * time.Minute
)

// result contains one fleet's figures. None is divided by the number of clusters yet.
type result struct {
	clusters int
	// calls are those of one period by action, with the rare reads' share.
	calls map[string]float64
	// awsWrites and kubeWrites are those in the quiet period, and the earlier ones that no deletion explains.
	awsWrites, kubeWrites int
	throttled             int
	probesPerMinute       float64
	// behind says what work the manager left undone in the quiet period, whose figures are then too low.
	behind error
	// filling ends when the caches are filled, and firstCheck runs from then until every object is checked.
	filling, firstCheck time.Duration
	// start ends with the warm-up, quiet with the measured period, and end with the run.
	start, quiet, end usage
	rollouts          [len(rolloutNames)]rollout
	outages           outages
}

// bench is the measurement of one fleet.
type bench struct {
	*sandbox.Sandbox
	options
	result
	losers       [len(rolloutNames)][]member
	deregistered func(instanceID string) chan time.Time
}

// measure starts the manager, and follows it through a restart with deletions, a quiet period and a period with deletions.
func measure(ctx context.Context, s *sandbox.Sandbox, fleet []member, o options) (result, error) {
	b := &bench{s, o, result{clusters: len(fleet)}, chooseLosers(fleet, o.deletions), watchDeregistrations(s.AWS)}
	s.AWS.SetThrottle(true)
	s.AWS.ResetCalls()
	earlier, err := s.Management.AuditLog()
	if err == nil {
		err = b.restart(ctx)
	}
	if err != nil {
		return b.result, err
	}
	begin := time.Now().Truncate(b.period).Add(b.period)
	if err := b.watchQuietPeriod(ctx, begin, len(earlier)); err != nil {
		return b.result, err
	}

	progress("Deleting machines during the next check")
	s.AWS.SetDelays(fakeaws.Delays{})
	if b.rollouts[duringCheck], err = b.rollOut(ctx, b.losers[duringCheck], begin.Add(b.period+b.period/100), min(rolloutTime, b.period/2)); err != nil {
		return b.result, err
	}
	progress("Cutting clusters off")
	if b.outages, err = timeOutages(ctx, s, fleet); err != nil {
		return b.result, err
	}
	b.throttled = countThrottled(s.AWS.Calls())
	b.end, err = readUsage(s.Manager.PID())
	return b.result, err
}

// await reports progress until the manager's metrics are as wanted.
func (b *bench) await(ctx context.Context, what string, interval time.Duration, done func(counters) bool) error {
	ctx, cancel := context.WithTimeout(ctx, longestWarmUp)
	defer cancel()
	for reported := (time.Time{}); ; {
		c, err := b.counters(ctx)
		if err == nil && done(c) {
			return nil
		}
		if used, _ := readUsage(b.Manager.PID()); time.Since(reported) >= reportInterval {
			reported = time.Now()
			progress("%s: %.0f checks, %.0f full reconciles, %s of CPU and at most %.0f MiB so far",
				what, c.sum(passes, checkMode), c.sum(passes, `mode="fresh"`), used.cpu.Round(time.Second), used.peakMiB)
		}
		if stopped := sleepUntil(ctx, b.Sandbox, time.Now().Add(interval)); stopped != nil {
			return errors.Join(fmt.Errorf("%s: %w", strings.ToLower(what), stopped), err)
		}
	}
}

func sleepUntil(ctx context.Context, s *sandbox.Sandbox, at time.Time) error {
	select {
	case <-time.After(time.Until(at)):
		return nil
	case err := <-s.Exited():
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}
