package identity

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/pkg/plan"
)

// longestChain bounds the calls to STS that one cluster can cause.
const longestChain = 10

// chain is an identity with its source identities.
type chain struct {
	// static provides the first credentials. If it is nil, they are the controller's own.
	static *infrav1.AWSClusterStaticIdentity
	// roles are assumed in this order.
	roles []infrav1.AWSClusterRoleIdentitySpec
}

// readChain checks every link against the namespace. It returns false with the reason in the report.
func (r *Resolver) readChain(ctx context.Context, report *plan.Report, first infrav1.IdentityReference, namespace string) (chain, bool) {
	report.Cover(AllowedPart)
	var c chain
	var seen []infrav1.IdentityReference
	for ref := &first; ref != nil; {
		if slices.Contains(seen, *ref) {
			report.Block(AllowedPart, infrav1.InvalidSpecReason, fmt.Sprintf("the sourceIdentityRefs of %s %s go in a circle", first.Kind, first.Name))
			return c, false
		}
		if seen = append(seen, *ref); len(seen) > longestChain {
			report.Block(AllowedPart, infrav1.InvalidSpecReason,
				fmt.Sprintf("%s %s leads through more than %d identities: shorten its sourceIdentityRefs", first.Kind, first.Name, longestChain))
			return c, false
		}
		namespaces, source, err := r.readLink(ctx, *ref, &c)
		allowed := false
		if err == nil {
			allowed, err = allows(ctx, r.sparing(r.Client), namespaces, namespace)
		}
		switch {
		case apierrors.IsNotFound(err):
			report.Block(AllowedPart, infrav1.NotFoundReason, fmt.Sprintf("%s %s does not exist", ref.Kind, ref.Name))
		case err != nil:
			report.Fail(AllowedPart, err)
		case !allowed:
			report.Block(AllowedPart, infrav1.NamespaceNotAllowedReason,
				fmt.Sprintf("namespace %s is not in spec.allowedNamespaces of %s %s", namespace, ref.Kind, ref.Name))
		}
		if !allowed {
			return c, false
		}
		ref = source
	}
	return c, true
}

// readLink adds one identity to the chain, and returns who may use it and its source.
func (r *Resolver) readLink(ctx context.Context, ref infrav1.IdentityReference, c *chain) (*infrav1.AllowedNamespaces, *infrav1.IdentityReference, error) {
	key := client.ObjectKey{Name: ref.Name}
	switch ref.Kind {
	case infrav1.RoleIdentityKind:
		role := &infrav1.AWSClusterRoleIdentity{}
		err := r.Client.Get(ctx, key, role)
		c.roles = slices.Insert(c.roles, 0, role.Spec)
		return role.Spec.AllowedNamespaces, role.Spec.SourceIdentityRef, err
	case infrav1.StaticIdentityKind:
		c.static = &infrav1.AWSClusterStaticIdentity{}
		err := r.Client.Get(ctx, key, c.static)
		return c.static.Spec.AllowedNamespaces, nil, err
	default:
		own := &infrav1.AWSClusterControllerIdentity{}
		err := r.Client.Get(ctx, key, own)
		if apierrors.IsNotFound(err) && r.CreateDefault && ref.Name == infrav1.ControllerIdentityName {
			own.Name, own.Spec.AllowedNamespaces = ref.Name, &infrav1.AllowedNamespaces{}
			err = r.createDefault(ctx, own)
		}
		return own.Spec.AllowedNamespaces, nil, err
	}
}

func (r *Resolver) createDefault(ctx context.Context, own *infrav1.AWSClusterControllerIdentity) error {
	if r.ReadOnly {
		return nil
	}
	err := r.Client.Create(ctx, own)
	if apierrors.IsAlreadyExists(err) { // the cache lags, and what exists may allow fewer namespaces
		own.Spec = infrav1.AWSClusterControllerIdentitySpec{}
		return r.Live.Get(ctx, client.ObjectKeyFromObject(own), own)
	}
	return err
}
