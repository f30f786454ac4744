package fakeaws

import (
	"cmp"
	"net/netip"
	"slices"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

type subnet struct {
	meta
	cidr           netip.Prefix
	zone           zone
	mapPublicIP    bool
	hostnames      types.HostnameType
	interfaces     map[netip.Addr]*networkInterface
	lastInstanceIP netip.Addr
	// table is nil while the subnet uses the main route table.
	table       *routeTable
	association string
}

// freeIPs leaves out the five addresses that AWS reserves.
func (s *subnet) freeIPs() int { return 1<<(32-s.cidr.Bits()) - 5 - len(s.interfaces) }

func (s *subnet) firstIP() netip.Addr { return s.cidr.Addr().Next().Next().Next().Next() }

func (e ec2API) showSubnet(s *subnet) types.Subnet {
	return types.Subnet{
		SubnetId: &s.id, SubnetArn: new(e.arn("ec2", "subnet/"+s.id)), VpcId: &s.vpcID, OwnerId: &e.account,
		CidrBlock: new(s.cidr.String()), AvailabilityZone: &s.zone.name, AvailabilityZoneId: &s.zone.id,
		AvailableIpAddressCount: new(int32(s.freeIPs())), MapPublicIpOnLaunch: new(s.mapPublicIP),
		DefaultForAz: new(false), State: types.SubnetStateAvailable, Tags: s.ec2Tags(),
		PrivateDnsNameOptionsOnLaunch: &types.PrivateDnsNameOptionsOnLaunch{HostnameType: cmp.Or(s.hostnames, types.HostnameTypeIpName)},
	}
}

func (e ec2API) CreateSubnet(in *ec2.CreateSubnetInput) (*ec2.CreateSubnetOutput, error) {
	if in.Ipv6CidrBlock != nil {
		return nil, unmodelled("IPv6")
	}
	v, vpcErr := e.vpcs.get(e.request, in.VpcId)
	cidr, cidrErr := parseBlock(in.CidrBlock, "InvalidSubnet.Range")
	tags, tagErr := creationTags(in.TagSpecifications, types.ResourceTypeSubnet)
	if err := cmp.Or(vpcErr, cidrErr, tagErr); err != nil {
		return nil, err
	}
	zones, wanted := e.zones(), aws.ToString(cmp.Or(in.AvailabilityZone, in.AvailabilityZoneId))
	at := slices.IndexFunc(zones, func(z zone) bool { return wanted == "" || wanted == z.name || wanted == z.id })
	if at < 0 {
		return nil, fail("InvalidParameterValue", "Value (%s) for parameter availabilityZone is invalid", wanted)
	}
	if !v.contains(cidr) {
		return nil, fail("InvalidSubnet.Range", "The CIDR '%s' is invalid", cidr)
	}
	if slices.ContainsFunc(e.subnets.inVPC(v.id), func(s *subnet) bool { return s.cidr.Overlaps(cidr) }) {
		return nil, fail("InvalidSubnet.Conflict", "The CIDR '%s' conflicts with another subnet", cidr)
	}
	s := e.subnets.add(e.request, &subnet{
		meta: meta{vpcID: v.id, tags: tags}, cidr: cidr, zone: zones[at], interfaces: map[netip.Addr]*networkInterface{},
	})
	return &ec2.CreateSubnetOutput{Subnet: new(e.showSubnet(s))}, nil
}

func (e ec2API) DescribeSubnets(in *ec2.DescribeSubnetsInput) (*ec2.DescribeSubnetsOutput, error) {
	cidr := func(s *subnet) []string { return one(s.cidr.String()) }
	found, next, err := describe(e.request, e.subnets, fields[*subnet]{
		"subnet-id": ownID[*subnet], "vpc-id": ownVPC[*subnet], "cidr": cidr, "cidr-block": cidr,
		"state": always[*subnet]("available"), "default-for-az": always[*subnet]("false"), "owner-id": always[*subnet](e.account),
		"availability-zone":       func(s *subnet) []string { return one(s.zone.name) },
		"availability-zone-id":    func(s *subnet) []string { return one(s.zone.id) },
		"map-public-ip-on-launch": func(s *subnet) []string { return one(strconv.FormatBool(s.mapPublicIP)) },
	}, selection{in.SubnetIds, in.Filters, in.MaxResults, in.NextToken})
	return &ec2.DescribeSubnetsOutput{Subnets: convert(found, e.showSubnet), NextToken: next}, err
}

func (e ec2API) ModifySubnetAttribute(in *ec2.ModifySubnetAttributeInput) (*ec2.ModifySubnetAttributeOutput, error) {
	s, err := e.subnets.get(e.request, in.SubnetId)
	if err != nil {
		return nil, err
	}
	if hostnames := in.PrivateDnsHostnameTypeOnLaunch; slices.Contains(hostnames.Values(), hostnames) &&
		*in == (ec2.ModifySubnetAttributeInput{SubnetId: in.SubnetId, PrivateDnsHostnameTypeOnLaunch: hostnames}) {
		s.hostnames = hostnames
		return &ec2.ModifySubnetAttributeOutput{}, nil
	}
	if in.MapPublicIpOnLaunch == nil || *in != (ec2.ModifySubnetAttributeInput{SubnetId: in.SubnetId, MapPublicIpOnLaunch: in.MapPublicIpOnLaunch}) {
		return nil, unmodelled("subnet attributes other than MapPublicIpOnLaunch and PrivateDnsHostnameTypeOnLaunch")
	}
	s.mapPublicIP = aws.ToBool(in.MapPublicIpOnLaunch.Value)
	return &ec2.ModifySubnetAttributeOutput{}, nil
}

func (e ec2API) DeleteSubnet(in *ec2.DeleteSubnetInput) (*ec2.DeleteSubnetOutput, error) {
	s, err := e.subnets.get(e.request, in.SubnetId)
	if err != nil {
		return nil, err
	}
	if len(s.interfaces) > 0 {
		return nil, inUse(s.id, "a network interface")
	}
	e.disassociate(s)
	e.subnets.remove(s)
	return &ec2.DeleteSubnetOutput{}, nil
}
