package sandbox

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"
)

const dialTimeout = 5 * time.Second

// resolver returns the addresses of a name in the fake's DNS.
type resolver func(host string) []netip.Addr

// Proxy is an HTTP CONNECT proxy that looks names up in the fake AWS and dials only loopback. As HTTPS_PROXY it lets a
// program reach the fake's load balancers, and stops it from reaching anything else.
type Proxy struct {
	resolve resolver
	address string
	server  *http.Server
	standIn atomic.Pointer[standIn]
	// services has a *webhookService for each host and port that is one.
	services sync.Map
}

func startProxy(resolve resolver) (*Proxy, error) {
	listener, err := net.Listen("tcp", loopback+":0")
	if err != nil {
		return nil, fmt.Errorf("starting the proxy: %w", err)
	}
	p := &Proxy{resolve: resolve, address: listener.Addr().String()}
	p.server = &http.Server{Handler: http.HandlerFunc(p.tunnel), ReadHeaderTimeout: dialTimeout}
	go func() { _ = p.server.Serve(listener) }()
	return p, nil
}

// URL is the value for HTTPS_PROXY.
func (p *Proxy) URL() string { return "http://" + p.address }

func (p *Proxy) close() { _ = p.server.Close() }

func (p *Proxy) tunnel(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodConnect {
		http.Error(w, "this proxy serves only CONNECT", http.StatusMethodNotAllowed)
		return
	}
	if standIn := p.standIn.Load(); standIn != nil {
		standIn.ServeHTTP(w, r)
		return
	}
	target, err := p.Dial(r.Context(), "tcp", r.Host)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	defer func() { _ = target.Close() }()
	caller, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	defer func() { _ = caller.Close() }()
	if _, err := io.WriteString(caller, "HTTP/1.1 200 OK\r\n\r\n"); err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(target, buffered.Reader)
		_ = target.(*net.TCPConn).CloseWrite()
	}()
	_, _ = io.Copy(caller, target)
}

// Dial connects to a name in the fake's DNS, for a client in this process. Like Go's own dialer, it tries each address.
func (p *Proxy) Dial(ctx context.Context, network, hostPort string) (net.Conn, error) {
	if service, ok := p.services.Load(hostPort); ok {
		return service.(*webhookService).dial(ctx)
	}
	return dial(ctx, nil, network, hostPort, p.resolve)
}

// dialFrom dials from an instance's address, by which the fake knows whose routes and security groups apply.
func (p *Proxy) dialFrom(instance netip.Addr) func(ctx context.Context, network, hostPort string) (net.Conn, error) {
	return func(ctx context.Context, network, hostPort string) (net.Conn, error) {
		return dial(ctx, &net.TCPAddr{IP: instance.AsSlice()}, network, hostPort, p.resolve)
	}
}

// dialFirst tries only the first address, so that a dead one in the answer shows.
func (p *Proxy) dialFirst(ctx context.Context, network, hostPort string) (net.Conn, error) {
	return dial(ctx, nil, network, hostPort, func(host string) []netip.Addr {
		addresses := p.resolve(host)
		return addresses[:min(len(addresses), 1)]
	})
}

func dial(ctx context.Context, from net.Addr, network, hostPort string, resolve resolver) (net.Conn, error) {
	host, port, err := net.SplitHostPort(hostPort)
	if err != nil {
		return nil, err
	}
	err = fmt.Errorf("%s has no loopback address in the fake AWS", host)
	for _, addr := range resolve(host) {
		if !addr.IsLoopback() {
			continue
		}
		var conn net.Conn
		if conn, err = (&net.Dialer{Timeout: dialTimeout, LocalAddr: from}).DialContext(ctx, network, net.JoinHostPort(addr.String(), port)); err == nil {
			return conn, nil
		}
	}
	return nil, err
}
