package cloud

import (
	"cmp"
	"hash/maphash"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

// index contains all resources of a kind, and finds them by tags and other properties. It keeps only a 64-bit hash of each
// property, which takes far less memory than a map, and none of the garbage collector's time.
type index[T any] struct {
	items []T
	seed  maphash.Seed
	// properties are sorted.
	properties []itemProperty
}

type itemProperty struct {
	hash     uint64
	position int
}

func (p itemProperty) compare(other itemProperty) int {
	return cmp.Or(cmp.Compare(p.hash, other.hash), cmp.Compare(p.position, other.position))
}

func newIndex[T any](items []T, propertiesOf func(T) ([]ec2types.Tag, []Where)) *index[T] {
	x := &index[T]{items: items, seed: maphash.MakeSeed()}
	var properties []itemProperty
	for position, item := range items {
		tags, others := propertiesOf(item)
		for _, tag := range tags {
			others = append(others, WithTag(aws.ToString(tag.Key), aws.ToString(tag.Value)))
		}
		for _, w := range others {
			properties = append(properties, itemProperty{x.hash(w.filter, w.values[0]), position})
		}
	}
	slices.SortFunc(properties, itemProperty.compare)
	x.properties = slices.Clone(properties) // without the spare room
	return x
}

func (x *index[T]) hash(filter, value string) uint64 {
	return maphash.Comparable(x.seed, [2]string{filter, value})
}

// find returns the items that meet every condition. The first condition should be the narrowest.
func (x *index[T]) find(where []Where) (found []T) {
	for _, value := range where[0].values {
		hash := x.hash(where[0].filter, value)
		first, _ := slices.BinarySearchFunc(x.properties, itemProperty{hash: hash}, itemProperty.compare)
		for _, p := range x.properties[first:] {
			if p.hash != hash {
				break
			}
			if !slices.ContainsFunc(where[1:], func(w Where) bool { return !x.matches(p.position, w) }) {
				found = append(found, x.items[p.position])
			}
		}
	}
	return found
}

func (x *index[T]) matches(position int, w Where) bool {
	return slices.ContainsFunc(w.values, func(value string) bool {
		_, found := slices.BinarySearchFunc(x.properties, itemProperty{x.hash(w.filter, value), position}, itemProperty.compare)
		return found
	})
}
