package fakeaws

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"example.com/ballast/v3/test/fakeaws/internal/wire"
)

// InProcessConfig is like Config, but its calls skip HTTP, signing and encoding, and run on the caller's goroutine.
// The SDK still validates inputs, fills in tokens and retries. Errors have AWS's code and status, but not the SDK's
// type for that code, and middleware that is added after the Initialize step does not run.
func (s *Server) InProcessConfig(region string) aws.Config {
	return s.inProcess(s.Config(region), false)
}

// InProcessUserConfig is to UserConfig what InProcessConfig is to Config.
func (s *Server) InProcessUserConfig(region string) aws.Config {
	return s.inProcess(s.UserConfig(region), true)
}

// operation is one of a service's methods.
type operation struct {
	service *service
	action  string
}

// operations finds a call by the type of its input.
var operations = sync.OnceValue(func() map[reflect.Type]operation {
	byInput := map[reflect.Type]operation{}
	for _, svc := range services {
		for method := range reflect.TypeOf(svc.bind(nil)).Methods() {
			if method.Type.NumIn() == 2 {
				byInput[method.Type.In(1)] = operation{svc, method.Name}
			}
		}
	}
	return byInput
})

// inProcess hooks into each client's own options, since a copy of the configuration may have other credentials.
func (s *Server) inProcess(config aws.Config, user bool) aws.Config {
	config.ServiceOptions = append(config.ServiceOptions, func(_ string, options any) {
		fields := reflect.ValueOf(options).Elem()
		credentials, _ := reflect.TypeAssert[aws.CredentialsProvider](fields.FieldByName("Credentials"))
		steps, _ := reflect.TypeAssert[*[]func(*middleware.Stack) error](fields.FieldByName("APIOptions").Addr())
		*steps = append(slices.Clip(*steps), func(stack *middleware.Stack) error {
			return stack.Initialize.Add(shortcut{s, stack, credentials, user}, middleware.After)
		})
	})
	return config
}

// shortcut answers a call at the end of the SDK's Initialize step.
type shortcut struct {
	srv         *Server
	stack       *middleware.Stack
	credentials aws.CredentialsProvider
	user        bool
}

func (shortcut) ID() string { return "InProcess" }

func (c shortcut) HandleInitialize(ctx context.Context, in middleware.InitializeInput, next middleware.InitializeHandler) (out middleware.InitializeOutput, metadata middleware.Metadata, err error) {
	op, known := operations()[reflect.TypeOf(in.Parameters)]
	retrier, sends := c.stack.Finalize.Get("Retry") // a presigner has none
	if !known || !sends {
		return next.HandleInitialize(ctx, in)
	}
	if out.Result, err = c.send(ctx, op, in.Parameters); err == nil {
		return out, metadata, nil
	}
	// The SDK's own retrier takes over, and gets that failure as the result of its first attempt.
	first := err
	last, metadata, err := retrier.HandleFinalize(ctx, middleware.FinalizeInput{Request: smithyhttp.NewStackRequest()}, middleware.FinalizeHandlerFunc(
		func(ctx context.Context, _ middleware.FinalizeInput) (out middleware.FinalizeOutput, _ middleware.Metadata, err error) {
			if err, first = first, nil; err == nil {
				out.Result, err = c.send(ctx, op, in.Parameters)
			}
			return out, middleware.Metadata{}, err
		}))
	return middleware.InitializeOutput(last), metadata, err
}

func (c shortcut) send(ctx context.Context, op operation, input any) (any, error) {
	if err := ctx.Err(); err != nil {
		return nil, &smithy.CanceledError{Err: err}
	}
	key, err := c.credentials.Retrieve(ctx)
	if err != nil {
		return nil, err
	}
	where := scope{account: DefaultAccount, name: awsmiddleware.GetRegion(ctx)}
	if accountNumber.MatchString(key.AccessKeyID) {
		where.account = key.AccessKeyID
	}
	return c.srv.answer(op, input, where, caller{c.user, key.SessionToken})
}

// Do makes the call that an input of the SDK's is for, as UserConfig's clients would but many times faster, and returns its output.
func (s *Server) Do(account, region string, input any) (any, error) {
	op, known := operations()[reflect.TypeOf(input)]
	if !known {
		return nil, fmt.Errorf("fakeaws: no call takes a %T", input)
	}
	return s.answer(op, input, scope{account: account, name: region}, caller{user: true})
}

func (s *Server) answer(op operation, input any, where scope, from caller) (any, error) {
	svc, reply := *op.service, &keptReply{Protocol: op.service.protocol, action: op.action}
	svc.protocol = reply
	s.handle(&svc, wire.Request{Action: op.action, Temporary: from.sessionToken != "", Decode: func(into any) error {
		copied := reflect.ValueOf(into).Elem()
		copied.Set(reflect.ValueOf(input).Elem())
		detach(copied)
		return rewindBody(input)
	}}, where, from)
	return reply.output, reply.err
}

// rewindBody lets a retry read an upload again.
func rewindBody(input any) (err error) {
	if put, ok := input.(*s3.PutObjectInput); ok {
		if body, ok := put.Body.(io.Seeker); ok {
			_, err = body.Seek(0, io.SeekStart)
		}
	}
	return err
}

// keptReply stands in for a protocol, and keeps the reply as the SDK would have decoded it.
type keptReply struct {
	wire.Protocol
	action string
	output any
	err    error
}

func (k *keptReply) Encode(_, _ string, output any) wire.Reply {
	copied := reflect.New(reflect.TypeOf(output)).Elem()
	copied.Set(reflect.ValueOf(output))
	detach(copied)
	k.output = copied.Interface()
	return wire.Reply{}
}

func (k *keptReply) EncodeError(requestID string, failure *wire.Error) wire.Reply {
	status := k.Protocol.EncodeError(requestID, failure).Status
	cause := &smithy.GenericAPIError{Code: failure.Code, Message: failure.Message}
	if strings.HasPrefix(k.action, "Head") { // The reply has no body to carry the code.
		cause.Message = http.StatusText(status)
		cause.Code = strings.ReplaceAll(cause.Message, " ", "")
	}
	k.err = &awshttp.ResponseError{RequestID: requestID, ResponseError: &smithyhttp.ResponseError{
		Response: &smithyhttp.Response{Response: &http.Response{StatusCode: status}}, Err: cause,
	}}
	return wire.Reply{}
}
