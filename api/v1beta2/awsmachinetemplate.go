package v1beta2

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// AWSMachineTemplate is what AWSMachines are made from. To change machines, create another template and refer to
// that.
// +kubebuilder:object:root=true
// +kubebuilder:storageversion
// +kubebuilder:resource:path=awsmachinetemplates,scope=Namespaced,categories=cluster-api,shortName=awsmt
// +kubebuilder:subresource:status
// +kubebuilder:metadata:labels="cluster.x-k8s.io/v1beta2=v1beta2"
// +kubebuilder:printcolumn:name="Type",type=string,JSONPath=`.spec.template.spec.instanceType`
// +kubebuilder:printcolumn:name="CPU",type=string,JSONPath=`.status.capacity.cpu`
// +kubebuilder:printcolumn:name="Memory",type=string,JSONPath=`.status.capacity.memory`
// +kubebuilder:printcolumn:name="Architecture",type=string,JSONPath=`.status.nodeInfo.architecture`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type AWSMachineTemplate struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec is the desired state.
	// +required
	Spec AWSMachineTemplateSpec `json:"spec,omitzero"`

	// status is what Ballast last observed.
	// +optional
	Status AWSMachineTemplateStatus `json:"status,omitzero"`

	// Unreadable is what decoding left out. It is never stored.
	Unreadable Unreadable `json:"-"`
}

// AWSMachineTemplateList is a list of AWSMachineTemplate objects.
// +kubebuilder:object:root=true
type AWSMachineTemplateList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []AWSMachineTemplate `json:"items"`
}

// GetConditions returns the status conditions.
func (m *AWSMachineTemplate) GetConditions() []metav1.Condition { return m.Status.Conditions }

// SetConditions replaces the status conditions.
func (m *AWSMachineTemplate) SetConditions(conditions []metav1.Condition) {
	m.Status.Conditions = conditions
}

// AWSMachineTemplateSpec contains the template.
type AWSMachineTemplateSpec struct {
	// template is copied to each new AWSMachine.
	// +required
	Template AWSMachineTemplateResource `json:"template"`
}

// AWSMachineTemplateResource is an AWSMachine to be copied.
type AWSMachineTemplateResource struct {
	// metadata goes on each AWSMachine.
	// +optional
	ObjectMeta TemplateMetadata `json:"metadata,omitzero"`

	// spec is the spec of each AWSMachine. It cannot be changed.
	// +required
	Spec AWSMachineSpec `json:"spec"`
}

// TemplateMetadata is the metadata that a template gives to its objects. Unlike Cluster API's type, it may be stored empty.
type TemplateMetadata struct {
	// labels are Kubernetes labels.
	// +optional
	Labels map[string]string `json:"labels,omitempty"`

	// annotations are Kubernetes annotations.
	// +optional
	Annotations map[string]string `json:"annotations,omitempty"`
}

// AWSMachineTemplateStatus describes the Node that a machine would become, so that an autoscaler can scale from
// zero.
type AWSMachineTemplateStatus struct {
	// capacity is the instance type's processors, memory and GPUs.
	// +optional
	Capacity corev1.ResourceList `json:"capacity,omitempty"`

	// nodeInfo is the Node's platform.
	// +optional
	NodeInfo NodeInfo `json:"nodeInfo,omitzero"`

	// conditions report whether the capacity is known.
	// +optional
	// +listType=map
	// +listMapKey=type
	// +kubebuilder:validation:MaxItems=32
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// NodeInfo is the platform of a Node.
type NodeInfo struct {
	// architecture is the processor architecture.
	// +optional
	Architecture Architecture `json:"architecture,omitempty"`

	// operatingSystem is linux or windows.
	// +optional
	// +kubebuilder:validation:MaxLength=64
	OperatingSystem string `json:"operatingSystem,omitempty"`
}

// Architecture is a processor architecture, as Kubernetes names it.
// +kubebuilder:validation:Enum=amd64;arm64
type Architecture string

// The architectures.
const (
	ArchitectureAMD64 Architecture = "amd64"
	ArchitectureARM64 Architecture = "arm64"
)
