package controllers

import (
	"context"
	"fmt"
	"net"
	"strconv"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/annotations"
	"sigs.k8s.io/controller-runtime/pkg/client"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/internal/probe"
	"example.com/ballast/v3/internal/reconciler"
	"example.com/ballast/v3/internal/validation"
	"example.com/ballast/v3/pkg/cluster"
	"example.com/ballast/v3/pkg/kube"
	"example.com/ballast/v3/pkg/plan"
)

const reachPart plan.Part = infrav1.EndpointReachableCondition

// Endpoints tells shared.Prober which clusters to probe, and writes what it finds to their AWSClusters. It is keyed by Cluster,
// and never calls AWS, so an outage is reported whatever state the account is in. The other three loops repair it.
func Endpoints(shared Shared, clusters, membership, machines *Loop) *Loop {
	build := func(s Shared) reconciler.Reconciler { return endpointReconciler{s} }
	loop := reconciler.NewLoop("endpoint", shared, build, endpointWatches()...)
	shared.Prober.Hooks = probe.Hooks{
		Address:   kubeconfigAddress(shared.Store.Live),
		Account:   shared.Identities.LastAccount,
		Report:    func(_ context.Context, key client.ObjectKey) { reconciler.Enqueue(loop, key) },
		Reconcile: wakeForOutage(shared.Store, clusters, membership, machines),
	}
	return loop
}

type endpointReconciler struct{ Shared }

func (r endpointReconciler) Reconcile(ctx context.Context, key client.ObjectKey) (reconciler.Outcome, error) {
	owner, awsCluster, err := reconciler.ClusterObjects(ctx, r.Store, key)
	if err != nil {
		return reconciler.Outcome{}, err
	}
	if owner == nil || awsCluster == nil || !r.Watches(awsCluster) || annotations.IsPaused(owner, awsCluster) {
		r.Prober.Forget(key)
		return reconciler.Outcome{}, nil
	}
	if !shouldAnswer(owner, awsCluster) {
		r.Prober.Forget(key)
		return reconciler.Outcome{}, r.write(ctx, awsCluster, nil)
	}
	machines, err := controlPlaneOf(ctx, r.Store, key)
	if err != nil {
		return reconciler.Outcome{}, err
	}
	result := r.Prober.Track(key, probed(owner, awsCluster, machines))
	if !result.Known {
		return reconciler.Outcome{}, nil
	}
	return reconciler.Outcome{}, r.write(ctx, awsCluster, reportReach(owner, awsCluster, result))
}

// shouldAnswer is true from a control plane's first answer until its deletion.
func shouldAnswer(owner *clusterv1.Cluster, awsCluster *infrav1.AWSCluster) bool {
	return ptr.Deref(owner.Status.Initialization.ControlPlaneInitialized, false) && awsCluster.Spec.ControlPlaneEndpoint.Host != "" &&
		owner.DeletionTimestamp.IsZero() && !reconciler.TornDown(awsCluster)
}

func endpointAddress(c *infrav1.AWSCluster) string {
	return net.JoinHostPort(c.Spec.ControlPlaneEndpoint.Host, strconv.Itoa(int(c.Spec.ControlPlaneEndpoint.Port)))
}

func controlPlaneOf(ctx context.Context, cache client.Reader, key client.ObjectKey) ([]clusterv1.Machine, error) {
	machines := &clusterv1.MachineList{}
	err := cache.List(ctx, machines, reconciler.InCluster(key), client.HasLabels{clusterv1.MachineControlPlaneLabel})
	return machines.Items, err
}

func probed(owner *clusterv1.Cluster, awsCluster *infrav1.AWSCluster, machines []clusterv1.Machine) probe.Cluster {
	targets := awsCluster.Status.ControlPlaneTargets
	c := probe.Cluster{
		Endpoint: endpointAddress(awsCluster), Identity: ptr.Deref(awsCluster.Spec.IdentityRef, validation.DefaultIdentity), Region: awsCluster.Spec.Region,
		Reported: meta.IsStatusConditionFalse(awsCluster.Status.Conditions, infrav1.EndpointReachableCondition), Degraded: targets.Healthy < targets.Total,
	}
	note := func(sign string, passing bool) {
		if passing {
			c.Passing = append(c.Passing, sign)
		} else {
			c.Failing = append(c.Failing, sign)
		}
	}
	note(clusterv1.ClusterRemoteConnectionProbeCondition, remoteProbe(owner) != metav1.ConditionFalse)
	for i := range machines {
		if m := &machines[i]; m.DeletionTimestamp.IsZero() {
			note(m.Name, isUp(m))
		}
	}
	return c
}

func isUp(m *clusterv1.Machine) bool {
	return servesAPI(m) && meta.IsStatusConditionTrue(m.Status.Conditions, clusterv1.MachineNodeReadyCondition)
}

// reportReach leaves out a cluster that has always answered and has no allow-list, so that a healthy fleet costs no write.
func reportReach(owner *clusterv1.Cluster, c *infrav1.AWSCluster, result probe.Result) *plan.Report {
	report, listed := &plan.Report{}, !validation.AdmitsEveryone(cluster.Desire(c, owner).Spec)
	remedy := "See the other conditions of this object and of the control-plane machines. If they show nothing, check the API servers, and " +
		"the manager's own network and HTTPS_PROXY"
	if listed {
		remedy += ". " + allowListRemedy(c)
	}
	switch {
	case result.Fault != 0:
		report.AddBlocker(unreachable(fmt.Sprintf("the management cluster cannot connect to %s: %s. %s", result.Address, result.Fault, remedy)))
	case result.Address == "" && remoteProbe(owner) == metav1.ConditionFalse:
		report.AddBlocker(unreachable("Cluster API cannot connect to the cluster. " + remedy))
	case listed && !annotations.IsExternallyManaged(c) || meta.FindStatusCondition(c.Status.Conditions, infrav1.EndpointReachableCondition) != nil:
		report.Cover(reachPart)
	}
	return report
}

func unreachable(message string) plan.Blocker {
	return plan.Blocker{Part: reachPart, Severity: plan.Noted, Reason: infrav1.UnreachableReason, Message: message}
}

func allowListRemedy(c *infrav1.AWSCluster) string {
	return fmt.Sprintf("Only the sources in ingressRules are admitted: add the management cluster's outgoing addresses, for port %d", c.Spec.ControlPlaneEndpoint.Port)
}

// remoteProbe returns what Cluster API says of its connection to a cluster that it has once reached, or "".
func remoteProbe(owner *clusterv1.Cluster) metav1.ConditionStatus {
	probe := meta.FindStatusCondition(owner.Status.Conditions, clusterv1.ClusterRemoteConnectionProbeCondition)
	if probe == nil || !ptr.Deref(owner.Status.Initialization.ControlPlaneInitialized, false) {
		return ""
	}
	return probe.Status
}

// write bypasses the cache, which may not show the last write yet, unless that shows nothing to change. A nil report removes the condition.
func (r endpointReconciler) write(ctx context.Context, cached *infrav1.AWSCluster, report *plan.Report) error {
	edited := func(c *infrav1.AWSCluster) *infrav1.AWSCluster {
		if c = c.DeepCopy(); report == nil {
			meta.RemoveStatusCondition(&c.Status.Conditions, infrav1.EndpointReachableCondition)
		} else {
			kube.SetConditions(c, report)
		}
		return c
	}
	if equality.Semantic.DeepEqual(edited(cached).Status.Conditions, cached.Status.Conditions) {
		return nil
	}
	stored, err := reconciler.Get[*infrav1.AWSCluster](ctx, r.Store.Live, client.ObjectKeyFromObject(cached))
	if stored == nil {
		return err
	}
	if report != nil {
		kube.AnnounceTrouble(ctx, r.Recorder, stored, report)
	}
	return r.Store.Commit(ctx, stored, edited(stored))
}
