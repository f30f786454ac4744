package status

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/annotations"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/internal/lists"
	"example.com/ballast/v3/pkg/kube"
)

// servingAddOns are the add-ons whose failure takes capacity or traffic away. That of any other is a warning.
var servingAddOns = []string{
	infrav1.TargetsRegisteredCondition, infrav1.TargetsDrainedCondition, infrav1.WorkerTargetsReadyCondition, infrav1.ELBAttachedCondition,
	infrav1.SecondaryLoadBalancerReadyCondition, infrav1.StandbyLoadBalancerReadyCondition, infrav1.DNSReadyCondition, infrav1.EndpointReachableCondition,
	infrav1.InstancesReadyCondition, infrav1.NodeJoinedCondition,
}

// preconditions have to be true before a reconcile reads AWS.
var preconditions = []string{infrav1.SpecSupportedCondition, infrav1.PrincipalUsageAllowedCondition, infrav1.PrincipalCredentialRetrievedCondition}

// conditions are those of one of Ballast's objects, read as findings. Each is handed out once, to the part that it is about.
type conditions struct {
	all []metav1.Condition
	// best is the most that a true condition proves: less than Healthy if the status is not current.
	best     Health
	findings []Finding
}

func readConditions(object kube.Object, clusterPaused bool, now time.Time) *conditions {
	c := &conditions{all: object.GetConditions(), best: Healthy}
	ready := meta.FindStatusCondition(c.all, infrav1.ReadyCondition)
	if deleted := object.GetDeletionTimestamp(); deleted != nil {
		c.limit(deletion(object, now))
	}
	switch {
	case annotations.HasPaused(object):
		c.limit(Finding{Health: Paused, Reason: clusterv1.PausedReason, Message: "the object has the annotation " + clusterv1.PausedAnnotation})
	case clusterPaused:
		c.best = Paused
	case ready == nil:
		c.limit(Finding{Health: Unknown, Reason: "NoStatus", Message: "Ballast has not reported on it: if this lasts, check that the manager runs and watches it"})
	case ready.ObservedGeneration == 0:
		c.limit(Finding{Health: Unknown, Reason: "NotReconciled", Message: "another controller, such as CAPA's, wrote the status, and Ballast has not reconciled it"})
	case ready.ObservedGeneration < object.GetGeneration():
		c.limit(Finding{Health: Unknown, Reason: "StatusOutdated", Message: fmt.Sprintf("the status is of generation %d, and the spec of generation %d: "+
			"if this lasts, check that the manager runs", ready.ObservedGeneration, object.GetGeneration())})
	}
	if object.GetUnreadable().Status {
		c.limit(Finding{Health: Unknown, Reason: "StatusUnreadable", Message: "a part of the status does not fit its type"})
	}
	for _, condition := range c.all {
		c.read(condition, ready, now)
	}
	return c
}

func deletion(object metav1.Object, now time.Time) Finding {
	return Finding{Health: Deleting, Reason: infrav1.DeletingReason, Message: "the deletion is under way", Since: object.GetDeletionTimestamp().Time}.unlessOverdue(now)
}

func (c *conditions) limit(f Finding) {
	if c.findings = append(c.findings, f); f.Health.AtLeast(Degraded) { // an overdue deletion
		f.Health = Deleting
	}
	c.best = worst(c.best, f.Health)
}

func (c *conditions) read(condition metav1.Condition, ready *metav1.Condition, now time.Time) {
	f := findingOf(condition, Warning)
	switch {
	case condition.Type == infrav1.ObserveOnlyCondition && condition.Reason == infrav1.ChangesPendingReason:
	case condition.Type == infrav1.PausedCondition, condition.Status == metav1.ConditionTrue, condition.Reason == infrav1.DeletedReason:
		return
	case condition.Type == infrav1.ReadyCondition && (condition.Reason == infrav1.DeletingReason || slices.ContainsFunc(c.all, func(other metav1.Condition) bool {
		return other.Type != infrav1.ReadyCondition && decides(other, ready)
	})):
		return // it only repeats another
	case condition.Status != metav1.ConditionFalse || condition.ObservedGeneration == 0: // CAPA's reasons do not tell a wait from a failure
		f.Health = Unknown
	case isWait(condition):
		if f.Health = Progressing; c.best == Deleting {
			f.Health = Deleting
		} else if decides(condition, ready) && c.best == Healthy {
			f.Since = ready.LastTransitionTime.Time
			f = f.unlessOverdue(now)
		}
	case condition.Reason == infrav1.EndpointLostReason && condition.Type == infrav1.LoadBalancerReadyCondition:
		f.Health = Down
	case decides(condition, ready):
		if f.Health = Failing; slices.Contains(preconditions, condition.Type) {
			c.best = worst(c.best, Unknown) // the other conditions date from before
		}
	case slices.Contains(servingAddOns, condition.Type):
		f.Health = Degraded
	}
	c.findings = append(c.findings, f)
}

// decides reports that a condition is why Ready is false.
func decides(condition metav1.Condition, ready *metav1.Condition) bool {
	return ready != nil && ready.Status == metav1.ConditionFalse && condition.Status == metav1.ConditionFalse &&
		(condition.Type == ready.Type || strings.HasPrefix(ready.Message, condition.Type+": ") || condition.Message != "" && strings.HasSuffix(ready.Message, condition.Message))
}

// isWait includes a wait that has AWS's error code as its reason.
func isWait(c metav1.Condition) bool {
	return c.Reason == infrav1.WaitingReason || c.Reason == infrav1.DrainingReason || c.Reason != infrav1.ObserveOnlyReason && strings.HasPrefix(c.Message, "waiting ")
}

func findingOf(c metav1.Condition, health Health) Finding {
	return Finding{Health: health, Condition: c.Type, Reason: cmp.Or(c.Reason, string(c.Status)), Message: c.Message, Since: c.LastTransitionTime.Time}
}

// part returns a part with the findings of these conditions. It has no health if the object has none of them.
func (c *conditions) part(kind, name string, types ...string) Part {
	p := Part{Kind: kind, Name: name}
	if slices.ContainsFunc(c.all, func(condition metav1.Condition) bool { return slices.Contains(types, condition.Type) }) {
		p.Health = c.best
	}
	p.report(c.take(types...)...)
	return p
}

func (c *conditions) take(types ...string) []Finding {
	wanted := func(f Finding) bool { return slices.Contains(types, f.Condition) }
	taken := lists.Filter(c.findings, wanted)
	c.findings = slices.DeleteFunc(c.findings, wanted)
	return taken
}

// finish gives a part what is left.
func (c *conditions) finish(p *Part) {
	p.Health = worst(p.Health, c.best)
	p.report(c.findings...)
}
