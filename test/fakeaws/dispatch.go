package fakeaws

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"reflect"
	"regexp"

	"example.com/ballast/v3/test/fakeaws/internal/wire"
)

// service is one AWS API.
type service struct {
	name, signingName string
	protocol          wire.Protocol
	// bind returns the value whose exported methods are the API's calls.
	bind         func(*request) any
	buckets      func(action string, input any) []bucket
	throttleCode string
	// global keeps an account's state and buckets in globalRegion, whichever region a call names.
	global bool
}

var services = []*service{ec2Service, elbService, classicService, secretsService, ssmService, s3Service, stsService, route53Service, scalingService, iamService, quotasService}

// request is what a call's method works with.
type request struct {
	*region
	caller
	// temporary is true if the caller holds a session, as under IRSA.
	temporary bool
	// created lists the resources that the call made, or found when repeated.
	created []string
	// described is set if anyone has called OnRequest.
	described *Request
}

// caller is who sends a request.
type caller struct {
	user bool
	// sessionToken is an instance's id in the credentials of that instance.
	sessionToken string
}

const (
	maxRequestBytes = 16 << 20
	globalRegion    = "aws-global"
)

var (
	credentialScope = regexp.MustCompile(`Credential=([^/]+)/\d+/([^/]+)/([^/]+)/aws4_request`)
	accountNumber   = regexp.MustCompile(`^\d{12}$`)
)

func (s *Server) serve(w http.ResponseWriter, r *http.Request, user bool) {
	signed := credentialScope.FindStringSubmatch(r.Header.Get("Authorization"))
	if signed == nil { // A presigned URL, whose expiry is not checked.
		signed = credentialScope.FindStringSubmatch("Credential=" + r.URL.Query().Get("X-Amz-Credential"))
	}
	if signed == nil {
		http.Error(w, "fakeaws: the request needs a Signature Version 4 Authorization header", http.StatusForbidden)
		return
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequestBytes))
	if err != nil {
		http.Error(w, "fakeaws: "+err.Error(), http.StatusBadRequest)
		return
	}
	where := scope{account: DefaultAccount, name: signed[2]}
	if accountNumber.MatchString(signed[1]) {
		where.account = signed[1]
	}
	for _, svc := range services {
		if svc.signingName != signed[3] {
			continue
		}
		if parsed, ok := svc.protocol.Parse(r, body); ok {
			reply := s.handle(svc, parsed, where, caller{user, r.Header.Get("X-Amz-Security-Token")})
			maps.Copy(w.Header(), reply.Header)
			w.WriteHeader(reply.Status)
			_, _ = w.Write(reply.Body) // The caller may have gone.
			return
		}
	}
	http.Error(w, "fakeaws: this API of "+signed[3]+" is not implemented", http.StatusBadRequest)
}

func (s *Server) handle(svc *service, parsed wire.Request, where scope, from caller) wire.Reply {
	var reply wire.Reply
	var observers []func(Call)
	var onRequest func(Request)
	req := &request{caller: from, temporary: parsed.Temporary}
	call := Call{
		Service: svc.name, Action: parsed.Action, Write: !readAction.MatchString(parsed.Action),
		Account: where.account, Region: where.name,
	}
	if svc.global {
		where.name = globalRegion
	}
	lock := s.locked
	if svc == ec2Service && !call.Write {
		lock = s.lockedInTurn
	}
	lock(func() {
		s.requests++
		id := fmt.Sprintf("00000000-0000-4000-8000-%012x", s.requests)
		call.At = s.now
		req.region, onRequest = s.region(where), s.onRequest
		if output, err := req.invoke(svc, parsed, &call); err != nil {
			failure := awsError("InternalError", err.Error())
			errors.As(err, &failure)
			call.ErrorCode = failure.Code
			reply = svc.protocol.EncodeError(id, failure)
		} else {
			if s.onOutput != nil {
				s.onOutput(output)
			}
			reply = svc.protocol.Encode(parsed.Action, id, output)
		}
		if !from.user {
			s.calls = append(s.calls, call)
			observers = s.observers
		}
	})
	for _, observe := range observers {
		observe(call)
	}
	if described := req.described; described != nil {
		if described.Caller == ByUser {
			described.Created = req.created
		}
		onRequest(*described)
	}
	return reply
}

func (r *request) invoke(svc *service, parsed wire.Request, call *Call) (any, error) {
	api := reflect.ValueOf(svc.bind(r))
	method, known := methods()[methodKey{svc.name, parsed.Action}]
	if !known {
		return nil, fail("InvalidAction", "The fake does not implement %s %s", svc.name, parsed.Action)
	}
	input := reflect.New(method.Type.In(1).Elem())
	if err := parsed.Decode(input.Interface()); err != nil {
		return nil, err
	}
	defer func() { call.Resources = unique(namedResources(r.created, "", input)) }()
	if r.srv.onInput != nil && !r.user {
		r.srv.onInput(parsed.Action, input.Interface())
	}
	if r.srv.onRequest != nil {
		r.described = r.describe(svc, parsed.Action, input.Interface())
	}

	var fault *InjectedFault
	if !r.user {
		if r.srv.opts.Throttle && !r.admit(svc.name, svc.buckets(parsed.Action, input.Interface())) {
			return nil, fail(svc.throttleCode, "Rate exceeded")
		}
		fault = r.srv.faultFor(*call)
	}
	if fault != nil && !fault.spec.Applied {
		return nil, fault.failure()
	}
	if dry := input.Elem().FieldByName("DryRun"); dry.IsValid() && !dry.IsNil() && dry.Elem().Bool() {
		return nil, fail("DryRunOperation", "Request would have succeeded, but DryRun flag is set")
	}
	results := method.Func.Call([]reflect.Value{api, input})
	if fault != nil {
		return nil, fault.failure()
	}
	err, _ := results[1].Interface().(error)
	return results[0].Interface(), err
}

// fail makes the error that AWS would answer with.
func fail(code, format string, args ...any) error {
	return awsError(code, fmt.Sprintf(format, args...))
}

func awsError(code, message string) *wire.Error {
	status := http.StatusBadRequest
	switch code {
	case "InternalError", "InternalFailure", NoCapacity, NoHostCapacity:
		status = http.StatusInternalServerError
	case "RequestLimitExceeded", "ServiceUnavailable", "Unavailable":
		status = http.StatusServiceUnavailable
	case "UnauthorizedOperation", "AccessDenied":
		status = http.StatusForbidden
	case "DryRunOperation":
		status = http.StatusPreconditionFailed
	}
	return &wire.Error{Status: status, Code: code, Message: message}
}
