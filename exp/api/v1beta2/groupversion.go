// Package v1beta2 contains the API types of machine pools.
// +kubebuilder:object:generate=true
// +groupName=infrastructure.cluster.x-k8s.io
package v1beta2

import (
	"k8s.io/apimachinery/pkg/runtime"

	infrav1 "example.com/ballast/v3/api/v1beta2"
)

// AddToScheme registers these types, and the rest of their API group.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(infrav1.GroupVersion, &AWSMachinePool{}, &AWSMachinePoolList{}, &AWSMachinePoolTemplate{}, &AWSMachinePoolTemplateList{})
	return infrav1.AddToScheme(scheme)
}
