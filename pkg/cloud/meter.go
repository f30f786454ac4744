package cloud

import (
	"context"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/service/route53"
	"github.com/aws/smithy-go/middleware"

	"example.com/ballast/v3/internal/progress"
	"example.com/ballast/v3/internal/turns"
	"example.com/ballast/v3/pkg/metrics"
)

// Metered returns a configuration whose every request, retries included, is paced by the budget and counted.
func Metered(config aws.Config, budget *Budget) aws.Config {
	config.APIOptions = append(slices.Clone(config.APIOptions), decodeInTurn, func(stack *middleware.Stack) error {
		if _, sends := stack.Finalize.Get("Retry"); !sends {
			return nil
		}
		return stack.Finalize.Insert(middleware.FinalizeMiddlewareFunc("Budget", budget.send), "Retry", middleware.After)
	})
	return config
}

func (b *Budget) send(ctx context.Context, in middleware.FinalizeInput, next middleware.FinalizeHandler) (out middleware.FinalizeOutput, metadata middleware.Metadata, err error) {
	service, operation := awsmiddleware.GetServiceID(ctx), awsmiddleware.GetOperationName(ctx)
	if service == route53.ServiceID {
		b = b.global
	}
	if err := b.await(ctx, service, operation); err != nil {
		metrics.Postponed.WithLabelValues(service, operation).Inc()
		return out, metadata, err
	}
	if err := b.admit(time.Now(), call{service, operation}); err != nil {
		return out, metadata, err
	}

	out, metadata, err = next.HandleFinalize(ctx, in)

	progress.Report(ctx, 0)
	b.noteResult(ctx, time.Now(), call{service, operation}, err)
	_, throttled := retry.DefaultThrottleErrorCodes[Code(err)]
	if throttled || err == nil {
		b.adapt(time.Now(), bucketsOf(service, operation), throttled)
	}
	metrics.Calls.WithLabelValues(service, operation).Inc()
	if throttled {
		metrics.Throttles.WithLabelValues(service, operation).Inc()
	}
	if err != nil && (!isRead(operation) || !IsNotFound(err)) {
		metrics.Errors.WithLabelValues(service, operation, Code(err)).Inc()
	}
	return out, metadata, err
}

// await delays a call for a few seconds at most. A longer wait is left to the work queue.
func (b *Budget) await(ctx context.Context, service, operation string) (err error) {
	var wait time.Duration
	if claim, inLine := turns.Of(ctx); inLine {
		wait, err = b.reserveInLine(time.Now(), claim, reconcileOf(ctx), service, operation)
	} else {
		wait, err = b.reserve(time.Now(), reconcileOf(ctx), service, operation)
	}
	progress.Report(ctx, wait)
	if wait <= 0 {
		return err
	}
	select {
	case <-time.After(wait):
		return nil
	case <-ctx.Done():
		return &PostponedError{Until: time.Now()}
	}
}
