package cloud

import (
	"bytes"
	"context"
	"io"
	"runtime"
	"time"

	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"example.com/ballast/v3/internal/progress"
)

const (
	// longAnswer takes some milliseconds to decode.
	longAnswer = 64 << 10
	// decodingTime is longer than any reconcile, since waiting for a core is not being stuck.
	decodingTime = time.Hour
)

// decoders has an entry for each long answer that a periodic check is decoding.
var decoders = make(chan struct{}, max(1, runtime.GOMAXPROCS(0)/2))

// decodeInTurn has periodic checks receive a long answer whole, and decode it on half of the cores at most. All accounts list
// their instances as a period begins. Decoding those side by side as they arrive would leave no core for a deregistration,
// and could outlast the requests' timeout, as if AWS were not answering.
func decodeInTurn(stack *middleware.Stack) error {
	release := func() {}
	receive := func(ctx context.Context, in middleware.DeserializeInput, next middleware.DeserializeHandler) (middleware.DeserializeOutput, middleware.Metadata, error) {
		out, metadata, err := next.HandleDeserialize(ctx, in)
		response, answered := out.RawResponse.(*smithyhttp.Response)
		if !answered || err != nil || !InBackground(ctx) {
			return out, metadata, err
		}
		body, err := io.ReadAll(response.Body)
		_ = response.Body.Close() // it has been read
		if response.Body = io.NopCloser(bytes.NewReader(body)); err != nil {
			return out, metadata, &smithy.DeserializationError{Err: err}
		}
		if len(body) >= longAnswer {
			progress.Report(ctx, decodingTime)
			select {
			case decoders <- struct{}{}:
				release = func() { <-decoders }
			case <-ctx.Done(): // the answer is good all the same
			}
		}
		return out, metadata, nil
	}
	finish := func(ctx context.Context, in middleware.DeserializeInput, next middleware.DeserializeHandler) (middleware.DeserializeOutput, middleware.Metadata, error) {
		release = func() {} // of an earlier attempt
		defer func() { release() }()
		return next.HandleDeserialize(ctx, in)
	}
	if err := stack.Deserialize.Add(middleware.DeserializeMiddlewareFunc("EndDecoding", finish), middleware.Before); err != nil {
		return err
	}
	return stack.Deserialize.Add(middleware.DeserializeMiddlewareFunc("Receive", receive), middleware.After)
}
