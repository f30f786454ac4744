package fakeaws

import (
	"reflect"
	"sync"
)

type methodKey struct{ service, action string }

// methods contains every service's calls, since looking one up by name costs more than most calls do.
var methods = sync.OnceValue(func() map[methodKey]reflect.Method {
	all := map[methodKey]reflect.Method{}
	for _, svc := range services {
		for method := range reflect.TypeOf(svc.bind(nil)).Methods() {
			all[methodKey{svc.name, method.Name}] = method
		}
	}
	return all
})

var fieldsByType sync.Map

func exportedFields(t reflect.Type) []reflect.StructField {
	known, _ := fieldsByType.Load(t)
	fields, ok := known.([]reflect.StructField)
	if !ok {
		for field := range t.Fields() {
			if field.IsExported() {
				fields = append(fields, field)
			}
		}
		fieldsByType.Store(t, fields)
	}
	return fields
}

// detach replaces all that a settable value refers to with copies. A stream stays shared.
func detach(v reflect.Value) {
	switch kind := v.Kind(); {
	case kind == reflect.Struct:
		for _, field := range exportedFields(v.Type()) {
			detach(v.Field(field.Index[0]))
		}
	case kind == reflect.Pointer && !v.IsNil():
		copied := reflect.New(v.Type().Elem())
		copied.Elem().Set(v.Elem())
		detach(copied.Elem())
		v.Set(copied)
	case kind == reflect.Slice && !v.IsNil():
		copied := reflect.MakeSlice(v.Type(), v.Len(), v.Len())
		reflect.Copy(copied, v)
		for i := range copied.Len() {
			detach(copied.Index(i))
		}
		v.Set(copied)
	case kind == reflect.Map && !v.IsNil():
		copied := reflect.MakeMapWithSize(v.Type(), v.Len())
		for key, value := range v.Seq2() {
			item := reflect.New(value.Type()).Elem()
			item.Set(value)
			detach(item)
			copied.SetMapIndex(key, item)
		}
		v.Set(copied)
	}
}
