package controllers

import (
	"context"
	"errors"
	"slices"

	"k8s.io/component-base/featuregate"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	expv1 "example.com/ballast/v3/exp/api/v1beta2"
	"example.com/ballast/v3/internal/annotation"
	"example.com/ballast/v3/internal/lists"
	"example.com/ballast/v3/internal/reconciler"
	"example.com/ballast/v3/internal/validation"
	"example.com/ballast/v3/pkg/cluster"
	"example.com/ballast/v3/pkg/dns"
	"example.com/ballast/v3/pkg/feature"
	"example.com/ballast/v3/pkg/instance"
	"example.com/ballast/v3/pkg/loadbalancer"
	"example.com/ballast/v3/pkg/naming"
	"example.com/ballast/v3/pkg/network"
	"example.com/ballast/v3/pkg/plan"
)

// +kubebuilder:rbac:groups=infrastructure.cluster.x-k8s.io,resources=awsclusters,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=infrastructure.cluster.x-k8s.io,resources=awsclusters/status,verbs=update

// Clusters keeps the network, the security groups, the load balancer and the DNS name of each AWSCluster.
func Clusters(shared Shared) *Loop {
	return reconciler.NewLoop("awscluster", shared, reconciler.Kind[*infrav1.AWSCluster, *clusterv1.Cluster]{
		Name: "AWSCluster", OwnerKind: clusterv1.ClusterKind, Finalizer: infrav1.ClusterFinalizer, Steps: clusterSteps,
		Reference: func(c *clusterv1.Cluster) clusterv1.ContractVersionedObjectReference { return c.Spec.InfrastructureRef },
		Claims:    clusterClaims,
		NewList:   func() client.ObjectList { return &infrav1.AWSClusterList{} },
	}.Build, clusterWatches(shared)...)
}

// clusterClaims goes by the Cluster's name, which is what the tags in AWS have.
func clusterClaims(c *infrav1.AWSCluster) []string {
	if name := reconciler.ClusterNameOf(c); name != "" {
		return []string{name + "/" + c.Spec.Region}
	}
	return nil
}

type clusterReconciler struct {
	*reconciler.Run[*infrav1.AWSCluster, *clusterv1.Cluster]
	desired cluster.Desired
}

func clusterSteps(run *reconciler.Run[*infrav1.AWSCluster, *clusterv1.Cluster]) reconciler.Steps {
	r := &clusterReconciler{run, desireCluster(run.Gates, run.Object, run.Cluster, run.ResourceOwner)}
	return reconciler.Steps{
		RepairStatus: r.repairStatus,
		Converge:     []reconciler.Step{r.checkSpec, r.recordIntent, r.readMachineZones, r.Connect, r.converge},
		TearDown:     []reconciler.Step{r.waitForMachines, r.checkSpecForTeardown, r.tearDown},
		Kept:         r.keptForMachines,
		Required:     r.requiredParts(),
	}
}

func desireCluster(gates featuregate.FeatureGate, awsCluster *infrav1.AWSCluster, owner *clusterv1.Cluster, tagged naming.Owner) cluster.Desired {
	desired := cluster.Desire(awsCluster, owner)
	desired.Owner = tagged
	desired.MarkSharedSubnets = gates.Enabled(feature.TagUnmanagedNetworkResources)
	desired.Services.GateOff = !gates.Enabled(feature.ExternalResourceGC)
	return desired
}

func (r *clusterReconciler) requiredParts() []plan.Part {
	if r.desired.NameIsEndpoint() {
		return append(slices.Clone(cluster.RequiredParts), dns.Part)
	}
	return cluster.RequiredParts
}

// recordIntent adds all that this reconcile may create or tag to what earlier ones recorded. A new cluster gets its
// finalizer only from Connect, so one whose identity never works can simply be deleted.
func (r *clusterReconciler) recordIntent(context.Context) bool {
	if reconciler.HasAccount(r.Object) {
		controllerutil.AddFinalizer(r.Object, infrav1.ClusterFinalizer)
	}
	if _, frozen := r.Frozen[plan.Tagging]; !frozen { // or there may be more keys than an annotation can take
		annotation.AppliedTagKeys.Set(r.Object, cluster.WithSpecTags(r.desired.Spec, r.desired.AppliedTags))
	}
	annotation.Buckets.Set(r.Object, r.desired.BucketNames())
	annotation.SecondaryLoadBalancers.Set(r.Object, r.desired.SecondaryNames())
	return true
}

func (r *clusterReconciler) checkSpec(context.Context) (usable bool) {
	r.Frozen, usable = validation.CheckCluster(r.Report, r.desired.Spec)
	return usable
}

// readMachineZones finds the zones that the load balancer must not leave.
func (r *clusterReconciler) readMachineZones(ctx context.Context) bool {
	machines := &infrav1.AWSMachineList{}
	err := reconciler.ListInCluster(ctx, reconciler.Uncopied{Cache: r.Store}, r.Object, machines)
	var zones []string
	for i := range machines.Items {
		if m := &machines.Items[i]; reconciler.IsControlPlane(m) && m.Spec.ProviderID != "" && m.DeletionTimestamp.IsZero() && !instanceEnded(m) {
			zones = append(zones, instance.ZoneOf(m.Spec.ProviderID))
		}
	}
	r.desired.MachineZones = lists.SortedSet(zones)
	return r.Succeeded(err)
}

func (r *clusterReconciler) converge(ctx context.Context) bool {
	found := cluster.Converge(r.KeepReads(ctx), r.AWS.Applier, r.AWS.Reader, r.desired)
	annotation.RefusedZones.Set(r.Object, *r.desired.Refusals)
	r.desired.Propagation, r.desired.Now = new(annotation.DNSPropagation.Get(r.Object)), r.Clock.Now
	annotation.DNSNames.Set(r.Object, cluster.ConvergeNames(ctx, r.Zones(ctx, r.Object, r.AWS), r.Report, r.desired, found.Balancer))
	r.finishMigration(ctx, found)
	r.recordFound(found)
	r.publishEndpoint(ctx)
	r.recordPropagation()

	if _, frozen := r.Frozen[plan.Tagging]; !frozen && r.Report.Done(plan.Tagging) && r.Report.Done(cluster.RequiredParts...) {
		annotation.AppliedTagKeys.Set(r.Object, cluster.WithSpecTags(r.desired.Spec, network.AppliedTags{})) // the others are removed
	}
	return true
}

// finishMigration writes the annotation only in a migration's last step. Until then it is the command's.
func (r *clusterReconciler) finishMigration(ctx context.Context, found cluster.Found) {
	if m := cluster.FinishMigration(ctx, r.AWS.Applier, r.AWS.Reader, r.desired, found); m.Finishing {
		annotation.EndpointMigration.Set(r.Object, m)
	}
}

// waitForMachines lets machines and pools go first. They need the endpoint to drain, and this object to be deleted.
func (r *clusterReconciler) waitForMachines(ctx context.Context) bool {
	users, err := r.users(ctx)
	names := lists.SortedSet(lists.Map(users, client.Object.GetName))
	if what := "the cluster's AWSMachines and pools to be deleted: " + plan.List(names); len(users) > 0 && r.ObservesOnly() {
		r.Report.Depend(loadbalancer.Part, what)
	} else if len(users) > 0 {
		r.Report.Wait(loadbalancer.Part, what)
	}
	return r.Succeeded(err) && len(users) == 0
}

// users returns the cluster's AWSMachines and pools.
func (r *clusterReconciler) users(ctx context.Context) (users []client.Object, _ error) {
	machines, pools := &infrav1.AWSMachineList{}, &expv1.AWSMachinePoolList{}
	err := reconciler.ListInCluster(ctx, r.Store, r.Object, machines)
	if r.Gates.Enabled(feature.MachinePool) {
		err = errors.Join(err, reconciler.ListInCluster(ctx, r.Store, r.Object, pools))
	}
	for i := range machines.Items {
		if m := &machines.Items[i]; len(m.OwnerReferences)+len(m.Finalizers) > 0 { // any other is idle, and would never go
			users = append(users, m)
		}
	}
	for i := range pools.Items {
		if pool := &pools.Items[i]; len(pool.OwnerReferences)+len(pool.Finalizers) > 0 {
			users = append(users, pool)
		}
	}
	return users, err
}

func (r *clusterReconciler) checkSpecForTeardown(context.Context) bool {
	return cluster.CheckSpecForTeardown(r.Report, r.desired)
}

func (r *clusterReconciler) tearDown(ctx context.Context) bool {
	if !r.Connect(ctx) {
		return reconciler.NeverBuilt(r.Object)
	}
	namesGone := cluster.TearDownNames(ctx, r.Zones(ctx, r.Object, r.AWS), r.desired)
	restGone := cluster.TearDown(ctx, r.AWS.Applier, r.AWS.Reader, r.desired, r.Object.Status.NetworkStatus.SecurityGroups)
	return namesGone && restGone && r.WaitForReads(network.VPCPart)
}
