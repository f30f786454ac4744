package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/ballast/v3/test/fakeaws"
)

// sample is the state at one end of the quiet period.
type sample struct {
	usage
	counters
	auditLog []byte
}

func (b *bench) sampleAt(ctx context.Context, what string, at time.Time) (s sample, _ error) {
	for time.Until(at) > 0 {
		used, _ := readUsage(b.Manager.PID())
		progress("%s until %s: %s of CPU and at most %.0f MiB so far", what, at.Format(time.TimeOnly), used.cpu.Round(time.Second), used.peakMiB)
		if err := sleepUntil(ctx, b.Sandbox, time.Now().Add(min(time.Until(at), reportInterval))); err != nil {
			return s, err
		}
	}
	var errs [3]error
	s.usage, errs[0] = readUsage(b.Manager.PID())
	s.counters, errs[1] = b.counters(ctx)
	s.auditLog, errs[2] = b.Management.AuditLog()
	return s, errors.Join(errs[:]...)
}

// watchQuietPeriod skips the bytes that the audit log had before the restart.
func (b *bench) watchQuietPeriod(ctx context.Context, begin time.Time, skipped int) error {
	before, err := b.sampleAt(ctx, "Waiting for the next period", begin)
	if err != nil {
		return err
	}
	after, err := b.sampleAt(ctx, "Measuring a quiet period", begin.Add(b.period))
	if err != nil {
		return err
	}
	grown := func(metric string, labels ...string) float64 {
		return after.sum(metric, labels...) - before.sum(metric, labels...)
	}
	b.start, b.quiet, b.probesPerMinute = before.usage, after.usage, grown(probes)/b.period.Minutes()
	warmUp, quiet := split(b.AWS.Calls(), begin, begin.Add(b.period))
	b.calls = callsPerPeriod(warmUp, quiet)

	lost := slices.Concat(b.losers[whileStopped], b.losers[afterRestart])
	b.kubeWrites = bytes.Count(after.auditLog[len(before.auditLog):], []byte("\n"))
	for line := range strings.Lines(string(before.auditLog[skipped:])) {
		if !slices.ContainsFunc(lost, func(m member) bool { return strings.Contains(line, m.cluster) }) {
			b.kubeWrites++
		}
	}
	for _, call := range b.AWS.Writes() {
		if !call.At.Before(begin) || !slices.ContainsFunc(lost, func(m member) bool { return slices.Contains(call.Resources, m.instanceID) }) {
			b.awsWrites++
		}
	}

	for controller, objects := range map[string]float64{"awsmachine": b.machines(), "awscluster": float64(b.clusters)} {
		if checked := grown(passes, `controller="`+controller+`"`); checked < objects {
			b.behind = errors.Join(b.behind, fmt.Errorf("%s checked only %.0f of %.0f objects in the quiet period: lengthen --sync-period", controller, checked, objects))
		}
	}
	if grown(probes, `result="answered"`) < float64(b.clusters) {
		b.behind = errors.Join(b.behind, errors.New("the endpoints were not probed, or did not answer, in the quiet period"))
	}
	b.behind = errors.Join(b.behind, everyClusterChecked(quiet, b.clusters))
	return nil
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
		if !call.Write && strings.Contains(call.Action, "Attribute") {
			calls[call.Action] += 1.0 / fewestPeriodsBetweenAttributeReads
		} else if !call.Write && !regular[call.Action] {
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
