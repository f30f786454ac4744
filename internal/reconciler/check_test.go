package reconciler

import (
	"context"
	"errors"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	clocktesting "k8s.io/utils/clock/testing"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/ballast/v3/pkg/cloud"
)

var _ = DescribeTable("A periodic check that fails", func(ctx context.Context, takes time.Duration, want []string) {
	clock, queued := clocktesting.NewFakeClock(time.Unix(0, 0)), true
	var passes []string
	loop := loopOf(clock, func(ctx context.Context, _ client.ObjectKey) (Outcome, error) {
		if !cloud.InBackground(ctx) {
			passes = append(passes, "full")
			return Outcome{}, nil
		}
		passes = append(passes, "check")
		clock.Step(takes)
		return Outcome{}, errors.New("no answer")
	})
	OnEnqueue(loop, func(ctrl.Request) { queued = true })
	for queued && len(passes) < 10 {
		queued = false
		result, err := loop.Reconcile(ctx, ctrl.Request{})
		Expect(err).NotTo(HaveOccurred())
		if queued = queued || result.RequeueAfter > 0; queued {
			passes = append(passes, "queue")
		}
	}
	Expect(passes).To(Equal(want))
},
	Entry("soon is followed by a full reconcile", time.Second, []string{"check", "full"}),
	Entry("late leaves the full reconcile a deadline of its own", time.Minute, []string{"check", "queue", "full"}),
	Entry("for lack of time is tried once more", AWSDeadline, []string{"check", "queue", "check", "queue", "full"}),
)
