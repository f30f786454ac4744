package validation

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	expv1 "example.com/ballast/v3/exp/api/v1beta2"
)

// UnsupportedInAWSCluster returns an error for each use that a defaulted spec makes of UnsupportedFields.
func UnsupportedInAWSCluster(spec *infrav1.AWSClusterSpec) field.ErrorList {
	return refuseUses(ClusterUses(spec))
}

// UnsupportedInAWSMachine returns an error for each use that a defaulted spec makes of UnsupportedFields.
func UnsupportedInAWSMachine(spec *infrav1.AWSMachineSpec) field.ErrorList {
	return refuseUses(MachineUses(spec))
}

// UnsupportedInAWSMachinePool returns an error for each use that a normalized spec makes of UnsupportedFields.
func UnsupportedInAWSMachinePool(spec *expv1.AWSMachinePoolSpec) field.ErrorList {
	return refuseUses(PoolUses(spec))
}

// Use is one place where a spec sets an unsupported field.
type Use struct {
	UnsupportedField
	// At is the value's path, with the index of each list.
	At string

	value any
}

// ClusterUses returns the uses that a defaulted spec makes of UnsupportedFields.
func ClusterUses(spec *infrav1.AWSClusterSpec) []Use { return usesIn(spec, specPath, clusterKind) }

// MachineUses returns the uses that a defaulted spec makes of UnsupportedFields.
func MachineUses(spec *infrav1.AWSMachineSpec) []Use { return usesIn(spec, specPath, machineKind) }

// PoolUses returns the uses that a normalized spec makes of UnsupportedFields.
func PoolUses(spec *expv1.AWSMachinePoolSpec) []Use { return usesIn(spec, specPath, poolKind) }

func refuseUses(uses []Use) field.ErrorList {
	var errs field.ErrorList
	for _, use := range uses {
		// The value is not printed, but tells a changed one from a stored one.
		errs = append(errs, &field.Error{Type: field.ErrorTypeForbidden, Field: use.At, Detail: use.Why + "; " + use.Instead, BadValue: use.value})
	}
	return errs
}

func usesIn[S any](spec *S, root *field.Path, kind string) []Use {
	// Encoding drops zero values, so whatever is left was set.
	encoded := asJSON(spec)
	var uses []Use
	for _, unsupported := range UnsupportedFields {
		if unsupported.Kind != kind {
			continue
		}
		steps := strings.Split(strings.ReplaceAll(unsupported.Path, "[]", ".[]"), ".")[1:]
		visit(encoded, steps, root, func(path *field.Path, value any) {
			if unsupported.when.matches == nil || unsupported.when.matches(fmt.Sprint(value)) {
				uses = append(uses, Use{UnsupportedField: unsupported, At: path.String(), value: value})
			}
		})
	}
	return uses
}

// asJSON returns a spec as decoded JSON.
func asJSON[S any](spec *S) map[string]any {
	encoded, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(spec) // the API's own types always encode
	return encoded
}

// visit calls found for each value that the steps lead to in decoded JSON.
func visit(value any, steps []string, path *field.Path, found func(*field.Path, any)) {
	if len(steps) == 0 {
		found(path, value)
		return
	}
	switch value := value.(type) {
	case []any:
		for i, entry := range value {
			visit(entry, steps[1:], path.Index(i), found)
		}
	case map[string]any:
		if child, ok := value[steps[0]]; ok {
			visit(child, steps[1:], path.Child(steps[0]), found)
		}
	}
}

// selection picks some values of a string or boolean field.
type selection struct {
	words   string
	matches func(value string) bool
}

// Values says which values are refused, or is empty if all are.
func (f UnsupportedField) Values() string { return f.when.words }

func is[E ~string](values ...E) selection {
	var quoted []string
	for _, value := range values {
		quoted = append(quoted, "`"+string(value)+"`")
	}
	return selection{"set to " + strings.Join(quoted, " or "), func(value string) bool { return slices.Contains(values, E(value)) }}
}
