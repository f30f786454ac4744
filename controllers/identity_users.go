package controllers

import (
	"context"
	"errors"
	"maps"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/internal/annotation"
	"example.com/ballast/v3/internal/lists"
	"example.com/ballast/v3/internal/reconciler"
	"example.com/ballast/v3/pkg/identity"
	"example.com/ballast/v3/pkg/plan"
)

// usersByNamespace has the names of the AWSClusters that use an identity.
type usersByNamespace map[string][]string

func (u usersByNamespace) namespaces() []string { return slices.Sorted(maps.Keys(u)) }

func (u usersByNamespace) names() (names []string) {
	for namespace, clusters := range u {
		for _, name := range clusters {
			names = append(names, namespace+"/"+name)
		}
	}
	return lists.SortedSet(names)
}

// userSearch finds the AWSClusters that name an identity, directly or through roles. One counts if its namespace may
// use the identity, or is on record as having used it. The record is on the identity, where no tenant can write.
type userSearch struct {
	*identityReconciler
	report   *plan.Report
	target   infrav1.IdentityReference
	recorded map[string]bool
	found    usersByNamespace
}

// readUsers reports a namespace whose access cannot be read, and goes on with the others.
func (r *identityReconciler) readUsers(ctx context.Context, report *plan.Report) (usersByNamespace, error) {
	report.Cover(identity.AllowedPart)
	s := &userSearch{r, report, infrav1.IdentityReference{Kind: r.kind, Name: r.identity.GetName()}, map[string]bool{}, usersByNamespace{}}
	for _, namespace := range annotation.UsedByNamespaces.Get(r.identity) {
		s.recorded[namespace] = true
	}
	if err := s.searchCache(ctx, s.target, []*infrav1.AllowedNamespaces{allowedBy(r.identity)}); err != nil {
		return nil, err
	}
	// The cache may lag, or have one namespace only. So only the API server can show that a use has ended.
	if len(s.recorded) == 0 && len(s.found) == 0 && isProtected(r.identity) {
		return s.found, s.searchLive(ctx, "")
	}
	for namespace := range s.recorded {
		if s.found[namespace] == nil {
			if err := s.searchLive(ctx, namespace); err != nil {
				return nil, err
			}
		}
	}
	return s.found, nil
}

// searchCache goes from an identity up through the roles that have it as their source. As each role has one source,
// a circle can only lead back to the target.
func (s *userSearch) searchCache(ctx context.Context, ref infrav1.IdentityReference, allowed []*infrav1.AllowedNamespaces) error {
	clusters, roles := &infrav1.AWSClusterList{}, &infrav1.AWSClusterRoleIdentityList{}
	naming := []client.ListOption{reconciler.NamingIdentity(ref), client.UnsafeDisableDeepCopy}
	if err := errors.Join(s.Store.List(ctx, clusters, naming...), s.Store.List(ctx, roles, naming...)); err != nil {
		return err
	}
	for i := range clusters.Items {
		s.addIfAllowed(ctx, &clusters.Items[i], allowed)
	}
	for i := range roles.Items {
		role := &roles.Items[i]
		if next := (infrav1.IdentityReference{Kind: infrav1.RoleIdentityKind, Name: role.Name}); next != s.target {
			if err := s.searchCache(ctx, next, append(slices.Clip(allowed), role.Spec.AllowedNamespaces)); err != nil {
				return err
			}
		}
	}
	return nil
}

// searchLive reads one namespace or, for "", all.
func (s *userSearch) searchLive(ctx context.Context, namespace string) error {
	clusters := &infrav1.AWSClusterList{}
	if err := s.Store.Live.List(ctx, clusters, client.InNamespace(namespace)); err != nil {
		return err
	}
	chains := map[infrav1.IdentityReference]identityChain{}
	for i := range clusters.Items {
		for _, first := range reconciler.IdentitiesNamedBy(&clusters.Items[i]) {
			chain, known := chains[first]
			if !known {
				var err error
				if chain, err = readIdentityChain(ctx, s.Store.Live, first); err != nil {
					return err
				}
				chains[first] = chain
			}
			if at := slices.Index(chain.refs, s.target); at >= 0 {
				s.addIfAllowed(ctx, &clusters.Items[i], append(slices.Clip(chain.allowed[:at]), allowedBy(s.identity)))
			}
		}
	}
	return nil
}

func (s *userSearch) addIfAllowed(ctx context.Context, user *infrav1.AWSCluster, allowed []*infrav1.AllowedNamespaces) {
	if !s.recorded[user.Namespace] && s.found[user.Namespace] == nil {
		ok, err := s.Identities.AllAllow(ctx, allowed, user.Namespace)
		if err != nil {
			s.report.Fail(identity.AllowedPart, err)
		}
		if !ok {
			return
		}
	}
	s.found[user.Namespace] = append(s.found[user.Namespace], user.Name)
}

// identityChain is an identity followed by its sources.
type identityChain struct {
	refs []infrav1.IdentityReference
	// allowed has an entry for each role that exists, so for all of refs but perhaps the last.
	allowed []*infrav1.AllowedNamespaces
}

func readIdentityChain(ctx context.Context, reader client.Reader, first infrav1.IdentityReference) (chain identityChain, _ error) {
	for ref := &first; ref != nil && !slices.Contains(chain.refs, *ref); {
		chain.refs = append(chain.refs, *ref)
		if ref.Kind != infrav1.RoleIdentityKind {
			break
		}
		role, err := reconciler.Get[*infrav1.AWSClusterRoleIdentity](ctx, reader, client.ObjectKey{Name: ref.Name})
		if role == nil {
			return chain, err
		}
		chain.allowed, ref = append(chain.allowed, role.Spec.AllowedNamespaces), role.Spec.SourceIdentityRef
	}
	return chain, nil
}

func allowedBy(object client.Object) *infrav1.AllowedNamespaces {
	switch object := object.(type) {
	case *infrav1.AWSClusterControllerIdentity:
		return object.Spec.AllowedNamespaces
	case *infrav1.AWSClusterRoleIdentity:
		return object.Spec.AllowedNamespaces
	case *infrav1.AWSClusterStaticIdentity:
		return object.Spec.AllowedNamespaces
	}
	return nil
}
