package move

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/internal/reconciler"
	"example.com/ballast/v3/pkg/identity"
)

// storedIdentity is what the three kinds of identity have that matters to a move.
type storedIdentity struct {
	object  client.Object
	allowed *infrav1.AllowedNamespaces
	// role has no allowedNamespaces, and secret is the name of a static identity's.
	role   infrav1.AWSClusterRoleIdentitySpec
	secret string
}

// readIdentity returns nil for one that does not exist.
func readIdentity(ctx context.Context, c client.Reader, ref infrav1.IdentityReference) (*storedIdentity, error) {
	var found storedIdentity
	var err error
	switch key := (client.ObjectKey{Name: ref.Name}); ref.Kind {
	case infrav1.RoleIdentityKind:
		role := &infrav1.AWSClusterRoleIdentity{}
		err = c.Get(ctx, key, role)
		found = storedIdentity{object: role, allowed: role.Spec.AllowedNamespaces, role: role.Spec}
		found.role.AllowedNamespaces = nil
	case infrav1.StaticIdentityKind:
		static := &infrav1.AWSClusterStaticIdentity{}
		err = c.Get(ctx, key, static)
		found = storedIdentity{object: static, allowed: static.Spec.AllowedNamespaces, secret: static.Spec.SecretRef}
	default:
		own := &infrav1.AWSClusterControllerIdentity{}
		err = c.Get(ctx, key, own)
		found = storedIdentity{object: own, allowed: own.Spec.AllowedNamespaces}
	}
	if err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return &found, nil
}

// checkIdentities follows each chain as the target will have it: clusterctl keeps an identity that is there already.
func (m *preparation) checkIdentities(ctx context.Context) error {
	var refs []infrav1.IdentityReference
	for _, object := range m.ofKind("AWSCluster") {
		awsCluster := &infrav1.AWSCluster{}
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, awsCluster); err != nil {
			return fmt.Errorf("reading %s: %w", describe(object), err)
		}
		refs = append(refs, reconciler.IdentitiesNamedBy(awsCluster)...)
	}
	for i := 0; i < len(refs); i++ {
		if slices.Index(refs, refs[i]) < i {
			continue
		}
		source, err := m.checkIdentity(ctx, refs[i])
		if err != nil {
			return fmt.Errorf("checking %s %s: %w", refs[i].Kind, refs[i].Name, err)
		}
		if source != nil {
			refs = append(refs, *source)
		}
	}
	return nil
}

// checkIdentity returns the identity's source, if it has one.
func (m *preparation) checkIdentity(ctx context.Context, ref infrav1.IdentityReference) (*infrav1.IdentityReference, error) {
	original, err := readIdentity(ctx, m.Source, ref)
	if original == nil {
		return nil, err
	}
	kept, err := readIdentity(ctx, m.Target, ref)
	if err != nil {
		return nil, err
	}
	name, effective := string(ref.Kind)+" "+ref.Name, original
	if kept != nil {
		effective = kept
		if kept.secret != original.secret || !reflect.DeepEqual(kept.role, original.role) {
			m.warn("the target keeps its own %s, which differs: make sure that it leads to the same account", name)
		}
	}
	if effective.object.GetDeletionTimestamp() != nil {
		m.obstacle("%s is being deleted: point the clusters at another identity first", name)
	}

	withLabels := m.Target
	if m.newNamespaces[m.Namespace] {
		withLabels = m.Source
	}
	allowed, err := (&identity.Resolver{Client: withLabels}).AllAllow(ctx, []*infrav1.AllowedNamespaces{effective.allowed}, m.Namespace)
	if err != nil {
		return nil, err
	}
	if !allowed {
		m.obstacle("in the target, %s would not allow namespace %s: correct its spec.allowedNamespaces, or the namespace's labels", name, m.Namespace)
	}
	if ref.Kind == infrav1.StaticIdentityKind {
		err = m.checkSecret(ctx, name, effective, kept != nil)
	}
	return effective.role.SourceIdentityRef, err
}

// checkSecret reads only metadata. clusterctl brings a Secret that its identity owns, to the namespace that it was in, and
// looks for it only where its inventory has the provider. If the target has the identity already, the copy names an owner
// that does not exist there, and Kubernetes deletes it.
func (m *preparation) checkSecret(ctx context.Context, name string, static *storedIdentity, kept bool) error {
	secret := &metav1.PartialObjectMetadata{}
	secret.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("Secret"))
	wanted := client.ObjectKey{Namespace: m.to.namespace, Name: static.secret}
	if err := m.Target.Get(ctx, wanted, secret.DeepCopy()); !apierrors.IsNotFound(err) {
		return err
	}
	if err := m.Source.Get(ctx, client.ObjectKey{Namespace: m.from.namespace, Name: static.secret}, secret); client.IgnoreNotFound(err) != nil {
		return err
	}
	owned := slices.ContainsFunc(secret.OwnerReferences, func(ref metav1.OwnerReference) bool { return ref.UID == static.object.GetUID() })
	if kept || !owned || m.from.entry == nil || m.from.namespace != m.to.namespace {
		m.obstacle("clusterctl would leave the target without the Secret %s of %s: create it there first", wanted, name)
	}
	return nil
}
