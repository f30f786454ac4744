package controllers

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/internal/reconciler"
)

func endpointWatches() []reconciler.Watch {
	return []reconciler.Watch{
		reconciler.On(func(c *clusterv1.Cluster) string {
			return fmt.Sprint(ptr.Deref(c.Spec.Paused, false), c.DeletionTimestamp.IsZero(), c.Spec.InfrastructureRef,
				ptr.Deref(c.Status.Initialization.ControlPlaneInitialized, false), remoteProbe(c))
		}, itsCluster),
		reconciler.On(func(c *infrav1.AWSCluster) string {
			return fmt.Sprint(c.Status.ControlPlaneTargets, reconciler.TornDown(c), meta.FindStatusCondition(c.Status.Conditions, infrav1.EndpointReachableCondition))
		}, itsCluster).OrWhenEdited(),
		reconciler.On(func(m *clusterv1.Machine) [2]bool { return [2]bool{isUp(m), m.DeletionTimestamp.IsZero()} }, clusterIfControlPlane),
	}
}

// wakeForOutage has all that an endpoint depends on read afresh.
func wakeForOutage(cache client.Reader, clusters, membership, machines *Loop) func(context.Context, client.ObjectKey) {
	return func(ctx context.Context, key client.ObjectKey) {
		log := ctrl.LoggerFrom(ctx).WithValues("Cluster", key)
		log.Info("Reading a cluster afresh, since its control plane may be failing")
		reconciler.Enqueue(membership, key)
		if _, awsCluster, err := reconciler.ClusterObjects(ctx, cache, key); awsCluster != nil {
			reconciler.Enqueue(clusters, client.ObjectKeyFromObject(awsCluster))
		} else if err != nil {
			log.Error(err, "Cannot read a cluster's objects")
		}
		controlPlane, err := controlPlaneOf(ctx, cache, key)
		if err != nil {
			log.Error(err, "Cannot list a cluster's machines")
		}
		for i := range controlPlane {
			for _, request := range reconciler.Referenced(&controlPlane[i], controlPlane[i].Spec.InfrastructureRef, "AWSMachine") {
				reconciler.Enqueue(machines, request.NamespacedName)
			}
		}
	}
}
