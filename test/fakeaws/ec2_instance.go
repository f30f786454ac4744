package fakeaws

import (
	"cmp"
	"fmt"
	"io"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

// terminatedRetention is how long Describe still shows a terminated instance.
const terminatedRetention = time.Hour

var stateCodes = map[types.InstanceStateName]int32{
	types.InstanceStateNamePending: 0, types.InstanceStateNameRunning: 16, types.InstanceStateNameShuttingDown: 32,
	types.InstanceStateNameTerminated: 48, types.InstanceStateNameStopping: 64, types.InstanceStateNameStopped: 80,
}

type instance struct {
	meta
	input      *ec2.RunInstancesInput
	userData   []byte
	image      *Image
	subnet     *subnet
	state      types.InstanceStateName
	reason     *types.StateReason
	metadata   types.InstanceMetadataOptionsResponse
	dnsOptions types.PrivateDnsNameOptionsResponse
	// interfaces is in the order of device indexes.
	interfaces []*networkInterface
	volumes    []*volume
	// privateDNS and loopback outlast the interfaces.
	privateDNS string
	loopback   netip.Addr
	claim      io.Closer
	// dedicatedHost is nil unless the tenancy is host.
	dedicatedHost *dedicatedHost
	// group is nil unless Auto Scaling launched the instance.
	group *scalingGroup
	// spotCode and events are what AWS has announced.
	spotCode string
	events   []types.InstanceStatusEvent
}

func (i *instance) ending() bool {
	return i.state == types.InstanceStateNameShuttingDown || i.state == types.InstanceStateNameTerminated
}

func showState(name types.InstanceStateName) *types.InstanceState {
	return &types.InstanceState{Name: name, Code: new(stateCodes[name])}
}

func (r *region) privateDNSName(host string) string {
	if r.name == "us-east-1" {
		return host + ".ec2.internal"
	}
	return host + "." + r.name + ".compute.internal"
}

func dashed(ip string) string { return strings.ReplaceAll(ip, ".", "-") }

func (e ec2API) showInstance(i *instance) types.Instance {
	in := i.input
	placement := valueOr(in.Placement, types.Placement{})
	placement.AvailabilityZone, placement.Tenancy = &i.subnet.zone.name, cmp.Or(placement.Tenancy, types.TenancyDefault)
	if placement.HostId = nil; i.dedicatedHost != nil && i.state != types.InstanceStateNameTerminated {
		placement.HostId = &i.dedicatedHost.id
	}
	shown := types.Instance{
		InstanceId: &i.id, ImageId: &i.image.ID, InstanceType: in.InstanceType, KeyName: in.KeyName, ClientToken: in.ClientToken,
		Architecture: i.image.Architecture, RootDeviceName: &i.image.RootDeviceName, RootDeviceType: types.DeviceTypeEbs,
		State: showState(i.state), StateReason: i.reason, LaunchTime: new(i.created), Placement: &placement,
		MetadataOptions: new(i.metadata), EbsOptimized: new(aws.ToBool(in.EbsOptimized)), Tags: i.ec2Tags(),
		PrivateDnsName: new(""), PublicDnsName: new(""), PrivateDnsNameOptions: new(i.dnsOptions),
		BlockDeviceMappings: convert(i.volumes, (*volume).showMapping), NetworkInterfaces: convert(i.interfaces, e.showAttached),
	}
	if len(i.interfaces) > 0 { // A terminated instance has left its network.
		first := shown.NetworkInterfaces[0]
		shown.VpcId, shown.SubnetId, shown.SecurityGroups = first.VpcId, first.SubnetId, first.Groups
		shown.PrivateIpAddress, shown.PrivateDnsName = first.PrivateIpAddress, &i.privateDNS
		shown.Ipv6Address = shownAddress(i.interfaces[0].ipv6)
		if first.Association != nil && first.Association.PublicIp != nil {
			shown.PublicIpAddress, shown.PublicDnsName = first.Association.PublicIp, first.Association.PublicDnsName
		}
	}
	e.echoOptions(in, &shown)
	return shown
}

func (e ec2API) echoOptions(in *ec2.RunInstancesInput, shown *types.Instance) {
	if p := in.IamInstanceProfile; p != nil {
		arn := fmt.Sprintf("arn:aws:iam::%s:instance-profile/%s", e.account, aws.ToString(p.Name))
		shown.IamInstanceProfile = &types.IamInstanceProfile{Arn: cmp.Or(p.Arn, &arn)}
	}
	if m := in.InstanceMarketOptions; m != nil {
		shown.InstanceLifecycle = types.InstanceLifecycleType(m.MarketType)
	}
	if c := in.CpuOptions; c != nil {
		shown.CpuOptions = &types.CpuOptions{
			CoreCount: c.CoreCount, ThreadsPerCore: c.ThreadsPerCore, AmdSevSnp: c.AmdSevSnp, NestedVirtualization: c.NestedVirtualization,
		}
	}
	if c := in.CapacityReservationSpecification; c != nil {
		shown.CapacityReservationSpecification = &types.CapacityReservationSpecificationResponse{
			CapacityReservationPreference: c.CapacityReservationPreference,
		}
		if t := c.CapacityReservationTarget; t != nil {
			shown.CapacityReservationId = t.CapacityReservationId
			shown.CapacityReservationSpecification.CapacityReservationTarget = &types.CapacityReservationTargetResponse{
				CapacityReservationId: t.CapacityReservationId, CapacityReservationResourceGroupArn: t.CapacityReservationResourceGroupArn,
			}
		}
	}
}

func (e ec2API) showAttached(n *networkInterface) types.InstanceNetworkInterface {
	plain := e.showInterface(n)
	shown := types.InstanceNetworkInterface{
		NetworkInterfaceId: &n.id, VpcId: &n.vpcID, SubnetId: &n.subnet.id, OwnerId: &e.account, Description: &n.description,
		Status: n.status(), Groups: plain.Groups, PrivateIpAddress: plain.PrivateIpAddress,
		Ipv6Addresses: convert(plain.Ipv6Addresses, func(a types.NetworkInterfaceIpv6Address) types.InstanceIpv6Address {
			return types.InstanceIpv6Address{Ipv6Address: a.Ipv6Address, IsPrimaryIpv6: a.IsPrimaryIpv6}
		}),
		Attachment: &types.InstanceNetworkInterfaceAttachment{
			DeviceIndex: plain.Attachment.DeviceIndex, DeleteOnTermination: plain.Attachment.DeleteOnTermination, Status: plain.Attachment.Status,
		},
	}
	if !n.ip.IsValid() {
		return shown
	}
	shown.PrivateDnsName = new(e.privateDNSName("ip-" + dashed(n.ip.String())))
	if n.carrierIP != "" {
		shown.Association = &types.InstanceNetworkInterfaceAssociation{CarrierIp: new(n.carrierIP)}
	} else if n.publicIP != "" {
		shown.Association = &types.InstanceNetworkInterfaceAssociation{
			PublicIp: new(n.publicIP), PublicDnsName: new("ec2-" + dashed(n.publicIP) + "." + e.name + ".compute.amazonaws.com"),
		}
	}
	shown.PrivateIpAddresses = []types.InstancePrivateIpAddress{{
		Primary: new(true), PrivateIpAddress: shown.PrivateIpAddress, PrivateDnsName: shown.PrivateDnsName, Association: shown.Association,
	}}
	return shown
}

func (e ec2API) DescribeInstances(in *ec2.DescribeInstancesInput) (*ec2.DescribeInstancesOutput, error) {
	found, next, err := describe(e.request, e.instances, fields[*instance]{
		"instance-id": ownID[*instance], "vpc-id": ownVPC[*instance],
		"instance-state-name": func(i *instance) []string { return one(string(i.state)) },
		"client-token":        func(i *instance) []string { return one(aws.ToString(i.input.ClientToken)) },
		"availability-zone":   func(i *instance) []string { return one(i.subnet.zone.name) },
		"subnet-id":           func(i *instance) []string { return one(aws.ToString(e.showInstance(i).SubnetId)) },
	}, selection{in.InstanceIds, in.Filters, in.MaxResults, in.NextToken})
	return &ec2.DescribeInstancesOutput{NextToken: next, Reservations: convert(found, func(i *instance) types.Reservation {
		return types.Reservation{ReservationId: i.reservation(), OwnerId: &e.account, Instances: []types.Instance{e.showInstance(i)}}
	})}, err
}

func (i *instance) reservation() *string { return new("r" + strings.TrimPrefix(i.id, "i")) }

func (e ec2API) ModifyInstanceMetadataOptions(in *ec2.ModifyInstanceMetadataOptionsInput) (*ec2.ModifyInstanceMetadataOptionsOutput, error) {
	i, err := e.instances.get(e.request, in.InstanceId)
	if err != nil {
		return nil, err
	}
	if i.state != types.InstanceStateNameRunning && i.state != types.InstanceStateNameStopped {
		return nil, i.wrongState()
	}
	changed, err := withMetadata(i.metadata, i.tags, types.InstanceMetadataOptionsRequest{
		HttpEndpoint: in.HttpEndpoint, HttpProtocolIpv6: in.HttpProtocolIpv6, HttpTokens: in.HttpTokens,
		HttpPutResponseHopLimit: in.HttpPutResponseHopLimit, InstanceMetadataTags: in.InstanceMetadataTags,
	})
	if err != nil {
		return nil, err
	}
	i.metadata = changed
	return &ec2.ModifyInstanceMetadataOptionsOutput{InstanceId: &i.id, InstanceMetadataOptions: &changed}, nil
}

// nameInstance settles the private DNS options of a launch, and the name that they give.
func (r *region) nameInstance(i *instance) {
	asked := valueOr(i.input.PrivateDnsNameOptions, types.PrivateDnsNameOptionsRequest{})
	i.dnsOptions = types.PrivateDnsNameOptionsResponse{
		HostnameType:                    cmp.Or(asked.HostnameType, i.subnet.hostnames, types.HostnameTypeIpName),
		EnableResourceNameDnsARecord:    new(valueOr(asked.EnableResourceNameDnsARecord, i.subnet.aRecords)),
		EnableResourceNameDnsAAAARecord: new(valueOr(asked.EnableResourceNameDnsAAAARecord, i.subnet.aaaaRecords)),
	}
	i.privateDNS = r.privateDNSName("ip-" + dashed(i.interfaces[0].ip.String()))
	if i.dnsOptions.HostnameType == types.HostnameTypeResourceName {
		i.privateDNS = r.privateDNSName(i.id)
	}
}

func (e ec2API) ModifyPrivateDnsNameOptions(in *ec2.ModifyPrivateDnsNameOptionsInput) (*ec2.ModifyPrivateDnsNameOptionsOutput, error) { //nolint:revive,staticcheck // The name is EC2's.
	i, err := e.instances.get(e.request, in.InstanceId)
	switch {
	case err != nil:
		return nil, err
	case i.ending():
		return nil, i.wrongState()
	case in.PrivateDnsHostnameType != "":
		return nil, unmodelled("changing an instance's hostname type")
	case aws.ToBool(in.EnableResourceNameDnsAAAARecord) && !i.subnet.ipv6.IsValid():
		return nil, fail("InvalidParameterValue", "An AAAA record needs a subnet with an IPv6 CIDR block")
	}
	i.dnsOptions.EnableResourceNameDnsARecord = cmp.Or(in.EnableResourceNameDnsARecord, i.dnsOptions.EnableResourceNameDnsARecord)
	i.dnsOptions.EnableResourceNameDnsAAAARecord = cmp.Or(in.EnableResourceNameDnsAAAARecord, i.dnsOptions.EnableResourceNameDnsAAAARecord)
	return &ec2.ModifyPrivateDnsNameOptionsOutput{Return: new(true)}, nil
}

func (i *instance) wrongState() error {
	return fail("IncorrectInstanceState", "The instance '%s' is %s, in which state this cannot be done", i.id, i.state)
}

func withMetadata(old types.InstanceMetadataOptionsResponse, tags map[string]string, in types.InstanceMetadataOptionsRequest) (types.InstanceMetadataOptionsResponse, error) {
	result := types.InstanceMetadataOptionsResponse{
		State:                   types.InstanceMetadataOptionsStateApplied,
		HttpEndpoint:            cmp.Or(in.HttpEndpoint, old.HttpEndpoint, "enabled"),
		HttpProtocolIpv6:        cmp.Or(in.HttpProtocolIpv6, old.HttpProtocolIpv6, "disabled"),
		HttpTokens:              cmp.Or(in.HttpTokens, old.HttpTokens, "optional"),
		HttpPutResponseHopLimit: cmp.Or(in.HttpPutResponseHopLimit, old.HttpPutResponseHopLimit, new(int32(1))),
		InstanceMetadataTags:    cmp.Or(in.InstanceMetadataTags, old.InstanceMetadataTags, "disabled"),
	}
	if hops := *result.HttpPutResponseHopLimit; hops < 1 || hops > 64 {
		return old, fail("InvalidParameterValue", "HttpPutResponseHopLimit must be between 1 and 64")
	}
	if result.InstanceMetadataTags == "enabled" && slices.ContainsFunc(sortedKeys(tags), func(key string) bool { return strings.ContainsAny(key, "/ ") }) {
		return old, fail("InvalidParameterValue", "Tag keys cannot contain / or spaces while tags are in the instance's metadata")
	}
	return result, nil
}
