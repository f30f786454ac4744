package controllers

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/internal/reconciler"
)

func secretOf(s Shared, static *infrav1.AWSClusterStaticIdentity) client.ObjectKey {
	return client.ObjectKey{Namespace: s.Identities.Namespace, Name: static.Spec.SecretRef}
}

func (r *identityReconciler) protectSecret(ctx context.Context, key client.ObjectKey) error {
	secret, err := reconciler.Get[*corev1.Secret](ctx, r.Store.Live, key)
	if secret == nil || !secret.DeletionTimestamp.IsZero() {
		return err
	}
	if before := secret.DeepCopy(); setProtected(secret, true) {
		return r.patch(ctx, before, secret)
	}
	return nil
}

// releaseSecret leaves the finalizer if another identity that is in use has the same Secret.
func (r *identityReconciler) releaseSecret(ctx context.Context, key client.ObjectKey) error {
	secret, err := reconciler.Get[*corev1.Secret](ctx, r.Store.Live, key)
	if secret == nil || !isProtected(secret) {
		return err
	}
	all := &infrav1.AWSClusterStaticIdentityList{}
	if err := r.Store.Live.List(ctx, all); err != nil {
		return err
	}
	for i := range all.Items {
		if other := &all.Items[i]; other.Name != r.identity.GetName() && other.Spec.SecretRef == key.Name && isProtected(other) {
			return nil
		}
	}
	before := secret.DeepCopy()
	setProtected(secret, false)
	return r.patch(ctx, before, secret)
}
