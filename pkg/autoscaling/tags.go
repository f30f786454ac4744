package autoscaling

import (
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	asg "github.com/aws/aws-sdk-go-v2/service/autoscaling"
	asgtypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/naming"
	"example.com/ballast/v3/pkg/plan"
)

// resourcesPerTagging is the most that EC2 tags in one call.
const resourcesPerTagging = 1000

func (p *planner) tagList(tags naming.Tags) []asgtypes.Tag {
	return cloud.TagList(tags, func(key, value *string) asgtypes.Tag {
		return asgtypes.Tag{ResourceType: new("auto-scaling-group"), ResourceId: &p.o.groupName, Key: key, Value: value, PropagateAtLaunch: new(false)}
	})
}

func (p *planner) planTags() {
	retag := plan.Retag{Kind: groupKind, Name: p.o.groupName, Have: cloud.FromGroupTags(p.o.group.Tags), Wanted: p.d.tags(), Applied: p.d.Tags.Applied}
	p.Tag(plan.Tagging, retag, func(tags naming.Tags) plan.Step {
		return plan.AutoScaling(cloud.AutoScaling.CreateOrUpdateTags, &asg.CreateOrUpdateTagsInput{Tags: p.tagList(tags)})
	}, func(keys []string) plan.Step {
		removed := naming.Tags{}
		for _, key := range keys {
			removed[key] = retag.Have[key]
		}
		return plan.AutoScaling(cloud.AutoScaling.DeleteTags, &asg.DeleteTagsInput{Tags: p.tagList(removed)})
	})
	if t := p.o.template; t != nil {
		p.TagEC2(plan.Tagging, plan.Retag{Kind: templateKind, Name: p.o.templateName, ID: p.o.templateID(), Have: cloud.FromEC2Tags(t.Tags), Wanted: retag.Wanted, Applied: retag.Applied})
	}
	p.planInstanceTags()
}

// planInstanceTags takes one call for all instances that lack the same, so that a new tag needs no refresh.
func (p *planner) planInstanceTags() {
	wanted := p.d.tags()
	if _, stated := p.d.Tags.Wanted[naming.NameTag]; !stated && p.d.Tags.Applied[naming.NameTag] == "" {
		delete(wanted, naming.NameTag) // nodes often name themselves
	}
	var batches []plan.Retag
	open := map[string]int{}
	for _, member := range p.o.group.Instances {
		i := p.o.instances[aws.ToString(member.InstanceId)]
		if i == nil || i.Ended() || !stays(member) || !p.d.Owner.Owns(i.Tags()) {
			continue
		}
		set, remove := i.Tags().Diff(wanted, p.d.Tags.Applied)
		if len(set)+len(remove) == 0 {
			p.o.attachedTags.Plan(&p.Plan, p.d.Owner, i.AttachedResources(nil), wanted, p.d.Tags.Applied)
			continue
		}
		key, attached := fmt.Sprint(set, remove), i.AttachedResources(nil)
		if at, found := open[key]; found && len(batches[at].Along)+len(attached)+2 <= resourcesPerTagging {
			batches[at].Along = append(append(batches[at].Along, i.ID), attached...)
			continue
		}
		open[key] = len(batches)
		batches = append(batches, plan.Retag{Kind: "instances", Name: "like " + i.ID, ID: i.ID, Along: attached, Have: i.Tags(), Wanted: wanted, Applied: p.d.Tags.Applied})
	}
	for _, batch := range batches {
		p.TagEC2(plan.Tagging, batch)
	}
}
