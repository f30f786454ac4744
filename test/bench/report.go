package main

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// The targets, for the largest fleet.
const (
	mostCallsPerCluster = 2.5
	mostMiB             = 1536
	longestLatency      = 2 * time.Second
)

func (r result) perCluster(total float64) float64 { return total / float64(r.clusters) }

func (r result) callsPerCluster() (calls float64) {
	for _, action := range slices.Sorted(maps.Keys(r.calls)) { // in another order, the sum would be rounded differently
		calls += r.perCluster(r.calls[action])
	}
	return calls
}

// cpuPerCluster is in milliseconds a period.
func (r result) cpuPerCluster() float64 { return r.perCluster(milliseconds(r.quiet.cpu - r.start.cpu)) }

func (r result) mibPerCluster() float64 { return r.perCluster(r.end.peakMiB) }

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

// table lays the figures out in Markdown, with a column for each fleet.
func table(results []result) string {
	var text strings.Builder
	row := func(name, format string, value func(result) float64) {
		fmt.Fprintf(&text, "| %-48s |", name)
		for _, r := range results {
			fmt.Fprintf(&text, " %8s |", fmt.Sprintf(format, value(r)))
		}
		text.WriteString("\n")
	}
	row("Clusters", "%.0f", func(r result) float64 { return float64(r.clusters) })
	text.WriteString("|" + strings.Repeat("-", 50) + "|" + strings.Repeat("---------:|", len(results)) + "\n")
	row("AWS calls a cluster and period", "%.2f", result.callsPerCluster)
	actions := map[string]float64{}
	for _, r := range results {
		maps.Copy(actions, r.calls)
	}
	for _, action := range slices.Sorted(maps.Keys(actions)) {
		row("- "+action, "%.3f", func(r result) float64 { return r.perCluster(r.calls[action]) })
	}
	row("Writes to AWS at rest", "%.0f", func(r result) float64 { return float64(r.awsWrites) })
	row("Writes to Kubernetes at rest", "%.0f", func(r result) float64 { return float64(r.kubeWrites) })
	row("Calls throttled", "%.0f", func(r result) float64 { return float64(r.throttled) })
	row("CPU a cluster and period, ms", "%.1f", result.cpuPerCluster)
	row("CPU a cluster for start and warm-up, ms", "%.1f", func(r result) float64 { return r.perCluster(milliseconds(r.start.cpu)) })
	row("Peak memory in start and warm-up, MiB", "%.0f", func(r result) float64 { return r.start.peakMiB })
	row("Peak memory, MiB", "%.0f", func(r result) float64 { return r.end.peakMiB })
	row("Peak memory a cluster, MiB", "%.2f", result.mibPerCluster)
	row("Endpoint probes a cluster and minute", "%.1f", func(r result) float64 { return r.perCluster(r.probesPerMinute) })
	row("From the start until the caches are filled, s", "%.0f", func(r result) float64 { return r.filling.Seconds() })
	row("From then until everything is checked, s", "%.0f", func(r result) float64 { return r.firstCheck.Seconds() })
	for i, when := range rolloutNames {
		row("Machines deleted "+when, "%.0f", func(r result) float64 { return float64(len(r.rollouts[i].latencies)) })
		row("- Periodic checks meanwhile", "%.0f", func(r result) float64 { return float64(r.rollouts[i].checks) })
		row("- To deregistration, median, ms", "%.0f", func(r result) float64 { return milliseconds(r.rollouts[i].percentile(50)) })
		row("- To deregistration, 99th percentile, ms", "%.0f", func(r result) float64 { return milliseconds(r.rollouts[i].percentile(99)) })
		row("- To deregistration, longest, ms", "%.0f", func(r result) float64 { return milliseconds(r.rollouts[i].percentile(100)) })
	}
	row("Deleted listener to its repair, longest, s", "%.0f", func(r result) float64 { return r.outages.repair.Seconds() })
	row("Stopped control plane to its report, longest, s", "%.0f", func(r result) float64 { return r.outages.report.Seconds() })
	return text.String()
}

// missedTargets compares fleets, which are in order of size, with the targets.
func missedTargets(results []result) error {
	var missed []error
	atMost := func(what string, value, limit float64) {
		if value > limit {
			missed = append(missed, fmt.Errorf("%s: %.2f, above %.2f", what, value, limit))
		}
	}
	smallest, largest := results[0], results[len(results)-1]
	atMost("AWS calls a cluster and period", largest.callsPerCluster(), mostCallsPerCluster)
	atMost("peak memory in MiB", largest.end.peakMiB, mostMiB)
	for i, when := range rolloutNames {
		atMost("seconds to deregistration at the 99th percentile, of machines deleted "+when, largest.rollouts[i].percentile(99).Seconds(), longestLatency.Seconds())
	}
	atMost("AWS calls a cluster, against the smallest fleet's", largest.callsPerCluster(), smallest.callsPerCluster())
	atMost("CPU a cluster in ms, against the smallest fleet's", largest.cpuPerCluster(), smallest.cpuPerCluster())
	atMost("memory a cluster in MiB, against the smallest fleet's", largest.mibPerCluster(), smallest.mibPerCluster())
	for _, r := range results {
		atMost(fmt.Sprintf("writes while %d clusters were quiet", r.clusters), float64(r.awsWrites+r.kubeWrites), 0)
		if r.behind != nil {
			missed = append(missed, fmt.Errorf("with %d clusters: %w", r.clusters, r.behind))
		}
		atMost(fmt.Sprintf("seconds to repair or report an outage among %d clusters", r.clusters), max(r.outages.repair, r.outages.report).Seconds(), longestOutage.Seconds())
		atMost(fmt.Sprintf("throttled calls with %d clusters", r.clusters), float64(r.throttled), 0)
		if r.rollouts[afterRestart].checks == 0 || r.rollouts[duringCheck].checks == 0 {
			missed = append(missed, fmt.Errorf("no check of the %d clusters was under way during the deletions", r.clusters))
		}
	}
	return errors.Join(missed...)
}
