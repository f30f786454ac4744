package cloud

import (
	"github.com/aws/aws-sdk-go-v2/aws"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	elbtypes "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing/types"
	elbv2types "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"example.com/ballast/v3/internal/lists"
	"example.com/ballast/v3/pkg/naming"
)

// FromEC2Tags reads EC2's form of tags.
func FromEC2Tags(list []ec2types.Tag) naming.Tags {
	return keyValues(list, func(tag ec2types.Tag) (key, value *string) { return tag.Key, tag.Value })
}

// EC2Tags returns tags in EC2's form.
func EC2Tags(tags naming.Tags) []ec2types.Tag {
	return TagList(tags, func(key, value *string) ec2types.Tag { return ec2types.Tag{Key: key, Value: value} })
}

// EC2TagsOnCreate returns the specifications that tag new resources in the call that makes them.
func EC2TagsOnCreate(tags naming.Tags, kinds ...ec2types.ResourceType) []ec2types.TagSpecification {
	return lists.Map(kinds, func(kind ec2types.ResourceType) ec2types.TagSpecification {
		return ec2types.TagSpecification{ResourceType: kind, Tags: EC2Tags(tags)}
	})
}

// ELBv2Tags returns tags in ELBv2's form.
func ELBv2Tags(tags naming.Tags) []elbv2types.Tag {
	return TagList(tags, func(key, value *string) elbv2types.Tag { return elbv2types.Tag{Key: key, Value: value} })
}

// ClassicTagList returns tags in the form of classic load balancers, or nil if there are none.
func ClassicTagList(tags naming.Tags) []elbtypes.Tag {
	return lists.Map(tags.Keys(), func(key string) elbtypes.Tag { return elbtypes.Tag{Key: &key, Value: new(tags[key])} })
}

// TagList returns tags in a service's own type. They are sorted, so that a repeated call is the same call.
func TagList[T any](tags naming.Tags, build func(key, value *string) T) []T {
	list := make([]T, 0, len(tags))
	for _, key := range tags.Keys() {
		list = append(list, build(new(key), new(tags[key])))
	}
	return list
}

// keyValues reads tags or attributes in a service's own type.
func keyValues[T any](list []T, split func(T) (key, value *string)) map[string]string {
	pairs := make(map[string]string, len(list))
	for _, item := range list {
		key, value := split(item)
		pairs[aws.ToString(key)] = aws.ToString(value)
	}
	return pairs
}
