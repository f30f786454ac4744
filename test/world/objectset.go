package world

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/ballast/v3/internal/reconciler"
)

// indexes are those of the manager's cache.
var indexes = map[string]client.IndexerFunc{reconciler.ClusterNameIndex: reconciler.IndexByCluster, reconciler.IdentityIndex: reconciler.IndexByIdentity}

// objectSet has each kind's objects in the order of namespace and name.
type objectSet map[reflect.Type][]client.Object

func (s objectSet) position(kind reflect.Type, key client.ObjectKey) (int, bool) {
	return slices.BinarySearchFunc(s[kind], key, func(o client.Object, key client.ObjectKey) int {
		return cmp.Or(cmp.Compare(o.GetNamespace(), key.Namespace), cmp.Compare(o.GetName(), key.Name))
	})
}

func (s objectSet) find(like client.Object, key client.ObjectKey) (client.Object, error) {
	kind := reflect.TypeOf(like)
	if i, found := s.position(kind, key); found {
		return s[kind][i], nil
	}
	return nil, apierrors.NewNotFound(resourceOf(like), key.Name)
}

func (s objectSet) apply(change Change) {
	kind := reflect.TypeOf(change.Object())
	switch i, found := s.position(kind, client.ObjectKeyFromObject(change.Object())); {
	case found && change.Is == nil:
		s[kind] = slices.Delete(s[kind], i, i+1)
	case found:
		s[kind][i] = change.Is
	default:
		s[kind] = slices.Insert(s[kind], i, change.Is)
	}
}

func (s objectSet) list(into client.ObjectList, options *client.ListOptions) error {
	var required fields.Requirements
	if options.FieldSelector != nil {
		required = options.FieldSelector.Requirements()
	}
	for _, requirement := range required {
		if indexes[requirement.Field] == nil {
			return fmt.Errorf("there is no index %s", requirement.Field)
		}
	}
	items := field(into, "Items")
	items.SetZero()
	for _, object := range s[reflect.PointerTo(items.Type().Elem())] {
		switch {
		case options.Namespace != "" && object.GetNamespace() != options.Namespace:
		case options.LabelSelector != nil && !options.LabelSelector.Matches(labels.Set(object.GetLabels())):
		case slices.ContainsFunc(required, func(r fields.Requirement) bool { return !slices.Contains(indexes[r.Field](object), r.Value) }):
		default:
			items.Set(reflect.Append(items, reflect.ValueOf(object.DeepCopyObject()).Elem()))
		}
	}
	return nil
}
