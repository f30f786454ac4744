package controllers

import (
	"context"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/internal/reconciler"
	"example.com/ballast/v3/internal/validation"
	"example.com/ballast/v3/pkg/plan"
)

const (
	reachPart     plan.Part = infrav1.EndpointReachableCondition
	reachDeadline           = 3 * time.Second
	// ruleSpreadTime is how long a revoked rule may go on admitting new connections.
	ruleSpreadTime = 30 * time.Second
)

// checkReach is for a manager without a Prober, and tells only whether an allow-list shuts the management cluster out. Cluster API's
// own probe is not enough: its connection outlives the rule that admitted it, and so fails only days later.
func (r *clusterReconciler) checkReach(ctx context.Context) bool {
	if r.Prober != nil {
		return true
	}
	conditions := &r.Object.Status.Conditions
	probe := remoteProbe(r.Cluster)
	if r.Reach == nil || probe == "" || validation.AdmitsEveryone(r.desired.Spec) || r.Object.Status.ControlPlaneTargets.Healthy == 0 {
		meta.RemoveStatusCondition(conditions, string(reachPart))
		return true
	}
	if last := meta.FindStatusCondition(*conditions, string(reachPart)); last == nil || last.ObservedGeneration != r.Object.Generation {
		r.CheckAt = r.Clock.Now().Add(ruleSpreadTime)
	}
	address := endpointAddress(r.Object)
	// A management cluster may have a way of its own, such as a secondary load balancer.
	kubeconfig, err := reconciler.Get[*corev1.Secret](ctx, r.Store.Live, kubeconfigKey(client.ObjectKeyFromObject(r.Cluster)))
	usesEndpoint := kubeconfig != nil && strings.Contains(string(kubeconfig.Data["value"]), "https://"+address)
	if !r.Succeeded(err) {
		return true
	}
	r.Report.Cover(reachPart)
	if usesEndpoint && !r.reaches(ctx, address) || !usesEndpoint && probe == metav1.ConditionFalse {
		r.Report.AddBlocker(unreachable("the management cluster cannot connect to " + address + ", although API servers are healthy. " + allowListRemedy(r.Object)))
	}
	return true
}

func unreachable(message string) plan.Blocker {
	return plan.Blocker{Part: reachPart, Severity: plan.Noted, Reason: infrav1.UnreachableReason, Message: message}
}

func allowListRemedy(c *infrav1.AWSCluster) string {
	return fmt.Sprintf("Only the sources in ingressRules are admitted: add the management cluster's outgoing addresses, for port %d", c.Spec.ControlPlaneEndpoint.Port)
}

// reaches tries twice, so that one lost packet raises no warning.
func (r *clusterReconciler) reaches(ctx context.Context, address string) bool {
	try := func() bool {
		ctx, cancel := context.WithTimeout(ctx, reachDeadline)
		defer cancel()
		return r.Reach(ctx, address) == nil
	}
	reached := try()
	return reached || try()
}

// remoteProbe returns what Cluster API says of its connection to a cluster that it has once reached, or "".
func remoteProbe(owner *clusterv1.Cluster) metav1.ConditionStatus {
	probe := meta.FindStatusCondition(owner.Status.Conditions, clusterv1.ClusterRemoteConnectionProbeCondition)
	if probe == nil || !ptr.Deref(owner.Status.Initialization.ControlPlaneInitialized, false) {
		return ""
	}
	return probe.Status
}
