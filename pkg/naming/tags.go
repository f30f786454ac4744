package naming

import (
	"maps"
	"slices"
	"strings"
)

// Tags are the tags of an AWS resource.
type Tags map[string]string

// With returns a copy in which the other tags win.
func (t Tags) With(other Tags) Tags {
	merged := make(Tags, len(t)+len(other))
	maps.Copy(merged, t)
	maps.Copy(merged, other)
	return merged
}

// Keys returns the keys in order.
func (t Tags) Keys() []string { return slices.Sorted(maps.Keys(t)) }

// Diff returns the tags to set and the keys to remove to get from t to wanted. Only keys in applied, the
// user's tags that Ballast has set before, are ever removed.
func (t Tags) Diff(wanted, applied Tags) (set Tags, remove []string) {
	set = Tags{}
	for key, value := range wanted {
		if have, ok := t[key]; !ok || have != value {
			set[key] = value
		}
	}
	for _, key := range applied.withoutReserved().Keys() {
		_, present := t[key]
		if _, keep := wanted[key]; present && !keep {
			remove = append(remove, key)
		}
	}
	return set, remove
}

// withoutReserved drops the keys that AWS keeps for itself and those that ownership rests on. Stored specs
// contain both, because CAPA copies a resource's tags into them.
func (t Tags) withoutReserved() Tags {
	kept := maps.Clone(t)
	maps.DeleteFunc(kept, func(key, _ string) bool {
		return strings.HasPrefix(key, "aws:") || strings.HasPrefix(key, ownerTagPrefix) ||
			slices.Contains([]string{RoleTag, NamespaceTag, LayoutZonesTag, RangesTag, ZoneTag, SubnetTag, LoadBalancerTag, LaunchTag, RecordTag, RecordContinuedTag}, key)
	})
	return kept
}

// UserTags are the tags that a spec asks for, with those that it has asked for before.
type UserTags struct {
	Wanted  Tags
	Applied Tags
}

// Dropped reports whether a key that was applied is to be removed.
func (u UserTags) Dropped() bool {
	_, remove := u.Applied.Diff(u.Wanted, u.Applied)
	return len(remove) > 0
}

// With returns a copy in which the other tags win.
func (u UserTags) With(other UserTags) UserTags {
	return UserTags{Wanted: u.Wanted.With(other.Wanted), Applied: u.Applied.With(other.Applied)}
}
