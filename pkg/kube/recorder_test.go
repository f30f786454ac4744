package kube

import (
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes/scheme"
)

// slowSink is an API server that takes warnings, and never gets round to another event.
type slowSink struct {
	warnings chan string
	end      <-chan struct{}
}

func (s slowSink) Create(event *corev1.Event) (*corev1.Event, error) {
	if event.Type == corev1.EventTypeWarning {
		s.warnings <- event.Reason
	} else {
		<-s.end
	}
	return event, nil
}

func (s slowSink) Update(event *corev1.Event) (*corev1.Event, error) { return s.Create(event) }

func (s slowSink) Patch(event *corev1.Event, _ []byte) (*corev1.Event, error) { return s.Create(event) }

func TestAWarningGetsPastFloodsOfOtherEvents(t *testing.T) {
	g, sink := NewWithT(t), slowSink{warnings: make(chan string, 1000), end: t.Context().Done()}
	r, object := newRecorder(t.Context(), scheme.Scheme, sink), &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "demo"}}
	for i := range 2500 {
		r.Event(object, corev1.EventTypeNormal, "CreatedTargets", fmt.Sprint(i))
	}
	for i := range 300 {
		r.Eventf(object, corev1.EventTypeWarning, "Throttling", "attempt %d", i)
	}
	r.Event(object, corev1.EventTypeWarning, "EndpointLost", "gone")

	written := map[string]int{}
	g.Eventually(func() map[string]int {
		for len(sink.warnings) > 0 {
			written[<-sink.warnings]++
		}
		return written
	}).WithTimeout(time.Minute).Should(Equal(map[string]int{"Throttling": 10, "EndpointLost": 1}))
}
