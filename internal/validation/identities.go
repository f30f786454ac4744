package validation

import (
	"encoding/json"
	"reflect"
	"regexp"

	"k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	infrav1 "example.com/ballast/v3/api/v1beta2"
)

var (
	roleARN     = regexp.MustCompile(`^arn:aws[a-z-]*:iam::\d{12}:role/\S+$`)
	policyARN   = regexp.MustCompile(`^arn:aws[a-z-]*:iam::(\d{12}|aws):policy/\S+$`)
	sessionName = regexp.MustCompile(`^[\w+=,.@-]{2,64}$`)
	externalID  = regexp.MustCompile(`^[\w+=,.@:/-]{2,}$`)
)

const oneControllerIdentity = "there is only one controller identity; write %q"

// ControllerIdentity has the rules for an AWSClusterControllerIdentity.
var ControllerIdentity = Rules[*infrav1.AWSClusterControllerIdentity]{
	create: func(identity *infrav1.AWSClusterControllerIdentity, path location) {
		if identity.Name != infrav1.ControllerIdentityName {
			path.moveTo(field.NewPath("metadata", "name")).invalid(identity.Name, oneControllerIdentity, infrav1.ControllerIdentityName)
		}
		validateAllowedNamespaces(identity.Spec.AllowedNamespaces, path)
	},
	update: func(stored, incoming *infrav1.AWSClusterControllerIdentity, path location) {
		// Semantic equality would take an empty list (nobody) for no list (everybody).
		path.Child("allowedNamespaces").forbiddenIf(!reflect.DeepEqual(stored.Spec, incoming.Spec),
			"cannot be changed (it is immutable); delete the identity, remove its finalizer if it is in use, and create it again")
	},
}

// StaticIdentity has the rules for an AWSClusterStaticIdentity.
var StaticIdentity = Rules[*infrav1.AWSClusterStaticIdentity]{
	create: validateStaticIdentity,
	update: func(stored, incoming *infrav1.AWSClusterStaticIdentity, path location) {
		if stored.Spec.SecretRef != incoming.Spec.SecretRef {
			path.Child("secretRef").forbidden("cannot be changed (it is immutable); to rotate the key, edit the Secret")
		} else if !reflect.DeepEqual(stored.Spec, incoming.Spec) {
			validateStaticIdentity(incoming, path)
		}
	},
}

// RoleIdentity has the rules for an AWSClusterRoleIdentity.
var RoleIdentity = Rules[*infrav1.AWSClusterRoleIdentity]{
	create: validateRoleIdentity,
	update: func(stored, incoming *infrav1.AWSClusterRoleIdentity, path location) {
		// A dropped line must not hand the role to the controller's own credentials.
		if stored.Spec.SourceIdentityRef != nil && incoming.Spec.SourceIdentityRef == nil {
			path.Child("sourceIdentityRef").required("cannot be removed; keep it, or name another identity")
		} else if !reflect.DeepEqual(stored.Spec, incoming.Spec) {
			validateRoleIdentity(incoming, path)
		}
	},
}

func validateAllowedNamespaces(allowed *infrav1.AllowedNamespaces, path location) {
	if allowed != nil {
		at := path.path.Child("allowedNamespaces", "selector")
		path.add(validation.ValidateLabelSelector(&allowed.Selector, validation.LabelSelectorValidationOptions{}, at)...)
	}
}

func validateStaticIdentity(identity *infrav1.AWSClusterStaticIdentity, path location) {
	validateAllowedNamespaces(identity.Spec.AllowedNamespaces, path)
	if identity.Spec.SecretRef == "" {
		path.Child("secretRef").required("write the name of a Secret in the controller's namespace")
	}
}

// validateRoleIdentity refuses what STS would refuse later.
func validateRoleIdentity(identity *infrav1.AWSClusterRoleIdentity, path location) {
	spec, source := identity.Spec, identity.Spec.SourceIdentityRef
	validateAllowedNamespaces(spec.AllowedNamespaces, path)
	validateIdentityRef(source, path.Child("sourceIdentityRef"))
	if !roleARN.MatchString(spec.RoleARN) {
		path.Child("roleARN").invalid(spec.RoleARN, "write a role's ARN, as in arn:aws:iam::123456789012:role/name")
	}
	if spec.SessionName != "" && !sessionName.MatchString(spec.SessionName) {
		path.Child("sessionName").invalid(spec.SessionName, "write 2 to 64 letters, digits or any of _+=,.@-")
	}
	if spec.ExternalID != "" && !externalID.MatchString(spec.ExternalID) {
		path.Child("externalID").forbidden("write at least 2 letters, digits or any of _+=,.@:/-")
	}
	if spec.InlinePolicy != "" && !json.Valid([]byte(spec.InlinePolicy)) {
		path.Child("inlinePolicy").forbidden("is not JSON; write an IAM policy document")
	}
	for i, arn := range spec.PolicyARNs {
		if !policyARN.MatchString(arn) {
			path.Child("policyARNs").Index(i).invalid(arn, "write a policy's ARN, as in arn:aws:iam::123456789012:policy/name")
		}
	}
	if source != nil && source.Kind == infrav1.RoleIdentityKind && source.Name == identity.Name {
		path.Child("sourceIdentityRef").forbidden("names this identity itself; name the one that assumes the role")
	}
}

func validateIdentityRef(ref *infrav1.IdentityReference, path location) {
	if ref != nil && ref.Kind == infrav1.ControllerIdentityKind && ref.Name != infrav1.ControllerIdentityName {
		path.Child("name").invalid(ref.Name, oneControllerIdentity, infrav1.ControllerIdentityName)
	}
}

// identityNotCleared keeps a dropped line from moving a cluster to the controller's own AWS account.
func identityNotCleared(stored, incoming *infrav1.AWSClusterSpec, path location) {
	if was := stored.IdentityRef; was != nil && was.Kind != infrav1.ControllerIdentityKind && incoming.IdentityRef == nil {
		path.Child("identityRef").required("cannot be removed; keep it, or name another identity for the same AWS account")
	}
}
