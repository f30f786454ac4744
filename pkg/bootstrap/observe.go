package bootstrap

import (
	"context"

	"example.com/ballast/v3/pkg/cloud"
)

// maxChunksRead bounds a count from the spec: a Kubernetes Secret of 1 MiB fits in fewer.
const maxChunksRead = 400

// Observed is what AWS stores at a machine's location. It never includes the data.
type Observed struct {
	// chunks are by index, with nil for a gap.
	chunks []*cloud.Stored
	object *cloud.Stored
	// contested is true if another machine leads to the same data, and that has no mark.
	contested bool

	// The rest is read for a removal.
	ownChunks  []chunk
	ownObjects []object
	// refused is why the object could not be read, where the spec tolerates that.
	refused, searchDenied error
}

// Observe reads what is stored where the data is to go.
func Observe(ctx context.Context, aws cloud.Reader, d Desired) (*Observed, error) {
	var o Observed
	var err error
	switch m := d.machine; {
	case d.chunks != nil:
		o.chunks, err = readChunks(ctx, aws, d.location, max(len(d.chunks), m.chunkCount()))
		if err == nil {
			o.contested, err = m.contested(ctx, markTag, o.chunks...)
		}
	case d.object != nil:
		o.object, err = aws.Object(ctx, m.Bucket.Name, m.objectKey())
		if err == nil {
			o.contested, err = m.contested(ctx, markMetadata, o.object)
		}
	}
	if err != nil {
		return nil, err
	}
	return &o, nil
}

func (m Machine) chunkCount() int { return min(int(m.Spec.CloudInit.SecretCount), maxChunksRead) }

// readChunks reads count chunks and goes on to the first miss. Chunks are made first to last and deleted last
// to first, so this finds what longer data has left.
func readChunks(ctx context.Context, aws cloud.Reader, at location, count int) ([]*cloud.Stored, error) {
	var chunks []*cloud.Stored
	for index := range maxChunksRead {
		chunk, err := at.read(aws, ctx, at.name(index))
		if err != nil {
			return nil, err
		}
		if chunk == nil && index >= count {
			break
		}
		chunks = append(chunks, chunk)
	}
	return chunks, nil
}
