// Package awsapi declares the AWS calls that the released interfaces of pkg/cloud lack. Older policies may deny them.
package awsapi

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
)

// NetworkInterfaces lists the calls that change network interfaces.
type NetworkInterfaces interface {
	DeleteNetworkInterface(context.Context, *ec2.DeleteNetworkInterfaceInput, ...func(*ec2.Options)) (*ec2.DeleteNetworkInterfaceOutput, error)
}
