package cloud

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	asgtypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"example.com/ballast/v3/internal/lists"
	"example.com/ballast/v3/pkg/naming"
)

const (
	groupsPerPage    = 100
	templatesPerPage = 200
)

// AutoScalingGroups returns those of the named groups that exist, with their instances.
func (r Reader) AutoScalingGroups(ctx context.Context, names []string) ([]asgtypes.AutoScalingGroup, error) {
	if !r.shared {
		return r.readGroups(ctx, names)
	}
	all, err := cached(r, "Auto Scaling groups", forPoolPeriod, func() ([]asgtypes.AutoScalingGroup, error) { return r.readGroups(ctx, nil) })
	return lists.Filter(all, func(g asgtypes.AutoScalingGroup) bool {
		return slices.Contains(names, aws.ToString(g.AutoScalingGroupName))
	}), err
}

func (r Reader) readGroups(ctx context.Context, names []string) ([]asgtypes.AutoScalingGroup, error) {
	input := &autoscaling.DescribeAutoScalingGroupsInput{AutoScalingGroupNames: names, MaxRecords: aws.Int32(groupsPerPage)}
	return allPages(ctx, autoscaling.NewDescribeAutoScalingGroupsPaginator(r.clients.AutoScaling, input),
		func(page *autoscaling.DescribeAutoScalingGroupsOutput) []asgtypes.AutoScalingGroup {
			return page.AutoScalingGroups
		})
}

// FromGroupTags converts an Auto Scaling group's tags.
func FromGroupTags(list []asgtypes.TagDescription) naming.Tags {
	return keyValues(list, func(tag asgtypes.TagDescription) (key, value *string) { return tag.Key, tag.Value })
}

// GroupSubnets returns the ids of a group's subnets, in order.
func GroupSubnets(g asgtypes.AutoScalingGroup) []string {
	return lists.SortedSet(strings.FieldsFunc(aws.ToString(g.VPCZoneIdentifier), func(c rune) bool { return c == ',' || c == ' ' }))
}

// LaunchesFrom reports whether a group names a launch template, directly or in its mixed policy.
func LaunchesFrom(g asgtypes.AutoScalingGroup, templateID string) bool {
	sources := []*asgtypes.LaunchTemplateSpecification{g.LaunchTemplate}
	if mixed := g.MixedInstancesPolicy; mixed != nil && mixed.LaunchTemplate != nil {
		sources = append(sources, mixed.LaunchTemplate.LaunchTemplateSpecification)
		for _, override := range mixed.LaunchTemplate.Overrides {
			sources = append(sources, override.LaunchTemplateSpecification)
		}
	}
	return slices.ContainsFunc(sources, func(s *asgtypes.LaunchTemplateSpecification) bool {
		return s != nil && aws.ToString(s.LaunchTemplateId) == templateID
	})
}

// WhileGroup is true while a group exists and is unchanged.
func WhileGroup(name string, unchanged func(asgtypes.AutoScalingGroup) bool) Probe {
	return whileListed("changing Auto Scaling groups", func(r Reader, ctx context.Context) ([]asgtypes.AutoScalingGroup, error) {
		return r.readGroups(ctx, nil)
	}, func(g asgtypes.AutoScalingGroup) bool {
		return aws.ToString(g.AutoScalingGroupName) == name && unchanged(g)
	})
}

// LifecycleHooks lists a group's hooks.
func (r Reader) LifecycleHooks(ctx context.Context, group string) ([]asgtypes.LifecycleHook, error) {
	return cached(r, "hooks of "+group, forManyPeriods, func() ([]asgtypes.LifecycleHook, error) {
		out, err := r.clients.AutoScaling.DescribeLifecycleHooks(ctx, &autoscaling.DescribeLifecycleHooksInput{AutoScalingGroupName: &group})
		if err != nil {
			return nil, err
		}
		return out.LifecycleHooks, nil
	})
}

// LastRefresh returns a group's newest instance refresh, or nil.
func (r Reader) LastRefresh(ctx context.Context, group string) (*asgtypes.InstanceRefresh, error) {
	return cached(r, "refresh of "+group, forManyPeriods, func() (*asgtypes.InstanceRefresh, error) {
		input := &autoscaling.DescribeInstanceRefreshesInput{AutoScalingGroupName: &group, MaxRecords: aws.Int32(1)}
		return firstItem(ctx, autoscaling.NewDescribeInstanceRefreshesPaginator(r.clients.AutoScaling, input),
			func(page *autoscaling.DescribeInstanceRefreshesOutput) []asgtypes.InstanceRefresh {
				return page.InstanceRefreshes
			})
	})
}

// LastActivity returns a group's newest scaling activity, or nil.
func (r Reader) LastActivity(ctx context.Context, group string) (*asgtypes.Activity, error) {
	input := &autoscaling.DescribeScalingActivitiesInput{AutoScalingGroupName: &group, MaxRecords: aws.Int32(1)}
	return firstItem(ctx, autoscaling.NewDescribeScalingActivitiesPaginator(r.clients.AutoScaling, input),
		func(page *autoscaling.DescribeScalingActivitiesOutput) []asgtypes.Activity { return page.Activities })
}

// LaunchTemplates returns those of the named templates that exist.
func (r Reader) LaunchTemplates(ctx context.Context, names []string) ([]ec2types.LaunchTemplate, error) {
	if !r.shared {
		return r.readTemplates(ctx, exactly("launch-template-name", names...))
	}
	all, err := cached(r, "launch templates", forPoolPeriod, func() ([]ec2types.LaunchTemplate, error) { return r.readTemplates(ctx, nil) })
	return lists.Filter(all, func(t ec2types.LaunchTemplate) bool {
		return slices.Contains(names, aws.ToString(t.LaunchTemplateName))
	}), err
}

func (r Reader) readTemplates(ctx context.Context, filters []ec2types.Filter) ([]ec2types.LaunchTemplate, error) {
	input := &ec2.DescribeLaunchTemplatesInput{Filters: filters, MaxResults: aws.Int32(templatesPerPage)}
	return allPages(ctx, ec2.NewDescribeLaunchTemplatesPaginator(r.clients.EC2, input),
		func(page *ec2.DescribeLaunchTemplatesOutput) []ec2types.LaunchTemplate { return page.LaunchTemplates })
}

// TemplateVersion is a launch template's version without its data, which contains a join token.
type TemplateVersion struct {
	Number      int64
	Description string
	Created     time.Time
	Default     bool
}

// TemplateVersions lists a launch template's versions, the newest first.
func (r Reader) TemplateVersions(ctx context.Context, id string) ([]TemplateVersion, error) {
	return cached(r, "versions of "+id, forManyPeriods, func() ([]TemplateVersion, error) {
		pages := ec2.NewDescribeLaunchTemplateVersionsPaginator(r.clients.EC2, &ec2.DescribeLaunchTemplateVersionsInput{LaunchTemplateId: &id, MaxResults: aws.Int32(templatesPerPage)})
		all, err := allPages(ctx, pages, func(page *ec2.DescribeLaunchTemplateVersionsOutput) (versions []TemplateVersion) {
			for _, v := range page.LaunchTemplateVersions {
				versions = append(versions, TemplateVersion{aws.ToInt64(v.VersionNumber), aws.ToString(v.VersionDescription), aws.ToTime(v.CreateTime), aws.ToBool(v.DefaultVersion)})
			}
			return versions
		})
		slices.SortFunc(all, func(a, b TemplateVersion) int { return cmp.Compare(b.Number, a.Number) })
		return all, err
	})
}
