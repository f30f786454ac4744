// Package metrics defines Ballast's Prometheus metrics.
package metrics

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
)

var factory = promauto.With(metrics.Registry)

func counter(name, help string, labels ...string) *prometheus.CounterVec {
	return factory.NewCounterVec(prometheus.CounterOpts{Namespace: "ballast", Name: name, Help: help}, labels)
}

func gauge(name, help string, labels ...string) *prometheus.GaugeVec {
	return factory.NewGaugeVec(prometheus.GaugeOpts{Namespace: "ballast", Name: name, Help: help}, labels)
}

// The metrics. Each help text says what is counted.
var (
	Calls     = counter("aws_calls_total", "Requests sent to AWS. Each retry is one.", "service", "operation")
	Errors    = counter("aws_errors_total", "Requests that failed, except reads of what does not exist. The code is AWS's, or empty if it gave none.", "service", "operation", "code")
	Throttles = counter("aws_throttles_total", "Requests that AWS throttled.", "service", "operation")
	Postponed = counter("aws_postponed_total", "Requests that Ballast's own rate limits postponed.", "service", "operation")

	Changes       = counter("changes_total", "Changes made in AWS.", "action", "kind")
	DriftRepaired = counter("drift_repaired_total", "Changes made in AWS that a periodic check or a probe of an endpoint led to.", "action", "kind")
	Reconciles    = counter("passes_total", "Reconciles of an object: fresh (a full reconcile), check (from the shared view) or poll.", "controller", "mode")

	EndpointProbes = counter("endpoint_probes_total", "Connections to the clusters' endpoints: answered or failed.", "result")

	FailingObjects = gauge("failing_objects", "Objects whose last reconcile met a failure, stalled ones included.", "controller")
	Overdue        = gauge("overdue_seconds", "How long the object that has waited longest is past its reconcile or check.", "controller")
	HealthyTargets = gauge("control_plane_healthy_targets", "A cluster's control-plane machines that its load balancer finds healthy.", "cluster_namespace", "cluster")
	Targets        = gauge("control_plane_targets", "A cluster's control-plane machines that should be healthy.", "cluster_namespace", "cluster")

	LastDrift         = gauge("cluster_last_drift_timestamp_seconds", "When a periodic check last led to a change of a cluster's resources.", "cluster_namespace", "cluster", "kind")
	LastDrainDeadline = gauge("cluster_last_drain_deadline_timestamp_seconds", "When a cluster's machine was last let go before it had left the load balancer.", "cluster_namespace", "cluster")

	DrainDeadlines = factory.NewCounter(prometheus.CounterOpts{
		Namespace: "ballast", Name: "drain_deadlines_total", Help: "Machines that were let go before they had left the load balancer.",
	})
	TimeToReady = factory.NewHistogramVec(prometheus.HistogramOpts{
		Namespace: "ballast", Name: "time_to_ready_seconds", Help: "The time from an object's creation until its infrastructure first was ready.",
		Buckets: []float64{15, 30, 60, 120, 180, 240, 300, 450, 600, 1200, 3600},
	}, []string{"kind"})
)

// ForgetCluster drops the series of a cluster that is gone, or is not reconciled.
func ForgetCluster(namespace, name string) {
	for _, ofCluster := range []*prometheus.GaugeVec{HealthyTargets, Targets, LastDrainDeadline} {
		ofCluster.DeleteLabelValues(namespace, name)
	}
	LastDrift.DeletePartialMatch(prometheus.Labels{"cluster_namespace": namespace, "cluster": name})
}
