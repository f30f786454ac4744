package kube

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/record"
	ctrl "sigs.k8s.io/controller-runtime"
)

// NewRecorder returns a recorder in which no event crowds out a warning of another reason.
func NewRecorder(ctx context.Context, mgr ctrl.Manager) (record.EventRecorder, error) {
	core, err := typedcorev1.NewForConfigAndClient(mgr.GetConfig(), mgr.GetHTTPClient())
	if err != nil {
		return nil, err
	}
	return newRecorder(ctx, mgr.GetScheme(), &typedcorev1.EventSinkImpl{Interface: core.Events("")}), nil
}

// recorder gives warnings a queue of their own, since a full queue drops whatever comes next.
type recorder struct{ normal, warnings record.EventRecorder }

func newRecorder(ctx context.Context, scheme *runtime.Scheme, sink record.EventSink) recorder {
	start := func(burst int) record.EventRecorder {
		broadcaster := record.NewBroadcaster(record.WithContext(ctx), record.WithCorrelatorOptions(record.CorrelatorOptions{
			BurstSize: burst, MaxEvents: burst + 1, QPS: 1. / 60, // beyond MaxEvents, those that differ only in their message are merged
			// The usual limit is for all the events of an object together.
			SpamKeyFunc: func(event *corev1.Event) string {
				return string(event.InvolvedObject.UID) + "/" + event.Reason
			},
		}))
		broadcaster.StartRecordingToSink(sink)
		return broadcaster.NewRecorder(scheme, corev1.EventSource{Component: "ballast"})
	}
	return recorder{normal: start(25), warnings: start(10)}
}

func (r recorder) of(eventType string) record.EventRecorder {
	if eventType == corev1.EventTypeWarning {
		return r.warnings
	}
	return r.normal
}

func (r recorder) Event(object runtime.Object, eventType, reason, message string) {
	r.of(eventType).Event(object, eventType, reason, message)
}

func (r recorder) Eventf(object runtime.Object, eventType, reason, format string, args ...any) {
	r.of(eventType).Eventf(object, eventType, reason, format, args...)
}

func (r recorder) AnnotatedEventf(object runtime.Object, annotations map[string]string, eventType, reason, format string, args ...any) {
	r.of(eventType).AnnotatedEventf(object, annotations, eventType, reason, format, args...)
}
