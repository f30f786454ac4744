package reconciler

import (
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/internal/annotation"
	"example.com/ballast/v3/internal/lists"
	"example.com/ballast/v3/internal/validation"
)

// IdentityIndex is the cache's index of AWSClusters and role identities by the identities that they name.
const IdentityIndex = "identity"

// IndexByIdentity gives an object's values in IdentityIndex.
func IndexByIdentity(object client.Object) []string {
	return lists.SortedSet(lists.Map(IdentitiesNamedBy(object), identityIndexValue))
}

// NamingIdentity selects from the cache the objects that name an identity.
func NamingIdentity(ref infrav1.IdentityReference) client.ListOption {
	return client.MatchingFields{IdentityIndex: identityIndexValue(ref)}
}

func identityIndexValue(ref infrav1.IdentityReference) string {
	return string(ref.Kind) + "/" + ref.Name
}

// IdentitiesNamedBy returns a role identity's source, or the identities that an AWSCluster's deletion starts from.
func IdentitiesNamedBy(object client.Object) (refs []infrav1.IdentityReference) {
	add := func(ref *infrav1.IdentityReference) {
		if ref != nil && ref.Name != "" {
			refs = append(refs, *ref)
		}
	}
	switch object := object.(type) {
	case *infrav1.AWSClusterRoleIdentity:
		add(object.Spec.SourceIdentityRef)
	case *infrav1.AWSCluster:
		add(new(ptr.Deref(object.Spec.IdentityRef, validation.DefaultIdentity)))
		if named := object.Spec.ControlPlaneDNS; named != nil {
			add(named.IdentityRef)
		}
		for _, place := range annotation.DNSNames.Get(object) {
			add(&place.Identity)
		}
	}
	return refs
}
