package cloud

import (
	"context"
	"errors"

	"github.com/aws/aws-sdk-go-v2/aws"
	asgtypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	elbtypes "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing/types"
	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	elbv2types "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"
	"github.com/aws/aws-sdk-go-v2/service/sts"

	"example.com/ballast/v3/pkg/naming"
)

// Inventory lists what one account has in one region, whoever made it, since an untagged resource may use a tagged one.
type Inventory struct {
	VPCs         []ec2types.Vpc
	Subnets      []ec2types.Subnet
	Gateways     []ec2types.InternetGateway
	Addresses    []ec2types.Address
	NATs         []ec2types.NatGateway
	RouteTables  []ec2types.RouteTable
	Endpoints    []ec2types.VpcEndpoint
	Groups       []ec2types.SecurityGroup
	Interfaces   []ec2types.NetworkInterface
	Instances    []ec2types.Instance
	Pools        []asgtypes.AutoScalingGroup
	Templates    []ec2types.LaunchTemplate
	Balancers    []elbv2types.LoadBalancer
	TargetGroups []elbv2types.TargetGroup
	Classic      []elbtypes.LoadBalancerDescription
	// TagsByARN are those of Balancers and TargetGroups, and ClassicTags those of Classic by name.
	TagsByARN, ClassicTags map[string]naming.Tags
}

// Account returns the id of the account that the clients act in.
func (c *Clients) Account(ctx context.Context) (string, error) {
	out, err := c.STS.GetCallerIdentity(ctx, &sts.GetCallerIdentityInput{})
	if err != nil {
		return "", err
	}
	return aws.ToString(out.Account), nil
}

// Inventory reads the whole region from AWS. It fails if any read does.
func (c *Clients) Inventory(ctx context.Context) (*Inventory, error) {
	inventory := &Inventory{}
	if err := inventory.readEC2(ctx, c.EC2); err != nil {
		return nil, err
	}
	if err := inventory.readBalancers(ctx, c); err != nil {
		return nil, err
	}
	if err := inventory.readPools(ctx, c.Fresh()); err != nil {
		return nil, err
	}
	return inventory, nil
}

// readPools comes after the instances, so that the group of each is seen too.
func (inv *Inventory) readPools(ctx context.Context, reader Reader) (err error) {
	if inv.Templates, err = reader.readTemplates(ctx, nil); err != nil {
		return err
	}
	inv.Pools, err = reader.readGroups(ctx, nil)
	return err
}

func (inv *Inventory) readEC2(ctx context.Context, api EC2) error {
	addresses, err := api.DescribeAddresses(ctx, &ec2.DescribeAddressesInput{})
	if err != nil {
		return err
	}
	inv.Addresses = addresses.Addresses
	most, mostTables := aws.Int32(1000), aws.Int32(100)
	var errs [9]error
	inv.VPCs, errs[0] = allPages(ctx, ec2.NewDescribeVpcsPaginator(api, &ec2.DescribeVpcsInput{MaxResults: most}),
		func(page *ec2.DescribeVpcsOutput) []ec2types.Vpc { return page.Vpcs })
	inv.Subnets, errs[1] = allPages(ctx, ec2.NewDescribeSubnetsPaginator(api, &ec2.DescribeSubnetsInput{MaxResults: most}),
		func(page *ec2.DescribeSubnetsOutput) []ec2types.Subnet { return page.Subnets })
	inv.Gateways, errs[2] = allPages(ctx, ec2.NewDescribeInternetGatewaysPaginator(api, &ec2.DescribeInternetGatewaysInput{MaxResults: most}),
		func(page *ec2.DescribeInternetGatewaysOutput) []ec2types.InternetGateway {
			return page.InternetGateways
		})
	inv.NATs, errs[3] = allPages(ctx, ec2.NewDescribeNatGatewaysPaginator(api, &ec2.DescribeNatGatewaysInput{MaxResults: most}),
		func(page *ec2.DescribeNatGatewaysOutput) []ec2types.NatGateway { return page.NatGateways })
	inv.RouteTables, errs[4] = allPages(ctx, ec2.NewDescribeRouteTablesPaginator(api, &ec2.DescribeRouteTablesInput{MaxResults: mostTables}),
		func(page *ec2.DescribeRouteTablesOutput) []ec2types.RouteTable { return page.RouteTables })
	inv.Endpoints, errs[5] = allPages(ctx, ec2.NewDescribeVpcEndpointsPaginator(api, &ec2.DescribeVpcEndpointsInput{MaxResults: most}),
		func(page *ec2.DescribeVpcEndpointsOutput) []ec2types.VpcEndpoint { return page.VpcEndpoints })
	inv.Groups, errs[6] = allPages(ctx, ec2.NewDescribeSecurityGroupsPaginator(api, &ec2.DescribeSecurityGroupsInput{MaxResults: most}),
		func(page *ec2.DescribeSecurityGroupsOutput) []ec2types.SecurityGroup { return page.SecurityGroups })
	inv.Interfaces, errs[7] = allPages(ctx, ec2.NewDescribeNetworkInterfacesPaginator(api, &ec2.DescribeNetworkInterfacesInput{MaxResults: most}),
		func(page *ec2.DescribeNetworkInterfacesOutput) []ec2types.NetworkInterface {
			return page.NetworkInterfaces
		})
	reservations, err := allPages(ctx, ec2.NewDescribeInstancesPaginator(api, &ec2.DescribeInstancesInput{MaxResults: most}),
		func(page *ec2.DescribeInstancesOutput) []ec2types.Reservation { return page.Reservations })
	for _, reservation := range reservations {
		inv.Instances = append(inv.Instances, reservation.Instances...)
	}
	errs[8] = err
	return errors.Join(errs[:]...)
}

func (inv *Inventory) readBalancers(ctx context.Context, clients *Clients) (err error) {
	reader := clients.Fresh()
	pages := elbv2.NewDescribeLoadBalancersPaginator(clients.ELBv2, &elbv2.DescribeLoadBalancersInput{})
	if inv.Balancers, err = allPages(ctx, pages, func(page *elbv2.DescribeLoadBalancersOutput) []elbv2types.LoadBalancer { return page.LoadBalancers }); err != nil {
		return err
	}
	if inv.TargetGroups, err = reader.TargetGroups(ctx); err != nil {
		return err
	}
	if inv.Classic, err = reader.ClassicLoadBalancers(ctx); err != nil {
		return err
	}
	var arns, names []string
	for _, balancer := range inv.Balancers {
		arns = append(arns, aws.ToString(balancer.LoadBalancerArn))
	}
	for _, group := range inv.TargetGroups {
		arns = append(arns, aws.ToString(group.TargetGroupArn))
	}
	for _, balancer := range inv.Classic {
		names = append(names, aws.ToString(balancer.LoadBalancerName))
	}
	if inv.TagsByARN, err = reader.ELBv2Tags(ctx, arns); err != nil {
		return err
	}
	inv.ClassicTags, err = reader.ClassicTags(ctx, names)
	return err
}
