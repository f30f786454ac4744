package instance

import (
	"context"
	"maps"
	"slices"

	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/naming"
	"example.com/ballast/v3/pkg/plan"
)

// AttachedResources returns the ids of the volumes and the network interface that were made with the instance, and share
// its tags.
func (i *Instance) AttachedResources(providedInterfaces []string) []string {
	ids := slices.Clone(i.volumes)
	for _, eni := range i.interfaces {
		if eni.primary && !slices.Contains(providedInterfaces, eni.id) {
			ids = append(ids, eni.id)
		}
	}
	return ids
}

// AttachedTags are the tags of an instance's volumes and network interfaces. They normally change in the same call as the
// instance's, but there is no such call if someone has already retagged the instance by hand. The zero value plans
// nothing.
type AttachedTags struct {
	byID map[string]naming.Tags
	// failure blocks tagging and nothing else.
	failure error
}

// ReadAttachedTags returns an error only for a read that was postponed.
func ReadAttachedTags(ctx context.Context, reader cloud.Reader, ids []string) (AttachedTags, error) {
	byID, err := reader.EC2Tags(ctx, ids)
	if _, postponed := cloud.PostponedUntil(err); postponed {
		return AttachedTags{}, err
	}
	return AttachedTags{byID: byID, failure: err}, nil
}

// observeAttachedTags skips the read in a periodic check, unless a tag is being removed.
func observeAttachedTags(ctx context.Context, reader cloud.Reader, ids []string, tags naming.UserTags) (AttachedTags, error) {
	if tags.Dropped() || reader.IsFresh() && len(tags.Applied) > 0 {
		return ReadAttachedTags(ctx, reader, ids)
	}
	return AttachedTags{}, nil
}

// Plan updates the user's tags on the attached resources of an instance whose own tags need no change.
func (b AttachedTags) Plan(p *plan.Plan, owner naming.Owner, ids []string, wanted, applied naming.Tags) {
	if b.failure != nil {
		p.Fail(plan.Tagging, b.failure)
	}
	users := maps.Clone(wanted)
	maps.DeleteFunc(users, func(key, _ string) bool {
		_, recorded := applied[key]
		return !recorded
	})
	for _, id := range ids {
		if have := b.byID[id]; owner.Owns(have) {
			p.TagEC2(plan.Tagging, plan.Retag{Kind: "volume or interface", Name: id, ID: id, Have: have, Wanted: users, Applied: applied})
		}
	}
}
