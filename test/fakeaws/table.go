package fakeaws

import (
	"slices"
	"time"
)

// meta is what all resources share. Change its fields through update once it is in a table.
type meta struct {
	id, vpcID string
	// name is set where a resource is looked up by name.
	name               string
	tags               map[string]string
	created, visibleAt time.Time
	kind               string
	index              index
}

type resource interface{ base() *meta }

func (m *meta) base() *meta { return m }

// indexKey is a filter's name and value; the zero key contains every id.
type indexKey struct{ filter, value string }

// index keeps sorted ids for the selective filters, so that reading one cluster does not scan the others.
type index map[indexKey][]string

func (m *meta) keys() []indexKey {
	keys := []indexKey{{}, {"vpc-id", m.vpcID}, {"name", m.name}}
	for key, value := range m.tags {
		keys = append(keys, indexKey{"tag-key", key}, indexKey{"tag:" + key, value})
	}
	return keys
}

func (m *meta) link() {
	for _, key := range m.keys() {
		i, _ := slices.BinarySearch(m.index[key], m.id)
		m.index[key] = slices.Insert(m.index[key], i, m.id)
	}
}

func (m *meta) unlink() {
	for _, key := range m.keys() {
		if i, ok := slices.BinarySearch(m.index[key], m.id); ok {
			m.index[key] = slices.Delete(m.index[key], i, i+1)
		}
		if len(m.index[key]) == 0 {
			delete(m.index, key)
		}
	}
}

func (m *meta) update(change func()) {
	m.unlink()
	change()
	m.link()
}

// table contains a region's resources of one kind.
type table[T resource] struct {
	region *region
	kind   string
	items  map[string]T
	index  index
}

func newTable[T resource](r *region, kind string) *table[T] {
	return &table[T]{region: r, kind: kind, items: map[string]T{}, index: index{}}
}

func (t *table[T]) len() int { return len(t.items) }

// add stores a new resource, giving it an id unless it has one.
func (t *table[T]) add(r *request, item T) T {
	m := item.base()
	if m.id == "" {
		m.id = r.nextID(t.kind)
	}
	if m.tags == nil {
		m.tags = map[string]string{}
	}
	m.kind, m.index, m.created, m.visibleAt = t.kind, t.index, r.srv.now, r.srv.now
	if !r.user {
		m.visibleAt = m.created.Add(r.srv.opts.ReadLag)
	}
	m.link()
	t.items[m.id], r.resources[m.id] = item, m
	r.created = append(r.created, m.id)
	return item
}

func (t *table[T]) remove(item T) {
	m := item.base()
	m.unlink()
	delete(t.items, m.id)
	delete(t.region.resources, m.id)
}

func (t *table[T]) lookup(key indexKey) []T {
	return convert(t.index[key], func(id string) T { return t.items[id] })
}

func (t *table[T]) inVPC(id string) []T { return t.lookup(indexKey{"vpc-id", id}) }

func (t *table[T]) named(name string) []T {
	if name == "" {
		return nil
	}
	return t.lookup(indexKey{"name", name})
}
