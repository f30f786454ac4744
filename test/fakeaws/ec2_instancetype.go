package fakeaws

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

var (
	// typeName captures the family, its options and the size, as in m, gd and 2xlarge of m6gd.2xlarge.
	typeName = regexp.MustCompile(`^([tmcrg])[2-8]([a-z]*)(?:-flex)?\.(nano|micro|small|medium|large|(?:[1-9]\d?)?xlarge)$`)
	// mebibytesPerCPU is by family, and burstableMemory by size.
	mebibytesPerCPU = map[string]int64{"c": 2048, "m": 4096, "t": 4096, "g": 4096, "r": 8192}
	burstableMemory = map[string]int64{"nano": 512, "micro": 1024, "small": 2048, "medium": 4096}
	// gpus contains the only types of the g family that the fake knows.
	gpus = map[types.InstanceType]struct {
		model string
		count int32
	}{
		"g4dn.xlarge": {"T4", 1}, "g4dn.2xlarge": {"T4", 1}, "g4dn.12xlarge": {"T4", 4}, "g5.xlarge": {"A10G", 1}, "g5.2xlarge": {"A10G", 1},
	}
)

// instanceType derives a type of the common families from its name.
func instanceType(name types.InstanceType) (types.InstanceTypeInfo, bool) {
	parts := typeName.FindStringSubmatch(string(name))
	if parts == nil {
		return types.InstanceTypeInfo{}, false
	}
	family, options, size := parts[1], parts[2], parts[3]
	cpus := int64(2)
	if times, large := strings.CutSuffix(size, "xlarge"); large {
		n, _ := strconv.ParseInt(times, 10, 32) // A plain xlarge has no number.
		cpus = 4 * max(n, 1)
	} else if size == "medium" && family != "t" {
		cpus = 1
	}
	memory, architecture := cpus*mebibytesPerCPU[family], types.ArchitectureTypeX8664
	if small, ok := burstableMemory[size]; ok && family == "t" {
		memory = small
	}
	if strings.HasPrefix(options, "g") {
		architecture = types.ArchitectureTypeArm64
	}
	info := types.InstanceTypeInfo{
		InstanceType: name, VCpuInfo: &types.VCpuInfo{DefaultVCpus: new(int32(cpus))}, MemoryInfo: &types.MemoryInfo{SizeInMiB: &memory},
		ProcessorInfo: &types.ProcessorInfo{SupportedArchitectures: []types.ArchitectureType{architecture}},
	}
	gpu, hasGPU := gpus[name]
	if hasGPU {
		info.GpuInfo = &types.GpuInfo{Gpus: []types.GpuDeviceInfo{{Manufacturer: new("NVIDIA"), Name: &gpu.model, Count: &gpu.count}}}
	}
	return info, hasGPU || family != "g"
}

func (e ec2API) DescribeInstanceTypes(in *ec2.DescribeInstanceTypesInput) (*ec2.DescribeInstanceTypesOutput, error) {
	if len(in.InstanceTypes) == 0 || len(in.Filters) > 0 {
		return nil, unmodelled("listing instance types other than by name")
	}
	out := &ec2.DescribeInstanceTypesOutput{}
	for _, name := range in.InstanceTypes {
		info, known := instanceType(name)
		if !known {
			return nil, fail("InvalidInstanceType", "The following supplied instance types do not exist: [%s]", name)
		}
		out.InstanceTypes = append(out.InstanceTypes, info)
	}
	return out, nil
}
