package world

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"
)

// Recording has the manager's writes and events.
type Recording struct {
	// Writes read as "patch demo" and "update status demo".
	Writes []string
	// Events read as "Warning Reason: message".
	Events []string
	// BeforeWrite, if set, runs ahead of each write, and fails it by returning an error.
	BeforeWrite func(write string) error
	// AfterWrite, if set, runs after each write that was tried, and loses its reply by returning an error.
	AfterWrite func(write string) error

	injected []error
}

func (r *Recording) wrap(inner client.WithWatch) client.WithWatch {
	return interceptor.NewClient(inner, interceptor.Funcs{
		Create: func(ctx context.Context, c client.WithWatch, o client.Object, options ...client.CreateOption) error {
			return r.write("create", o, func() error { return c.Create(ctx, o, options...) })
		},
		Patch: func(ctx context.Context, c client.WithWatch, o client.Object, patch client.Patch, options ...client.PatchOption) error {
			return r.write("patch", o, func() error { return c.Patch(ctx, o, patch, options...) })
		},
		Delete: func(ctx context.Context, c client.WithWatch, o client.Object, options ...client.DeleteOption) error {
			return r.write("delete", o, func() error { return c.Delete(ctx, o, options...) })
		},
		SubResourcePatch: func(ctx context.Context, c client.Client, _ string, o client.Object, patch client.Patch, options ...client.SubResourcePatchOption) error {
			return r.write("patch status", o, func() error { return c.Status().Patch(ctx, o, patch, options...) })
		},
		SubResourceUpdate: func(ctx context.Context, c client.Client, _ string, o client.Object, options ...client.SubResourceUpdateOption) error {
			return r.write("update status", o, func() error { return c.Status().Update(ctx, o, options...) })
		},
	})
}

func (r *Recording) write(verb string, object client.Object, do func() error) error {
	write := verb + " " + object.GetName()
	r.Writes = append(r.Writes, write)
	if r.BeforeWrite != nil {
		if err := r.BeforeWrite(write); err != nil {
			return r.inject(err)
		}
	}
	err := do()
	if r.AfterWrite != nil {
		return cmp.Or(r.inject(r.AfterWrite(write)), err)
	}
	return err
}

func (r *Recording) inject(err error) error {
	if err != nil {
		r.injected = append(r.injected, err)
	}
	return err
}

// Injected reports whether an error consists only of those that BeforeWrite and AfterWrite returned. It is true of nil.
func (r *Recording) Injected(err error) bool {
	var joined interface{ Unwrap() []error }
	if errors.As(err, &joined) {
		return !slices.ContainsFunc(joined.Unwrap(), func(part error) bool { return !r.Injected(part) })
	}
	return err == nil || slices.ContainsFunc(r.injected, func(injected error) bool { return errors.Is(err, injected) })
}

// Event implements record.EventRecorder.
func (r *Recording) Event(_ runtime.Object, eventType, reason, message string) {
	r.Events = append(r.Events, fmt.Sprintf("%s %s: %s", eventType, reason, message))
}

// Eventf implements record.EventRecorder.
func (r *Recording) Eventf(object runtime.Object, eventType, reason, format string, args ...any) {
	r.Event(object, eventType, reason, fmt.Sprintf(format, args...))
}

// AnnotatedEventf implements record.EventRecorder.
func (r *Recording) AnnotatedEventf(object runtime.Object, _ map[string]string, eventType, reason, format string, args ...any) {
	r.Eventf(object, eventType, reason, format, args...)
}
