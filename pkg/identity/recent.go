package identity

import (
	"context"
	"maps"
	"reflect"
	"sync"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/ballast/v3/pkg/cloud"
)

// recentFor is how old a Secret or a Namespace may be in a periodic check.
const recentFor = 10 * time.Second

// recentReads keeps the Secrets and Namespaces that were last read. Neither kind is cached, so the check of each machine
// would else ask the API server.
type recentReads struct {
	mu      sync.Mutex
	objects map[recentKey]recentRead
	swept   time.Time
}

type recentKey struct {
	kind reflect.Type
	name client.ObjectKey
}

type recentRead struct {
	object client.Object
	at     time.Time
}

// sparing returns a reader whose Get is as it was, except in a periodic check.
func (r *Resolver) sparing(reader client.Reader) client.Reader { return sparingReader{reader, r} }

type sparingReader struct {
	client.Reader
	resolver *Resolver
}

func (s sparingReader) Get(ctx context.Context, name client.ObjectKey, into client.Object, options ...client.GetOption) error {
	recent, key, now := &s.resolver.recent, recentKey{reflect.TypeOf(into), name}, s.resolver.clock().Now()
	if known := recent.get(key, now); known != nil && cloud.InBackground(ctx) {
		reflect.ValueOf(into).Elem().Set(reflect.ValueOf(known.DeepCopyObject()).Elem())
		return nil
	}
	read := recentRead{at: now}
	err := s.Reader.Get(ctx, name, into, options...)
	if err == nil {
		read.object, _ = into.DeepCopyObject().(client.Object)
	}
	recent.put(key, read)
	return err
}

// get returns nil after a read that failed.
func (r *recentReads) get(key recentKey, now time.Time) client.Object {
	r.mu.Lock()
	defer r.mu.Unlock()
	if read := r.objects[key]; now.Sub(read.at) < recentFor {
		return read.object
	}
	return nil
}

func (r *recentReads) put(key recentKey, read recentRead) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if read.at.Sub(r.swept) > recentFor {
		r.swept = read.at
		maps.DeleteFunc(r.objects, func(_ recentKey, old recentRead) bool { return read.at.Sub(old.at) >= recentFor })
	}
	if r.objects == nil {
		r.objects = map[recentKey]recentRead{}
	}
	r.objects[key] = read
}
