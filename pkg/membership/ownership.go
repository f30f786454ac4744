package membership

import (
	"slices"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/internal/machinetags"
	"example.com/ballast/v3/pkg/naming"
	"example.com/ballast/v3/pkg/plan"
)

// owns reports whether an instance's tags show that it is the member's. Its id alone can be typed.
func (d Desired) owns(m Member, tags naming.Tags) bool {
	if _, tagged := naming.OwnerOf(tags); m.OtherProvider && !tagged {
		return tags[d.Owner.CloudProviderTag()] != ""
	}
	return machinetags.Machine{Owner: d.Owner, Name: d.Owner.Namespace + "/" + m.Machine, AWSMachine: m.Name}.Owns(tags)
}

// verified leaves out the members whose instance is someone else's. One whose instance has no cluster's tags may have
// lost them, so it stays where it is, joins nothing, and leaves only what is the cluster's own.
func (d Desired) verified(hosts map[string]host) (_ Desired, refused []Member) {
	if d.Owner.Cluster == "" {
		return d, nil
	}
	var kept []Member
	for _, m := range d.Members {
		h, shown := hosts[m.InstanceID]
		if !shown || h.ended && len(h.tags) == 0 || d.owns(m, h.tags) {
			kept = append(kept, m)
			continue
		}
		if refused = append(refused, m); machinetags.Describe(h.tags) == "" {
			if m.untagged = true; m.Phase == Serving {
				m.Phase = Untouched
			}
			kept = append(kept, m)
		}
	}
	d.Members = kept
	return d, refused
}

func noteRefused(p *plan.Plan, refused []Member) {
	for _, m := range refused {
		if m.Phase == Serving {
			p.Note(JoinPart, infrav1.NotOwnedReason, "instance %s lacks the tags of the Machine %s, so it is not put behind the endpoint: "+
				"correct the spec.providerID of %s, or restore the tags", m.InstanceID, m.Machine, m.Name)
		}
	}
}

// toVerify returns the instances that would be taken out of a group of the user's, or that two members name.
// There are none at rest.
func (o *Observed) toVerify(d Desired) (ids []string) {
	if d.Owner.Cluster == "" {
		return nil
	}
	named := map[string]bool{}
	for _, m := range d.Members {
		leaves := func(g group) bool {
			return g.Shared && (m.Phase >= Leaving || g.unlisted) && slices.ContainsFunc(g.targets, func(t target) bool { return t.id == m.InstanceID && t.registered() })
		}
		if named[m.InstanceID] || slices.ContainsFunc(o.groups, leaves) {
			ids = append(ids, m.InstanceID)
		}
		named[m.InstanceID] = true
	}
	return ids
}

// Refused reports whether the member's instance was read, and has nothing to do with it any more: it is someone else's,
// or it has no cluster's tags and was only in groups of the user's.
func (o *Observed) Refused(d Desired, m Member) bool {
	hosts := o.hosts
	if o.name != nil && o.name.hosts != nil {
		hosts = o.name.hosts
	}
	d.Members = []Member{m}
	kept, refused := d.verified(hosts)
	onlyShared := o.name == nil && !slices.ContainsFunc(o.groups, func(g group) bool { return !g.Shared })
	return len(refused) > 0 && (len(kept.Members) == 0 || onlyShared && m.Phase >= Leaving)
}
