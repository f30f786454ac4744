package annotation

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"unicode"

	"example.com/ballast/v3/internal/lists"
	"example.com/ballast/v3/pkg/naming"
	"example.com/ballast/v3/pkg/network"
)

func text(name string) Key[string] {
	same := func(value string) string { return value }
	return Key[string]{Name: name, Decode: same, Encode: same}
}

// flag is present with the value stored, or absent.
func flag(name, stored string) Key[bool] {
	return Key[bool]{
		Name:   name,
		Decode: func(text string) bool { return text == stored },
		Encode: func(set bool) string { return map[bool]string{true: stored}[set] },
	}
}

// list is a sorted set of names, none of which contains the separator or white space.
func list(name string, separator rune) Key[[]string] {
	split := func(text string) []string {
		return strings.FieldsFunc(text, func(c rune) bool { return c == separator || unicode.IsSpace(c) })
	}
	return Key[[]string]{Name: name, Decode: split, Encode: func(names []string) string {
		return strings.Join(lists.SortedSet(split(strings.Join(names, " "))), string(separator))
	}}
}

// inJSON stores a value as it marshals, unless it is empty.
func inJSON[T any](name string, empty func(T) bool) Key[T] {
	return Key[T]{
		Name: name,
		Decode: func(text string) (value T) {
			if text != "" && json.Unmarshal([]byte(text), &value) != nil {
				return *new(T)
			}
			return value
		},
		Encode: func(value T) string {
			if empty(value) {
				return ""
			}
			encoded, _ := json.Marshal(value) // our values have only strings and times
			return string(encoded)
		},
	}
}

// converted offers a key's stored type as another.
func converted[Stored, T any](key Key[Stored], fromStored func(Stored) T, toStored func(T) Stored) Key[T] {
	return Key[T]{
		Name:   key.Name,
		Decode: func(text string) T { return fromStored(key.Decode(text)) },
		Encode: func(value T) string { return key.Encode(toStored(value)) },
	}
}

// idSet is CAPA's form of a list: a JSON object with empty values.
type idSet map[string]struct{}

func (s idSet) list() []string { return slices.Sorted(maps.Keys(s)) }

func toIDSet(ids []string) idSet {
	set := idSet{}
	for _, id := range ids {
		set[id] = struct{}{}
	}
	return set
}

// tagKeys is the stored form of network.AppliedTags, whose values do not matter.
type tagKeys struct {
	All     []string            `json:"all,omitempty"`
	VPC     []string            `json:"vpc,omitempty"`
	Subnets map[string][]string `json:"subnets,omitempty"`
}

func (k tagKeys) empty() bool { return len(k.All)+len(k.VPC)+len(k.Subnets) == 0 }

func (k tagKeys) tags() network.AppliedTags {
	applied := network.AppliedTags{All: withKeys(k.All), VPC: withKeys(k.VPC), Subnets: map[string]naming.Tags{}}
	for subnet, keys := range k.Subnets {
		applied.Subnets[subnet] = withKeys(keys)
	}
	return applied
}

func toTagKeys(applied network.AppliedTags) tagKeys {
	keys := tagKeys{All: applied.All.Keys(), VPC: applied.VPC.Keys(), Subnets: map[string][]string{}}
	for subnet, tags := range applied.Subnets {
		if len(tags) > 0 {
			keys.Subnets[subnet] = tags.Keys()
		}
	}
	return keys
}

func withKeys(keys []string) naming.Tags {
	tags := naming.Tags{}
	for _, key := range keys {
		tags[key] = ""
	}
	return tags
}
