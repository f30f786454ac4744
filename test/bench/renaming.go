package main

import (
	"reflect"
	"slices"
	"strings"

	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"k8s.io/apimachinery/pkg/util/uuid"

	"example.com/ballast/v3/internal/annotation"
	"example.com/ballast/v3/pkg/naming"
)

// renaming turns the model's texts into a copy's.
type renaming struct {
	// whole replaces a text as a whole, and parts has the pairs by which within replaces parts of any other.
	whole  map[string]string
	parts  []string
	within *strings.Replacer
}

func (m *model) renaming(at place, name string) *renaming {
	r := &renaming{whole: map[string]string{}, parts: []string{modelName, name, modelPlace.name, at.name, modelPlace.account, at.account}}
	for _, object := range m.objects() {
		r.whole[string(object.GetUID())] = string(uuid.NewUUID())
		for _, owner := range object.GetOwnerReferences() {
			r.whole[string(owner.UID)] = string(uuid.NewUUID())
		}
	}
	for _, each := range m.machines {
		id := annotation.Launch.Get(each.aws).ID
		r.parts = append(r.parts, id, naming.Hash(name, id)[:len(id)])
	}
	for _, w := range m.writes {
		if group, isGroup := w.input.(*elbv2.CreateTargetGroupInput); isGroup {
			owner := naming.Owner{Namespace: at.name, Cluster: name}
			r.whole[*group.Name] = owner.TargetGroupName(naming.APITargetGroupPrefix, owner.LoadBalancerNames()[0], *group.Port, string(group.Protocol))
		} else if field := reflect.ValueOf(w.input).Elem().FieldByName("ClientToken"); field.IsValid() && !field.IsNil() {
			r.whole[field.Elem().String()] = naming.Hash(name, field.Elem().String())
		}
	}
	for i := 0; i < len(r.parts); i += 2 { // a launch's id may be its token too
		delete(r.whole, r.parts[i])
	}
	r.within = strings.NewReplacer(r.parts...)
	return r
}

func (r *renaming) text(text string) string {
	if replaced, known := r.whole[text]; known {
		return replaced
	}
	return r.within.Replace(text)
}

// learn compares the model's output with a copy's. What differs is an id, an address or a name that AWS chose.
func (r *renaming) learn(was, is reflect.Value) {
	if was, is = reflect.Indirect(was), reflect.Indirect(is); !was.IsValid() || !is.IsValid() {
		return
	}
	switch was.Kind() {
	case reflect.String:
		if text := was.String(); text != is.String() && r.whole[text] == "" && r.text(text) != is.String() {
			r.whole[text], r.whole[text+"/32"] = is.String(), is.String()+"/32" // an address may be a rule's source
		}
	case reflect.Slice:
		for i := range min(was.Len(), is.Len()) {
			r.learn(was.Index(i), is.Index(i))
		}
	case reflect.Struct:
		for i := range was.NumField() {
			if was.Field(i).CanInterface() {
				r.learn(was.Field(i), is.Field(i))
			}
		}
	}
}

// includeIDs has EC2's ids replaced within texts too, as in a provider id.
func (r *renaming) includeIDs() {
	var ids []string
	for was, is := range r.whole {
		if strings.Contains(was, "-0") && !strings.ContainsAny(was, ".:/") {
			ids = append(ids, was, is)
		}
	}
	r.within = strings.NewReplacer(slices.Concat(ids, r.parts)...)
}

// rewritten returns a deep copy with every text changed.
func rewritten(v reflect.Value, change func(string) string) reflect.Value {
	if v.IsZero() {
		return v
	}
	copied := reflect.New(v.Type()).Elem()
	copied.Set(v)
	switch v.Kind() {
	case reflect.String:
		copied.SetString(change(v.String()))
	case reflect.Interface:
		copied.Set(rewritten(v.Elem(), change))
	case reflect.Pointer:
		copied.Set(reflect.New(v.Type().Elem()))
		copied.Elem().Set(rewritten(v.Elem(), change))
	case reflect.Slice:
		copied.Set(reflect.MakeSlice(v.Type(), v.Len(), v.Len()))
		for i := range v.Len() {
			copied.Index(i).Set(rewritten(v.Index(i), change))
		}
	case reflect.Map:
		copied.Set(reflect.MakeMapWithSize(v.Type(), v.Len()))
		for entries := v.MapRange(); entries.Next(); {
			copied.SetMapIndex(rewritten(entries.Key(), change), rewritten(entries.Value(), change))
		}
	case reflect.Struct:
		for i := range v.NumField() {
			if field := copied.Field(i); field.CanSet() {
				field.Set(rewritten(field, change))
			}
		}
	}
	return copied
}
