package orphans

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/client-go/util/workqueue"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/internal/lists"
	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/identity"
	"example.com/ballast/v3/pkg/plan"
)

const (
	// identityTimeout and parallelIdentities keep identities that do not answer from stopping the search.
	identityTimeout    = 20 * time.Second
	parallelIdentities = 16
)

// credentials are what a cluster reaches AWS with.
type credentials struct {
	identity          infrav1.IdentityReference
	namespace, region string
}

// connection is where credentials lead.
type connection struct {
	clients *cloud.Clients
	account string
	err     error
}

func (c credentials) connect(ctx context.Context, resolver *identity.Resolver) connection {
	ctx, cancel := context.WithTimeout(ctx, identityTimeout)
	defer cancel()
	report := &plan.Report{}
	clients := resolver.Resolve(ctx, report, c.identity, c.namespace, c.region)
	if clients == nil {
		blocker, _ := report.Worst(report.Parts())
		return connection{err: errors.New(blocker.Message)}
	}
	account, err := clients.Account(ctx)
	return connection{clients, account, err}
}

func (f *Finder) addClusters(ctx context.Context, resolver *identity.Resolver, clusters []*liveCluster) {
	clusters = lists.Filter(clusters, func(c *liveCluster) bool { return !c.opaque && !c.lost })
	var distinct []credentials
	for _, c := range clusters {
		if !slices.Contains(distinct, c.credentials) {
			distinct = append(distinct, c.credentials)
		}
	}
	connections := slices.Repeat([]connection{{err: context.Canceled}}, len(distinct))
	workqueue.ParallelizeUntil(ctx, parallelIdentities, len(distinct), func(i int) { connections[i] = distinct[i].connect(ctx, resolver) })
	for _, c := range clusters {
		found := connections[slices.Index(distinct, c.credentials)]
		if found.err != nil {
			f.skip("cannot use the identity of cluster %s: %s", c.owner, cloud.Explain(found.err))
			continue
		}
		if c.account != "" && c.account != found.account {
			f.skip("cluster %s is in account %s, but its identity leads to account %s", c.owner, c.account, found.account)
		}
		f.accounts[c.credentials] = found.account
		f.addPlace(Place{found.account, c.region}, found.clients)
	}
}

func (f *Finder) addRegions(ctx context.Context, resolver *identity.Resolver, regions []string) error {
	for _, region := range regions {
		config, _, err := resolver.Own(ctx, region)
		if err != nil {
			return err
		}
		config.Region = region
		clients := cloud.NewClients(config, resolver.Endpoints)
		account, err := clients.Account(ctx)
		if err != nil {
			return fmt.Errorf("asking AWS for the account in %s: %w", region, err)
		}
		f.addPlace(Place{account, region}, clients)
	}
	return nil
}

func (f *Finder) addPlace(place Place, clients *cloud.Clients) {
	if len(f.clients[place]) == 0 {
		f.Places = append(f.Places, place)
	}
	if !slices.Contains(f.clients[place], clients) {
		f.clients[place] = append(f.clients[place], clients)
	}
}

func comparePlaces(a, b Place) int {
	return cmp.Or(cmp.Compare(a.Account, b.Account), cmp.Compare(a.Region, b.Region))
}

func (f *Finder) skip(format string, args ...any) {
	f.Skipped = lists.SortedSet(append(f.Skipped, fmt.Sprintf(format, args...)))
}

func (f *Finder) nothingToSearch() error {
	if len(f.Places) == 0 && len(f.Skipped) > 0 {
		return errors.New(strings.Join(f.Skipped, "; "))
	}
	return nil
}

func isDenied(err error) bool {
	return slices.Contains([]string{"UnauthorizedOperation", "AuthFailure", "AccessDenied", "AccessDeniedException", "OptInRequired"}, cloud.Code(err))
}
