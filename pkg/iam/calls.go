// Package iam writes the IAM policies that Ballast and its instances need, and compares them with existing ones.
package iam

import "slices"

// allCalls names each method of the service interfaces of cloud.Clients, with its scope. The controller's policies are their sum.
var allCalls = slices.Concat(calls, poolCalls, networkCalls)

// calls are those of the first policy.
var calls = slices.Concat(
	// The network.
	plain(anywhere, "ec2", "DescribeAvailabilityZones", "DescribeNetworkInterfaces", "DescribeTags", "DescribeVpcs", "DescribeVpcAttribute"),
	plain(anywhere, "ec2", "DescribeSubnets", "DescribeInternetGateways", "DescribeAddresses", "DescribeNatGateways"),
	plain(anywhere, "ec2", "DescribeRouteTables", "DescribeVpcEndpoints"),
	plain(owned, "ec2", "CreateTags", "DeleteTags").also(subnetMarkers),
	plain(owned, "ec2", "ModifyVpcAttribute", "AssociateVpcCidrBlock", "DisassociateVpcCidrBlock", "DeleteVpc"),
	plain(owned, "ec2", "ModifySubnetAttribute", "DeleteSubnet"),
	plain(owned, "ec2", "AttachInternetGateway", "DetachInternetGateway", "DeleteInternetGateway"),
	plain(owned, "ec2", "ReleaseAddress", "DeleteNatGateway"),
	plain(owned, "ec2", "AssociateRouteTable", "DisassociateRouteTable", "DeleteRouteTable"),
	plain(owned, "ec2", "CreateRoute", "ReplaceRoute", "DeleteRoute", "ModifyVpcEndpoint"),
	plain(owned, "ec2", "DeleteVpcEndpoints", "DeleteNetworkInterface").also(leftovers...),
	named("ec2:CreateVpc", created, tagEC2),
	named("ec2:CreateInternetGateway", created, tagEC2),
	named("ec2:AllocateAddress", created, tagEC2),
	// IAM also checks what these are made in.
	named("ec2:CreateSubnet", created, tagEC2).also(owned),
	named("ec2:CreateNatGateway", created, tagEC2).also(owned),
	named("ec2:CreateRouteTable", created, tagEC2).also(owned),
	named("ec2:CreateVpcEndpoint", created, tagEC2).also(owned),

	// Security groups.
	plain(anywhere, "ec2", "DescribeSecurityGroups"),
	plain(owned, "ec2", "AuthorizeSecurityGroupIngress", "UpdateSecurityGroupRuleDescriptionsIngress"),
	plain(owned, "ec2", "RevokeSecurityGroupIngress", "RevokeSecurityGroupEgress", "DeleteSecurityGroup").also(leftovers...),
	named("ec2:CreateSecurityGroup", created, tagEC2).also(owned, providedNetwork),

	// Instances.
	plain(anywhere, "ec2", "DescribeImages", "DescribeInstanceTypes", "DescribeInstances", "DescribeInstanceStatus"),
	plain(owned, "ec2", "GetConsoleOutput", "ModifyInstanceMetadataOptions", "ModifyPrivateDnsNameOptions", "TerminateInstances"),
	plain(owned, "ec2", "ModifyNetworkInterfaceAttribute").also(providedNetwork),
	needs("ec2:RunInstances", launch...),

	// Load balancers.
	plain(anywhere, "elasticloadbalancing", "DescribeTags", "DescribeLoadBalancers", "DescribeLoadBalancerAttributes", "DescribeListeners"),
	plain(anywhere, "elasticloadbalancing", "DescribeTargetGroups", "DescribeTargetGroupAttributes", "DescribeTargetHealth"),
	plain(owned, "elasticloadbalancing", "AddTags", "RemoveTags", "SetSubnets", "SetSecurityGroups", "ModifyLoadBalancerAttributes"),
	plain(owned, "elasticloadbalancing", "ModifyTargetGroup", "ModifyTargetGroupAttributes", "ModifyListener", "DeleteListener"),
	plain(owned, "elasticloadbalancing", "RegisterTargets", "DeregisterTargets").also(providedBalancers),
	plain(owned, "elasticloadbalancing", "DeleteLoadBalancer", "DeleteTargetGroup").also(leftovers...),
	named("elasticloadbalancing:CreateLoadBalancer", created, createLoadBalancer...),
	named("elasticloadbalancing:CreateTargetGroup", created, tagELB),
	named("elasticloadbalancing:CreateListener", createdOnOwned, tagELB),

	// Classic load balancers also use those of the calls above that have the same name in their API.
	plain(anywhere, "elasticloadbalancing", "DescribeInstanceHealth"),
	plain(owned, "elasticloadbalancing", "ConfigureHealthCheck", "ApplySecurityGroupsToLoadBalancer"),
	plain(owned, "elasticloadbalancing", "AttachLoadBalancerToSubnets", "DetachLoadBalancerFromSubnets"),
	plain(owned, "elasticloadbalancing", "CreateLoadBalancerListeners", "DeleteLoadBalancerListeners"),
	plain(owned, "elasticloadbalancing", "RegisterInstancesWithLoadBalancer", "DeregisterInstancesFromLoadBalancer").also(providedBalancers),

	// DNS names.
	plain(hostedZones, "route53", "GetHostedZone", "ListResourceRecordSets"),
	plain(hostedZoneRecords, "route53", "ChangeResourceRecordSets"),
	plain(zoneChanges, "route53", "GetChange"),

	// Bootstrap data.
	plain(secrets, "secretsmanager", "DescribeSecret"),
	plain(parameters, "ssm", "ListTagsForResource"),
	plain(ownedData, "secretsmanager", "DeleteSecret"),
	plain(ownedData, "ssm", "DeleteParameter"),
	needs("secretsmanager:CreateSecret", store("secretsmanager", "CreateSecret", "TagResource")...),
	needs("ssm:PutParameter", store("ssm", "PutParameter", "AddTagsToResource")...),
	plain(anywhere, "secretsmanager", "ListSecrets"),
	plain(anywhere, "ssm", "DescribeParameters"),
	needs("s3:ListBuckets", grant{"s3:ListAllMyBuckets", bucketList}),
	plain(buckets, "s3", "CreateBucket", "DeleteBucket", "GetBucketTagging", "PutBucketTagging", "GetBucketPolicy", "PutBucketPolicy"),
	needs("s3:ListObjectVersions", grant{"s3:ListBucketVersions", buckets}),
	// Without ListBucket, S3 answers 403 for an object that is absent.
	needs("s3:HeadObject", grant{"s3:GetObject", objects}, grant{"s3:ListBucket", buckets}),
	plain(objects, "s3", "PutObject"),
	named("s3:DeleteObject", objects, grant{"s3:DeleteObjectVersion", objects}),
	// A presigned URL carries the signer's permissions.
	needs("s3:PresignGetObject", grant{"s3:GetObject", objects}),

	// A Pod Identity session passes its tags on, which takes TagSession.
	named("sts:AssumeRole", assumedRoles, grant{"sts:TagSession", assumedRoles}),
	needs("sts:GetCallerIdentity"),
)

// poolCalls have a policy of their own, since IAM limits the size of one.
var poolCalls = slices.Concat(
	plain(anywhere, "ec2", "DescribeLaunchTemplates", "DescribeLaunchTemplateVersions"),
	plain(owned, "ec2", "CreateLaunchTemplateVersion", "DeleteLaunchTemplateVersions", "DeleteLaunchTemplate"),
	named("ec2:CreateLaunchTemplate", created, tagEC2),

	plain(anywhere, "autoscaling", "DescribeAutoScalingGroups", "DescribeScalingActivities", "DescribeLifecycleHooks", "DescribeInstanceRefreshes"),
	plain(owned, "autoscaling", "CreateOrUpdateTags", "DeleteTags", "SuspendProcesses", "ResumeProcesses", "DeleteAutoScalingGroup"),
	plain(owned, "autoscaling", "TerminateInstanceInAutoScalingGroup", "DeleteLifecycleHook", "CompleteLifecycleAction"),
	plain(owned, "autoscaling", "StartInstanceRefresh", "CancelInstanceRefresh"),
	named("autoscaling:CreateAutoScalingGroup", created, launchFromGroup...),
	named("autoscaling:UpdateAutoScalingGroup", owned, launchFromGroup...),
	named("autoscaling:PutLifecycleHook", owned, grant{"iam:PassRole", hookRoles}),
)

// networkCalls are for IPv6, address pools, edge zones, DHCP options, Dedicated Hosts and notices to spot instances. A cluster
// with none of these runs without their policy.
var networkCalls = slices.Concat(
	plain(anywhere, "ec2", "DescribeEgressOnlyInternetGateways", "DescribeCarrierGateways", "DescribeDhcpOptions"),
	plain(owned, "ec2", "AssociateSubnetCidrBlock", "DeleteEgressOnlyInternetGateway", "DeleteCarrierGateway"),
	named("ec2:CreateEgressOnlyInternetGateway", created, tagEC2).also(owned),
	named("ec2:CreateCarrierGateway", created, tagEC2).also(owned),

	plain(anywhere, "ec2", "DescribeIpamPools", "DescribePublicIpv4Pools"),
	plain(owned, "ec2", "AssociateAddress").also(providedNetwork),
	// IAM also checks the pool that a range or an address comes from.
	named("ec2:CreateVpc", providedPools, grant{"ec2:AllocateIpamPoolCidr", providedPools}).also(amazonPool),
	named("ec2:AllocateAddress", providedPools),

	plain(anywhere, "ec2", "DescribeHosts"),
	plain(owned, "ec2", "ReleaseHosts"),
	named("ec2:AllocateHosts", created, tagEC2),

	plain(anywhere, "ec2", "DescribeSpotInstanceRequests"),
)

// doctorCalls are those that only "ballast doctor" makes. They are in no policy of the controller's.
var doctorCalls = slices.Concat(
	plain(anywhere, "ec2", "DescribeInstanceTypeOfferings", "DescribeKeyPairs", "DescribeManagedPrefixLists"),
	plain(anywhere, "iam", "GetInstanceProfile", "GetRole", "SimulatePrincipalPolicy"),
	plain(anywhere, "servicequotas", "GetServiceQuota", "GetAWSDefaultServiceQuota"),
)

var (
	tagEC2 = grant{"ec2:CreateTags", ec2Creation}
	tagELB = grant{"elasticloadbalancing:AddTags", elbCreation}

	// leftovers are what the clusters' add-ons tagged.
	leftovers = []scope{leftByServices, leftByAddOns, leftWithNamedTags}

	launch = append(everyScope("ec2:RunInstances", created, owned, providedNetwork, launchInputs),
		tagEC2, grant{"iam:PassRole", instanceRoles}, grant{"iam:CreateServiceLinkedRole", spotRole})

	// Auto Scaling checks that the caller could launch from the template.
	launchFromGroup = slices.Concat(launch, []grant{{"iam:CreateServiceLinkedRole", autoScalingRole}})

	// Elastic Load Balancing reads the network with the caller's permissions.
	createLoadBalancer = []grant{
		tagELB,
		{"iam:CreateServiceLinkedRole", loadBalancingRole},
		{"ec2:DescribeAccountAttributes", anywhere},
		{"ec2:DescribeInternetGateways", anywhere},
		{"ec2:GetSecurityGroupsForVpc", anywhere},
	}
)

// store is what it takes to create bootstrap data. Neither service tells IAM whether tags are for a new resource, so the
// actions are allowed whether or not that counts as having them already.
func store(service string, actions ...string) []grant {
	return slices.Concat(on(createdData, service, actions...), on(ownedData, service, actions...))
}
