package main

import (
	"context"
	"slices"
	"strconv"
	"strings"
)

const (
	passes, checkMode = "ballast_passes_total", `mode="check"`
	probes            = "ballast_endpoint_probes_total"
)

// counters are the manager's metrics, as text.
type counters string

func (b *bench) counters(ctx context.Context) (counters, error) {
	text, err := b.Manager.Metrics(ctx)
	return counters(text), err
}

// sum adds up the series of a metric that have all the labels.
func (c counters) sum(metric string, labels ...string) (total float64) {
	for line := range strings.Lines(string(c)) {
		if strings.HasPrefix(line, metric+"{") && !slices.ContainsFunc(labels, func(label string) bool { return !strings.Contains(line, label) }) {
			_, text, _ := strings.Cut(line, "} ")
			value, _ := strconv.ParseFloat(strings.TrimSpace(text), 64) // the client library wrote it
			total += value
		}
	}
	return total
}
