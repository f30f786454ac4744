package reconciler

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/record"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/pkg/bootstrap"
	"example.com/ballast/v3/pkg/kube"
	"example.com/ballast/v3/pkg/plan"
)

// Every change in AWS is logged. This file says which ones are events too.

var (
	// milestones are the creates that stand for all the others while an object is first built.
	milestones = []string{"VPC", "load balancer", "classic load balancer", "instance", "Dedicated Host", "Auto Scaling group", "bucket", "DNS name"}
	// fittings go with what they belong to when an object is deleted. They hold no data and no address.
	fittings = []string{
		"subnet", "route", "route table", "route table association", "internet gateway", "egress-only internet gateway", "carrier gateway", "attachment",
		"security group", "ingress rules", "egress rules", "listener", "target group",
	}
)

// announce logs a change that was made, and records an event unless it is routine.
func (s Shared) announce(ctx context.Context, object kube.Object, change plan.Change, drift bool) {
	recorder := s.Recorder
	switch {
	case isUpkeep(change), !drift && isStep(object, change):
		recorder = &record.FakeRecorder{} // with no channel, it drops every event
	case drift:
		change.Detail = strings.TrimPrefix(change.Detail+"; it had drifted", "; ")
	}
	kube.AnnounceChange(ctx, recorder, object, change)
}

// isUpkeep is true of what every boot needs, and of what keeps a pool's bootstrap data fresh.
func isUpkeep(change plan.Change) bool {
	switch change.Kind {
	case "launch template version":
		return strings.HasPrefix(change.Detail, "a new join token")
	case "S3 object", "launch template versions", "join hold":
		return change.Risk == plan.Harmless
	}
	return change.Part == bootstrap.Part || change.Part == bootstrap.RemovalPart
}

// isStep is true of one of the many changes by which an object is built or deleted, or a worker comes and goes.
func isStep(object kube.Object, change plan.Change) bool {
	switch {
	case change.Part == infrav1.WorkerTargetsReadyCondition:
		return true
	case TornDown(object):
		others := strings.HasPrefix(change.Detail, "left by ") || strings.HasPrefix(change.Detail, "added by ") // what add-ons made
		return change.Action == plan.Delete && slices.Contains(fittings, change.Kind) && !others
	case beingBuilt(object):
		return change.Action == plan.Update || change.Action == plan.Create && !slices.Contains(milestones, change.Kind)
	}
	return false
}

// beingBuilt is false of an object that has only lost its status, as in a move.
func beingBuilt(object kube.Object) bool {
	switch o := object.(type) {
	case *infrav1.AWSCluster:
		return !o.Status.Ready && (o.Spec.ControlPlaneEndpoint.Host == "" || o.Spec.Network.VPC.ID == "" || o.Status.NetworkStatus.VPC.ID != "")
	case *infrav1.AWSMachine:
		return !o.Status.Ready && (o.Spec.ProviderID == "" || o.Status.InstanceState != "")
	}
	return false // a pool takes few changes
}

// announceMilestone sums up the steps of a cluster's creation or deletion, once its end is stored.
func (r *Run[T, Owner]) announceMilestone() {
	c, isCluster := client.Object(r.Object).(*infrav1.AWSCluster)
	switch {
	case !isCluster:
	case r.deleting() && !controllerutil.ContainsFinalizer(c, r.kind.Finalizer) && r.AWS != nil:
		r.Recorder.Event(c, corev1.EventTypeNormal, "Deleted", "The deletion in AWS is complete")
	case c.Status.Ready && beingBuilt(r.before):
		network := c.Status.NetworkStatus
		r.Recorder.Event(c, corev1.EventTypeNormal, "Provisioned", fmt.Sprintf("The infrastructure is ready: VPC %s, %d subnets, %d security groups and the endpoint %s:%d",
			network.VPC.ID, len(network.Subnets), len(network.SecurityGroups), c.Spec.ControlPlaneEndpoint.Host, c.Spec.ControlPlaneEndpoint.Port))
	}
}
