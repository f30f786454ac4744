package autoscaling

import (
	"context"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	asgtypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/naming"
	"example.com/ballast/v3/pkg/network"
)

// poolResources are the groups and launch templates under a pool's names.
type poolResources struct {
	groups    []asgtypes.AutoScalingGroup
	templates []ec2types.LaunchTemplate
	// free are the names under which no one else has either.
	free []string
	// disowned is the name of the group in spec.providerID, if that is not ours.
	disowned string
	// objects are the bootstrap data by bucket, and are read only for a teardown.
	objects map[string][]cloud.ObjectVersion
}

// names puts the one on record first, so that a read that lags cannot lead to a duplicate under the other.
func (d Desired) names() []string {
	names := d.Owner.PoolNames(d.Name)
	if d.hasAnothersSecondName() {
		return names[len(names)-1:]
	}
	if d.SecondName || d.recordedName() == names[len(names)-1] {
		slices.Reverse(names)
	}
	return names
}

// hasAnothersSecondName is true of a pool that is named as another of the cluster's would name its group. Tags do not
// tell two pools of one cluster apart.
func (d Desired) hasAnothersSecondName() bool {
	end := strings.LastIndex(d.Name, "-")
	return end > 0 && slices.Contains(d.Owner.PoolNames(d.Name[:end]), d.Name)
}

func (d Desired) recordedName() string {
	name, _ := naming.PoolGroupName(d.Spec.ProviderID)
	return name
}

func readPoolResources(ctx context.Context, reader cloud.Reader, d Desired) (poolResources, error) {
	names := d.names()
	groups, err := reader.AutoScalingGroups(ctx, names)
	if err != nil {
		return poolResources{}, err
	}
	templates, err := reader.LaunchTemplates(ctx, names)
	if err != nil {
		return poolResources{}, err
	}
	var found poolResources
	for _, name := range names {
		g := slices.IndexFunc(groups, func(g asgtypes.AutoScalingGroup) bool { return aws.ToString(g.AutoScalingGroupName) == name })
		t := slices.IndexFunc(templates, func(t ec2types.LaunchTemplate) bool { return aws.ToString(t.LaunchTemplateName) == name })
		var ownGroup bool
		if g >= 0 {
			if ownGroup, err = d.ownsGroup(ctx, reader, groups[g]); err != nil {
				return poolResources{}, err
			}
		}
		ownTemplate := t >= 0 && d.ownsTemplate(templates[t], ownGroup || g < 0 && name == d.recordedName())
		if ownGroup {
			found.groups = append(found.groups, groups[g])
		} else if g >= 0 && aws.ToString(groups[g].AutoScalingGroupARN) == d.Spec.ProviderID {
			found.disowned = name
		}
		if ownTemplate {
			found.templates = append(found.templates, templates[t])
		}
		if (g < 0 || ownGroup) && (t < 0 || ownTemplate) {
			found.free = append(found.free, name)
		}
	}
	return found, nil
}

// ownsGroup claims one of CAPA's only if it is in the cluster's VPC, and either the cluster owns that or the spec has its ARN.
func (d Desired) ownsGroup(ctx context.Context, reader cloud.Reader, g asgtypes.AutoScalingGroup) (bool, error) {
	if claim := d.Owner.Claim(cloud.FromGroupTags(g.Tags)); claim != naming.Unclaimed {
		return claim == naming.Ours, nil
	}
	used, named := cloud.GroupSubnets(g), aws.ToString(g.AutoScalingGroupARN) == d.Spec.ProviderID
	if slices.ContainsFunc(d.Network.Subnets, func(s network.Subnet) bool { return slices.Contains(used, s.ID) }) {
		return named || d.Network.Managed, nil
	}
	if !named || d.Network.VPCID == "" {
		return named, nil
	}
	subnets, err := reader.Subnets(ctx, cloud.InVPC(d.Network.VPCID))
	return slices.ContainsFunc(subnets, func(s ec2types.Subnet) bool { return slices.Contains(used, aws.ToString(s.SubnetId)) }), err
}

func (d Desired) ownsTemplate(t ec2types.LaunchTemplate, specLeadsToIt bool) bool {
	claim := d.Owner.Claim(cloud.FromEC2Tags(t.Tags))
	return claim == naming.Ours || claim == naming.Unclaimed && specLeadsToIt
}
