// Package reads keeps AWS's answers during a reconcile, so that after a write only what it changed is read again.
package reads

import (
	"context"
	"encoding/json"
	"maps"
	"sync"

	"github.com/aws/smithy-go/middleware"
)

// Kept has the answers that one reconcile got from one account and region. A nil one keeps nothing.
type Kept struct {
	mu      sync.Mutex
	answers map[question]answer
	used    Age
}

type question struct {
	kind  kinds
	input string
}

type answer struct {
	output any
	// err is AWS's way to say that there is no such load balancer.
	err error
	age Age
}

// Age says when the answers behind a plan were read.
type Age int

const (
	// Now is for that very plan.
	Now Age = iota
	// ThisReconcile is for an earlier plan, and no write has changed them since.
	ThisReconcile
	// LastReconcile is too long ago for any write.
	LastReconcile
)

type keptKey struct{}

// With returns a context whose calls use and update the answers.
func With(ctx context.Context, k *Kept) context.Context { return context.WithValue(ctx, keptKey{}, k) }

// Of returns the answers of a context, or nil.
func Of(ctx context.Context) *Kept {
	k, _ := ctx.Value(keptKey{}).(*Kept)
	return k
}

// Used returns the age of the oldest answer that was given since it was last called.
func (k *Kept) Used() (oldest Age) {
	if k == nil {
		return Now
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	oldest, k.used = k.used, Now
	return oldest
}

// Forget drops the answers that are at least so old.
func (k *Kept) Forget(age Age) { k.drop(func(_ question, a answer) bool { return a.age >= age }) }

func (k *Kept) drop(outdated func(question, answer) bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	maps.DeleteFunc(k.answers, outdated)
}

// Middleware returns what makes a client heed the answers in a call's context. unsent is true of the error of a write that
// never left.
func Middleware(isRead func(operation string) bool, unsent func(error) bool) func(*middleware.Stack) error {
	return func(stack *middleware.Stack) error {
		return stack.Initialize.Add(middleware.InitializeMiddlewareFunc("KeptReads",
			func(ctx context.Context, in middleware.InitializeInput, next middleware.InitializeHandler) (middleware.InitializeOutput, middleware.Metadata, error) {
				k := Of(ctx)
				if kind := readBy(in.Parameters); k != nil && kind != 0 {
					return k.read(ctx, kind, in, next)
				}
				out, metadata, err := next.HandleInitialize(ctx, in)
				switch {
				case k == nil, isRead(stack.ID()), unsent(err):
				case err != nil: // AWS may not be as the plan took it to be
					k.Forget(ThisReconcile)
				default:
					changed := changedBy(in.Parameters)
					k.drop(func(q question, _ answer) bool { return q.kind&changed != 0 })
				}
				return out, metadata, err
			}), middleware.Before)
	}
}

func (k *Kept) read(ctx context.Context, kind kinds, in middleware.InitializeInput, next middleware.InitializeHandler) (middleware.InitializeOutput, middleware.Metadata, error) {
	input, _ := json.Marshal(in.Parameters) // the inputs of these reads always encode
	q := question{kind, string(input)}
	if a, known := k.recall(q); known {
		return middleware.InitializeOutput{Result: a.output}, middleware.Metadata{}, a.err
	}
	out, metadata, err := next.HandleInitialize(ctx, in)
	a := answer{output: out.Result, err: err, age: ThisReconcile}
	if kind == balancers && !a.provisioning() {
		k.Forget(LastReconcile)
	}
	if err == nil || kind == balancers && a.noBalancer() {
		k.keep(q, a)
	}
	return out, metadata, err
}

func (k *Kept) recall(q question) (answer, bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	a, known := k.answers[q]
	k.used = max(k.used, a.age)
	return a, known
}

func (k *Kept) keep(q question, a answer) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.answers == nil {
		k.answers = map[question]answer{}
	}
	k.answers[q] = a
}
