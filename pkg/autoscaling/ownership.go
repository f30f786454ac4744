package autoscaling

import (
	"context"
	"slices"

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
	// objects are the bootstrap data in the bucket, and are read only for a teardown.
	objects []cloud.ObjectVersion
}

// names puts the one on record first, so that a read that lags cannot lead to a duplicate under the other.
func (d Desired) names() []string {
	names := d.Owner.PoolNames(d.Name)
	if d.SecondName || d.recordedName() == names[len(names)-1] {
		slices.Reverse(names)
	}
	return names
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
	var found poolResources
	for _, name := range names {
		g := slices.IndexFunc(groups, func(g asgtypes.AutoScalingGroup) bool { return aws.ToString(g.AutoScalingGroupName) == name })
		t := slices.IndexFunc(templates, func(t ec2types.LaunchTemplate) bool { return aws.ToString(t.LaunchTemplateName) == name })
		ownGroup := g >= 0 && d.ownsGroup(groups[g])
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
	return found, err
}

// ownsGroup claims one of CAPA's only if the spec identifies it: by its ARN, or by the cluster's own VPC.
func (d Desired) ownsGroup(g asgtypes.AutoScalingGroup) bool {
	claim := d.Owner.Claim(cloud.FromGroupTags(g.Tags))
	inOwnVPC := d.Network.Managed && slices.ContainsFunc(d.Network.Subnets, func(s network.Subnet) bool { return slices.Contains(cloud.GroupSubnets(g), s.ID) })
	return claim == naming.Ours || claim == naming.Unclaimed && (aws.ToString(g.AutoScalingGroupARN) == d.Spec.ProviderID || inOwnVPC)
}

func (d Desired) ownsTemplate(t ec2types.LaunchTemplate, specLeadsToIt bool) bool {
	claim := d.Owner.Claim(cloud.FromEC2Tags(t.Tags))
	return claim == naming.Ours || claim == naming.Unclaimed && specLeadsToIt
}
