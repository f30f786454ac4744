// Package orphans finds the AWS resources that carry a cluster's owner tag but serve no cluster, and deletes those
// that the user names.
package orphans

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/identity"
	"example.com/ballast/v3/pkg/naming"
	"example.com/ballast/v3/pkg/plan"
)

// Place is one region of one account.
type Place struct {
	Account string `json:"account"`
	Region  string `json:"region"`
}

func (p Place) String() string { return "account " + p.Account + " in " + p.Region }

// Orphan is a resource that serves no cluster of this management cluster.
type Orphan struct {
	Place
	Kind string `json:"kind"`
	// ID is an EC2 id, an ARN, or a classic load balancer's DNS name.
	ID   string `json:"id"`
	Name string `json:"name,omitempty"`
	// Cluster and Namespace are from its tags. CAPA sets no namespace.
	Cluster   string `json:"cluster"`
	Namespace string `json:"namespace,omitempty"`
	Reason    string `json:"reason"`
	// Doubt says how it could be needed after all.
	Doubt string `json:"doubt"`
	// Deletable is false while its cluster is changing, and so may be about to use it.
	Deletable bool `json:"deletable"`
	// UsedBy lists the ids of what has to be deleted first, or with it.
	UsedBy []string `json:"usedBy,omitempty"`
}

// Finder compares one management cluster with the places that it has clusters in.
type Finder struct {
	// Places are those that it searches, in order.
	Places []Place

	kube     client.Reader
	clients  map[Place]*cloud.Clients
	accounts map[naming.Owner]string
}

// NewFinder searches the account and region of each AWSCluster, and further regions with the resolver's own credentials.
// It fails if it cannot reach one of them.
func NewFinder(ctx context.Context, resolver *identity.Resolver, regions []string) (*Finder, error) {
	f := &Finder{kube: resolver.Live, clients: map[Place]*cloud.Clients{}, accounts: map[naming.Owner]string{}}
	known, err := f.readManagement(ctx)
	if err != nil {
		return nil, err
	}
	accounts := map[*cloud.Clients]string{}
	for _, c := range known.clusters {
		if c.opaque {
			continue
		}
		report := &plan.Report{}
		clients := resolver.Resolve(ctx, report, c.identity, c.owner.Namespace, c.region)
		if clients == nil {
			blocker, _ := report.Worst(report.Parts())
			return nil, fmt.Errorf("cannot use the identity of cluster %s: %s", c.owner, blocker.Message)
		}
		if accounts[clients] == "" {
			if accounts[clients], err = f.addPlace(ctx, clients, c.region); err != nil {
				return nil, fmt.Errorf("cluster %s: %w", c.owner, err)
			}
		}
		f.accounts[c.owner] = accounts[clients]
	}
	for _, region := range regions {
		config, _, err := resolver.Own(ctx, region)
		if err != nil {
			return nil, err
		}
		config.Region = region
		if _, err := f.addPlace(ctx, cloud.NewClients(config, resolver.Endpoints), region); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(f.Places, func(a, b Place) int {
		return cmp.Or(cmp.Compare(a.Account, b.Account), cmp.Compare(a.Region, b.Region))
	})
	return f, nil
}

func (f *Finder) addPlace(ctx context.Context, clients *cloud.Clients, region string) (account string, err error) {
	if account, err = clients.Account(ctx); err != nil {
		return "", fmt.Errorf("asking AWS for the account in %s: %w", region, err)
	}
	if place := (Place{account, region}); f.clients[place] == nil {
		f.clients[place], f.Places = clients, append(f.Places, place)
	}
	return account, nil
}

// Find lists the orphans of every place, or fails.
func (f *Finder) Find(ctx context.Context) ([]Orphan, error) {
	orphans := []Orphan{}
	for _, place := range f.Places {
		resources, known, err := f.read(ctx, place)
		if err != nil {
			return nil, err
		}
		for _, r := range resources {
			if orphan, isOrphan := known.classify(place, r); isOrphan {
				orphans = append(orphans, orphan)
			}
		}
	}
	return orphans, nil
}

// read reads Kubernetes after AWS, so that whatever made a resource is seen too.
func (f *Finder) read(ctx context.Context, place Place) ([]resource, *managementState, error) {
	inventory, err := f.clients[place].Inventory(ctx)
	if err != nil {
		return nil, nil, fmt.Errorf("reading %s: %w", place, err)
	}
	known, err := f.readManagement(ctx)
	return resourcesIn(inventory), known, err
}

var controllerIdentity = infrav1.IdentityReference{Kind: infrav1.ControllerIdentityKind, Name: infrav1.ControllerIdentityName}
