package sandbox

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/service/ec2"

	"example.com/ballast/v3/test/fakeaws"
)

// userVPC is a network that the user brings: a public and a private subnet in one zone, each with a way out.
type userVPC struct{ id, public, private string }

func buildVPC(ctx context.Context, api *ec2.Client) (v userVPC, _ error) {
	vpc, err := api.CreateVpc(ctx, &ec2.CreateVpcInput{CidrBlock: new("10.9.0.0/16")})
	if err != nil {
		return v, err
	}
	v.id = *vpc.Vpc.VpcId
	gateway, err := api.CreateInternetGateway(ctx, &ec2.CreateInternetGatewayInput{})
	if err != nil {
		return v, err
	}
	gatewayID := gateway.InternetGateway.InternetGatewayId
	if _, err := api.AttachInternetGateway(ctx, &ec2.AttachInternetGatewayInput{InternetGatewayId: gatewayID, VpcId: &v.id}); err != nil {
		return v, err
	}
	if v.public, err = v.addSubnet(ctx, api, "10.9.0.0/24", &ec2.CreateRouteInput{GatewayId: gatewayID}); err != nil {
		return v, err
	}
	address, err := api.AllocateAddress(ctx, &ec2.AllocateAddressInput{})
	if err != nil {
		return v, err
	}
	nat, err := api.CreateNatGateway(ctx, &ec2.CreateNatGatewayInput{SubnetId: &v.public, AllocationId: address.AllocationId})
	if err != nil {
		return v, err
	}
	v.private, err = v.addSubnet(ctx, api, "10.9.1.0/24", &ec2.CreateRouteInput{NatGatewayId: nat.NatGateway.NatGatewayId})
	return v, err
}

// addSubnet gives a new subnet a route table of its own, whose default route has the target of wayOut.
func (v userVPC) addSubnet(ctx context.Context, api *ec2.Client, cidr string, wayOut *ec2.CreateRouteInput) (id string, _ error) {
	subnet, err := api.CreateSubnet(ctx, &ec2.CreateSubnetInput{VpcId: &v.id, AvailabilityZone: new(fakeaws.DefaultRegion + "a"), CidrBlock: &cidr})
	if err != nil {
		return "", err
	}
	table, err := api.CreateRouteTable(ctx, &ec2.CreateRouteTableInput{VpcId: &v.id})
	if err != nil {
		return "", err
	}
	wayOut.RouteTableId, wayOut.DestinationCidrBlock = table.RouteTable.RouteTableId, new("0.0.0.0/0")
	if _, err := api.CreateRoute(ctx, wayOut); err != nil {
		return "", err
	}
	_, err = api.AssociateRouteTable(ctx, &ec2.AssociateRouteTableInput{RouteTableId: wayOut.RouteTableId, SubnetId: subnet.Subnet.SubnetId})
	return *subnet.Subnet.SubnetId, err
}
