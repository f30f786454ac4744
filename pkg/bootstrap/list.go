package bootstrap

import (
	"context"
	"errors"
	"strings"

	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/naming"
	"example.com/ballast/v3/pkg/plan"
)

// Chunk is one secret or parameter with a piece of some machine's bootstrap data.
type Chunk struct {
	// Kind is "secret" or "parameter". Prefix is what the machine's spec records.
	Kind, Name, Prefix string
	Tags               naming.Tags
	Remove             plan.Step
}

// List returns the chunks of all machines, as far as they are under the default roots. After an error it still returns
// those of the store that could be read.
func List(ctx context.Context, aws cloud.Reader) (chunks []Chunk, err error) {
	for _, s := range []*store{secretStore, parameterStore} {
		found, storeErr := s.list(ctx, aws)
		chunks, err = append(chunks, found...), errors.Join(err, storeErr)
	}
	return chunks, err
}

func (s *store) list(ctx context.Context, aws cloud.Reader) (chunks []Chunk, err error) {
	names, err := s.search(aws, ctx, s.root, "", "")
	for _, name := range names {
		stored, err := s.read(aws, ctx, name)
		if err != nil {
			return nil, err
		}
		if stored != nil && !stored.Deleting {
			prefix := name[:max(0, strings.LastIndex(name, s.separator))]
			chunks = append(chunks, Chunk{Kind: s.kind, Name: name, Prefix: prefix, Tags: stored.Tags, Remove: s.remove(name)})
		}
	}
	return chunks, err
}
