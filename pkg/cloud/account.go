package cloud

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"k8s.io/utils/clock"
)

const (
	// accountTimeout is short, since a closed network may have no way to STS.
	accountTimeout = 5 * time.Second
	// After a failure, STS is left alone for as long as it has been failing, within these bounds.
	shortestAccountRetry, longestAccountRetry = 2 * time.Second, 5 * time.Minute
)

// AccountLookup returns the id of the account that some credentials lead to.
type AccountLookup func(context.Context) (string, error)

// KnownAccount is the lookup of a role, whose ARN names its account.
func KnownAccount(id string) AccountLookup {
	return func(context.Context) (string, error) { return id, nil }
}

// AskAccount is the lookup that asks STS, once for each access key: a provider's next key may be another account's.
func AskAccount(config aws.Config, endpoints Endpoints, clock clock.PassiveClock) AccountLookup {
	return (&callerAccount{sts: newSTS(config, endpoints), credentials: config.Credentials, clock: clock}).get
}

// WithAccount has the clients share a lookup with others that have the same credentials.
func (c *Clients) WithAccount(lookup AccountLookup) *Clients {
	c.account = &lookup
	return c
}

// Account returns the id of the account that the clients act in. It seldom makes a call, and then takes a few seconds
// at most. A failure is repeated without a call until it is time to ask again.
func (c *Clients) Account(ctx context.Context) (string, error) {
	if c.account == nil {
		return callerIdentity(ctx, c.STS)
	}
	return (*c.account)(ctx)
}

func callerIdentity(ctx context.Context, client STS) (string, error) {
	out, err := client.GetCallerIdentity(ctx, &sts.GetCallerIdentityInput{})
	if err != nil {
		return "", err
	}
	return aws.ToString(out.Account), nil
}

type callerAccount struct {
	sts         STS
	credentials aws.CredentialsProvider
	clock       clock.PassiveClock

	mu   sync.Mutex
	last *accountQuestion
}

// accountQuestion is one call to STS, which all callers share. Its result may be read once done is closed.
type accountQuestion struct {
	accessKey string
	done      chan struct{}
	// earlier is the failure that other callers get meanwhile, so that only one waits for an STS that is not answering.
	earlier error

	id                    string
	err                   error
	failingSince, retryAt time.Time
}

func (q *accountQuestion) answered() bool {
	select {
	case <-q.done:
		return true
	default:
		return false
	}
}

func (a *callerAccount) get(ctx context.Context) (string, error) {
	var key aws.Credentials
	if a.credentials != nil {
		var err error
		if key, err = a.credentials.Retrieve(ctx); err != nil {
			return "", err
		}
	}
	question, toAsk := a.question(key.AccessKeyID)
	if toAsk {
		a.ask(ctx, question)
	}
	if question.answered() {
		return question.id, question.err
	}
	if question.earlier != nil {
		return "", question.earlier
	}
	select {
	case <-question.done:
		return question.id, question.err
	case <-ctx.Done():
		return "", fmt.Errorf("asking STS for the account: %w", ctx.Err())
	}
}

// question returns the current question, and whether it is a new one that the caller has to ask.
func (a *callerAccount) question(accessKey string) (_ *accountQuestion, toAsk bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	next := &accountQuestion{accessKey: accessKey, done: make(chan struct{}), failingSince: a.clock.Now(), err: context.Canceled}
	if last := a.last; last != nil && last.accessKey == accessKey {
		if !last.answered() || last.err == nil || a.clock.Now().Before(last.retryAt) {
			return last, false
		}
		next.failingSince, next.earlier = last.failingSince, last.err
	}
	a.last = next
	return next, true
}

func (a *callerAccount) ask(ctx context.Context, question *accountQuestion) {
	defer close(question.done)
	bounded, cancel := context.WithTimeout(ctx, accountTimeout)
	defer cancel()
	question.id, question.err = callerIdentity(bounded, a.sts)
	if ctx.Err() == nil { // one caller's own deadline is no reason for the next to wait
		question.retryAt = a.clock.Now().Add(min(max(a.clock.Since(question.failingSince), shortestAccountRetry), longestAccountRetry))
	}
}
