package v1beta2

import (
	infrav1 "example.com/ballast/v3/api/v1beta2"
)

// AWSLaunchTemplate describes a pool's instances.
type AWSLaunchTemplate struct {
	// name has no effect: the launch template is named after the pool.
	// +optional
	// +kubebuilder:validation:MaxLength=256
	Name string `json:"name,omitempty"`

	// versionNumber has no effect: the group follows the latest version.
	// +optional
	VersionNumber *int64 `json:"versionNumber,omitempty"`

	// instanceType is the EC2 instance type. It is needed unless mixedInstancesPolicy has overrides.
	// +optional
	// +kubebuilder:validation:MaxLength=64
	InstanceType string `json:"instanceType,omitempty"`

	// ami is the image. By default it is looked up by the MachinePool's Kubernetes version, and a newer result replaces
	// the instances.
	// +optional
	AMI infrav1.AMIReference `json:"ami,omitzero"`

	// imageLookupFormat is the AMI name to look for, which may contain {{.BaseOS}} and {{.K8sVersion}}. The default is the cluster's.
	// +optional
	// +kubebuilder:validation:MaxLength=1024
	ImageLookupFormat string `json:"imageLookupFormat,omitempty"`

	// imageLookupOrg is the AWS account whose AMIs are searched. The default is the cluster's.
	// +optional
	// +kubebuilder:validation:MaxLength=128
	ImageLookupOrg string `json:"imageLookupOrg,omitempty"`

	// imageLookupBaseOS is the operating system in the AMI name. The default is the cluster's.
	// +optional
	// +kubebuilder:validation:MaxLength=128
	ImageLookupBaseOS string `json:"imageLookupBaseOS,omitempty"`

	// iamInstanceProfile is the name or ARN of the instances' IAM profile.
	// +optional
	// +kubebuilder:validation:MaxLength=2048
	IAMInstanceProfile string `json:"iamInstanceProfile,omitempty"`

	// sshKeyName is the EC2 key pair. The default is none, whatever the cluster has.
	// +optional
	// +kubebuilder:validation:MaxLength=255
	SSHKeyName *string `json:"sshKeyName,omitempty"`

	// additionalSecurityGroups are attached besides the cluster's own.
	// +optional
	// +kubebuilder:validation:MaxItems=64
	AdditionalSecurityGroups []infrav1.ResourceReference `json:"additionalSecurityGroups,omitempty"`

	// rootVolume is the boot disk. The default is the image's.
	// +optional
	RootVolume *infrav1.Volume `json:"rootVolume,omitempty"`

	// nonRootVolumes are further disks, deleted with their instance.
	// +optional
	// +kubebuilder:validation:MaxItems=128
	NonRootVolumes []infrav1.Volume `json:"nonRootVolumes,omitempty"`

	// instanceMetadataOptions set up the instance metadata service. The default is the account's and the image's.
	// +optional
	InstanceMetadataOptions *infrav1.InstanceMetadataOptions `json:"instanceMetadataOptions,omitempty"`

	// privateDnsName sets the instances' host names and DNS records. The default is the subnet's.
	// +optional
	PrivateDNSName *infrav1.PrivateDNSName `json:"privateDnsName,omitempty"`

	// enclaveOptions set up Nitro Enclaves.
	// +optional
	EnclaveOptions *EnclaveOptions `json:"enclaveOptions,omitempty"`

	// marketType is how the instances are paid for. The default is Spot with spotMarketOptions, else OnDemand.
	// +optional
	MarketType infrav1.MarketType `json:"marketType,omitempty"`

	// spotMarketOptions, even if empty, ask for spot instances. They cannot go with mixedInstancesPolicy.
	// +optional
	SpotMarketOptions *infrav1.SpotMarketOptions `json:"spotMarketOptions,omitempty"`

	// capacityReservationId is the capacity reservation or Capacity Block to launch into.
	// +optional
	// +kubebuilder:validation:MaxLength=128
	CapacityReservationID string `json:"capacityReservationId,omitempty"`

	// capacityReservationPreference says whether the instances may, or must, use reserved capacity.
	// +optional
	CapacityReservationPreference infrav1.CapacityReservationPreference `json:"capacityReservationPreference,omitempty"`
}

// EnclaveOptions set up Nitro Enclaves.
type EnclaveOptions struct {
	// enabled lets the instances run enclaves.
	// +optional
	Enabled bool `json:"enabled,omitempty"`
}

// MachineSpec returns the settings that a machine has too, so that the same code checks and resolves both. It shares
// what the template points to.
func (t *AWSLaunchTemplate) MachineSpec() *infrav1.AWSMachineSpec {
	return &infrav1.AWSMachineSpec{
		InstanceType: t.InstanceType, AMI: t.AMI, IAMInstanceProfile: t.IAMInstanceProfile, SSHKeyName: t.SSHKeyName,
		ImageLookupFormat: t.ImageLookupFormat, ImageLookupOrg: t.ImageLookupOrg, ImageLookupBaseOS: t.ImageLookupBaseOS,
		AdditionalSecurityGroups: t.AdditionalSecurityGroups, RootVolume: t.RootVolume, NonRootVolumes: t.NonRootVolumes,
		InstanceMetadataOptions: t.InstanceMetadataOptions, PrivateDNSName: t.PrivateDNSName,
		MarketType: t.MarketType, SpotMarketOptions: t.SpotMarketOptions,
		CapacityReservationID: t.CapacityReservationID, CapacityReservationPreference: t.CapacityReservationPreference,
	}
}
