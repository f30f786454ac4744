package kube

import (
	"context"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/tools/record"
	ctrl "sigs.k8s.io/controller-runtime"

	"example.com/ballast/v3/pkg/plan"
)

var pastTense = map[plan.Action]string{plan.Create: "Created", plan.Update: "Updated", plan.Delete: "Deleted"}

// AnnounceChange logs a change that was made in AWS, and records an event for it.
func AnnounceChange(ctx context.Context, recorder record.EventRecorder, object Object, change plan.Change) {
	ctrl.LoggerFrom(ctx).Info("Changed AWS", "action", change.Action, "kind", change.Kind, "resource", change.Name, "detail", change.Detail)
	reason := pastTense[change.Action]
	for word := range strings.FieldsSeq(change.Kind) {
		reason += strings.ToUpper(word[:1]) + word[1:]
	}
	recorder.Event(object, corev1.EventTypeNormal, reason, shorten(pastTense[change.Action]+strings.TrimPrefix(change.String(), string(change.Action))))
}

// AnnounceTrouble logs what has gone wrong since the object's conditions were last set, and records an event
// for it. Trouble that lasts is announced once, and so is one cause that hits several parts.
func AnnounceTrouble(ctx context.Context, recorder record.EventRecorder, object Object, report *plan.Report) {
	announced := map[string]bool{}
	for _, part := range report.Parts() {
		blocker, _ := report.BlockerOf(part)
		known := meta.FindStatusCondition(object.GetConditions(), string(part))
		message := shorten(blocker.Message)
		if blocker.Severity < plan.Blocked && blocker.Severity != plan.Noted || announced[message] || known != nil && known.Message == message {
			continue
		}
		announced[message] = true
		ctrl.LoggerFrom(ctx).Info("Condition is false", "condition", part, "reason", blocker.Reason, "message", message)
		recorder.Event(object, corev1.EventTypeWarning, blocker.Reason, string(part)+": "+message)
	}
}
