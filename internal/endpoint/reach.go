package endpoint

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"strings"
	"time"
)

// ReachTimeout is the longest that a connection of Reach lasts.
const ReachTimeout = 5 * time.Second

// ErrNoServer is the answer of a load balancer that speaks HTTP itself, and has no API server behind it.
var ErrNoServer = errors.New("no API server is behind the load balancer")

// transport makes a new connection each time. It sends no credentials and reads no answer, so it need not know the cluster's
// authority, nor pay for a post-quantum key exchange.
var transport = &http.Transport{
	Proxy: http.ProxyFromEnvironment, DialContext: dial, DisableKeepAlives: true, MaxResponseHeaderBytes: 16 << 10,
	TLSClientConfig: &tls.Config{InsecureSkipVerify: true, CurvePreferences: []tls.CurveID{tls.X25519, tls.CurveP256, tls.CurveP384}},
}

// Reach fails unless a server answers at host:port, by the way that Cluster API's managers take. TCP alone would not show that,
// since a load balancer may accept a connection that it has no target for.
func Reach(ctx context.Context, address string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodHead, "https://"+address+"/livez", nil)
	if err != nil {
		return err
	}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return err
	}
	if code := response.StatusCode; code >= http.StatusBadGateway && code <= http.StatusGatewayTimeout {
		err = ErrNoServer
	}
	return errors.Join(err, response.Body.Close())
}

// dial sets a deadline of its own, because a Transport lets a dial and a handshake outlive their request.
func dial(ctx context.Context, network, address string) (net.Conn, error) {
	// Without the last dot, a Pod would first look a load balancer's name up in each of its search domains.
	address = strings.Replace(address, ".amazonaws.com:", ".amazonaws.com.:", 1)
	deadline := time.Now().Add(ReachTimeout)
	conn, err := (&net.Dialer{Deadline: deadline, KeepAlive: -1}).DialContext(ctx, network, address)
	if err == nil {
		_ = conn.SetDeadline(deadline) // it fails only on a closed connection
	}
	return conn, err
}
