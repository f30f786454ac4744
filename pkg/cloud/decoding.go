package cloud

import (
	"bytes"
	"context"
	"errors"
	"io"
	"runtime"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"example.com/ballast/v3/internal/cpu"
	"example.com/ballast/v3/internal/progress"
)

const (
	// longAnswer takes some milliseconds to decode.
	longAnswer = 64 << 10
	// answerPatience is how long a core is kept for an answer that has not come, so that a slow account does not hold up the others.
	answerPatience = 250 * time.Millisecond
)

// decoders has an entry for each core that is kept for a periodic check's long answer.
var decoders = make(chan struct{}, max(1, runtime.GOMAXPROCS(0)/2))

// decodeInTurn has periodic checks receive a long answer whole, and decode it on half of the cores at most. All accounts list
// their instances as a period begins. Decoding those side by side as they arrive would leave no core for a deregistration,
// and could outlast the requests' timeout, as if AWS were not answering.
func decodeInTurn(stack *middleware.Stack) error {
	turn := &decodingTurn{}
	return errors.Join(
		stack.Initialize.Add(middleware.InitializeMiddlewareFunc("AskInTurn", turn.ask), middleware.After),
		stack.Deserialize.Add(middleware.DeserializeMiddlewareFunc("EndTurn", turn.decode), middleware.Before),
		stack.Deserialize.Add(middleware.DeserializeMiddlewareFunc("Receive", turn.receive), middleware.After),
	)
}

// decodingTurn is one call's place among the decoders.
type decodingTurn struct {
	// expiry gives the place up. It is nil while the call has none.
	expiry *time.Timer
}

// ask has the longest list of all wait before it is requested, so that its answers do not pile up in memory.
func (t *decodingTurn) ask(ctx context.Context, in middleware.InitializeInput, next middleware.InitializeHandler) (middleware.InitializeOutput, middleware.Metadata, error) {
	defer t.end()
	if list, _ := in.Parameters.(*ec2.DescribeInstancesInput); list != nil && list.MaxResults != nil && InBackground(ctx) {
		t.take(ctx, answerPatience)
	}
	return next.HandleInitialize(ctx, in)
}

// decode ends the turn with each attempt, since the next may follow after a pause.
func (t *decodingTurn) decode(ctx context.Context, in middleware.DeserializeInput, next middleware.DeserializeHandler) (middleware.DeserializeOutput, middleware.Metadata, error) {
	defer t.end()
	return next.HandleDeserialize(ctx, in)
}

func (t *decodingTurn) receive(ctx context.Context, in middleware.DeserializeInput, next middleware.DeserializeHandler) (middleware.DeserializeOutput, middleware.Metadata, error) {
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
		t.take(ctx, progress.ForCore)
		response.Body = io.NopCloser(&yieldingReader{Reader: response.Body})
	}
	return out, metadata, nil
}

// yieldingReader has its decoder make way for other work every few milliseconds.
type yieldingReader struct {
	io.Reader
	sinceYield int
}

func (r *yieldingReader) Read(into []byte) (int, error) {
	if r.sinceYield >= longAnswer {
		r.sinceYield = 0
		cpu.MakeWay()
	}
	n, err := r.Reader.Read(into)
	r.sinceYield += n
	return n, err
}

// take waits for a place, unless the call still has one, and keeps it for a time at most.
func (t *decodingTurn) take(ctx context.Context, limit time.Duration) {
	progress.Report(ctx, progress.ForCore)
	if t.expiry == nil || !t.expiry.Stop() {
		select {
		case decoders <- struct{}{}:
		case <-ctx.Done(): // an answer is good all the same
			t.expiry = nil
			return
		}
	}
	t.expiry = time.AfterFunc(limit, func() { <-decoders })
}

func (t *decodingTurn) end() {
	if t.expiry != nil && t.expiry.Stop() {
		<-decoders
	}
	t.expiry = nil
}
