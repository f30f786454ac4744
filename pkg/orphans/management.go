package orphans

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/annotations"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	expv1 "example.com/ballast/v3/exp/api/v1beta2"
	"example.com/ballast/v3/pkg/cluster"
	"example.com/ballast/v3/pkg/naming"
)

// managementState is what the management cluster's objects say about AWS.
type managementState struct {
	clusters []*liveCluster
	// used contains every id and DNS name that an object refers to.
	used map[string]bool
}

type liveCluster struct {
	owner naming.Owner
	// opaque clusters, such as EKS's, have no AWSCluster that says what they use. All under their name is theirs.
	opaque   bool
	identity infrav1.IdentityReference
	// account is empty for a cluster that is newer than the Finder.
	account, region, vpc string
	balancers, pools     []string
	// changing says why the cluster's objects may not show all that it needs.
	changing string
	// launching is set while a machine has yet to record its instance.
	launching bool
}

func (f *Finder) readManagement(ctx context.Context) (*managementState, error) {
	clusters, awsClusters, machines := &clusterv1.ClusterList{}, &infrav1.AWSClusterList{}, &infrav1.AWSMachineList{}
	if err := errors.Join(f.kube.List(ctx, clusters), f.kube.List(ctx, awsClusters), f.kube.List(ctx, machines)); err != nil {
		return nil, fmt.Errorf("reading the management cluster: %w", err)
	}
	known := &managementState{used: map[string]bool{}}
	for i := range awsClusters.Items {
		c := known.add(&awsClusters.Items[i])
		c.account = f.accounts[c.owner]
	}
	for _, object := range clusters.Items {
		owner := naming.Owner{Namespace: object.Namespace, Cluster: object.Name}
		switch c := known.find(owner); {
		case c == nil:
			known.clusters = append(known.clusters, &liveCluster{owner: owner, opaque: true})
		case ptr.Deref(object.Spec.Paused, false):
			c.changing = "is paused"
		}
	}
	for _, m := range machines.Items {
		known.use(path.Base(m.Spec.ProviderID))
		for _, group := range m.Spec.AdditionalSecurityGroups {
			known.use(group.ID)
		}
		if c := known.find(naming.Owner{Namespace: m.Namespace, Cluster: m.Labels[clusterv1.ClusterNameLabel]}); c != nil && m.Spec.ProviderID == "" {
			c.launching = true
		}
	}
	return known, f.readPools(ctx, known)
}

func (f *Finder) readPools(ctx context.Context, known *managementState) error {
	pools := &expv1.AWSMachinePoolList{}
	if err := f.kube.List(ctx, pools); err != nil && !meta.IsNoMatchError(err) {
		return fmt.Errorf("reading the management cluster: %w", err)
	}
	for _, pool := range pools.Items {
		known.use(pool.Spec.ProviderID, pool.Status.LaunchTemplateID)
		for _, group := range pool.Spec.AWSLaunchTemplate.AdditionalSecurityGroups {
			known.use(group.ID)
		}
		if c := known.find(naming.Owner{Namespace: pool.Namespace, Cluster: pool.Labels[clusterv1.ClusterNameLabel]}); c != nil {
			c.pools = append(c.pools, c.owner.PoolNames(pool.Name)...)
		}
	}
	return nil
}

func (m *managementState) add(object *infrav1.AWSCluster) *liveCluster {
	spec, status, owner := &object.Spec, &object.Status.NetworkStatus, cluster.OwnerName(object)
	c := &liveCluster{
		owner:    naming.Owner{Namespace: object.Namespace, Cluster: cmp.Or(owner, object.Labels[clusterv1.ClusterNameLabel], object.Name)},
		opaque:   owner == "" || spec.Region == "" || annotations.IsExternallyManaged(object),
		identity: ptr.Deref(spec.IdentityRef, controllerIdentity),
		region:   spec.Region, vpc: spec.Network.VPC.ID, changing: whyChanging(object), balancers: []string{status.APIServerELB.Name},
	}
	m.use(c.vpc, spec.ControlPlaneEndpoint.Host, status.APIServerELB.DNSName, object.Status.Bastion.ID)
	for _, balancer := range []*infrav1.LoadBalancerSpec{spec.ControlPlaneLoadBalancer, spec.SecondaryControlPlaneLoadBalancer} {
		if balancer != nil {
			c.balancers = append(c.balancers, balancer.Name)
			m.use(balancer.AdditionalSecurityGroups...)
		}
	}
	for _, group := range status.SecurityGroups {
		m.use(group.ID)
	}
	for _, id := range spec.Network.SecurityGroupOverrides {
		m.use(id)
	}
	m.clusters = append(m.clusters, c)
	return c
}

func whyChanging(object *infrav1.AWSCluster) string {
	ready := meta.FindStatusCondition(object.Status.Conditions, infrav1.ReadyCondition)
	switch {
	case !object.DeletionTimestamp.IsZero():
		return "is being deleted"
	case object.Unreadable != (infrav1.Unreadable{}):
		return "has fields that cannot be read"
	case annotations.HasPaused(object):
		return "is paused"
	case ready == nil || ready.Status != metav1.ConditionTrue || object.Spec.Network.VPC.ID == "":
		return "is not Ready"
	case ready.ObservedGeneration != 0 && ready.ObservedGeneration != object.Generation: // CAPA records none
		return "has an edit under way"
	}
	return ""
}

func (m *managementState) use(ids ...string) {
	for _, id := range ids {
		if id != "" {
			m.used[strings.ToLower(id)] = true
		}
	}
}

func (m *managementState) uses(id string) bool { return m.used[strings.ToLower(id)] }

func (m *managementState) find(owner naming.Owner) *liveCluster {
	if i := slices.IndexFunc(m.clusters, func(c *liveCluster) bool { return c.owner == owner }); i >= 0 {
		return m.clusters[i]
	}
	return nil
}
