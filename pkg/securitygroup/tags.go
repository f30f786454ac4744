package securitygroup

import "example.com/ballast/v3/pkg/naming"

// Tags returns the tags of each group, by its id.
func (o *Observed) Tags() map[string]naming.Tags {
	tags := make(map[string]naming.Tags, len(o.groups))
	for _, g := range o.groups {
		tags[g.id] = g.tags
	}
	return tags
}
