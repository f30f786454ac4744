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
	// refused is why the object could not be read, where the spec tolerates that.
	refused error
}

// Observe reads what is stored where the data is to go.
func Observe(ctx context.Context, aws cloud.Reader, d Desired) (*Observed, error) {
	var o Observed
	var err error
	switch m := d.machine; {
	case d.chunks != nil:
		o.chunks, err = readChunks(ctx, aws, d.location, max(len(d.chunks), m.chunkCount()))
	case d.object != nil:
		o.object, err = aws.Object(ctx, m.Bucket.Name, m.objectKey())
	}
	if err != nil {
		return nil, err
	}
	return &o, nil
}

// ObserveForRemoval reads wherever the spec shows that data may have been stored.
func ObserveForRemoval(ctx context.Context, aws cloud.Reader, m Machine) (*Observed, error) {
	var o Observed
	var err error
	if at := m.location(); at.valid() {
		if o.chunks, err = readChunks(ctx, aws, at, m.chunkCount()); err != nil {
			return nil, err
		}
	}
	if !m.mayHaveObject() {
		return &o, nil
	}
	o.object, err = aws.Object(ctx, m.Bucket.Name, m.objectKey())
	if m.Bucket.BestEffortDeleteObjects && cloud.WasRefused(err) {
		o.refused = err
	} else if err != nil {
		return nil, err
	}
	return &o, nil
}

func (m Machine) chunkCount() int { return min(int(m.Spec.CloudInit.SecretCount), maxChunksRead) }

// mayHaveObject allows for Ignition data on a machine without spec.ignition, since the Secret may be gone.
func (m Machine) mayHaveObject() bool {
	return m.Bucket != nil && !m.ignitionInUserData() && (m.Spec.Ignition != nil || m.Spec.CloudInit.SecretPrefix == "")
}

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
