package autoscaling

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	asgtypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"k8s.io/utils/ptr"

	expv1 "example.com/ballast/v3/exp/api/v1beta2"
	"example.com/ballast/v3/internal/lists"
	"example.com/ballast/v3/pkg/cloud"
)

// launchSource returns one of the two ways in which a group names its template.
func (p *planner) launchSource() (*asgtypes.LaunchTemplateSpecification, *asgtypes.MixedInstancesPolicy) {
	template := &asgtypes.LaunchTemplateSpecification{LaunchTemplateId: new(p.o.templateID()), Version: new(latestVersion)}
	spec := p.d.Spec.MixedInstancesPolicy
	if spec == nil {
		return template, nil
	}
	share := ptr.Deref(spec.InstancesDistribution, expv1.InstancesDistribution{})
	policy := &asgtypes.MixedInstancesPolicy{
		// AWS keeps the overrides that it has unless it gets a list, if only an empty one.
		LaunchTemplate: &asgtypes.LaunchTemplate{LaunchTemplateSpecification: template, Overrides: []asgtypes.LaunchTemplateOverrides{}},
		InstancesDistribution: withDefaults(&asgtypes.InstancesDistribution{
			OnDemandAllocationStrategy: cloud.Optional(string(share.OnDemandAllocationStrategy)), SpotAllocationStrategy: cloud.Optional(string(share.SpotAllocationStrategy)),
			OnDemandBaseCapacity: share.OnDemandBaseCapacity, OnDemandPercentageAboveBaseCapacity: share.OnDemandPercentageAboveBaseCapacity,
		}),
	}
	for i, override := range spec.Overrides {
		if !slices.Contains(spec.Overrides[:i], override) {
			policy.LaunchTemplate.Overrides = append(policy.LaunchTemplate.Overrides, asgtypes.LaunchTemplateOverrides{InstanceType: &override.InstanceType})
		}
	}
	return nil, policy
}

func withDefaults(stated *asgtypes.InstancesDistribution) *asgtypes.InstancesDistribution {
	share := ptr.Deref(stated, asgtypes.InstancesDistribution{})
	return &asgtypes.InstancesDistribution{
		OnDemandAllocationStrategy:          cmp.Or(share.OnDemandAllocationStrategy, new(string(expv1.OnDemandPrioritized))),
		SpotAllocationStrategy:              cmp.Or(share.SpotAllocationStrategy, new(string(expv1.SpotLowestPrice))),
		OnDemandBaseCapacity:                cmp.Or(share.OnDemandBaseCapacity, aws.Int32(0)),
		OnDemandPercentageAboveBaseCapacity: cmp.Or(share.OnDemandPercentageAboveBaseCapacity, aws.Int32(100)),
	}
}

// source is all that the spec decides of what a group launches from, in a form that can be compared.
type source struct {
	templateID, version string
	// instanceTypes and distribution are set only for a mixed instances policy.
	instanceTypes []string
	distribution  *asgtypes.InstancesDistribution
}

func newSource(template *asgtypes.LaunchTemplateSpecification, mixed *asgtypes.MixedInstancesPolicy) (s source) {
	if mixed != nil && mixed.LaunchTemplate != nil {
		template, s.distribution = mixed.LaunchTemplate.LaunchTemplateSpecification, withDefaults(mixed.InstancesDistribution)
		s.instanceTypes = lists.Map(mixed.LaunchTemplate.Overrides, func(o asgtypes.LaunchTemplateOverrides) string { return aws.ToString(o.InstanceType) })
	}
	if template != nil {
		s.templateID, s.version = aws.ToString(template.LaunchTemplateId), aws.ToString(template.Version)
	}
	return s
}

func (s source) String() string {
	text := "launch from " + s.templateID + " " + s.version
	if share := s.distribution; share != nil {
		text += fmt.Sprintf(" as %v, with %d and then %d%% on demand (%s) and the rest spot (%s)", s.instanceTypes,
			*share.OnDemandBaseCapacity, *share.OnDemandPercentageAboveBaseCapacity, *share.OnDemandAllocationStrategy, *share.SpotAllocationStrategy)
	}
	return text
}

// followsTemplate reports whether the group launches from what the spec asks for.
func (p *planner) followsTemplate() bool {
	return reflect.DeepEqual(newSource(p.launchSource()), newSource(p.o.group.LaunchTemplate, p.o.group.MixedInstancesPolicy))
}
