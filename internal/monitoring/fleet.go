package monitoring

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/annotations"
	"sigs.k8s.io/controller-runtime/pkg/client"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	expv1 "example.com/ballast/v3/exp/api/v1beta2"
	"example.com/ballast/v3/internal/reconciler"
	"example.com/ballast/v3/pkg/feature"
	"example.com/ballast/v3/pkg/kube"
)

// suspectIndex has the machines and templates that may have a problem, so that a scrape need not copy all the others.
const suspectIndex, suspect = "suspect", "true"

func suspectKinds() []client.Object {
	return []client.Object{&infrav1.AWSMachine{}, &infrav1.AWSMachineTemplate{}}
}

func indexSuspects(object client.Object) []string {
	if o, ok := object.(kube.Object); ok && (deleting(o) || slices.ContainsFunc(o.GetConditions(), unmet)) {
		return []string{suspect}
	}
	return nil
}

type problem string

const (
	endpointDown     problem = "EndpointDown"
	endpointLost     problem = "EndpointLost"
	targetsUnhealthy problem = "TargetsUnhealthy"
	credentials      problem = "Credentials"
	failing          problem = "Failing"
	deletionStuck    problem = "DeletionStuck"
)

type state string

const (
	stateCreating state = "Creating"
	stateRunning  state = "Running"
	statePaused   state = "Paused"
	stateDeleting state = "Deleting"
)

// The names of the controllers, as in the other metrics.
const (
	clusterController    = "awscluster"
	machineController    = "awsmachine"
	poolController       = "awsmachinepool"
	templateController   = "awsmachinetemplate"
	membershipController = "membership"
)

// fleet is what one scrape finds. However many objects a cluster has, it gets one series for each problem and controller.
type fleet struct {
	reconciler.Shared
	clusters map[client.ObjectKey]clusterInfo
	problems map[problemKey]finding

	owners map[client.ObjectKey]*clusterv1.Cluster
	// lostMachines has the clusters in which a control-plane instance has stopped or ended.
	lostMachines map[client.ObjectKey]bool
}

type clusterInfo struct {
	region string
	state  state
}

type problemKey struct {
	cluster    client.ObjectKey
	problem    problem
	controller string
}

// cause is an object, as kind/name, with the condition that explains its problem, if one does.
type cause struct{ object, condition, reason string }

type finding struct {
	cause
	objects int
}

// readFleet shares the objects with the cache, so nothing may change them.
func readFleet(ctx context.Context, shared reconciler.Shared) (*fleet, error) {
	owners, awsClusters := &clusterv1.ClusterList{}, &infrav1.AWSClusterList{}
	machines, templates, pools := &infrav1.AWSMachineList{}, &infrav1.AWSMachineTemplateList{}, &expv1.AWSMachinePoolList{}
	err := errors.Join(
		shared.Store.List(ctx, owners, client.UnsafeDisableDeepCopy),
		shared.Store.List(ctx, awsClusters, client.UnsafeDisableDeepCopy),
		shared.Store.List(ctx, machines, client.UnsafeDisableDeepCopy, client.MatchingFields{suspectIndex: suspect}),
		shared.Store.List(ctx, templates, client.UnsafeDisableDeepCopy, client.MatchingFields{suspectIndex: suspect}),
	)
	if shared.Gates.Enabled(feature.MachinePool) {
		err = errors.Join(err, shared.Store.List(ctx, pools, client.UnsafeDisableDeepCopy))
	}
	if err != nil {
		return nil, err
	}

	f := &fleet{
		Shared: shared, clusters: map[client.ObjectKey]clusterInfo{}, problems: map[problemKey]finding{},
		owners: map[client.ObjectKey]*clusterv1.Cluster{}, lostMachines: map[client.ObjectKey]bool{},
	}
	for i := range owners.Items {
		f.owners[client.ObjectKeyFromObject(&owners.Items[i])] = &owners.Items[i]
	}
	for i := range machines.Items {
		m := &machines.Items[i]
		f.addObject("AWSMachine", machineController, m)
		if reconciler.IsControlPlane(m) && lossOf(m) != "" {
			f.lostMachines[reconciler.ClusterKeyOf(m)] = true
		}
	}
	for i := range templates.Items {
		f.addObject("AWSMachineTemplate", templateController, &templates.Items[i])
	}
	for i := range pools.Items {
		f.addObject("AWSMachinePool", poolController, &pools.Items[i])
	}
	for i := range awsClusters.Items {
		if err := f.addCluster(ctx, &awsClusters.Items[i]); err != nil {
			return nil, err
		}
	}
	return f, nil
}

func (f *fleet) addCluster(ctx context.Context, awsCluster *infrav1.AWSCluster) error {
	if !annotations.IsExternallyManaged(awsCluster) {
		f.addObject("AWSCluster", clusterController, awsCluster)
	}
	key := reconciler.ClusterKeyOf(awsCluster)
	owner := f.owners[key]
	if owner == nil || !f.Watches(awsCluster) || !reconciler.IsAWS(owner.Spec.InfrastructureRef, "AWSCluster") || owner.Spec.InfrastructureRef.Name != awsCluster.Name {
		return nil
	}
	if f.deletedLongAgo(owner) { // it can be stuck before Cluster API deletes any object of ours, as behind a node's drain
		f.add(problemKey{key, deletionStuck, clusterController}, cause{object: "Cluster/" + owner.Name, reason: infrav1.DeletingReason})
	}
	info := clusterInfo{region: awsCluster.Spec.Region, state: stateOf(owner, awsCluster)}
	f.clusters[key] = info
	return f.addEndpoint(ctx, owner, awsCluster, info.state)
}

func stateOf(owner *clusterv1.Cluster, awsCluster *infrav1.AWSCluster) state {
	switch {
	case deleting(owner) || reconciler.TornDown(awsCluster):
		return stateDeleting
	case annotations.IsPaused(owner, awsCluster):
		return statePaused
	case ptr.Deref(owner.Status.Initialization.ControlPlaneInitialized, false):
		return stateRunning
	}
	return stateCreating
}

// add counts an object. The one that is named is the same at each scrape, and one that fails comes before one that waits.
func (f *fleet) add(key problemKey, next cause) {
	found := f.problems[key]
	if found.objects++; found.objects == 1 || cmp.Or(rank(next.reason)-rank(found.reason), cmp.Compare(next.object, found.object)) < 0 {
		found.cause = next
	}
	f.problems[key] = found
}

func rank(reason string) int { return slices.Index(progressReasons, reason) }

func deleting(object client.Object) bool { return !object.GetDeletionTimestamp().IsZero() }
