package cloud

import (
	"context"
	"strings"
	"time"

	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"example.com/ballast/v3/internal/lists"
)

// Reader makes the reads that the domains observe with. Each returns all pages or an error, never a part.
type Reader struct {
	clients *Clients
	shared  bool
}

// Fresh returns a Reader that asks AWS every time.
func (c *Clients) Fresh() Reader { return Reader{clients: c} }

// IsFresh is false for a Reader that serves a periodic check, in which a read for each object would be too many.
func (r Reader) IsFresh() bool { return !r.shared }

type paginator[Page, Options any] interface {
	HasMorePages() bool
	NextPage(context.Context, ...func(*Options)) (Page, error)
}

// sharedListDeadline bounds a list that a periodic check has begun.
const sharedListDeadline = 90 * time.Second

func allPages[Page, Options, Item any](ctx context.Context, pages paginator[Page, Options], items func(Page) []Item) ([]Item, error) {
	// Other checks wait for this list. If it ended with this one's time, the next would begin again with little of its own left.
	if InBackground(ctx) && ctx.Err() == nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), sharedListDeadline)
		defer cancel()
	}
	var all []Item
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, err
		}
		all = append(all, items(page)...)
	}
	return all, nil
}

// firstItem returns the first item of a list, or nil. An empty page with a token is not the end of the list.
func firstItem[Page, Options, Item any](ctx context.Context, pages paginator[Page, Options], items func(Page) []Item) (*Item, error) {
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, err
		}
		if found := items(page); len(found) > 0 {
			return &found[0], nil
		}
	}
	return nil, nil
}

// MaxFilterValues is how many values EC2 takes in the filters of one call.
const MaxFilterValues = 200

var wildcards = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`)

// Literal returns a filter value that matches the text and nothing else.
func Literal(text string) string { return wildcards.Replace(text) }

// exactly is a filter that takes its values as text. Unlike a lookup by id, it does not fail when nothing matches.
func exactly(name string, values ...string) []ec2types.Filter {
	return []ec2types.Filter{{Name: &name, Values: lists.Map(values, Literal)}}
}
