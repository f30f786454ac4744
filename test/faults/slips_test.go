package faults_test

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/internal/lists"
	"example.com/ballast/v3/internal/reconciler"
	"example.com/ballast/v3/pkg/kube"
	"example.com/ballast/v3/test/world"
)

// slips is a history of two tenants who make mistakes. Its maps of objects are keyed by nameOf.
type slips struct {
	*history
	boundaries
	tenants map[string]*tenant
	// backups has each version of the objects that own something in AWS, oldest first.
	backups map[string][]kube.Object
	// originals has the object that each copy was made from, by the copy's key.
	originals map[client.ObjectKey]kube.Object
	// unguarded has the objects whose finalizer was dropped, and has not come back.
	unguarded                   map[string]client.Object
	lostAnnotations, lostStatus map[string]bool
}

func (h *history) goWithSlips() {
	s := &slips{
		history: h, boundaries: newBoundaries(), tenants: map[string]*tenant{}, backups: map[string][]kube.Object{},
		originals: map[client.ObjectKey]kube.Object{}, unguarded: map[string]client.Object{}, lostAnnotations: map[string]bool{}, lostStatus: map[string]bool{},
	}
	h.slips = s
	before := h.AWS.Inventory()
	s.addTenant("red", 0)
	s.addTenant("blue", pick(h, "blue's account", 0, 1))
	h.create(names[0])
	if pick(h, "with its namesake", true, false) {
		h.create(names[1])
	}
	h.advance(pick(h, "steps", maxReconciles, maxReconciles, 20, 0))
	ordinary := maps.Clone(lifeEvents)
	maps.Copy(ordinary, addOnEdits)
	h.t.Repeat(h.actions(map[string]map[string]event{
		"edit": edits, "life": ordinary, "pool": poolEvents, "fault": faults,
		"copy": copySlips, "object": objectSlips, "credentials": credentialSlips, "typed": typedSlips,
	}, func(family string, do event, c *cluster) {
		if !c.deleting && !c.incomplete || !slices.Contains([]string{"edit", "life", "pool"}, family) {
			do(h, c)
		}
	}))
	s.end(before)
}

// addOnEdits change what the spec alone cannot lead deletion to.
var addOnEdits = map[string]event{
	"the bucket comes or goes": func(h *history, c *cluster) {
		h.editSpec(c, func(spec *infrav1.AWSClusterSpec) { spec.S3Bucket = pick(h, "to", nil, bucketOf(c.key)) })
	},
	"the secondary load balancer goes": edit(func(_ *history, spec *infrav1.AWSClusterSpec) { spec.SecondaryControlPlaneLoadBalancer = nil }),
}

func (s *slips) backUp(object client.Object) {
	if isInfrastructure(object) {
		s.backups[nameOf(object)] = append(s.backups[nameOf(object)], object.(kube.Object))
	}
}

// onObject does something to one of a cluster's objects that own something in AWS.
func onObject(do func(s *slips, c *cluster, object kube.Object)) event {
	return func(h *history, c *cluster) {
		if objects := inCluster(c, h.infrastructure()); len(objects) > 0 {
			object := pickOne(h, "object", objects)
			h.note("on %s", nameOf(object))
			do(h.slips, c, object)
		}
	}
}

// duplicate returns nil if the copy is not made.
func (s *slips) duplicate(original kube.Object) kube.Object {
	copied := exported(original)
	copied.SetName(fmt.Sprint(original.GetName(), "-copy-", s.serial()))
	if reconciler.InPool(original) && len(original.GetOwnerReferences()) < 2 {
		return nil // Cluster API would give it a Machine, which makes it no copy
	}
	if !reconciler.InPool(original) && pick(s.history, "without owners", false, true) {
		copied.SetOwnerReferences(nil)
	}
	if pick(s.history, "without finalizers", false, true) {
		copied.SetFinalizers(nil)
	}
	if awsCluster, isCluster := copied.(*infrav1.AWSCluster); isCluster && pick(s.history, "with other tags", false, true) {
		awsCluster.Spec.AdditionalTags = infrav1.Tags{"team": "copy"}
	}
	if first := s.originals[client.ObjectKeyFromObject(original)]; first != nil {
		original = first
	}
	s.originals[client.ObjectKeyFromObject(copied)] = original
	s.note("as %s, with %d owners and %d finalizers", copied.GetName(), len(copied.GetOwnerReferences()), len(copied.GetFinalizers()))
	if !s.submitNew(copied) {
		return nil
	}
	return copied
}

func (s *slips) deleteCopies() {
	for _, object := range s.infrastructure() {
		if s.originals[client.ObjectKeyFromObject(object)] != nil {
			s.Delete(object)
		}
	}
}

var copySlips = map[string]event{
	"is made":         onObject(func(s *slips, _ *cluster, object kube.Object) { s.duplicate(object) }),
	"all are deleted": func(h *history, _ *cluster) { h.slips.deleteCopies() },
	// While all else rests, any write is the copy's doing, whichever controller makes it.
	"comes and goes": onObject(func(s *slips, c *cluster, object kube.Object) {
		for _, t := range s.known { // or the copy may be what first brings an edited Secret to light
			s.wake(t)
		}
		rests := s.advance(90) && c.mustServe() && s.troubles() == "" && !slices.ContainsFunc(s.traps, func(t *trap) bool { return t.times > 0 })
		if !s.Refresh(object) {
			return
		}
		writes := len(s.AWS.Writes())
		if copied := s.duplicate(object); copied != nil {
			s.advance(8)
			s.deleteIfThere(copied)
			s.advance(15)
		}
		if made := s.AWS.Writes()[writes:]; rests && len(made) > 0 {
			s.failf("a copy of %s led to %s", nameOf(object), made[0].Action)
		}
	}),
}

// overwrite edits an object, and notes what it loses by that.
func (s *slips) overwrite(object client.Object, change func()) {
	was := kube.Copy(object)
	if !s.submit(object, change) {
		return
	}
	if !maps.Equal(was.GetAnnotations(), object.GetAnnotations()) {
		s.lostAnnotations[nameOf(object)] = true
	}
	if isInfrastructure(object) && len(object.GetFinalizers()) < len(was.GetFinalizers()) {
		s.unguarded[nameOf(object)] = was
	}
}

func (s *slips) remove(object client.Object, force bool) {
	s.note("%s is deleted, by force %t", nameOf(object), force)
	if s.deleteIfThere(object); force && s.Refresh(object) {
		s.overwrite(object, func() { object.SetFinalizers(nil) })
	}
}

// pickBackup returns nil for a pool's machine, which nobody writes down.
func (s *slips) pickBackup(c *cluster, object kube.Object) kube.Object {
	versions := s.backups[nameOf(object)]
	if len(versions) == 0 || reconciler.InPool(object) || !object.GetDeletionTimestamp().IsZero() {
		return nil
	}
	c.mistyped = true
	return exported(pickOne(s.history, "version", versions))
}

var objectSlips = map[string]event{
	"loses its annotations": onObject(func(s *slips, _ *cluster, object kube.Object) {
		s.overwrite(object, func() { object.SetAnnotations(nil) })
	}),
	"loses its status": onObject(func(s *slips, _ *cluster, object kube.Object) { s.dropStatus(object) }),
	"loses its finalizers": onObject(func(s *slips, _ *cluster, object kube.Object) {
		s.overwrite(object, func() { object.SetFinalizers(nil) })
	}),
	"is replaced with an older version": onObject(func(s *slips, c *cluster, object kube.Object) {
		if older := s.pickBackup(c, object); older != nil {
			s.overwrite(object, func() { reflect.ValueOf(object).Elem().Set(reflect.ValueOf(older).Elem()) })
		}
	}),
	"is lost, and restored from a backup": onObject(func(s *slips, c *cluster, object kube.Object) {
		if older := s.pickBackup(c, object); older != nil {
			s.remove(object, true)
			s.lostStatus[nameOf(object)], s.lostAnnotations[nameOf(object)] = true, true
			c.incomplete = !s.submitNew(older) || c.incomplete
		}
	}),
	"is deleted": func(h *history, c *cluster) {
		secrets := lists.Filter(listAll[client.Object](h.run, &corev1.SecretList{}), func(secret client.Object) bool {
			return secret.GetNamespace() == c.key.Namespace && slices.ContainsFunc(c.machines, func(m world.Machine) bool { return m.Secret.Name == secret.GetName() })
		})
		if objects := slices.Concat(inCluster(c, h.everything()), secrets); len(objects) > 0 {
			c.incomplete = true
			h.slips.remove(pickOne(h, "object", objects), pick(h, "by force", false, true))
			if pick(h, "with its dependents", true, false) {
				h.collectGarbage()
			}
		}
	},
}
