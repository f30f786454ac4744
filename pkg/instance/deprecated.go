package instance

import (
	"context"

	"example.com/ballast/v3/pkg/cloud"
)

// BelongingTags is the former name of AttachedTags.
//
// Deprecated: use AttachedTags.
type BelongingTags = AttachedTags

// ReadBelongingTags is the former name of ReadAttachedTags.
//
// Deprecated: use ReadAttachedTags.
func ReadBelongingTags(ctx context.Context, reader cloud.Reader, ids []string) (AttachedTags, error) {
	return ReadAttachedTags(ctx, reader, ids)
}

// Belongings is the former name of AttachedResources.
//
// Deprecated: use Instance.AttachedResources.
func (i *Instance) Belongings(providedInterfaces []string) []string {
	return i.AttachedResources(providedInterfaces)
}
