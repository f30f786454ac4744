package cloud

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"example.com/ballast/v3/pkg/naming"
)

// WithInstanceID selects instances by id.
func WithInstanceID(ids ...string) Where { return Where{"instance-id", ids} }

// WithInterfaceID selects network interfaces by id.
func WithInterfaceID(ids ...string) Where { return Where{"network-interface-id", ids} }

// WithTag selects what has a tag.
func WithTag(key, value string) Where { return Where{"tag:" + key, []string{value}} }

// Instances lists the instances that meet every condition, those terminated in the last hour included.
func (r Reader) Instances(ctx context.Context, where ...Where) ([]ec2types.Instance, error) {
	return listing[ec2types.Instance]{
		kind:  "instances",
		scope: exactly("tag-key", naming.RoleTag), // an account may have many that belong to no cluster
		read: func(filters []ec2types.Filter, pageSize *int32) ([]ec2types.Instance, error) {
			pages := ec2.NewDescribeInstancesPaginator(r.clients.EC2, &ec2.DescribeInstancesInput{Filters: filters, MaxResults: pageSize})
			return allPages(ctx, pages, func(page *ec2.DescribeInstancesOutput) (instances []ec2types.Instance) {
				for _, reservation := range page.Reservations {
					instances = append(instances, reservation.Instances...)
				}
				return instances
			})
		},
		properties: func(item ec2types.Instance) ([]ec2types.Tag, []Where) {
			return item.Tags, []Where{WithInstanceID(aws.ToString(item.InstanceId))}
		},
	}.find(r, where...)
}

// EC2Tags returns the tags of EC2 resources of any kind, by id. The view does not cache them, so it always asks AWS.
func (r Reader) EC2Tags(ctx context.Context, ids []string) (map[string]naming.Tags, error) {
	byID := map[string]naming.Tags{}
	for batch := range slices.Chunk(ids, MaxFilterValues) {
		pages := ec2.NewDescribeTagsPaginator(r.clients.EC2, &ec2.DescribeTagsInput{Filters: exactly("resource-id", batch...), MaxResults: new(int32(1000))})
		tags, err := allPages(ctx, pages, func(page *ec2.DescribeTagsOutput) []ec2types.TagDescription { return page.Tags })
		if err != nil {
			return nil, err
		}
		for _, tag := range tags {
			id := aws.ToString(tag.ResourceId)
			byID[id] = byID[id].With(naming.Tags{aws.ToString(tag.Key): aws.ToString(tag.Value)})
		}
	}
	return byID, nil
}

// InstanceType describes one type of instance.
func (r Reader) InstanceType(ctx context.Context, name string) (*ec2types.InstanceTypeInfo, error) {
	return cached(r, "instance type "+name, forManyPeriods, func() (*ec2types.InstanceTypeInfo, error) {
		out, err := r.clients.EC2.DescribeInstanceTypes(ctx, &ec2.DescribeInstanceTypesInput{InstanceTypes: []ec2types.InstanceType{ec2types.InstanceType(name)}})
		if err != nil || len(out.InstanceTypes) == 0 {
			return nil, err
		}
		return &out.InstanceTypes[0], nil
	})
}

// Image returns the image with that id, or nil.
func (r Reader) Image(ctx context.Context, id string) (*ec2types.Image, error) {
	return cached(r, "image "+id, forManyPeriods, func() (*ec2types.Image, error) {
		out, err := r.clients.EC2.DescribeImages(ctx, &ec2.DescribeImagesInput{ImageIds: []string{id}})
		if err != nil || len(out.Images) == 0 {
			return nil, unlessNotFound(err)
		}
		return &out.Images[0], nil
	})
}

// Images lists an owner's available HVM images whose name matches a pattern with wildcards, deprecated ones included.
func (r Reader) Images(ctx context.Context, owner, namePattern string, architecture ec2types.ArchitectureType) ([]ec2types.Image, error) {
	return cached(r, "images "+owner+namePattern+string(architecture), forSyncPeriod, func() ([]ec2types.Image, error) {
		pages := ec2.NewDescribeImagesPaginator(r.clients.EC2, &ec2.DescribeImagesInput{Owners: []string{owner}, IncludeDeprecated: new(true), Filters: []ec2types.Filter{
			{Name: new("name"), Values: []string{namePattern}},
			{Name: new("architecture"), Values: []string{string(architecture)}},
			{Name: new("state"), Values: []string{"available"}},
			{Name: new("virtualization-type"), Values: []string{"hvm"}},
		}})
		return allPages(ctx, pages, func(page *ec2.DescribeImagesOutput) []ec2types.Image { return page.Images })
	})
}

// SubnetsMatching lists the subnets that the user's own filters select.
func (r Reader) SubnetsMatching(ctx context.Context, filters []ec2types.Filter) ([]ec2types.Subnet, error) {
	return cached(r, "subnets "+filterKey(filters), forManyPeriods, func() ([]ec2types.Subnet, error) {
		pages := ec2.NewDescribeSubnetsPaginator(r.clients.EC2, &ec2.DescribeSubnetsInput{Filters: filters})
		return allPages(ctx, pages, func(page *ec2.DescribeSubnetsOutput) []ec2types.Subnet { return page.Subnets })
	})
}

// SecurityGroupsMatching lists the security groups that the user's own filters select.
func (r Reader) SecurityGroupsMatching(ctx context.Context, filters []ec2types.Filter) ([]ec2types.SecurityGroup, error) {
	return cached(r, "security groups "+filterKey(filters), forManyPeriods, func() ([]ec2types.SecurityGroup, error) {
		pages := ec2.NewDescribeSecurityGroupsPaginator(r.clients.EC2, &ec2.DescribeSecurityGroupsInput{Filters: filters})
		return allPages(ctx, pages, func(page *ec2.DescribeSecurityGroupsOutput) []ec2types.SecurityGroup {
			return page.SecurityGroups
		})
	})
}

func filterKey(filters []ec2types.Filter) string {
	key, _ := json.Marshal(filters) // strings always encode
	return string(key)
}
