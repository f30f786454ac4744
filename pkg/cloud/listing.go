package cloud

import (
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

// find asks AWS for just the matching resources or, for a shared Reader, picks them from the whole region's.
func (l listing[T]) find(r Reader, where ...Where) ([]T, error) {
	if !r.shared {
		return l.read(request(where...))
	}
	all, err := cached(r, l.kind, forSyncPeriod, l.readAll)
	if err != nil {
		return nil, err
	}
	return all.find(where), nil
}

func (l listing[T]) readAll() (*index[T], error) {
	items, err := l.read(l.scope, aws.Int32(ec2PageSize))
	if err != nil {
		return nil, err
	}
	return newIndex(compact.Of(items), l.properties), nil
}

func inVPC(tags []ec2types.Tag, vpcID *string) ([]ec2types.Tag, []Where) {
	return tags, []Where{InVPC(aws.ToString(vpcID))}
}
