package world

import (
	"cmp"
	"reflect"

	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/ballast/v3/controllers"
	"example.com/ballast/v3/pkg/kube"
)

// Change is one write to an object. Was is nil for a new one, and Is for one that is gone. Neither may be changed.
type Change struct{ Was, Is client.Object }

// Object returns the object as it was last.
func (c Change) Object() client.Object { return cmp.Or(c.Is, c.Was) }

// Cache follows the API server at once, but for the kinds that are stalled.
type Cache struct {
	// OnChange, if set, is told of each change as the cache learns of it.
	OnChange func(Change)

	client  client.WithWatch
	objects objectSet
	stalled map[reflect.Type]bool
	backlog []Change
}

// Stall keeps a kind as it is now, as when its watch stalls.
func (c *Cache) Stall(kind client.Object) { c.stalled[reflect.TypeOf(kind)] = true }

// CatchUp ends every stall.
func (c *Cache) CatchUp() {
	backlog := c.backlog
	c.backlog = nil
	clear(c.stalled)
	for _, change := range backlog {
		c.receive(change)
	}
}

// transformed returns the object as the manager's cache keeps it.
func transformed(object client.Object) client.Object {
	if object == nil || resourceOf(object).Group != clusterv1.GroupVersion.Group {
		return object // of other kinds it drops only the managed fields, which this server does not keep
	}
	copied := kube.Copy(object)
	_, err := controllers.CacheOptions().DefaultTransform(copied)
	utilruntime.Must(err)
	return copied
}

func (c *Cache) receive(change Change) {
	if c.stalled[reflect.TypeOf(change.Object())] {
		c.backlog = append(c.backlog, change)
		return
	}
	change = Change{Was: transformed(change.Was), Is: transformed(change.Is)}
	c.objects.apply(change)
	if c.OnChange != nil {
		c.OnChange(change)
	}
}
