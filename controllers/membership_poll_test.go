package controllers_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/internal/annotation"
	"example.com/ballast/v3/test/world"
)

var _ = Describe("A draining machine", func() {
	It("costs one call a poll, and is let go by the first poll after its drain", func() {
		w := world.New()
		owner, _ := w.AddCluster("default", "demo", infrav1.AWSClusterSpec{})
		leaving := w.AddControlPlane(owner, "leaving")
		w.AddControlPlane(owner, "staying")
		w.Settle()
		w.Delete(leaving.Core)
		w.Run(2)
		w.Idle = true
		poll := func(after time.Duration) {
			w.Clock.Step(after)
			w.AWS.ResetCalls()
			w.Reconcile(w.Membership, &clusterv1.ClusterList{})
			w.Refresh(leaving.Core)
		}

		poll(10 * time.Second)
		Expect(w.AWS.Calls()).To(ConsistOf(HaveField("Action", "DescribeTargetHealth")))
		Expect(leaving.Core.Annotations).To(HaveKey(annotation.DrainHook.Name))

		poll(3 * time.Minute)
		Expect(w.AWS.Calls()).To(ContainElement(HaveField("Action", "DescribeListeners")))
		Expect(w.Refresh(leaving.Core) && leaving.Core.Annotations[annotation.DrainHook.Name] != "").To(BeFalse())
	})
})
