package record

import (
	"context"
	"maps"
	"slices"
	"strings"

	"k8s.io/utils/ptr"

	"example.com/ballast/v3/internal/lists"
	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/naming"
	"example.com/ballast/v3/pkg/securitygroup"
)

// Observed are the cluster's own security groups, in the order of their ids.
type Observed struct{ groups []group }

type group struct {
	id      string
	tags    naming.Tags
	entries []string
}

// Observe reads the record of a cluster in its VPC.
func Observe(ctx context.Context, aws cloud.Reader, owner naming.Owner, vpcID string) (*Observed, error) {
	groups, err := securitygroup.Observe(ctx, aws, vpcID)
	if err != nil {
		return nil, err
	}
	return In(groups, owner), nil
}

// In finds the record in groups that have been read already.
func In(groups *securitygroup.Observed, owner naming.Owner) *Observed {
	o, tagsByID := &Observed{}, groups.Tags()
	for _, id := range slices.Sorted(maps.Keys(tagsByID)) {
		if tags := tagsByID[id]; owner.Claim(tags) == naming.Ours {
			stored := strings.Split(tags[naming.RecordTag]+tags[naming.RecordContinuedTag], entrySeparator)
			o.groups = append(o.groups, group{id: id, tags: tags, entries: parse(stored).entries()})
		}
	}
	return o
}

// Record returns the entries of all groups.
func (o *Observed) Record() Record {
	var entries []string
	for _, g := range o.groups {
		entries = append(entries, g.entries...)
	}
	return parse(entries)
}

// Has reports whether a group is the cluster's own.
func (o *Observed) Has(id string) bool {
	return slices.ContainsFunc(o.groups, func(g group) bool { return g.id == id })
}

// Empty reports that the cluster has no group.
func (o *Observed) Empty() bool { return len(o.groups) == 0 }

// GroupID returns the id of the group of Role, or "".
func (o *Observed) GroupID() string { return ptr.Deref(o.ownGroup(), group{}).id }

func (o *Observed) ownGroup() *group {
	return lists.First(o.groups, func(g group) bool { return g.tags[naming.RoleTag] == Role })
}
