package validation

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	infrav1 "example.com/ballast/v3/api/v1beta2"
)

// volumeLimits is what EBS allows a type of volume. A type with no maxIOPS takes no iops.
type volumeLimits struct {
	minSize, maxSize             int32
	minIOPS, maxIOPS, iopsPerGiB int32
}

const (
	gp3BaselineIOPS                    = 3000
	gp3MinThroughput, gp3MaxThroughput = 125, 2000
	gp3IOPSPerMiB                      = 4
)

var volumeTypes = map[infrav1.VolumeType]volumeLimits{
	infrav1.VolumeTypeGP2:      {minSize: 1, maxSize: 16384},
	infrav1.VolumeTypeGP3:      {minSize: 1, maxSize: 65536, minIOPS: gp3BaselineIOPS, maxIOPS: 80000, iopsPerGiB: 500},
	infrav1.VolumeTypeIO1:      {minSize: 4, maxSize: 16384, minIOPS: 100, maxIOPS: 64000, iopsPerGiB: 50},
	infrav1.VolumeTypeIO2:      {minSize: 4, maxSize: 65536, minIOPS: 100, maxIOPS: 256000, iopsPerGiB: 1000},
	infrav1.VolumeTypeST1:      {minSize: 125, maxSize: 16384},
	infrav1.VolumeTypeSC1:      {minSize: 125, maxSize: 16384},
	infrav1.VolumeTypeStandard: {minSize: 1, maxSize: 1024},
}

type locatedVolume struct {
	*infrav1.Volume
	path location
	root bool
}

func volumes(spec *infrav1.AWSMachineSpec, path location) []locatedVolume {
	var all []locatedVolume
	if spec.RootVolume != nil {
		all = append(all, locatedVolume{Volume: spec.RootVolume, path: path.Child("rootVolume"), root: true})
	}
	for i := range spec.NonRootVolumes {
		all = append(all, locatedVolume{Volume: &spec.NonRootVolumes[i], path: path.Child("nonRootVolumes").Index(i)})
	}
	return all
}

func validateVolumes(spec *infrav1.AWSMachineSpec, path location) {
	devices := map[string]bool{}
	for _, volume := range volumes(spec, path) {
		device, at := strings.TrimPrefix(volume.DeviceName, "/dev/"), volume.path.Child("deviceName")
		switch {
		case volume.root:
		case device == "":
			at.required(`write where to attach the volume, such as "/dev/sdb"`)
		case devices[device]:
			at.invalid(volume.DeviceName, "duplicate of another volume's device; write a different name")
		}
		devices[device] = true
		if volume.EncryptionKey != "" && volume.Encrypted != nil && !*volume.Encrypted {
			volume.path.Child("encrypted").invalid(false, "contradicts encryptionKey; write true, or remove the key")
		}
		validateVolumeType(volume)
	}
}

func validateVolumeType(volume locatedVolume) {
	limits, known := volumeTypes[volume.Type]
	at := volume.path.Child("type")
	switch {
	case volume.Type == "" && !volume.root && (volume.IOPS != 0 || volume.Throughput != 0):
		at.required(`AWS's default type takes neither iops nor throughput; write "gp3"`)
	case volume.Type == "":
		// A root volume has the image's type, which is not known here.
	case !known:
		requireOneOf(volume.Type, slices.Sorted(maps.Keys(volumeTypes)), at)
	case volume.root && (volume.Type == infrav1.VolumeTypeST1 || volume.Type == infrav1.VolumeTypeSC1):
		at.invalid(volume.Type, `an instance cannot boot from this type; write "gp3"`)
	case volume.Size < limits.minSize || volume.Size > limits.maxSize:
		volume.path.Child("size").invalid(volume.Size, "out of range for %s; write %d to %d", volume.Type, limits.minSize, limits.maxSize)
	default:
		validateIOPS(volume, limits)
		validateThroughput(volume)
	}
}

func validateIOPS(volume locatedVolume, limits volumeLimits) {
	at := volume.path.Child("iops")
	most := max(limits.minIOPS, min(limits.maxIOPS, volume.Size*limits.iopsPerGiB))
	switch {
	case volume.IOPS == 0 && (limits.maxIOPS == 0 || volume.Type == infrav1.VolumeTypeGP3):
	case limits.maxIOPS == 0:
		at.invalid(volume.IOPS, `%s takes no iops; remove it, or write type "gp3"`, volume.Type)
	case volume.IOPS < limits.minIOPS || volume.IOPS > most:
		at.invalid(volume.IOPS, "for %d GiB of %s, write %d to %d", volume.Size, volume.Type, limits.minIOPS, most)
	}
}

func validateThroughput(volume locatedVolume) {
	at, iops := volume.path.Child("throughput"), cmp.Or(volume.IOPS, gp3BaselineIOPS)
	most := min(gp3MaxThroughput, max(iops, gp3BaselineIOPS)/gp3IOPSPerMiB)
	switch {
	case volume.Throughput == 0:
	case volume.Type != infrav1.VolumeTypeGP3:
		at.invalid(volume.Throughput, `%s takes no throughput; remove it, or write type "gp3"`, volume.Type)
	case volume.Throughput < gp3MinThroughput || volume.Throughput > most:
		at.invalid(volume.Throughput, "with %d iops, write %d to %d", iops, gp3MinThroughput, most)
	}
}

func warnOfRootDevice(root *infrav1.Volume, path location) {
	path.Child("rootVolume", "deviceName").warnIf(root != nil && root.DeviceName != "", "has no effect, as the image decides the root device")
}
