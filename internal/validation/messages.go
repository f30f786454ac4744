package validation

import (
	"fmt"
	"reflect"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"example.com/ballast/v3/internal/lists"
	"example.com/ballast/v3/internal/printable"
)

const (
	// maxErrors is for one answer or condition. It applies to warnings too.
	maxErrors = 50
	// maxQuoted is how many characters of a path or a value an error repeats.
	maxQuoted = 300
)

// shortened keeps a message small, whatever the input. Its own result passes through it unchanged.
func shortened(errs field.ErrorList) field.ErrorList {
	if len(errs) > maxErrors {
		errs = append(errs[:maxErrors-1:maxErrors-1], field.Invalid(specPath, field.OmitValueType{},
			fmt.Sprintf("%d more faults are not shown; correct these first", len(errs)-maxErrors+1)))
	}
	return lists.Map(errs, func(err *field.Error) *field.Error {
		short := *err
		short.Field = printable.Shorten(err.Field, maxQuoted)
		if value := reflect.ValueOf(err.BadValue); value.Kind() == reflect.String && value.Len() > maxQuoted {
			short.BadValue = printable.Shorten(value.String(), maxQuoted)
		}
		return &short
	})
}

func (r *result) firstWarnings() []string { return r.warnings[:min(len(r.warnings), maxErrors)] }
