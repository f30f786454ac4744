// Package monitoring serves the metrics that say which clusters are in trouble, and why. They are derived from the cached
// objects at each scrape, so they outlast a restart and go when their cluster does.
package monitoring

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"example.com/ballast/v3/internal/reconciler"
)

// readDeadline ends the wait for caches that are still filling, within Prometheus's usual timeout.
const readDeadline = 5 * time.Second

var (
	leaderDesc = prometheus.NewDesc("ballast_leader", "1 if this replica reconciles its shard and reports its clusters, or else 0.",
		[]string{"shard"}, nil)
	infoDesc = prometheus.NewDesc("ballast_cluster_info", "1 for each cluster. Its state is Creating, Running, Paused or Deleting.",
		[]string{"shard", "cluster_namespace", "cluster", "region", "state"}, nil)
	problemsDesc = prometheus.NewDesc("ballast_cluster_problems", "A cluster's objects that have a problem. The labels name one of them, with its reason.",
		[]string{"shard", "cluster_namespace", "cluster", "problem", "controller", "object", "condition", "reason"}, nil)
)

type collector struct {
	reconciler.Shared
	shard   string
	elected <-chan struct{}
}

// Setup adds the metrics to the manager's. The namespace is the one that the manager is limited to, or "".
func Setup(ctx context.Context, mgr ctrl.Manager, shared reconciler.Shared, namespace string) error {
	for _, kind := range suspectKinds() {
		if err := mgr.GetFieldIndexer().IndexField(ctx, kind, suspectIndex, indexSuspects); err != nil {
			return err
		}
	}
	return metrics.Registry.Register(collector{Shared: shared, shard: shardName(namespace, shared.WatchFilter), elected: mgr.Elected()})
}

func shardName(namespace, watchFilter string) string {
	var flags []string
	if namespace != "" {
		flags = append(flags, "namespace="+namespace)
	}
	if watchFilter != "" {
		flags = append(flags, "watch-filter="+watchFilter)
	}
	return cmp.Or(strings.Join(flags, ","), "all")
}

func (collector) Describe(descs chan<- *prometheus.Desc) {
	descs <- leaderDesc
	descs <- infoDesc
	descs <- problemsDesc
}

func (c collector) Collect(series chan<- prometheus.Metric) {
	gauge := func(desc *prometheus.Desc, value int, labels ...string) {
		series <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, float64(value), append([]string{c.shard}, labels...)...)
	}
	f := c.readIfLeading()
	if f == nil {
		gauge(leaderDesc, 0)
		return
	}
	gauge(leaderDesc, 1)
	for key, info := range f.clusters {
		gauge(infoDesc, 1, key.Namespace, key.Name, info.region, string(info.state))
	}
	for key, found := range f.problems {
		gauge(problemsDesc, found.objects, key.cluster.Namespace, key.cluster.Name, string(key.problem), key.controller, found.object, found.condition, found.reason)
	}
}

// readIfLeading returns nil after a failed read too, since a leader that reports no problem says that there is none.
func (c collector) readIfLeading() *fleet {
	select {
	case <-c.elected:
	default:
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), readDeadline)
	defer cancel()
	f, err := readFleet(ctx, c.Shared)
	if err != nil {
		ctrl.Log.Error(err, "Cannot read the clusters for their metrics")
		return nil
	}
	return f
}
