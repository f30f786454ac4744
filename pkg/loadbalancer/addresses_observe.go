package loadbalancer

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	elbv2types "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/internal/lists"
	"example.com/ballast/v3/pkg/cloud"
)

// fixedAddresses contains at most one address a zone, in canonical form.
type fixedAddresses []infrav1.FixedAddress

func newFixedAddresses(stated []infrav1.FixedAddress) (addresses fixedAddresses) {
	for _, a := range stated {
		if a = a.Canonical(); addresses.in(a.AvailabilityZone).Address() == "" {
			addresses = append(addresses, a)
		}
	}
	return addresses
}

func (f fixedAddresses) in(zone string) infrav1.FixedAddress {
	if i := slices.IndexFunc(f, func(a infrav1.FixedAddress) bool { return a.AvailabilityZone == zone }); i >= 0 {
		return f[i]
	}
	return infrav1.FixedAddress{}
}

func observedAddresses(b elbv2types.LoadBalancer) (addresses fixedAddresses) {
	for _, zone := range b.AvailabilityZones {
		for _, shown := range zone.LoadBalancerAddresses {
			a := infrav1.FixedAddress{AvailabilityZone: aws.ToString(zone.ZoneName), AllocationID: aws.ToString(shown.AllocationId)}
			if b.Scheme == elbv2types.LoadBalancerSchemeEnumInternal {
				a.PrivateIPv4Address = aws.ToString(shown.PrivateIPv4Address)
			}
			if a.Address() != "" {
				addresses = append(addresses, a)
			}
		}
	}
	return addresses
}

// readAddresses finds out what uses the wanted addresses. It makes no call once the load balancer shows them all.
func (o *Observed) readAddresses(ctx context.Context, reader cloud.Reader, d Desired) (err error) {
	var allocations, private, addressUsers []string
	for _, a := range d.addresses {
		switch {
		case o.balancer != nil && slices.Contains(o.balancer.addresses, a):
		case a.AllocationID != "":
			allocations = append(allocations, a.AllocationID)
		case d.Network.VPCID != "":
			private = append(private, a.PrivateIPv4Address)
		}
	}
	if len(allocations) > 0 {
		if o.elasticIPs, err = reader.AddressesByID(ctx, allocations); err != nil {
			return err
		}
	}
	for _, eip := range o.elasticIPs {
		if eip.NetworkInterfaceId != nil {
			addressUsers = append(addressUsers, *eip.NetworkInterfaceId)
		}
	}
	// A load balancer's scheme allows one kind of address only.
	if len(addressUsers) > 0 {
		o.addressUsers, err = reader.Interfaces(ctx, cloud.WithInterfaceID(addressUsers...))
	} else if len(private) > 0 {
		o.addressUsers, err = reader.Interfaces(ctx, cloud.WithPrivateIP(private...))
	}
	return err
}

func (o *Observed) elasticIP(id string) *ec2types.Address {
	return lists.First(o.elasticIPs, func(eip ec2types.Address) bool { return aws.ToString(eip.AllocationId) == id })
}

// interfaceWith returns the network interface that has an address, or nil.
func (o *Observed) interfaceWith(a infrav1.FixedAddress, vpcID string) *ec2types.NetworkInterface {
	eip := o.elasticIP(a.AllocationID)
	return lists.First(o.addressUsers, func(eni ec2types.NetworkInterface) bool {
		if a.AllocationID != "" {
			return eip != nil && aws.ToString(eip.NetworkInterfaceId) == aws.ToString(eni.NetworkInterfaceId)
		}
		return aws.ToString(eni.VpcId) == vpcID && (aws.ToString(eni.PrivateIpAddress) == a.PrivateIPv4Address ||
			slices.ContainsFunc(eni.PrivateIpAddresses, func(other ec2types.NetworkInterfacePrivateIpAddress) bool {
				return aws.ToString(other.PrivateIpAddress) == a.PrivateIPv4Address
			}))
	})
}
