package takeover

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	infrav1 "example.com/ballast/v3/api/v1beta2"
)

const goesAtOnce = " is being deleted, and will go although a cluster may use it: save it first, and create it again afterwards"

// releaseIdentities takes off the Secrets the finalizer that CAPA would never remove. The identities lose theirs when
// they are rewritten. Only the Secrets' metadata is read, so no key reaches the backup.
func (s Switch) releaseIdentities(ctx context.Context, p *Procedure, kinds []*kind) error {
	for _, k := range kinds {
		for i := range k.objects {
			if object := &k.objects[i]; object.GetDeletionTimestamp() != nil && controllerutil.ContainsFinalizer(object, infrav1.IdentityFinalizer) {
				p.Warnings = append(p.Warnings, describe(object)+goesAtOnce)
			}
		}
	}
	secrets := &metav1.PartialObjectMetadataList{}
	secrets.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("SecretList"))
	if err := s.Client.List(ctx, secrets); err != nil {
		return fmt.Errorf("listing Secrets, to find those with Ballast's finalizer: %w", err)
	}
	for i := range secrets.Items {
		secret := &secrets.Items[i]
		if !controllerutil.ContainsFinalizer(secret, infrav1.IdentityFinalizer) {
			continue
		}
		key := client.ObjectKeyFromObject(secret)
		if secret.DeletionTimestamp != nil {
			p.Warnings = append(p.Warnings, "Secret "+key.String()+goesAtOnce)
		}
		p.add(func(ctx context.Context) error { return s.releaseSecret(ctx, key) }, "Secret %s: remove Ballast's finalizer", key)
	}
	return nil
}

func (s Switch) releaseSecret(ctx context.Context, key client.ObjectKey) error {
	return client.IgnoreNotFound(retry.RetryOnConflict(retry.DefaultRetry, func() error {
		secret := &metav1.PartialObjectMetadata{}
		secret.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("Secret"))
		if err := s.Client.Get(ctx, key, secret); err != nil {
			return err
		}
		patch := client.MergeFromWithOptions(secret.DeepCopy(), client.MergeFromWithOptimisticLock{})
		controllerutil.RemoveFinalizer(secret, infrav1.IdentityFinalizer)
		return s.Client.Patch(ctx, secret, patch)
	}))
}
