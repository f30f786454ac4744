package cloud

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/smithy-go/middleware"
)

// uncertainError is the last error of a write whose earlier attempt may have taken effect.
type uncertainError struct{ error }

func (e uncertainError) Unwrap() error { return e.error }

// markUncertain keeps what the SDK's error leaves out: how the attempts before the last one ended.
func markUncertain(stack *middleware.Stack) error {
	return stack.Initialize.Add(middleware.InitializeMiddlewareFunc("MarkUncertain",
		func(ctx context.Context, in middleware.InitializeInput, next middleware.InitializeHandler) (middleware.InitializeOutput, middleware.Metadata, error) {
			out, metadata, err := next.HandleInitialize(ctx, in)
			if err == nil || isRead(stack.ID()) {
				return out, metadata, err
			}
			attempts, _ := retry.GetAttemptResults(metadata)
			if slices.ContainsFunc(attempts.Results, func(attempt retry.AttemptResult) bool { return !WasRefused(attempt.Err) }) {
				err = uncertainError{err}
			}
			return out, metadata, err
		}), middleware.Before)
}
