package v1beta2

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// AWSClusterTemplate is what a ClusterClass makes AWSClusters from. To change them, create another template and refer
// to that.
// +kubebuilder:object:root=true
// +kubebuilder:storageversion
// +kubebuilder:resource:path=awsclustertemplates,scope=Namespaced,categories=cluster-api,shortName=awsct
// +kubebuilder:metadata:labels="cluster.x-k8s.io/v1beta2=v1beta2"
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type AWSClusterTemplate struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec is the desired state.
	// +required
	Spec AWSClusterTemplateSpec `json:"spec"`

	// Unreadable is what decoding left out. It is never stored.
	Unreadable Unreadable `json:"-"`
}

// AWSClusterTemplateList is a list of AWSClusterTemplate objects.
// +kubebuilder:object:root=true
type AWSClusterTemplateList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []AWSClusterTemplate `json:"items"`
}

// AWSClusterTemplateSpec contains the template.
type AWSClusterTemplateSpec struct {
	// template is copied to the AWSCluster of each Cluster of the class.
	// +required
	Template AWSClusterTemplateResource `json:"template"`
}

// AWSClusterTemplateResource is an AWSCluster to be copied.
type AWSClusterTemplateResource struct {
	// metadata goes on each AWSCluster.
	// +optional
	ObjectMeta TemplateMetadata `json:"metadata,omitzero"`

	// spec is the spec of each AWSCluster. It cannot be changed. It may leave out what the class's patches fill in,
	// such as the region.
	// +required
	Spec AWSClusterSpec `json:"spec"`
}
