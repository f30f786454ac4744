package main

import (
	"bytes"
	"context"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"example.com/ballast/v3/test/fakeaws"
	"example.com/ballast/v3/test/upgrade"
)

var (
	signingName = regexp.MustCompile(`([^/]+)/aws4_request`)
	randomID    = regexp.MustCompile(`(?i)[0-9a-f]{16,}`)
	// The headers that carry a call's parameters. The others belong to its signature and its transport.
	parameterHeader = regexp.MustCompile(`^(Content-Type|If-.*|X-Amz-.*)$`)
	signatureHeader = []string{"X-Amz-Date", "X-Amz-Content-Sha256"}
)

// proxy stands in front of the fake and keeps the successful writes. It forwards one call at a time, so that a replay in
// the same order gets the same ids.
type proxy struct {
	*httptest.Server
	aws     *fakeaws.Server
	forward http.Handler

	mu    sync.Mutex
	calls []upgrade.Call
}

func startProxy(aws *fakeaws.Server) *proxy {
	target := &url.URL{Scheme: "http", Host: strings.TrimPrefix(aws.URL(), "http://")}
	p := &proxy{aws: aws, forward: httputil.NewSingleHostReverseProxy(target)}
	p.Server = httptest.NewServer(p)
	return p
}

func (p *proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	// A call is completed and kept even if the manager is killed before the reply.
	ctx, cancel := context.WithCancel(context.WithoutCancel(r.Context()))
	defer cancel()
	r = r.WithContext(ctx)
	r.Body = io.NopCloser(bytes.NewReader(body))

	p.mu.Lock()
	defer p.mu.Unlock()
	reply, before := httptest.NewRecorder(), len(p.aws.Writes())
	p.forward.ServeHTTP(reply, r)
	if writes := p.aws.Writes()[before:]; len(writes) > 0 && writes[0].ErrorCode == "" {
		p.calls = append(p.calls, callOf(writes[0].Action, r, body, reply.Body.String()))
	}
	maps.Copy(w.Header(), reply.Header())
	w.WriteHeader(reply.Code)
	_, _ = reply.Body.WriteTo(w) // The manager may have gone.
}

func callOf(action string, r *http.Request, body []byte, reply string) upgrade.Call {
	call := upgrade.Call{
		Action: action, SigningName: signingName.FindStringSubmatch(r.Header.Get("Authorization"))[1],
		Method: r.Method, URI: r.RequestURI, Header: map[string]string{}, Body: string(body),
		IDs: slices.Compact(slices.Sorted(slices.Values(randomID.FindAllString(reply, -1)))),
	}
	for name := range r.Header {
		if parameterHeader.MatchString(name) && !slices.Contains(signatureHeader, name) {
			call.Header[name] = r.Header.Get(name)
		}
	}
	return call
}

// takeCalls returns the writes since it was last called.
func (p *proxy) takeCalls() (calls []upgrade.Call) {
	p.mu.Lock()
	defer p.mu.Unlock()
	calls, p.calls = p.calls, nil
	return calls
}
