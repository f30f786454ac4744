// Package feature defines the feature gates.
package feature

import (
	"k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/component-base/featuregate"
)

// The gates.
const (
	// AutoControllerIdentityCreator makes the controller identity, open to all namespaces, when it is first needed.
	AutoControllerIdentityCreator featuregate.Feature = "AutoControllerIdentityCreator"
	// ExternalResourceGC deletes, with a cluster, what its Services left in AWS.
	ExternalResourceGC featuregate.Feature = "ExternalResourceGC"
	// InterruptionNotices shows on a machine that AWS is about to take its spot instance back, or to retire its instance.
	InterruptionNotices featuregate.Feature = "InterruptionNotices"
	// MachinePool runs the controller of AWSMachinePools.
	MachinePool featuregate.Feature = "MachinePool"
	// MachinePoolMachines gives each instance of a pool a Machine, and drains its node before it ends.
	MachinePoolMachines featuregate.Feature = "MachinePoolMachines"
	// TagUnmanagedNetworkResources marks the user's own subnets for the cloud controller manager.
	TagUnmanagedNetworkResources featuregate.Feature = "TagUnmanagedNetworkResources"
)

// NewGates returns the gates at their defaults.
func NewGates() featuregate.MutableFeatureGate {
	gates := featuregate.NewFeatureGate()
	specs := map[featuregate.Feature]featuregate.FeatureSpec{
		"BootstrapFormatIgnition":     {Default: true, PreRelease: featuregate.Beta}, // Ignition works whatever this says
		AutoControllerIdentityCreator: {Default: true, PreRelease: featuregate.Beta},
		ExternalResourceGC:            {Default: true, PreRelease: featuregate.Beta},
		InterruptionNotices:           {Default: false, PreRelease: featuregate.Alpha},
		MachinePool:                   {Default: true, PreRelease: featuregate.Beta},
		MachinePoolMachines:           {Default: false, PreRelease: featuregate.Alpha},
		TagUnmanagedNetworkResources:  {Default: true, PreRelease: featuregate.Beta},
	}
	// Arguments carried over from CAPA may switch these off. Switching one on is refused.
	for _, absent := range []featuregate.Feature{"AlternativeGCStrategy", "EKS", "EKSAllowAddRoles", "EKSEnableIAM", "EKSFargate", "EventBridgeInstanceState", "ROSA"} {
		specs[absent] = featuregate.FeatureSpec{LockToDefault: true, PreRelease: featuregate.Deprecated}
	}
	runtime.Must(gates.Add(specs))
	return gates
}
