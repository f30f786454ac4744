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

// result contains one fleet's figures. None is divided by the number of clusters yet.
type result struct {
	clusters int
	// calls are those of one period by action, with the rare reads' share.
	calls map[string]float64
	// awsWrites and kubeWrites are counted from the manager's start until the deletions begin.
	awsWrites, kubeWrites int
	throttled             int
	// start ends with the warm-up, quiet with the measured period, and end with the run.
	start, quiet, end usage
	rollout
}

// measure starts the manager, and follows it through a warm-up, a quiet period and a period with deletions.
func measure(ctx context.Context, s *sandbox.Sandbox, fleet []*cluster, o options) (r result, err error) {
	r.clusters = len(fleet)
	s.AWS.SetThrottle(true)
	s.AWS.ResetCalls()
	writesBefore, err := s.Management.ManagerWrites()
	if err != nil {
		return r, err
	}
	if err := s.Manager.Start(ctx, append([]string{"--sync-period=" + o.period.String()}, o.managerFlags...)...); err != nil {
		return r, err
	}
	// The manager's periods begin at whole multiples of their length.
	// A start reads every attribute, which takes the fullest account more than one period of this length.
	begin := time.Now().Add(3 * o.period).Truncate(o.period)
	progress("Warming up until %s", begin.Format(time.TimeOnly))
	if r.start, err = usageAt(ctx, s, begin); err != nil {
		return r, err
	}
	progress("Measuring a quiet period")
	if r.quiet, err = usageAt(ctx, s, begin.Add(o.period)); err != nil {
		return r, err
	}
	writes, err := s.Management.ManagerWrites()
	r.awsWrites, r.kubeWrites = len(s.AWS.Writes()), writes-writesBefore
	warmUp, quiet := split(s.AWS.Calls(), begin, begin.Add(o.period))
	r.calls = callsPerPeriod(warmUp, quiet)
	if err := errors.Join(err, everyClusterChecked(quiet, len(fleet))); err != nil {
		return r, err
	}

	progress("Deleting machines during the next check")
	if r.rollout, err = rollOut(ctx, s, fleet, begin.Add(o.period), o); err != nil {
		return r, err
	}
	r.throttled = countThrottled(s.AWS.Calls())
	r.end, err = readUsage(s.Manager.PID())
	return r, err
}

// split returns the calls before a period, and those in it.
func split(calls []fakeaws.Call, begin, end time.Time) (before, during []fakeaws.Call) {
	for _, call := range calls {
		if call.At.Before(begin) {
			before = append(before, call)
		} else if call.At.Before(end) {
			during = append(during, call)
		}
	}
	return before, during
}

// callsPerPeriod counts the quiet period's calls. The run is too short to see a rare read again, so attributes, and
// whatever else was read only in the warm-up, count with their share of a period.
func callsPerPeriod(warmUp, quiet []fakeaws.Call) map[string]float64 {
	calls, regular := map[string]float64{}, map[string]bool{}
	for _, call := range quiet {
		calls[call.Action]++
		regular[call.Action] = true
	}
	for _, call := range warmUp {
		if strings.Contains(call.Action, "Attribute") {
			calls[call.Action] += 1.0 / fewestPeriodsBetweenAttributeReads
		} else if !regular[call.Action] {
			calls[call.Action] += 1.0 / fewestPeriodsBetweenRareReads
		}
	}
	return calls
}

// everyClusterChecked keeps a manager that has fallen behind from looking quiet.
func everyClusterChecked(calls []fakeaws.Call, clusters int) error {
	for _, action := range []string{"DescribeListeners", "DescribeTargetHealth"} {
		read := map[string]bool{}
		for _, call := range calls {
			if call.Action == action && call.ErrorCode == "" {
				read[call.Resources[0]] = true
			}
		}
		if len(read) < clusters {
			return fmt.Errorf("%s covered only %d of %d clusters in the quiet period: the check fell behind", action, len(read), clusters)
		}
	}
	return nil
}

func usageAt(ctx context.Context, s *sandbox.Sandbox, at time.Time) (usage, error) {
	if err := sleepUntil(ctx, s, at); err != nil {
		return usage{}, err
	}
	return readUsage(s.Manager.PID())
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
