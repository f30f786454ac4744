package fakeaws

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/sts"
	"k8s.io/utils/clock"
)

// Server is a running fake. Its methods are safe for concurrent use.
type Server struct {
	// api serves the program under test; userAPI serves the same state with nothing in the way.
	api, userAPI *httptest.Server
	client       *http.Client
	ctx          context.Context
	stop         context.CancelFunc
	workers      sync.WaitGroup

	// lists is locked before mu by EC2's reads.
	lists sync.Mutex

	mu           sync.Mutex
	opts         Options
	now          time.Time
	timers       timers
	regions      map[scope]*region
	requests     int
	assumedRoles []sts.AssumeRoleInput
	calls        []Call
	observers    []func(Call)
	faults       []*InjectedFault
	chooseFault  func(Call) *Fault
	natFailures  []string
	hosts        map[string]*host
	dns          map[string]*loadBalancer
	hostedZones  map[string]*hostedZone
	lastAddress  netip.Addr

	balancerRefusal balancerRefusal

	boots             map[string]Boot
	images            map[string]*Image
	launchRefusals    []LaunchRefusal
	instanceObservers []func(Instance)

	// onOutput lets this package's tests see an output before it is encoded.
	onOutput func(output any)
	// onRequest is set by OnRequest.
	onRequest func(Request)
	// onInput is set by OnInput.
	onInput func(action string, input any)
}

// Start serves a fake with empty accounts on loopback.
func Start(opts Options) (*Server, error) {
	if opts.Zones < 0 || opts.Zones > 26 {
		return nil, fmt.Errorf("fakeaws: Options.Zones is %d; use 1 to 26, or 0 for the default", opts.Zones)
	}
	if opts.Clock == nil {
		opts.Clock = clock.RealClock{}
	}
	if opts.Logger == nil {
		opts.Logger = slog.Default()
	}
	s := &Server{
		opts:        opts,
		client:      &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64}},
		regions:     map[scope]*region{},
		hosts:       map[string]*host{},
		boots:       map[string]Boot{},
		images:      defaultImages(),
		dns:         map[string]*loadBalancer{},
		hostedZones: map[string]*hostedZone{},
		lastAddress: netip.AddrFrom4([4]byte{127, 64, 0, 0}),
	}
	s.ctx, s.stop = context.WithCancel(context.Background())
	var err error
	if s.api, err = s.listen(false); err != nil {
		return nil, err
	}
	if s.userAPI, err = s.listen(true); err != nil {
		s.api.Close()
		return nil, err
	}
	if opts.Forward {
		s.workers.Go(s.watchClock)
	}
	return s, nil
}

func (s *Server) listen(user bool) (*httptest.Server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("fakeaws: listening on loopback: %w", err)
	}
	server := &httptest.Server{Listener: listener, Config: &http.Server{
		ReadHeaderTimeout: time.Minute,
		Handler:           http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { s.serve(w, r, user) }),
	}}
	server.Start()
	return server, nil
}

// Close stops the server and ends every forwarded connection. It may be called again.
func (s *Server) Close() {
	s.client.CloseIdleConnections()
	s.api.Close()
	s.userAPI.Close()
	s.stop()
	s.locked(func() {
		for _, h := range s.hosts {
			if h.instance != nil {
				h.instance.releaseAddress()
			}
		}
		for _, lb := range s.dns {
			for _, n := range lb.nodes {
				n.close()
			}
		}
	})
	s.workers.Wait()
}

// URL returns the endpoint of every service.
func (s *Server) URL() string { return s.api.URL }

// locked runs work on state that has caught up with the clock.
func (s *Server) locked(work func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.advance()
	work()
}

// lockedInTurn is for work that may take long. Other calls then wait for one such piece of work, and not for all that are due.
func (s *Server) lockedInTurn(work func()) {
	s.lists.Lock()
	defer s.lists.Unlock()
	s.locked(work)
}
