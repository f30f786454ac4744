package cloud

import (
	"context"
	"slices"
	"sync"
	"time"

	"example.com/ballast/v3/internal/compact"
	"example.com/ballast/v3/pkg/naming"
)

const elbTagsPerCall = 20

// tagsView caches the tags of load balancing resources, which no list shows, by ARN or name.
type tagsView struct {
	mu      sync.Mutex
	entries map[string]tagsEntry
}

type tagsEntry struct {
	tags           naming.Tags
	expires, asked time.Time
}

// get reads the expired tags of resources of one kind. It fills the spare room in each call with others of that kind
// that were asked for in the last period.
func (t *tagsView) get(ctx context.Context, v *view, keys []string, read func(context.Context, []string) (map[string]naming.Tags, error)) (map[string]naming.Tags, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.entries == nil {
		t.entries = map[string]tagsEntry{}
	}
	now := v.clock.Now()
	due := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return now.Before(t.entries[key].expires) })
	batch := slices.Clone(due)
	for key, known := range t.entries {
		if len(batch)%elbTagsPerCall == 0 {
			break
		}
		if now.Sub(known.asked) > 2*v.syncPeriod {
			delete(t.entries, key)
		} else if !now.Before(known.expires) && !slices.Contains(due, key) && elbKind(key) == elbKind(due[0]) {
			batch = append(batch, key)
		}
	}
	fetched, err := read(ctx, batch)
	if IsNotFound(err) && len(batch) > len(due) { // one that has gone fails the whole call
		for _, key := range batch {
			delete(t.entries, key)
		}
		fetched, err = read(ctx, due)
	}
	if err != nil {
		return nil, err
	}
	for key, tags := range fetched {
		t.entries[key] = tagsEntry{tags: compact.Of(tags), expires: v.expiry(key, forSyncPeriod), asked: t.entries[key].asked}
	}
	found := make(map[string]naming.Tags, len(keys))
	for _, key := range keys {
		known := t.entries[key]
		known.asked = now
		t.entries[key], found[key] = known, known.tags
	}
	return found, nil
}
