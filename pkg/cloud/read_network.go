package cloud

import (
	"context"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"example.com/ballast/v3/pkg/naming"
)

// Zones returns the names of the region's ordinary, available zones in order.
func (r Reader) Zones(ctx context.Context) ([]string, error) {
	out, err := r.clients.EC2.DescribeAvailabilityZones(ctx, &ec2.DescribeAvailabilityZonesInput{})
	if err != nil {
		return nil, err
	}
	var names []string
	for _, zone := range out.AvailabilityZones {
		if zone.State == ec2types.AvailabilityZoneStateAvailable && aws.ToString(zone.ZoneType) == "availability-zone" {
			names = append(names, aws.ToString(zone.ZoneName))
		}
	}
	slices.Sort(names)
	return names, nil
}

// Where selects EC2 resources by one property.
type Where struct {
	filter string
	values []string
}

// InVPC selects a VPC, or what is in it.
func InVPC(id string) Where { return Where{"vpc-id", []string{id}} }

// AttachedTo selects the internet gateway of a VPC.
func AttachedTo(vpcID string) Where { return Where{"attachment.vpc-id", []string{vpcID}} }

// WithPrivateIP selects the network interfaces that have one of the addresses, in any VPC.
func WithPrivateIP(addresses ...string) Where { return Where{"private-ip-address", addresses} }

// TaggedFor selects what has the cluster's owner tag, whatever its namespace.
func TaggedFor(owner naming.Owner) Where { return WithTag(owner.Tag(), naming.Owned) }

// wholeRegion selects everything. Only a fresh Reader takes it.
var wholeRegion = Where{filter: "*"}

// request returns the filters and the page size for a call to EC2.
func request(where ...Where) (filters []ec2types.Filter, pageSize *int32) {
	for _, w := range where {
		if w.filter == wholeRegion.filter {
			return nil, aws.Int32(ec2PageSize)
		}
		filters = append(filters, exactly(w.filter, w.values...)...)
	}
	return filters, nil
}

// VPCs lists VPCs.
func (r Reader) VPCs(ctx context.Context, where Where) ([]ec2types.Vpc, error) {
	return listing[ec2types.Vpc]{
		kind: "VPCs",
		read: func(filters []ec2types.Filter, pageSize *int32) ([]ec2types.Vpc, error) {
			pages := ec2.NewDescribeVpcsPaginator(r.clients.EC2, &ec2.DescribeVpcsInput{Filters: filters, MaxResults: pageSize})
			return allPages(ctx, pages, func(page *ec2.DescribeVpcsOutput) []ec2types.Vpc { return page.Vpcs })
		},
		properties: func(item ec2types.Vpc) ([]ec2types.Tag, []Where) { return inVPC(item.Tags, item.VpcId) },
	}.find(r, where)
}

// VPCAttribute reads one of a VPC's two DNS switches.
func (r Reader) VPCAttribute(ctx context.Context, id string, name ec2types.VpcAttributeName) (bool, error) {
	return cached(r, id+string(name), forDozensOfPeriods, func() (bool, error) {
		out, err := r.clients.EC2.DescribeVpcAttribute(ctx, &ec2.DescribeVpcAttributeInput{VpcId: &id, Attribute: name})
		if err != nil {
			return false, err
		}
		value := out.EnableDnsSupport
		if name == ec2types.VpcAttributeNameEnableDnsHostnames {
			value = out.EnableDnsHostnames
		}
		return value != nil && aws.ToBool(value.Value), nil
	})
}

// Subnets lists subnets.
func (r Reader) Subnets(ctx context.Context, where Where) ([]ec2types.Subnet, error) {
	return listing[ec2types.Subnet]{
		kind: "subnets",
		read: func(filters []ec2types.Filter, pageSize *int32) ([]ec2types.Subnet, error) {
			pages := ec2.NewDescribeSubnetsPaginator(r.clients.EC2, &ec2.DescribeSubnetsInput{Filters: filters, MaxResults: pageSize})
			return allPages(ctx, pages, func(page *ec2.DescribeSubnetsOutput) []ec2types.Subnet { return page.Subnets })
		},
		properties: func(item ec2types.Subnet) ([]ec2types.Tag, []Where) { return inVPC(item.Tags, item.VpcId) },
	}.find(r, where)
}

// InternetGateways lists internet gateways.
func (r Reader) InternetGateways(ctx context.Context, where Where) ([]ec2types.InternetGateway, error) {
	return listing[ec2types.InternetGateway]{
		kind: "internet gateways",
		read: func(filters []ec2types.Filter, pageSize *int32) ([]ec2types.InternetGateway, error) {
			pages := ec2.NewDescribeInternetGatewaysPaginator(r.clients.EC2, &ec2.DescribeInternetGatewaysInput{Filters: filters, MaxResults: pageSize})
			return allPages(ctx, pages, func(page *ec2.DescribeInternetGatewaysOutput) []ec2types.InternetGateway {
				return page.InternetGateways
			})
		},
		properties: func(item ec2types.InternetGateway) (_ []ec2types.Tag, attached []Where) {
			for _, attachment := range item.Attachments {
				attached = append(attached, AttachedTo(aws.ToString(attachment.VpcId)))
			}
			return item.Tags, attached
		},
	}.find(r, where)
}

// Addresses lists Elastic IPs.
func (r Reader) Addresses(ctx context.Context, where Where) ([]ec2types.Address, error) {
	return listing[ec2types.Address]{
		kind: "addresses",
		read: func(filters []ec2types.Filter, _ *int32) ([]ec2types.Address, error) {
			out, err := r.clients.EC2.DescribeAddresses(ctx, &ec2.DescribeAddressesInput{Filters: filters})
			if err != nil {
				return nil, err
			}
			return out.Addresses, nil
		},
		properties: func(item ec2types.Address) ([]ec2types.Tag, []Where) { return item.Tags, nil },
	}.find(r, where)
}

// AddressesByID returns those of the Elastic IPs that exist. It always asks AWS.
func (r Reader) AddressesByID(ctx context.Context, ids []string) ([]ec2types.Address, error) {
	return r.clients.Fresh().Addresses(ctx, Where{"allocation-id", ids})
}

// NATGateways lists NAT gateways, those that failed or were deleted in the last hour included.
func (r Reader) NATGateways(ctx context.Context, where Where) ([]ec2types.NatGateway, error) {
	return listing[ec2types.NatGateway]{
		kind: "NAT gateways",
		read: func(filters []ec2types.Filter, pageSize *int32) ([]ec2types.NatGateway, error) {
			pages := ec2.NewDescribeNatGatewaysPaginator(r.clients.EC2, &ec2.DescribeNatGatewaysInput{Filter: filters, MaxResults: pageSize})
			return allPages(ctx, pages, func(page *ec2.DescribeNatGatewaysOutput) []ec2types.NatGateway { return page.NatGateways })
		},
		properties: func(item ec2types.NatGateway) ([]ec2types.Tag, []Where) { return inVPC(item.Tags, item.VpcId) },
	}.find(r, where)
}

// RouteTables lists route tables.
func (r Reader) RouteTables(ctx context.Context, where Where) ([]ec2types.RouteTable, error) {
	return listing[ec2types.RouteTable]{
		kind: "route tables",
		read: func(filters []ec2types.Filter, pageSize *int32) ([]ec2types.RouteTable, error) {
			if pageSize != nil {
				pageSize = aws.Int32(100) // the most that this call takes
			}
			pages := ec2.NewDescribeRouteTablesPaginator(r.clients.EC2, &ec2.DescribeRouteTablesInput{Filters: filters, MaxResults: pageSize})
			return allPages(ctx, pages, func(page *ec2.DescribeRouteTablesOutput) []ec2types.RouteTable { return page.RouteTables })
		},
		properties: func(item ec2types.RouteTable) ([]ec2types.Tag, []Where) { return inVPC(item.Tags, item.VpcId) },
	}.find(r, where)
}

// SecurityGroups lists security groups with their rules.
func (r Reader) SecurityGroups(ctx context.Context, where Where) ([]ec2types.SecurityGroup, error) {
	return listing[ec2types.SecurityGroup]{
		kind: "security groups",
		read: func(filters []ec2types.Filter, pageSize *int32) ([]ec2types.SecurityGroup, error) {
			pages := ec2.NewDescribeSecurityGroupsPaginator(r.clients.EC2, &ec2.DescribeSecurityGroupsInput{Filters: filters, MaxResults: pageSize})
			return allPages(ctx, pages, func(page *ec2.DescribeSecurityGroupsOutput) []ec2types.SecurityGroup { return page.SecurityGroups })
		},
		properties: func(item ec2types.SecurityGroup) ([]ec2types.Tag, []Where) { return inVPC(item.Tags, item.VpcId) },
	}.find(r, where)
}

// Interfaces lists network interfaces, which show what still uses a subnet or a security group.
func (r Reader) Interfaces(ctx context.Context, where Where) ([]ec2types.NetworkInterface, error) {
	filters, pageSize := request(where)
	pages := ec2.NewDescribeNetworkInterfacesPaginator(r.clients.EC2, &ec2.DescribeNetworkInterfacesInput{Filters: filters, MaxResults: pageSize})
	return allPages(ctx, pages, func(page *ec2.DescribeNetworkInterfacesOutput) []ec2types.NetworkInterface {
		return page.NetworkInterfaces
	})
}

// DescribeInterface names a network interface and what it belongs to, for a message.
func DescribeInterface(eni ec2types.NetworkInterface) string {
	id, user := aws.ToString(eni.NetworkInterfaceId), aws.ToString(eni.Description)
	if eni.Attachment != nil && aws.ToString(eni.Attachment.InstanceId) != "" {
		user = "instance " + aws.ToString(eni.Attachment.InstanceId)
	}
	if user == "" {
		return id
	}
	return id + " (" + user + ")"
}

// IsNATInterface reports that the interface is a NAT gateway's.
func IsNATInterface(eni ec2types.NetworkInterface) bool {
	// The SDK's constant says natGateway, and EC2's replies say nat_gateway.
	return eni.InterfaceType == ec2types.NetworkInterfaceTypeNatGateway || eni.InterfaceType == "nat_gateway"
}

// IsELBInterface reports that the interface is a load balancer's. It outlives the load balancer by minutes.
func IsELBInterface(eni ec2types.NetworkInterface) bool {
	return strings.HasPrefix(aws.ToString(eni.Description), "ELB ")
}
