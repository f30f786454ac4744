package validation

import (
	"cmp"
	"strings"

	infrav1 "example.com/ballast/v3/api/v1beta2"
)

// DefaultAWSMachineSpec fills in defaults and corrects the case of enums. Afterwards instanceMetadataOptions is
// never nil. A second call changes nothing.
func DefaultAWSMachineSpec(spec *infrav1.AWSMachineSpec) {
	normalizeEnums(spec)
	normalizeVolumes(spec)
	spec.HostAffinity = cmp.Or(spec.HostAffinity, infrav1.HostAffinityDefault)

	// These are CAPA's. Stricter ones would alter running instances at takeover.
	metadata := cmp.Or(spec.InstanceMetadataOptions, &infrav1.InstanceMetadataOptions{})
	metadata.HTTPEndpoint = cmp.Or(metadata.HTTPEndpoint, infrav1.ToggleEnabled)
	metadata.HTTPProtocolIPv6 = cmp.Or(metadata.HTTPProtocolIPv6, infrav1.ToggleDisabled)
	metadata.HTTPPutResponseHopLimit = cmp.Or(metadata.HTTPPutResponseHopLimit, 1)
	metadata.HTTPTokens = cmp.Or(metadata.HTTPTokens, infrav1.HTTPTokensOptional)
	metadata.InstanceMetadataTags = cmp.Or(metadata.InstanceMetadataTags, infrav1.ToggleDisabled)
	spec.InstanceMetadataOptions = metadata

	defaultIgnition(spec.Ignition)
	if spec.Ignition == nil && !spec.CloudInit.InsecureSkipSecretsManager {
		spec.CloudInit.SecureSecretsBackend = cmp.Or(spec.CloudInit.SecureSecretsBackend, infrav1.SecretBackendSecretsManager)
	}
}

func defaultIgnition(ignition *infrav1.Ignition) {
	if ignition != nil {
		ignition.Version = cmp.Or(ignition.Version, infrav1.DefaultIgnitionVersion)
		ignition.StorageType = cmp.Or(ignition.StorageType, infrav1.IgnitionStorageClusterObjectStore)
	}
}

func normalizeVolumes(spec *infrav1.AWSMachineSpec) {
	for _, volume := range volumes(spec, location{}) {
		volume.Type = infrav1.VolumeType(strings.ToLower(string(volume.Type)))
	}
}

func defaultedMachineSpec(spec *infrav1.AWSMachineSpec) *infrav1.AWSMachineSpec {
	spec = spec.DeepCopy()
	DefaultAWSMachineSpec(spec)
	return spec
}
