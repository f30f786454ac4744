// Package reconciler is the skeleton of every controller. A Loop decides when an object is reconciled and in which
// Mode, a Watch says what wakes it, and a Kind runs the steps of one reconcile and commits their result.
package reconciler

import (
	"context"
	"fmt"
	"time"

	"k8s.io/client-go/tools/record"
	"k8s.io/component-base/featuregate"
	"k8s.io/utils/clock"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/ballast/v3/internal/probe"
	"example.com/ballast/v3/pkg/identity"
	"example.com/ballast/v3/pkg/kube"
	"example.com/ballast/v3/pkg/plan"
)

const (
	// AWSDeadline bounds a reconcile's calls to AWS, and leaves it the time to commit what it has learned.
	AWSDeadline       = 90 * time.Second
	reconcileDeadline = 2 * time.Minute
)

// +kubebuilder:rbac:groups="",resources=events,verbs=create;patch
// +kubebuilder:rbac:groups="",resources=namespaces;secrets,verbs=get
// +kubebuilder:rbac:groups=authentication.k8s.io,resources=tokenreviews,verbs=create
// +kubebuilder:rbac:groups=authorization.k8s.io,resources=subjectaccessreviews,verbs=create
// +kubebuilder:rbac:groups=cluster.x-k8s.io,resources=clusters,verbs=get;list;watch
// +kubebuilder:rbac:groups=infrastructure.cluster.x-k8s.io,resources=awsclustercontrolleridentities,verbs=get;list;watch;create
// +kubebuilder:rbac:groups=infrastructure.cluster.x-k8s.io,resources=awsclusterroleidentities;awsclusterstaticidentities,verbs=get;list;watch

// No Secret is ever deleted, but with OwnerReferencesPermissionEnforcement only those who may delete one can give it an owner.
// +kubebuilder:rbac:groups="",namespace=system,resources=secrets,verbs=patch;delete

// Shared is what every reconciler works with.
type Shared struct {
	Store      kube.Store
	Recorder   record.EventRecorder
	Identities *identity.Resolver
	Ledger     *plan.Ledger
	Clock      clock.PassiveClock
	Gates      featuregate.FeatureGate

	// SyncPeriod is how often a settled object is checked against AWS.
	SyncPeriod time.Duration
	// DrainDeadline bounds how long the deletion of a control-plane machine is delayed. With 0 none is.
	DrainDeadline time.Duration
	// LookupHost resolves a load balancer's name where the spec asks for that check.
	LookupHost func(ctx context.Context, host string) ([]string, error)
	// Prober, if set, notices outages. Without it only the periodic check does.
	Prober *probe.Prober
	// WatchFilter, if set, limits the reconcilers to objects with that value in the watch-filter label.
	WatchFilter string
	// Mode says how a reconcile runs.
	Mode Mode
	// Failures, if set, is where the loops record what fails.
	Failures *Failures

	// Deprecated: set Mode to a dry run.
	Preview func(kube.Object, plan.Change)
	// Deprecated: set Mode to a dry run.
	PreviewReport func(*plan.Report)
	// Deprecated: set Mode to a dry run.
	AssumeBootstrapData bool
}

// Watches reports whether the object is in this manager's share of the fleet.
func (s Shared) Watches(object client.Object) bool {
	return s.WatchFilter == "" || object.GetLabels()[clusterv1.WatchLabel] == s.WatchFilter
}

// Commit saves a reconcile's result.
func (s Shared) Commit(ctx context.Context, before, after kube.Object, report *plan.Report) (Outcome, error) {
	revision := fmt.Sprint(after.GetUID(), after.GetGeneration(), after.GetDeletionTimestamp().IsZero())
	return s.Finish(report, revision), s.Store.Commit(ctx, before, after)
}

// SetConditions turns a report into conditions, with an event and a log line for each new problem.
func (s Shared) SetConditions(ctx context.Context, object kube.Object, report *plan.Report) {
	kube.AnnounceTrouble(ctx, s.Recorder, object, report)
	kube.SetConditions(object, report)
}
