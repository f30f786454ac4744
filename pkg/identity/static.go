package identity

import (
	"context"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	infrav1 "example.com/ballast/v3/api/v1beta2"
)

// readKey reads the Secret on every full reconcile, so that a rotated key takes effect at once.
func (r *Resolver) readKey(ctx context.Context, identity *infrav1.AWSClusterStaticIdentity) (aws.Credentials, error) {
	secret, name := &corev1.Secret{}, client.ObjectKey{Namespace: r.Namespace, Name: identity.Spec.SecretRef}
	if err := r.sparing(r.Live).Get(ctx, name, secret); err != nil {
		return aws.Credentials{}, fmt.Errorf("reading Secret %s of %s %s: %w", name, infrav1.StaticIdentityKind, identity.Name, err)
	}
	// A value that was piped into base64 often ends in a newline.
	value := func(key string) string { return strings.TrimSpace(string(secret.Data[key])) }
	key := aws.Credentials{AccessKeyID: value("AccessKeyID"), SecretAccessKey: value("SecretAccessKey"), SessionToken: value("SessionToken")}
	if !key.HasKeys() {
		return key, fmt.Errorf("the Secret %s needs the keys AccessKeyID and SecretAccessKey", name)
	}
	if err := r.own(ctx, identity, secret); err != nil && !apierrors.IsConflict(err) { // another reconcile got there first
		ctrl.LoggerFrom(ctx).Error(err, "Cannot make the identity its Secret's owner, so clusterctl move would leave the Secret behind", "secret", name)
	}
	return key, nil
}

func (r *Resolver) own(ctx context.Context, identity *infrav1.AWSClusterStaticIdentity, secret *corev1.Secret) error {
	owned := secret.DeepCopy()
	if err := controllerutil.SetOwnerReference(identity, owned, r.Client.Scheme()); err != nil {
		return err
	}
	if r.ReadOnly || equality.Semantic.DeepEqual(owned.OwnerReferences, secret.OwnerReferences) {
		return nil
	}
	return r.Client.Patch(ctx, owned, client.MergeFromWithOptions(secret, client.MergeFromWithOptimisticLock{}))
}
