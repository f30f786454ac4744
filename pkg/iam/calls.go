// Package iam writes the IAM policies that Ballast and its instances need, and compares them with existing ones.
package iam

import (
	"slices"
)

// calls and poolCalls have one line for each method of the service interfaces in pkg/cloud. A policy is their sum.
var calls = []call{
	named("ec2:DescribeAvailabilityZones", anywhere),
	named("ec2:DescribeNetworkInterfaces", anywhere),
	named("ec2:DescribeTags", anywhere),
	named("ec2:CreateTags", anywhere),
	named("ec2:DeleteTags", anywhere),

	named("ec2:DescribeVpcs", anywhere),
	named("ec2:DescribeVpcAttribute", anywhere),
	named("ec2:CreateVpc", anywhere, tagEC2),
	named("ec2:ModifyVpcAttribute", anywhere),
	named("ec2:AssociateVpcCidrBlock", anywhere),
	named("ec2:DisassociateVpcCidrBlock", anywhere),
	named("ec2:DeleteVpc", anywhere),

	named("ec2:DescribeSubnets", anywhere),
	named("ec2:CreateSubnet", anywhere, tagEC2),
	named("ec2:ModifySubnetAttribute", anywhere),
	named("ec2:DeleteSubnet", anywhere),

	named("ec2:DescribeInternetGateways", anywhere),
	named("ec2:CreateInternetGateway", anywhere, tagEC2),
	named("ec2:AttachInternetGateway", anywhere),
	named("ec2:DetachInternetGateway", anywhere),
	named("ec2:DeleteInternetGateway", anywhere),

	named("ec2:DescribeAddresses", anywhere),
	named("ec2:AllocateAddress", anywhere, tagEC2),
	named("ec2:ReleaseAddress", anywhere),
	named("ec2:DescribeNatGateways", anywhere),
	named("ec2:CreateNatGateway", anywhere, tagEC2),
	named("ec2:DeleteNatGateway", anywhere),

	named("ec2:DescribeRouteTables", anywhere),
	named("ec2:CreateRouteTable", anywhere, tagEC2),
	named("ec2:AssociateRouteTable", anywhere),
	named("ec2:DisassociateRouteTable", anywhere),
	named("ec2:DeleteRouteTable", anywhere),
	named("ec2:CreateRoute", anywhere),
	named("ec2:ReplaceRoute", anywhere),
	named("ec2:DeleteRoute", anywhere),

	named("ec2:DescribeVpcEndpoints", anywhere),
	named("ec2:CreateVpcEndpoint", anywhere, tagEC2),
	named("ec2:ModifyVpcEndpoint", anywhere),
	named("ec2:DeleteVpcEndpoints", anywhere),

	named("ec2:DescribeSecurityGroups", anywhere),
	named("ec2:CreateSecurityGroup", anywhere, tagEC2),
	named("ec2:DeleteSecurityGroup", anywhere),
	named("ec2:AuthorizeSecurityGroupIngress", anywhere),
	named("ec2:RevokeSecurityGroupIngress", anywhere),
	named("ec2:RevokeSecurityGroupEgress", anywhere),
	named("ec2:UpdateSecurityGroupRuleDescriptionsIngress", anywhere),

	named("ec2:DescribeImages", anywhere),
	named("ec2:DescribeInstanceTypes", anywhere),
	named("ec2:DescribeInstances", anywhere),
	named("ec2:RunInstances", anywhere, tagEC2, grant{"iam:PassRole", instanceRoles}, linkSpot),
	named("ec2:ModifyInstanceMetadataOptions", anywhere),
	named("ec2:ModifyPrivateDnsNameOptions", anywhere),
	named("ec2:ModifyNetworkInterfaceAttribute", anywhere),
	named("ec2:TerminateInstances", anywhere),

	named("elasticloadbalancing:DescribeTags", anywhere),
	named("elasticloadbalancing:AddTags", anywhere),
	named("elasticloadbalancing:RemoveTags", anywhere),

	named("elasticloadbalancing:DescribeLoadBalancers", anywhere),
	named("elasticloadbalancing:DescribeLoadBalancerAttributes", anywhere),
	named("elasticloadbalancing:CreateLoadBalancer", anywhere, createLoadBalancer...),
	named("elasticloadbalancing:ModifyLoadBalancerAttributes", anywhere),
	named("elasticloadbalancing:SetSubnets", anywhere),
	named("elasticloadbalancing:SetSecurityGroups", anywhere),
	named("elasticloadbalancing:DeleteLoadBalancer", anywhere),

	named("elasticloadbalancing:DescribeTargetGroups", anywhere),
	named("elasticloadbalancing:DescribeTargetGroupAttributes", anywhere),
	named("elasticloadbalancing:CreateTargetGroup", anywhere, tagELB),
	named("elasticloadbalancing:ModifyTargetGroup", anywhere),
	named("elasticloadbalancing:ModifyTargetGroupAttributes", anywhere),
	named("elasticloadbalancing:DeleteTargetGroup", anywhere),

	named("elasticloadbalancing:DescribeTargetHealth", anywhere),
	named("elasticloadbalancing:RegisterTargets", anywhere),
	named("elasticloadbalancing:DeregisterTargets", anywhere),

	named("elasticloadbalancing:DescribeListeners", anywhere),
	named("elasticloadbalancing:CreateListener", anywhere, tagELB),
	named("elasticloadbalancing:ModifyListener", anywhere),
	named("elasticloadbalancing:DeleteListener", anywhere),

	// Classic load balancers also use those of the calls above that have the same name in their API.
	named("elasticloadbalancing:ConfigureHealthCheck", anywhere),
	named("elasticloadbalancing:ApplySecurityGroupsToLoadBalancer", anywhere),
	named("elasticloadbalancing:AttachLoadBalancerToSubnets", anywhere),
	named("elasticloadbalancing:DetachLoadBalancerFromSubnets", anywhere),
	named("elasticloadbalancing:CreateLoadBalancerListeners", anywhere),
	named("elasticloadbalancing:DeleteLoadBalancerListeners", anywhere),
	named("elasticloadbalancing:DescribeInstanceHealth", anywhere),
	named("elasticloadbalancing:RegisterInstancesWithLoadBalancer", anywhere),
	named("elasticloadbalancing:DeregisterInstancesFromLoadBalancer", anywhere),

	named("route53:GetHostedZone", hostedZones),
	named("route53:ListResourceRecordSets", hostedZones),
	named("route53:ChangeResourceRecordSets", hostedZoneRecords),
	named("route53:GetChange", zoneChanges),
	named("secretsmanager:DescribeSecret", secrets),
	named("secretsmanager:CreateSecret", secrets, grant{"secretsmanager:TagResource", secrets}),
	named("secretsmanager:DeleteSecret", secrets),

	named("ssm:ListTagsForResource", parameters),
	named("ssm:PutParameter", parameters, grant{"ssm:AddTagsToResource", parameters}),
	named("ssm:DeleteParameter", parameters),

	needs("s3:ListBuckets", grant{"s3:ListAllMyBuckets", bucketList}),
	named("s3:CreateBucket", buckets),
	named("s3:DeleteBucket", buckets),
	named("s3:GetBucketTagging", buckets),
	named("s3:PutBucketTagging", buckets),
	named("s3:GetBucketPolicy", buckets),
	named("s3:PutBucketPolicy", buckets),
	needs("s3:ListObjectVersions", grant{"s3:ListBucketVersions", buckets}),
	// Without ListBucket, S3 answers 403 for an object that is absent.
	needs("s3:HeadObject", grant{"s3:GetObject", objects}, grant{"s3:ListBucket", buckets}),
	named("s3:PutObject", objects),
	named("s3:DeleteObject", objects, grant{"s3:DeleteObjectVersion", objects}),
	// A presigned URL carries the signer's permissions.
	needs("s3:PresignGetObject", grant{"s3:GetObject", objects}),

	// A Pod Identity session passes its tags on, which takes TagSession.
	named("sts:AssumeRole", assumedRoles, grant{"sts:TagSession", assumedRoles}),
	needs("sts:GetCallerIdentity"),
}

// poolCalls have a policy of their own, since IAM limits the size of one.
var poolCalls = []call{
	named("ec2:DescribeLaunchTemplates", anywhere),
	named("ec2:CreateLaunchTemplate", anywhere, tagEC2),
	named("ec2:DeleteLaunchTemplate", anywhere),
	named("ec2:DescribeLaunchTemplateVersions", anywhere),
	named("ec2:CreateLaunchTemplateVersion", anywhere),
	named("ec2:DeleteLaunchTemplateVersions", anywhere),

	named("autoscaling:DescribeAutoScalingGroups", anywhere),
	named("autoscaling:CreateAutoScalingGroup", anywhere, launchFromGroup...),
	named("autoscaling:UpdateAutoScalingGroup", anywhere, launchFromGroup...),
	named("autoscaling:DeleteAutoScalingGroup", anywhere),
	named("autoscaling:CreateOrUpdateTags", anywhere),
	named("autoscaling:DeleteTags", anywhere),
	named("autoscaling:SuspendProcesses", anywhere),
	named("autoscaling:ResumeProcesses", anywhere),
	named("autoscaling:DescribeScalingActivities", anywhere),
	named("autoscaling:TerminateInstanceInAutoScalingGroup", anywhere),
	named("autoscaling:DescribeLifecycleHooks", anywhere),
	named("autoscaling:PutLifecycleHook", anywhere, grant{"iam:PassRole", hookRoles}),
	named("autoscaling:DeleteLifecycleHook", anywhere),
	named("autoscaling:CompleteLifecycleAction", anywhere),
	named("autoscaling:DescribeInstanceRefreshes", anywhere),
	named("autoscaling:StartInstanceRefresh", anywhere),
	named("autoscaling:CancelInstanceRefresh", anywhere),
}

var (
	tagEC2   = grant{"ec2:CreateTags", anywhere}
	tagELB   = grant{"elasticloadbalancing:AddTags", anywhere}
	linkSpot = grant{"iam:CreateServiceLinkedRole", spotRole}

	// Auto Scaling checks that the caller could launch from the template.
	launchFromGroup = []grant{{"ec2:RunInstances", anywhere}, tagEC2, {"iam:PassRole", instanceRoles}, linkSpot, {"iam:CreateServiceLinkedRole", autoScalingRole}}

	// Elastic Load Balancing reads the network with the caller's permissions.
	createLoadBalancer = []grant{
		tagELB,
		{"iam:CreateServiceLinkedRole", loadBalancingRole},
		{"ec2:DescribeAccountAttributes", anywhere},
		{"ec2:DescribeInternetGateways", anywhere},
		{"ec2:GetSecurityGroupsForVpc", anywhere},
	}
)

// call is an SDK method, as "<IAM's name for the service>:<method>", with all that IAM checks when it is made.
type call struct {
	name   string
	grants []grant
}

// grant is an IAM action and where it is needed.
type grant struct {
	action string
	scope  scope
}

// named is a call that needs the action of its own name, and perhaps more.
func named(name string, where scope, more ...grant) call {
	return needs(name, append([]grant{{name, where}}, more...)...)
}

// needs is a call that has no action of its own name, and may need none.
func needs(name string, grants ...grant) call {
	return call{name, grants}
}

func grantsOf(calls []call) (grants []grant) {
	for _, c := range calls {
		grants = append(grants, c.grants...)
	}
	return grants
}

// Controller is the policy of the identity that Ballast reaches AWS as.
func Controller(o Options) (Document, error) { return policyOf(o, grantsOf(calls)) }

// Pools is what that identity needs besides for machine pools.
func Pools(o Options) (Document, error) {
	granted := grantsOf(calls)
	return policyOf(o, slices.DeleteFunc(grantsOf(poolCalls), func(g grant) bool { return slices.Contains(granted, g) }))
}
