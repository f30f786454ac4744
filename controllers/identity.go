package controllers

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/record"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/internal/annotation"
	"example.com/ballast/v3/internal/reconciler"
	"example.com/ballast/v3/pkg/identity"
	"example.com/ballast/v3/pkg/kube"
	"example.com/ballast/v3/pkg/plan"
)

// +kubebuilder:rbac:groups=infrastructure.cluster.x-k8s.io,resources=awsclustercontrolleridentities;awsclusterroleidentities;awsclusterstaticidentities,verbs=patch

// usersInEvent is how many AWSClusters an event names.
const usersInEvent = 5

// Identities returns a loop for each kind of identity. They keep a finalizer on the identities that AWSClusters use,
// and on the Secrets of those. They ignore the watch filter, since all shards share the identities.
func Identities(shared Shared) []*Loop {
	return []*Loop{
		identityLoop(shared, infrav1.ControllerIdentityKind, &infrav1.AWSClusterControllerIdentity{}),
		identityLoop(shared, infrav1.RoleIdentityKind, &infrav1.AWSClusterRoleIdentity{}),
		identityLoop(shared, infrav1.StaticIdentityKind, &infrav1.AWSClusterStaticIdentity{}, secretWatch(shared)),
	}
}

func identityLoop(shared Shared, kind infrav1.IdentityKind, empty client.Object, more ...reconciler.Watch) *Loop {
	return reconciler.NewLoop(strings.ToLower(string(kind)), shared, func(s Shared) reconciler.Reconciler {
		return &identityReconciler{Shared: s, events: shared.Recorder, kind: kind, identity: kube.Copy(empty)}
	}, slices.Concat([]reconciler.Watch{reconciler.Self(empty)}, userWatches(shared, kind), more)...)
}

type identityReconciler struct {
	Shared
	// events records in a periodic check too. An identity has no status, and an event expires.
	events   record.EventRecorder
	kind     infrav1.IdentityKind
	identity client.Object
}

// Reconcile takes the key of an identity or, if it has a namespace, that of a static identity's Secret.
func (r *identityReconciler) Reconcile(ctx context.Context, key client.ObjectKey) (reconciler.Outcome, error) {
	if key.Namespace != "" {
		return reconciler.Outcome{}, r.releaseSecret(ctx, key)
	}
	if err := r.Store.Live.Get(ctx, key, r.identity); err != nil {
		return reconciler.Outcome{}, client.IgnoreNotFound(err)
	}
	report := &plan.Report{}
	users, err := r.readUsers(ctx, report)
	if err != nil {
		return reconciler.Outcome{}, err
	}
	if len(users) > 0 {
		err = r.protect(ctx, users)
	} else if report.Done(identity.AllowedPart) {
		err = r.release(ctx)
	}
	return r.Finish(report, string(r.identity.GetUID())), err
}

// protect starts with the identity, and release ends with it, since only an identity leads to its Secret.
func (r *identityReconciler) protect(ctx context.Context, users usersByNamespace) error {
	if !r.identity.GetDeletionTimestamp().IsZero() {
		if !isProtected(r.identity) {
			return nil // the API server takes no new finalizer now
		}
		r.announceUsers(users.names())
	}
	if err := r.patchIdentity(ctx, users.namespaces()); err != nil {
		return err
	}
	if static, ok := r.identity.(*infrav1.AWSClusterStaticIdentity); ok {
		return r.protectSecret(ctx, secretOf(r.Shared, static))
	}
	return nil
}

func (r *identityReconciler) release(ctx context.Context) error {
	if static, ok := r.identity.(*infrav1.AWSClusterStaticIdentity); ok {
		if err := r.releaseSecret(ctx, secretOf(r.Shared, static)); err != nil {
			return err
		}
	}
	return r.patchIdentity(ctx, nil)
}

func (r *identityReconciler) patchIdentity(ctx context.Context, namespaces []string) error {
	before := kube.Copy(r.identity)
	annotation.UsedByNamespaces.Set(r.identity, namespaces)
	if setProtected(r.identity, len(namespaces) > 0) || !slices.Equal(annotation.UsedByNamespaces.Get(before), namespaces) {
		return r.patch(ctx, before, r.identity)
	}
	return nil
}

func (r *identityReconciler) patch(ctx context.Context, before, after client.Object) error {
	return client.IgnoreNotFound(r.Store.Patch(ctx, after, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{})))
}

func (r *identityReconciler) announceUsers(names []string) {
	listed := strings.Join(names[:min(len(names), usersInEvent)], ", ")
	if len(names) > usersInEvent {
		listed += fmt.Sprintf(" and %d more", len(names)-usersInEvent)
	}
	r.events.Eventf(r.identity, corev1.EventTypeWarning, "InUse",
		"%s %s stays until these AWSClusters are gone or use another identity: %s", r.kind, r.identity.GetName(), listed)
}

func isProtected(object client.Object) bool {
	return controllerutil.ContainsFinalizer(object, infrav1.IdentityFinalizer)
}

func setProtected(object client.Object, protected bool) (changed bool) {
	if protected {
		return controllerutil.AddFinalizer(object, infrav1.IdentityFinalizer)
	}
	return controllerutil.RemoveFinalizer(object, infrav1.IdentityFinalizer)
}
