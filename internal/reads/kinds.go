package reads

import (
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
)

// kinds is a set of the kinds of reads that are kept.
type kinds uint

const (
	vpcs kinds = 1 << iota
	vpcSwitches
	subnets
	internetGateways
	addresses
	natGateways
	routeTables
	securityGroups
	balancers
	balancerAttributes
	listeners
	targetGroups
	groupAttributes
	elbTags

	everything = ^kinds(0)
)

// readBy returns the kind of a read, or 0 for a call whose answer is not kept. Those that show who uses a resource are not.
func readBy(input any) kinds {
	switch input.(type) {
	case *ec2.DescribeVpcsInput:
		return vpcs
	case *ec2.DescribeVpcAttributeInput:
		return vpcSwitches
	case *ec2.DescribeSubnetsInput:
		return subnets
	case *ec2.DescribeInternetGatewaysInput:
		return internetGateways
	case *ec2.DescribeAddressesInput:
		return addresses
	case *ec2.DescribeNatGatewaysInput:
		return natGateways
	case *ec2.DescribeRouteTablesInput:
		return routeTables
	case *ec2.DescribeSecurityGroupsInput:
		return securityGroups
	case *elbv2.DescribeLoadBalancersInput:
		return balancers
	case *elbv2.DescribeLoadBalancerAttributesInput:
		return balancerAttributes
	case *elbv2.DescribeListenersInput:
		return listeners
	case *elbv2.DescribeTargetGroupsInput:
		return targetGroups
	case *elbv2.DescribeTargetGroupAttributesInput:
		return groupAttributes
	case *elbv2.DescribeTagsInput:
		return elbTags
	}
	return 0
}

// changedBy returns the reads that a successful write outdates. Only the writes that build a cluster are told apart.
func changedBy(input any) kinds {
	switch input := input.(type) {
	case *ec2.ModifyVpcAttributeInput:
		return vpcSwitches
	case *ec2.CreateSubnetInput, *ec2.ModifySubnetAttributeInput:
		return subnets
	case *ec2.CreateInternetGatewayInput, *ec2.AttachInternetGatewayInput:
		return internetGateways
	case *ec2.AllocateAddressInput:
		return addresses
	case *ec2.CreateNatGatewayInput:
		return natGateways | addresses
	case *ec2.CreateRouteTableInput, *ec2.AssociateRouteTableInput, *ec2.CreateRouteInput:
		return routeTables
	case *ec2.CreateSecurityGroupInput, *ec2.AuthorizeSecurityGroupIngressInput:
		return securityGroups
	case *ec2.CreateTagsInput:
		if !slices.ContainsFunc(input.Resources, func(id string) bool { return !strings.HasPrefix(id, "sg-") }) {
			return securityGroups
		}
	case *elbv2.CreateLoadBalancerInput:
		if len(input.SubnetMappings) == 0 {
			return balancers
		}
		return balancers | addresses
	case *elbv2.ModifyLoadBalancerAttributesInput:
		return balancerAttributes
	case *elbv2.CreateTargetGroupInput:
		return targetGroups
	case *elbv2.ModifyTargetGroupAttributesInput:
		return groupAttributes
	case *elbv2.CreateListenerInput:
		return listeners | targetGroups
	}
	return everything
}
