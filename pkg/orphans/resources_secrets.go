package orphans

import (
	"context"

	"example.com/ballast/v3/internal/lists"
	"example.com/ballast/v3/pkg/bootstrap"
	"example.com/ballast/v3/pkg/cloud"
)

// readBootstrapData lists the secrets and parameters with machines' bootstrap data. Older policies deny the search.
func (f *Finder) readBootstrapData(ctx context.Context, place Place) ([]resource, error) {
	chunks, err := bootstrap.List(ctx, f.clients[place][0].Fresh())
	if isDenied(err) {
		f.skip("bootstrap data in %s: %s. Grant what `ballast iam missing` lists", place, cloud.Explain(err))
		err = nil
	}
	return lists.Map(chunks, func(c bootstrap.Chunk) resource {
		return resource{kind: dataKind, id: c.Name, name: c.Prefix, tags: c.Tags, idle: "no AWSMachine names it", remove: c.Remove}
	}), err
}
