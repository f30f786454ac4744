package cloud

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

// SpotRequests lists the region's spot requests whose status has one of the codes. It always asks AWS.
func (r Reader) SpotRequests(ctx context.Context, codes ...string) ([]ec2types.SpotInstanceRequest, error) {
	if r.clients.Spots == nil {
		return nil, errNoClient
	}
	pages := ec2.NewDescribeSpotInstanceRequestsPaginator(r.clients.Spots, &ec2.DescribeSpotInstanceRequestsInput{
		Filters: exactly("status-code", codes...), MaxResults: aws.Int32(ec2PageSize),
	})
	return allPages(ctx, pages, func(page *ec2.DescribeSpotInstanceRequestsOutput) []ec2types.SpotInstanceRequest {
		return page.SpotInstanceRequests
	})
}

// InstancesWithEvents lists the region's running instances that have a scheduled event with one of the codes. It always asks AWS.
func (r Reader) InstancesWithEvents(ctx context.Context, codes ...string) ([]ec2types.InstanceStatus, error) {
	if r.clients.Boots == nil {
		return nil, errNoClient
	}
	pages := ec2.NewDescribeInstanceStatusPaginator(r.clients.Boots, &ec2.DescribeInstanceStatusInput{
		Filters: exactly("event.code", codes...), MaxResults: aws.Int32(ec2PageSize),
	})
	return allPages(ctx, pages, func(page *ec2.DescribeInstanceStatusOutput) []ec2types.InstanceStatus { return page.InstanceStatuses })
}
