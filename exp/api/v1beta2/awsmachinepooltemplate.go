package v1beta2

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	infrav1 "example.com/ballast/v3/api/v1beta2"
)

// AWSMachinePoolTemplate is what a ClusterClass makes AWSMachinePools from. A change reaches them in place.
// +kubebuilder:object:root=true
// +kubebuilder:storageversion
// +kubebuilder:resource:path=awsmachinepooltemplates,scope=Namespaced,categories=cluster-api,shortName=awsmpt
// +kubebuilder:metadata:labels="cluster.x-k8s.io/v1beta2=v1beta2"
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type AWSMachinePoolTemplate struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec contains the template.
	// +required
	Spec AWSMachinePoolTemplateSpec `json:"spec,omitzero"`

	// Unreadable is what decoding left out. It is never stored.
	Unreadable infrav1.Unreadable `json:"-"`
}

// AWSMachinePoolTemplateList is a list of AWSMachinePoolTemplate objects.
// +kubebuilder:object:root=true
type AWSMachinePoolTemplateList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []AWSMachinePoolTemplate `json:"items"`
}

// GetUnreadable returns what decoding left out.
func (p *AWSMachinePoolTemplate) GetUnreadable() infrav1.Unreadable { return p.Unreadable }

// UnmarshalJSON decodes what it can, and notes the rest in Unreadable.
func (p *AWSMachinePoolTemplate) UnmarshalJSON(data []byte) (err error) {
	type plain AWSMachinePoolTemplate
	p.Unreadable, err = infrav1.DecodeReadable(data, (*plain)(p))
	return err
}

// AWSMachinePoolTemplateSpec contains the template.
type AWSMachinePoolTemplateSpec struct {
	// template is copied to each AWSMachinePool.
	// +required
	Template AWSMachinePoolTemplateResource `json:"template"`
}

// AWSMachinePoolTemplateResource is an AWSMachinePool to be copied.
type AWSMachinePoolTemplateResource struct {
	// metadata goes on each AWSMachinePool.
	// +optional
	ObjectMeta infrav1.TemplateMetadata `json:"metadata,omitzero"`

	// spec is the spec of each AWSMachinePool.
	// +required
	Spec AWSMachinePoolSpec `json:"spec"`
}
