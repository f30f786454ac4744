package main

import (
	"errors"
	"flag"
	"os"
	"time"

	"github.com/spf13/pflag"
	"k8s.io/component-base/featuregate"
	logsv1 "k8s.io/component-base/logs/api/v1"

	"example.com/ballast/v3/controllers"
	"example.com/ballast/v3/internal/probe"
	"example.com/ballast/v3/internal/serving"
	"example.com/ballast/v3/pkg/feature"
	"example.com/ballast/v3/pkg/plan"
)

type options struct {
	logs    *logsv1.LoggingConfiguration
	serving serving.Flags
	gates   featuregate.MutableFeatureGate

	namespace, watchFilter, serviceEndpoints string
	workers                                  controllers.Workers
	syncPeriod, readLag, drainDeadline       time.Duration
	probeInterval                            time.Duration

	rateShare  float64
	rateLimits string

	leaderElect                               bool
	leaseName, leaderElectNamespace           string
	leaseDuration, renewDeadline, retryPeriod time.Duration

	webhookHost, webhookCertDir    string
	webhookPort                    int
	healthAddress, profilerAddress string

	printVersion bool
}

func addFlags(fs *pflag.FlagSet) *options {
	o := &options{logs: logsv1.NewLoggingConfiguration(), gates: feature.NewGates()}
	fs.AddGoFlagSet(flag.CommandLine) // --kubeconfig
	logsv1.AddFlags(o.logs, fs)
	o.serving.AddTo(fs)
	o.gates.AddFlag(fs)

	fs.StringVar(&o.namespace, "namespace", "", "Reconcile only the objects in this namespace.")
	fs.StringVar(&o.watchFilter, "watch-filter", "", "Reconcile only the objects whose label cluster.x-k8s.io/watch-filter has this value.")
	fs.StringVar(&o.serviceEndpoints, "service-endpoints", "", "Addresses to use in place of AWS's own, as region:service=URL,service=URL;region:...")
	fs.IntVar(&o.workers.Clusters, "awscluster-concurrency", 5, "How many AWSClusters of an account and region are reconciled at once.")
	fs.IntVar(&o.workers.Machines, "awsmachine-concurrency", 10, "How many AWSMachines, and how many AWSMachinePools, of an account and region are reconciled at once.")
	fs.DurationVar(&o.drainDeadline, "drain-deadline", controllers.DefaultDrainDeadline, "How long a deleted Machine may take to leave the load balancer or its target groups. With 0 it is terminated at once.")
	fs.DurationVar(&o.syncPeriod, "sync-period", 10*time.Minute, "How often settled objects are checked against AWS.")
	fs.DurationVar(&o.probeInterval, "endpoint-probe-interval", probe.DefaultInterval, "How often a connection is made to each cluster's endpoint, to notice an outage. With 0 none is made, and Cluster API's own probe counts instead.")
	fs.DurationVar(&o.readLag, "aws-read-lag", plan.DefaultReadLag, "How long a new AWS resource may take to show in lists, before it is taken for absent.")
	fs.Float64Var(&o.rateShare, "aws-rate-share", 0.8, "The part of an account's rate limits that Ballast may use. The rest is left to its other users.")
	fs.StringVar(&o.rateLimits, "aws-rate-limits", "", "Rate limits that differ from a new account's, as bucket=burst/rate,bucket=burst/rate.")

	fs.BoolVar(&o.leaderElect, "leader-elect", false, "Act only while holding the lease, so that several replicas can run.")
	// The default is CAPA's, so that the two never act at once.
	fs.StringVar(&o.leaseName, "leader-elect-id", "controller-leader-elect-capa", "The lease's name. Each shard of a fleet needs its own.")
	fs.StringVar(&o.leaderElectNamespace, "leader-elect-namespace", os.Getenv("POD_NAMESPACE"), "The lease's namespace.")
	fs.DurationVar(&o.leaseDuration, "leader-elect-lease-duration", 15*time.Second, "How long others wait for a silent leader.")
	fs.DurationVar(&o.renewDeadline, "leader-elect-renew-deadline", 10*time.Second, "How long the leader tries to renew before it stops.")
	fs.DurationVar(&o.retryPeriod, "leader-elect-retry-period", 2*time.Second, "The pause between attempts to take or renew the lease.")

	fs.StringVar(&o.webhookHost, "webhook-host", "", "The address that the webhooks listen on. Empty is every address.")
	fs.IntVar(&o.webhookPort, "webhook-port", 9443, "The port that the webhooks listen on.")
	fs.StringVar(&o.webhookCertDir, "webhook-cert-dir", "/tmp/k8s-webhook-server/serving-certs", "The folder with the webhooks' tls.crt and tls.key.")
	fs.StringVar(&o.healthAddress, "health-addr", ":9440", "The address of /healthz and /readyz.")
	fs.StringVar(&o.profilerAddress, "profiler-address", "", "The address of the Go profiler. Empty is off.")
	fs.BoolVar(&o.printVersion, "version", false, "Print the version and exit.")
	return o
}

func (o *options) validate() error {
	switch {
	case o.syncPeriod < time.Second:
		return errors.New("--sync-period must be at least 1s")
	case o.probeInterval != 0 && o.probeInterval < time.Second:
		return errors.New("--endpoint-probe-interval must be at least 1s, or 0 to turn the probes off")
	case o.workers.Clusters < 1 || o.workers.Machines < 1:
		return errors.New("--awscluster-concurrency and --awsmachine-concurrency must be at least 1")
	case !(o.rateShare > 0 && o.rateShare <= 1):
		return errors.New("--aws-rate-share must be above 0 and at most 1")
	case o.readLag < 0 || o.drainDeadline < 0:
		return errors.New("--aws-read-lag and --drain-deadline must not be negative")
	}
	return nil
}
