package cloud

import (
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"example.com/ballast/v3/internal/compact"
)

// listing says how to list one kind of EC2 resource, and how to apply a Where to it in memory.
type listing[T any] struct {
	kind string
	// read makes the calls. It gets a page size only for the whole region, which EC2 answers slowly in one piece.
	read func(filters []ec2types.Filter, pageSize *int32) ([]T, error)
	// scope narrows the read of the whole region.
	scope []ec2types.Filter
	// properties returns the tags, and the values that other filters match.
	properties func(T) ([]ec2types.Tag, []Where)
}

const ec2PageSize = 1000

type property struct{ filter, value string }

// index contains all resources of a kind, with their positions by each property.
type index[T any] struct {
	items     []T
	positions map[property][]int32
}

// find asks AWS for just the matching resources or, for a shared Reader, picks them from the whole region's.
func (l listing[T]) find(r Reader, where ...Where) ([]T, error) {
	if !r.shared {
		return l.read(request(where...))
	}
	all, err := cached(r, l.kind, forSyncPeriod, l.readAll)
	if err != nil {
		return nil, err
	}
	var found []T
	for _, value := range where[0].values {
		for _, position := range all.positions[property{where[0].filter, value}] {
			if !slices.ContainsFunc(where[1:], func(w Where) bool { return !all.matches(position, w) }) {
				found = append(found, all.items[position])
			}
		}
	}
	return found, nil
}

func (l listing[T]) readAll() (*index[T], error) {
	items, err := l.read(l.scope, aws.Int32(ec2PageSize))
	all := &index[T]{items: compact.Of(items), positions: map[property][]int32{}}
	for i, item := range all.items {
		tags, others := l.properties(item)
		for _, tag := range tags {
			others = append(others, WithTag(aws.ToString(tag.Key), aws.ToString(tag.Value)))
		}
		for _, w := range others {
			key := property{compact.Of(w.filter), w.values[0]}
			all.positions[key] = append(all.positions[key], int32(i))
		}
	}
	return all, err
}

func (c *index[T]) matches(position int32, w Where) bool {
	return slices.ContainsFunc(w.values, func(value string) bool {
		_, found := slices.BinarySearch(c.positions[property{w.filter, value}], position)
		return found
	})
}

func inVPC(tags []ec2types.Tag, vpcID *string) ([]ec2types.Tag, []Where) {
	return tags, []Where{InVPC(aws.ToString(vpcID))}
}
