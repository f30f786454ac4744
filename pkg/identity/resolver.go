// Package identity turns an identityRef into AWS clients, for the namespaces that may use it.
package identity

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/naming"
	"example.com/ballast/v3/pkg/plan"
)

// The parts that resolving an identity reports on.
const (
	AllowedPart     plan.Part = infrav1.PrincipalUsageAllowedCondition
	CredentialsPart plan.Part = infrav1.PrincipalCredentialRetrievedCondition
)

// DefaultNamespace is where the controller is installed.
const DefaultNamespace = "capa-system"

// Resolver hands out clients. It is safe for concurrent use.
type Resolver struct {
	// Client may read from a cache. Live does not.
	Client client.Client
	Live   client.Reader
	// Namespace is the controller's, which contains the Secrets of static identities.
	Namespace string
	Own       Source
	Endpoints cloud.Endpoints
	// Budgets pace the calls to each account. With none, calls are neither paced nor counted.
	Budgets *cloud.Budgets
	// SyncPeriod, if set, gives each session a view for the periodic checks.
	SyncPeriod time.Duration
	Clock      clock.PassiveClock
	// Patience, if set, is how long Resolve waits for credentials. They are still fetched afterwards, for a later call.
	Patience time.Duration
	// CreateDefault makes the controller identity if it is missing.
	CreateDefault bool
	// ReadOnly acts as if the Resolver's two writes to Kubernetes had been made.
	ReadOnly bool

	mu       sync.Mutex
	sessions map[sessionKey]*session
	recent   recentReads
}

type sessionKey struct {
	ref    infrav1.IdentityReference
	region string
}

type session struct {
	// version covers everything that the credentials depend on.
	version string
	config  aws.Config
	lookup  cloud.AccountLookup
	// used is when it was last resolved. The resolver's mutex guards it.
	used time.Time

	mu      sync.Mutex
	clients *cloud.Clients
	// account is the one whose budget the clients use, or "" while it is unknown.
	account string
}

// Resolve returns the clients for an object in a namespace, or nil with the reason in the report. A namespace
// that may not use the identity causes no call to AWS.
func (r *Resolver) Resolve(ctx context.Context, report *plan.Report, ref infrav1.IdentityReference, namespace, region string) *cloud.Clients {
	c, allowed := r.readChain(ctx, report, ref, namespace)
	if !allowed {
		return nil
	}
	report.Cover(CredentialsPart)
	s, err := r.session(ctx, sessionKey{ref, region}, c)
	if err == nil {
		err = r.awaitCredentials(ctx, s)
	}
	if err != nil {
		report.Fail(CredentialsPart, err)
		return nil
	}
	return r.open(ctx, s, ref)
}

// awaitCredentials relies on the SDK's cache, which makes one request for all callers and outlasts their contexts.
func (r *Resolver) awaitCredentials(ctx context.Context, s *session) error {
	silent := fmt.Errorf("STS, or whatever else provides the credentials, has not answered in %s: check that the manager can reach it", r.Patience)
	if r.Patience > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, r.Patience, silent)
		defer cancel()
	}
	_, err := s.config.Credentials.Retrieve(ctx)
	if err != nil && errors.Is(context.Cause(ctx), silent) {
		return silent
	}
	return err
}

// LastAccount returns, without a call, the account that an identity last led to. Until there is one, it returns a name
// of the identity's own.
func (r *Resolver) LastAccount(ref infrav1.IdentityReference, region string) string {
	r.mu.Lock()
	s := r.sessions[sessionKey{ref, region}]
	r.mu.Unlock()
	if s == nil {
		return unknownAccount(ref)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return cmp.Or(s.account, unknownAccount(ref))
}

func unknownAccount(ref infrav1.IdentityReference) string { return string(ref.Kind) + "/" + ref.Name }

// DropUnused forgets the credentials and the view of each identity and region that has not been resolved for three sync
// periods, and at least for half an hour. Their budgets go with them.
func (r *Resolver) DropUnused() {
	r.mu.Lock()
	defer r.mu.Unlock()
	maps.DeleteFunc(r.sessions, func(_ sessionKey, s *session) bool {
		return r.clock().Since(s.used) > max(3*r.SyncPeriod, 30*time.Minute)
	})
}

// open returns a session's clients, which are built anew when its account becomes known or changes. The budget is the
// account's, and the view the session's own, so that no namespace sees what another identity has read.
func (r *Resolver) open(ctx context.Context, s *session, ref infrav1.IdentityReference) *cloud.Clients {
	var account string
	var err error
	if r.Budgets != nil {
		account, err = s.lookup(ctx)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.clients != nil && (err != nil || account == s.account) {
		return s.clients
	}
	if err != nil { // a closed network may have no way to STS
		ctrl.LoggerFrom(ctx).Info("Cannot learn the identity's account, so it has rate limits of its own meanwhile", "identity", ref.Name, "cause", cloud.Explain(err))
	}
	config := s.config
	if r.Budgets != nil {
		config = cloud.Metered(config, r.Budgets.For(cmp.Or(account, unknownAccount(ref)), config.Region))
	}
	s.account, s.clients = account, cloud.NewClients(config, r.Endpoints).WithAccount(s.lookup)
	if r.SyncPeriod > 0 {
		s.clients.ShareReads(r.Clock, r.SyncPeriod)
	}
	return s.clients
}

func (r *Resolver) clock() clock.PassiveClock {
	return cmp.Or[clock.PassiveClock](r.Clock, clock.RealClock{})
}

func (r *Resolver) session(ctx context.Context, key sessionKey, c chain) (*session, error) {
	own, version, err := r.Own(ctx, key.region)
	if err != nil {
		return nil, err
	}
	config := own.Copy()
	config.Region = key.region
	if c.static != nil {
		access, err := r.readKey(ctx, c.static)
		if err != nil {
			return nil, err
		}
		config.Credentials = credentials.StaticCredentialsProvider{Value: access}
		version = naming.Hash(access.AccessKeyID, access.SecretAccessKey, access.SessionToken)
	}
	roles, err := json.Marshal(c.roles)
	if err != nil {
		return nil, err
	}
	version += string(roles)

	r.mu.Lock()
	defer r.mu.Unlock()
	if known := r.sessions[key]; known != nil && known.version == version {
		known.used = r.clock().Now()
		return known, nil
	}
	s := &session{version: version, used: r.clock().Now(), lookup: cloud.AskAccount(renewing(config, r.clock()), r.Endpoints, r.clock())}
	for _, role := range c.roles {
		source := renewing(config, r.clock())
		if r.Budgets != nil {
			source = cloud.Metered(source, r.Budgets.For(role.RoleARN, key.region))
		}
		config.Credentials = assume(cloud.NewClients(source, r.Endpoints).STS, source.Credentials, role)
		parsed, _ := arn.Parse(role.RoleARN) // STS refuses one that cannot be parsed
		s.lookup = cloud.KnownAccount(parsed.AccountID)
	}
	if r.sessions == nil {
		r.sessions = map[sessionKey]*session{}
	}
	s.config, r.sessions[key] = renewing(config, r.clock()), s
	return s, nil
}
