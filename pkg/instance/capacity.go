package instance

import (
	"context"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/pkg/cloud"
)

const gpuResource corev1.ResourceName = "nvidia.com/gpu"

// Capacity says what a node of this spec would offer, for an autoscaler that scales up from zero nodes.
func Capacity(ctx context.Context, reader cloud.Reader, spec *infrav1.AWSMachineSpec) (corev1.ResourceList, infrav1.NodeInfo, error) {
	node := infrav1.NodeInfo{Architecture: infrav1.ArchitectureAMD64, OperatingSystem: "linux"}
	info, err := reader.InstanceType(ctx, spec.InstanceType)
	if err != nil {
		return nil, node, err
	}
	if info == nil || info.VCpuInfo == nil || info.MemoryInfo == nil {
		return nil, node, fmt.Errorf("instance type %s is not offered in this region", spec.InstanceType)
	}
	if architectureOf(info) == ec2types.ArchitectureTypeArm64 {
		node.Architecture = infrav1.ArchitectureARM64
	}
	if spec.AMI.ID != "" {
		image, err := reader.Image(ctx, spec.AMI.ID)
		if err != nil {
			return nil, node, err
		}
		if image != nil && strings.EqualFold(string(image.Platform), "windows") {
			node.OperatingSystem = "windows"
		}
	}

	capacity := corev1.ResourceList{
		corev1.ResourceCPU:    *resource.NewQuantity(int64(aws.ToInt32(info.VCpuInfo.DefaultVCpus)), resource.DecimalSI),
		corev1.ResourceMemory: *resource.NewQuantity(aws.ToInt64(info.MemoryInfo.SizeInMiB)<<20, resource.BinarySI),
	}
	var gpus int64
	if info.GpuInfo != nil {
		for _, gpu := range info.GpuInfo.Gpus {
			if strings.EqualFold(aws.ToString(gpu.Manufacturer), "nvidia") {
				gpus += int64(aws.ToInt32(gpu.Count))
			}
		}
	}
	if gpus > 0 {
		capacity[gpuResource] = *resource.NewQuantity(gpus, resource.DecimalSI)
	}
	return capacity, node, nil
}
