package validation

import (
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	infrav1 "example.com/ballast/v3/api/v1beta2"
)

// RefuseUnreadable refuses the unreadable values that a request adds. Those already stored may stay.
func RefuseUnreadable(kind, name string, stored, incoming infrav1.Unreadable) error {
	return refusal(kind, name, collect(nil, func(object location) {
		for path := range strings.SplitSeq(incoming.Spec, ", ") {
			if path != "" && !stored.Covers(path) {
				object.Child(path).invalid(field.OmitValueType{},
					`cannot be read; write a duration such as "10m", or a whole number that fits 32 bits, as the field asks`)
			}
		}
	}))
}

// correcting lets an unreadable value be replaced, though its field is immutable.
func correcting(stored infrav1.Unreadable) func(*field.Error) bool {
	return func(err *field.Error) bool { return stored.Covers(err.Field) }
}
