package v1beta2

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// ControllerIdentityName is the only name that an AWSClusterControllerIdentity may have.
const ControllerIdentityName = "default"

// IdentityFinalizer keeps an identity, and a static identity's Secret, while an AWSCluster uses it.
const IdentityFinalizer = "identity.infrastructure.cluster.x-k8s.io/in-use"

// AWSClusterControllerIdentity says which namespaces may use the controller's own AWS credentials. There is one,
// named default.
// +kubebuilder:object:root=true
// +kubebuilder:storageversion
// +kubebuilder:resource:path=awsclustercontrolleridentities,scope=Cluster,categories=cluster-api,shortName=awsci
// +kubebuilder:metadata:labels="cluster.x-k8s.io/v1beta2=v1beta2"
// +kubebuilder:metadata:labels="clusterctl.cluster.x-k8s.io/move-hierarchy="
type AWSClusterControllerIdentity struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec is the desired state.
	// +optional
	Spec AWSClusterControllerIdentitySpec `json:"spec,omitzero"`
}

// AWSClusterControllerIdentityList is a list of AWSClusterControllerIdentity objects.
// +kubebuilder:object:root=true
type AWSClusterControllerIdentityList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []AWSClusterControllerIdentity `json:"items"`
}

// AWSClusterControllerIdentitySpec says who may use the controller's credentials. It cannot be changed.
type AWSClusterControllerIdentitySpec struct {
	// allowedNamespaces are the namespaces whose clusters may use the identity. Left out or null, it allows none; {}
	// allows all.
	// +optional
	// +nullable
	AllowedNamespaces *AllowedNamespaces `json:"allowedNamespaces,omitempty"`
}

// AllowedNamespaces is a set of namespaces: those in the list and those that the selector matches. With neither,
// it is every namespace.
type AllowedNamespaces struct {
	// The tag is omitzero because omitempty would turn an empty list (nobody) into no list (everybody).

	// list names namespaces. An empty list names none.
	// +optional
	// +nullable
	// +kubebuilder:validation:MaxItems=10000
	// +kubebuilder:validation:items:MaxLength=63
	List []string `json:"list,omitzero"`

	// selector matches namespaces by label. An empty selector matches none.
	// +optional
	Selector metav1.LabelSelector `json:"selector,omitzero"`
}

// IdentityReference names an identity.
type IdentityReference struct {
	// kind is the identity's kind.
	// +required
	Kind IdentityKind `json:"kind"`

	// name is the identity's name.
	// +required
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:MinLength=1
	Name string `json:"name"`
}

// IdentityKind is a kind of identity.
// +kubebuilder:validation:Enum=AWSClusterControllerIdentity;AWSClusterRoleIdentity;AWSClusterStaticIdentity
type IdentityKind string

// The kinds of identity.
const (
	ControllerIdentityKind IdentityKind = "AWSClusterControllerIdentity"
	RoleIdentityKind       IdentityKind = "AWSClusterRoleIdentity"
	StaticIdentityKind     IdentityKind = "AWSClusterStaticIdentity"
)
