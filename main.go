// Command manager runs Ballast's controllers and admission webhooks.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	goruntime "runtime"
	"time"

	"github.com/spf13/pflag"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	logsv1 "k8s.io/component-base/logs/api/v1"
	_ "k8s.io/component-base/logs/json/register" // --logging-format=json
	"k8s.io/klog/v2"
	"k8s.io/utils/clock"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/webhook"

	"example.com/ballast/v3/controllers"
	expv1 "example.com/ballast/v3/exp/api/v1beta2"
	expcontrollers "example.com/ballast/v3/exp/controllers"
	"example.com/ballast/v3/internal/endpoint"
	"example.com/ballast/v3/internal/garbage"
	"example.com/ballast/v3/internal/monitoring"
	"example.com/ballast/v3/internal/probe"
	"example.com/ballast/v3/internal/reconciler"
	"example.com/ballast/v3/internal/version"
	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/feature"
	"example.com/ballast/v3/pkg/identity"
	"example.com/ballast/v3/pkg/kube"
	"example.com/ballast/v3/pkg/plan"
	"example.com/ballast/v3/pkg/webhooks"
)

// credentialsPatience is how long a reconcile waits for credentials before its condition says that none have come.
const credentialsPatience = 10 * time.Second

func main() {
	o := addFlags(pflag.CommandLine)
	pflag.Parse()
	if o.printVersion {
		fmt.Println("manager version", version.String())
		return
	}
	if err := run(ctrl.SetupSignalHandler(), o); err != nil {
		klog.ErrorS(err, "The manager has stopped")
		klog.Flush()
		os.Exit(1)
	}
}

func run(ctx context.Context, o *options) error {
	if err := errors.Join(logsv1.ValidateAndApply(o.logs, nil), o.validate(), garbage.LimitMemory()); err != nil {
		return err
	}
	go garbage.Pace(ctx)
	if !o.serving.ServesProfiles() && o.profilerAddress == "" {
		goruntime.MemProfileRate = 0 // samples that nobody can read would take 2 MiB
	}
	ctrl.SetLogger(klog.Background())
	klog.InfoS("Starting Ballast", "version", version.String())
	mgr, err := newManager(o)
	if err != nil {
		return fmt.Errorf("setting up the manager: %w", err)
	}
	if err := errors.Join(
		addControllers(ctx, mgr, o),
		webhooks.Setup(mgr, o.gates),
		mgr.AddHealthzCheck("ping", healthz.Ping),
		mgr.AddReadyzCheck("webhooks", mgr.GetWebhookServer().StartedChecker()),
	); err != nil {
		return err
	}
	return mgr.Start(ctx)
}

func newManager(o *options) (ctrl.Manager, error) {
	scheme := runtime.NewScheme()
	if err := errors.Join(corev1.AddToScheme(scheme), clusterv1.AddToScheme(scheme), expv1.AddToScheme(scheme)); err != nil {
		return nil, err
	}
	tlsOptions, err := o.serving.TLS()
	if err != nil {
		return nil, err
	}
	config, err := ctrl.GetConfig()
	if err != nil {
		return nil, err
	}
	cached := controllers.CacheOptions()
	if o.namespace != "" {
		cached.DefaultNamespaces = map[string]cache.Config{o.namespace: {}}
	}
	return ctrl.NewManager(config, ctrl.Options{
		Scheme:                        scheme,
		Cache:                         cached,
		Client:                        client.Options{Cache: &client.CacheOptions{DisableFor: []client.Object{&corev1.Secret{}, &corev1.Namespace{}}}},
		Metrics:                       o.serving.Diagnostics(tlsOptions),
		HealthProbeBindAddress:        o.healthAddress,
		PprofBindAddress:              o.profilerAddress,
		WebhookServer:                 webhook.NewServer(webhook.Options{Host: o.webhookHost, Port: o.webhookPort, CertDir: o.webhookCertDir, TLSOpts: tlsOptions}),
		LeaderElection:                o.leaderElect,
		LeaderElectionID:              o.leaseName,
		LeaderElectionNamespace:       o.leaderElectNamespace,
		LeaderElectionReleaseOnCancel: true,
		LeaseDuration:                 &o.leaseDuration,
		RenewDeadline:                 &o.renewDeadline,
		RetryPeriod:                   &o.retryPeriod,
	})
}

func addControllers(ctx context.Context, mgr ctrl.Manager, o *options) error {
	endpoints, err := cloud.ParseEndpoints(o.serviceEndpoints)
	if err != nil {
		return fmt.Errorf("--service-endpoints: %w", err)
	}
	budgets := &cloud.Budgets{Rates: cloud.AWSRates(), Share: o.rateShare}
	if err := budgets.Rates.Override(o.rateLimits); err != nil {
		return fmt.Errorf("--aws-rate-limits: %w", err)
	}
	recorder, err := kube.NewRecorder(ctx, mgr)
	if err != nil {
		return err
	}
	identities := &identity.Resolver{
		Client: mgr.GetClient(), Live: mgr.GetAPIReader(), Namespace: cmp.Or(os.Getenv("POD_NAMESPACE"), identity.DefaultNamespace),
		Budgets: budgets, SyncPeriod: o.syncPeriod, Clock: clock.RealClock{}, Patience: credentialsPatience,
		Own: identity.DefaultChain(), Endpoints: endpoints, CreateDefault: o.gates.Enabled(feature.AutoControllerIdentityCreator),
	}
	go wait.Until(identities.DropUnused, time.Minute, ctx.Done())
	shared := controllers.Shared{
		Store:         kube.Store{Client: mgr.GetClient(), Live: mgr.GetAPIReader()},
		Recorder:      recorder,
		Identities:    identities,
		Ledger:        plan.NewLedger(clock.RealClock{}, o.readLag),
		Clock:         clock.RealClock{},
		Gates:         o.gates,
		SyncPeriod:    o.syncPeriod,
		DrainDeadline: o.drainDeadline,
		LookupHost:    net.DefaultResolver.LookupHost,
		Prober:        probe.New(o.probeInterval, clock.RealClock{}, endpoint.Reach),
		WatchFilter:   o.watchFilter,
		Failures:      &reconciler.Failures{},
	}
	return errors.Join(
		controllers.Setup(ctx, mgr, shared, o.workers), expcontrollers.Setup(mgr, shared, o.workers.Machines),
		monitoring.Setup(ctx, mgr, shared, o.namespace),
	)
}
