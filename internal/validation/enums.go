package validation

import (
	"reflect"
	"slices"
	"strings"

	"example.com/ballast/v3/pkg/plan"
)

// structField names a field of an API type. The generated table, enums, has the values that its schema allows.
type structField struct {
	in   reflect.Type
	name string
}

func fieldOf[T any](name string) structField { return structField{reflect.TypeFor[T](), name} }

// governedBy gives, by their addresses, the pieces of a spec that govern other parts than the piece around them.
type governedBy map[any][]plan.Part

// visitEnums calls visit for each enum that is set in value. allowed is that of the field which contains value.
func (g governedBy) visitEnums(value reflect.Value, allowed []string, at location, visit func(reflect.Value, []string, location)) {
	if value = reflect.Indirect(value); !value.CanSet() || value.IsZero() {
		return
	}
	if parts, found := g[value.Addr().Interface()]; found {
		at = at.governs(parts)
	}
	switch kind := value.Kind(); {
	case kind == reflect.String && allowed != nil:
		visit(value, allowed, at)
	case kind == reflect.Slice:
		for i := range value.Len() {
			g.visitEnums(value.Index(i), allowed, at.Index(i), visit)
		}
	case kind == reflect.Struct:
		for member, child := range value.Fields() {
			g.visitEnums(child, enums[structField{value.Type(), member.Name}], at.member(member), visit)
		}
	}
}

// normalizeEnums gives each enum in a spec the case that the schema has.
func normalizeEnums[S any](spec *S) {
	governedBy{}.visitEnums(reflect.ValueOf(spec), nil, location{}, func(value reflect.Value, allowed []string, _ location) {
		value.SetString(matchCase(value.String(), allowed...))
	})
}

// matchCase returns the allowed value that differs only in case, or else the value itself.
func matchCase(value string, allowed ...string) string {
	if i := slices.IndexFunc(allowed, func(a string) bool { return strings.EqualFold(a, value) }); i >= 0 {
		return allowed[i]
	}
	return value
}

func validateEnums[S any](spec *S, pieces governedBy, path location) {
	pieces.visitEnums(reflect.ValueOf(spec), nil, path, func(value reflect.Value, allowed []string, at location) {
		requireOneOf(value.String(), allowed, at)
	})
}
