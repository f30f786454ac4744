// Package v1beta2 contains Ballast's Kubernetes API types.
// +kubebuilder:object:generate=true
// +groupName=infrastructure.cluster.x-k8s.io
package v1beta2

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion is the API group and version of these types.
var GroupVersion = schema.GroupVersion{Group: "infrastructure.cluster.x-k8s.io", Version: "v1beta2"}

// AddToScheme registers these types.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion,
		&AWSCluster{}, &AWSClusterList{},
		&AWSClusterTemplate{}, &AWSClusterTemplateList{},
		&AWSMachine{}, &AWSMachineList{},
		&AWSMachineTemplate{}, &AWSMachineTemplateList{},
		&AWSClusterControllerIdentity{}, &AWSClusterControllerIdentityList{},
		&AWSClusterRoleIdentity{}, &AWSClusterRoleIdentityList{},
		&AWSClusterStaticIdentity{}, &AWSClusterStaticIdentityList{},
	)
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
