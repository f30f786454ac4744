package fakeaws

import (
	"cmp"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

// vpcEndpoint is a gateway endpoint, whose routes do not show in the route tables, or an interface endpoint.
type vpcEndpoint struct {
	meta
	service    string
	tables     []string
	kind       types.VpcEndpointType
	interfaces []*networkInterface
}

func (e ec2API) showEndpoint(p *vpcEndpoint) types.VpcEndpoint {
	return types.VpcEndpoint{
		VpcEndpointId: &p.id, VpcId: &p.vpcID, ServiceName: &p.service, OwnerId: &e.account, Tags: p.ec2Tags(),
		NetworkInterfaceIds: idsOf(p.interfaces), VpcEndpointType: p.kind, State: "available", // In lower case, despite the SDK's enum.
		RouteTableIds: slices.DeleteFunc(slices.Clone(p.tables), func(id string) bool { return e.routeTables.items[id] == nil }),
	}
}

// routeThrough adds route tables, each of which can have one endpoint for a service.
func (e ec2API) routeThrough(p *vpcEndpoint, tables []string) error {
	for _, id := range tables {
		if _, err := e.routeTables.get(e.request, &id); err != nil {
			return err
		}
		for _, other := range e.endpoints.inVPC(p.vpcID) {
			if other != p && other.service == p.service && slices.Contains(other.tables, id) {
				return fail("RouteAlreadyExists", "Route table %s already has a route for %s", id, p.service)
			}
		}
	}
	p.tables = unique(append(p.tables, tables...))
	return nil
}

func (e ec2API) CreateVpcEndpoint(in *ec2.CreateVpcEndpointInput) (*ec2.CreateVpcEndpointOutput, error) {
	kind := cmp.Or(in.VpcEndpointType, types.VpcEndpointTypeGateway)
	if kind != types.VpcEndpointTypeGateway && kind != types.VpcEndpointTypeInterface {
		return nil, unmodelled("other than gateway and interface endpoints")
	}
	p, err := once(e.request, in.ClientToken, in, func() (*vpcEndpoint, error) {
		_, vpcErr := e.vpcs.get(e.request, in.VpcId)
		tags, tagErr := creationTags(in.TagSpecifications, types.ResourceTypeVpcEndpoint)
		p := &vpcEndpoint{meta: meta{vpcID: aws.ToString(in.VpcId), tags: tags}, service: aws.ToString(in.ServiceName), kind: kind}
		if err := cmp.Or(vpcErr, tagErr, e.routeThrough(p, in.RouteTableIds)); err != nil {
			return nil, err
		}
		for _, subnet := range in.SubnetIds {
			n, err := e.planInterface(&ec2.CreateNetworkInterfaceInput{SubnetId: &subnet, Groups: in.SecurityGroupIds})
			if err != nil {
				return nil, err
			}
			p.interfaces = append(p.interfaces, n)
		}
		e.endpoints.add(e.request, p)
		for _, n := range p.interfaces {
			n.description, n.interfaceType, n.requester = "VPC Endpoint Interface "+p.id, types.NetworkInterfaceTypeVpcEndpoint, "vpce"
			e.addInterface(n)
		}
		return p, nil
	})
	if err != nil {
		return nil, err
	}
	return &ec2.CreateVpcEndpointOutput{VpcEndpoint: new(e.showEndpoint(p))}, nil
}

func (e ec2API) DescribeVpcEndpoints(in *ec2.DescribeVpcEndpointsInput) (*ec2.DescribeVpcEndpointsOutput, error) {
	found, next, err := describe(e.request, e.endpoints, fields[*vpcEndpoint]{
		"vpc-endpoint-id": ownID[*vpcEndpoint], "vpc-id": ownVPC[*vpcEndpoint],
		"service-name": func(p *vpcEndpoint) []string { return one(p.service) },
	}, selection{in.VpcEndpointIds, in.Filters, in.MaxResults, in.NextToken})
	return &ec2.DescribeVpcEndpointsOutput{VpcEndpoints: convert(found, e.showEndpoint), NextToken: next}, err
}

func (e ec2API) ModifyVpcEndpoint(in *ec2.ModifyVpcEndpointInput) (*ec2.ModifyVpcEndpointOutput, error) {
	p, err := e.endpoints.get(e.request, in.VpcEndpointId)
	if err != nil {
		return nil, err
	}
	if err := e.routeThrough(p, in.AddRouteTableIds); err != nil {
		return nil, err
	}
	p.tables = slices.DeleteFunc(p.tables, func(id string) bool { return slices.Contains(in.RemoveRouteTableIds, id) })
	return &ec2.ModifyVpcEndpointOutput{Return: new(true)}, nil
}

// DeleteVpcEndpoints succeeds as a call, and lists the endpoints for which it failed.
func (e ec2API) DeleteVpcEndpoints(in *ec2.DeleteVpcEndpointsInput) (*ec2.DeleteVpcEndpointsOutput, error) {
	out := &ec2.DeleteVpcEndpointsOutput{}
	for _, id := range in.VpcEndpointIds {
		if p := e.endpoints.items[id]; p != nil {
			for _, n := range p.interfaces {
				e.removeInterface(n)
			}
			e.endpoints.remove(p)
			continue
		}
		out.Unsuccessful = append(out.Unsuccessful, types.UnsuccessfulItem{
			ResourceId: &id, Error: &types.UnsuccessfulItemError{Code: new("InvalidVpcEndpoint.NotFound"), Message: new("The endpoint does not exist")},
		})
	}
	return out, nil
}
