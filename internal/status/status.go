// Package status judges the health of clusters from what Ballast and Cluster API have written in Kubernetes. It never calls AWS.
package status

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/ballast/v3/internal/reconciler"
)

// Fleet is the clusters that were asked for, worst first.
type Fleet struct {
	// Health is the worst of any cluster, and no better than Unknown if anything is Unread. It is empty if there is no cluster.
	Health   Health    `json:"health,omitempty"`
	Clusters []Cluster `json:"clusters"`
	Unread   []Unread  `json:"unread,omitempty"`
}

// Unread is a kind that could not be listed.
type Unread struct {
	Kind  string `json:"kind"`
	Error string `json:"error"`
}

// Cluster is the health of one cluster.
type Cluster struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Health    Health `json:"health"`
	// Cause is nil for a healthy cluster.
	Cause    *Cause    `json:"cause,omitempty"`
	Region   string    `json:"region,omitempty"`
	Endpoint string    `json:"endpoint,omitempty"`
	Created  time.Time `json:"created"`
	// Modes say in which ways Ballast does not treat the cluster as usual, such as "paused".
	Modes []string `json:"modes,omitempty"`
	// Targets, ControlPlane and Workers are nil if they are not known.
	Targets      *Count `json:"targets,omitempty"`
	ControlPlane *Count `json:"controlPlane,omitempty"`
	Workers      *Count `json:"workers,omitempty"`
	// Tree is set only for a cluster that was asked for by name.
	Tree *Part `json:"tree,omitempty"`
}

// Count says how many work, of those that should.
type Count struct {
	Ready int32 `json:"ready"`
	Total int32 `json:"total"`
}

func (c *Count) String() string {
	if c == nil {
		return "-"
	}
	return fmt.Sprintf("%d/%d", c.Ready, c.Total)
}

// Read judges the cluster of that key. Without a name it judges all of the namespace, and without a namespace all that there are.
func Read(ctx context.Context, reader client.Reader, key client.ObjectKey, now time.Time) (Fleet, error) {
	o, err := read(ctx, reader, key)
	if err != nil {
		return Fleet{}, err
	}
	fleet := Fleet{Clusters: []Cluster{}, Unread: o.unread()}
	if len(fleet.Unread) > 0 {
		fleet.Health = Unknown
	}
	for _, s := range o.subjects() {
		if key.Name != "" && s.key != key {
			continue
		}
		s.objects, s.now = o, now
		c := s.judge()
		if key.Name == "" {
			c.Tree = nil
		}
		fleet.Clusters, fleet.Health = append(fleet.Clusters, c), worst(fleet.Health, c.Health)
	}
	if key.Name != "" && len(fleet.Clusters) == 0 {
		if err := cmp.Or(o.clusters.err, o.awsClusters.err); err != nil {
			return Fleet{}, fmt.Errorf("cannot tell whether cluster %s exists: %w", key, err)
		}
		return Fleet{}, fmt.Errorf("namespace %s has no cluster %q with an AWSCluster: `ballast status --all-namespaces` lists those that there are", key.Namespace, key.Name)
	}
	slices.SortFunc(fleet.Clusters, func(a, b Cluster) int {
		return cmp.Or(compare(a.Health, b.Health), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	return fleet, nil
}

// subjects pairs Clusters and AWSClusters. Either may lack the other, and the Clusters of other providers are left out.
func (o *objects) subjects() (subjects []subject) {
	named := map[client.ObjectKey]bool{}
	for key, owner := range o.clusters.byName {
		if ref := owner.Spec.InfrastructureRef; reconciler.IsAWS(ref, "AWSCluster") {
			named[referenced(owner, ref)] = true
			subjects = append(subjects, subject{key: key, owner: owner, awsCluster: o.awsClusters.byName[referenced(owner, ref)]})
		} else if !ref.IsDefined() && owner.Spec.Topology.IsDefined() { // its ClusterClass may yet give it an AWSCluster
			subjects = append(subjects, subject{key: key, owner: owner})
		}
	}
	for key, awsCluster := range o.awsClusters.byName {
		if named[key] {
			continue
		}
		if own := reconciler.ClusterKeyOf(awsCluster); own.Name != "" && len(o.awsClusters.byCluster[own]) == 1 && o.clusters.byName[own] == nil {
			key = own
		}
		subjects = append(subjects, subject{key: key, awsCluster: awsCluster})
	}
	return subjects
}
