package bootstrap

import (
	"context"
	"slices"
	"strings"

	"example.com/ballast/v3/internal/machinetags"
	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/naming"
)

// A mark is "<machine>-<digest>", both hashes. It is written in the call that stores the data, so it tells
// whose data that is, and which, without a read of the data itself.
const (
	markTag      = naming.Prefix + "/bootstrap-data"
	markMetadata = "bootstrap-data"
)

func digestOf(stored []byte) string { return naming.Hash(string(stored))[:32] }

func (m Machine) markPrefix() string {
	return naming.Hash(m.Owner.Namespace, m.Owner.Cluster, m.Name)[:16] + "-"
}

func (d Desired) mark() string { return d.machine.markPrefix() + d.digest }

// mayOwn accepts this machine's mark and, unless that is contested, none at all, which is how CAPA stores data.
func (m Machine) mayOwn(mark string, contested bool) bool {
	return mark == "" && !contested || strings.HasPrefix(mark, m.markPrefix())
}

func (m Machine) ownsChunk(tags naming.Tags, contested bool) bool {
	machine := machinetags.Machine{Owner: m.Owner, Name: m.Tags[naming.MachineNameTag], AWSMachine: m.Name}
	switch name := tags[naming.NameTag]; {
	case tags[markTag] != "":
		return m.Owner.Owns(tags) && m.mayOwn(tags[markTag], contested)
	case tags[naming.MachineNameTag] != "":
		return machine.Owns(tags)
	default:
		return !contested && m.Owner.Owns(tags) && (name == "" || name == m.Name || name == m.Tags[naming.NameTag])
	}
}

// contested asks only if some of the data has no mark under that key.
func (m Machine) contested(ctx context.Context, key string, data ...*cloud.Stored) (bool, error) {
	if m.Contested == nil || !slices.ContainsFunc(data, func(s *cloud.Stored) bool { return s != nil && s.Tags[key] == "" }) {
		return false, nil
	}
	return m.Contested(ctx)
}
