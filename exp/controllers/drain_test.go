package controllers_test

import (
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	asgtypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	expv1 "example.com/ballast/v3/exp/api/v1beta2"
	"example.com/ballast/v3/pkg/instance"
	"example.com/ballast/v3/test/fakeaws"
	"example.com/ballast/v3/test/world"
)

var _ = Describe("A pool's nodes", func() {
	running := func() int { return w.AWS.Inventory().Instances }
	deleting := func() []clusterv1.Machine {
		return slices.DeleteFunc(w.MachinesOf(pool.Core), func(m clusterv1.Machine) bool { return m.DeletionTimestamp.IsZero() })
	}

	DescribeTable("are drained before their instance ends", func(end func(), during, after int) {
		start(3, expv1.AWSMachinePoolSpec{})
		blockDrains(true)
		end()
		runFor(10 * time.Minute)
		Expect(deleting()).NotTo(BeEmpty())
		Expect(running()).To(Equal(during))
		Expect(w.Refresh(pool.AWS)).To(BeTrue())
		Expect(pool.AWS.Spec.ProviderIDList).To(HaveLen(during))
		blockDrains(false)
		runFor(3 * time.Minute)
		Expect(deleting()).To(BeEmpty())
		Expect(running()).To(Equal(after))
	},
		Entry("on scale-in", func() { w.Scale(pool, 1) }, 3, 1),
		Entry("in a refresh", func() { w.SetData(pool, world.JoinData(0, "other")) }, 4, 3),
		Entry("when a Machine is deleted", func() { w.Delete(&w.MachinesOf(pool.Core)[0]) }, 3, 3),
		Entry("when the pool is deleted", func() { w.Delete(pool.Core) }, 3, 0),
		Entry("when AWS ends one by itself", func() {
			must(w.AutoScaling.TerminateInstanceInAutoScalingGroup(ctx, &autoscaling.TerminateInstanceInAutoScalingGroupInput{
				InstanceId: group().Instances[0].InstanceId, ShouldDecrementDesiredCapacity: new(false),
			}))
		}, 4, 3),
	)

	DescribeTable("wait no longer than the deadline", func(end func()) {
		start(1, expv1.AWSMachinePoolSpec{DrainTimeoutSeconds: new(int32(300))})
		blockDrains(true)
		end()
		runFor(290 * time.Second)
		Expect(running()).To(Equal(1))
		runFor(time.Minute)
		Expect(running()).To(BeZero())
	},
		Entry("on scale-in", func() { w.Scale(pool, 0) }),
		Entry("when the pool is deleted", func() { w.Delete(pool.Core) }),
	)

	It("are released once, and left to the user's own hook", func() {
		start(1, expv1.AWSMachinePoolSpec{LifecycleHooks: []expv1.LifecycleHook{{Name: "logs", LifecycleTransition: expv1.InstanceTerminating}}})
		w.Scale(pool, 0)
		runFor(30 * time.Minute)
		Expect([]int{running(), w.Count("CompleteLifecycleAction")}).To(Equal([]int{1, 1}))
		runFor(31 * time.Minute)
		expectSettled(0)
	})

	It("go first if their Machine is marked for it", func() {
		start(3, expv1.AWSMachinePoolSpec{})
		newest := providerIDs(asgtypes.AutoScalingGroup{Instances: group().Instances[2:]})[0]
		for _, m := range w.MachinesOf(pool.Core) {
			if m.Spec.ProviderID == newest {
				w.Edit(&m, func() { m.Annotations = map[string]string{clusterv1.DeleteMachineAnnotation: "yes"} })
			}
		}
		w.Scale(pool, 2)
		expectSettled(2)
		Expect(pool.AWS.Spec.ProviderIDList).NotTo(ContainElement(newest))
	})

	It("lose their Machine promptly when AWS reclaims the instance", func() {
		start(2, expv1.AWSMachinePoolSpec{AWSLaunchTemplate: expv1.AWSLaunchTemplate{MarketType: infrav1.MarketTypeSpot}})
		reclaimed := w.MachinesOf(pool.Core)[0]
		Expect(w.AWS.ReclaimInstance(instance.IDOf(reclaimed.Spec.ProviderID))).To(Succeed())
		w.Idle = true
		runFor(3 * time.Minute)
		Expect(w.Refresh(&reclaimed)).To(BeFalse())
		expectSettled(2)
	})

	It("keep the group from shrinking while the hook cannot be made", func() {
		start(2, expv1.AWSMachinePoolSpec{DrainTimeoutSeconds: new(int32(0))})
		w.AWS.Inject(fakeaws.Fault{Action: "PutLifecycleHook", Code: "AccessDenied"})
		edit(func(s *expv1.AWSMachinePoolSpec) { s.DrainTimeoutSeconds = nil })
		w.Scale(pool, 1)
		runFor(5 * time.Minute)
		Expect(running()).To(Equal(2))
		Expect(w.Condition(pool.AWS, infrav1.LifecycleHookReadyCondition)).To(HavePrefix("False AccessDenied"))
	})

	It("leave no AWSMachine behind that the cache has yet to show", func() {
		w.Cache.Stall(&infrav1.AWSMachine{})
		pool = w.AddPool(owner, "workers", 2, expv1.AWSMachinePoolSpec{})
		w.Run(5)
		Expect(w.MachinesOf(pool.Core)).To(HaveLen(2))
		w.Delete(pool.Core)
		w.Settle()
		left := &infrav1.AWSMachineList{}
		Expect(w.Kube.List(ctx, left)).To(Succeed())
		Expect(left.Items).To(BeEmpty())
		Expect(w.Refresh(pool.AWS)).To(BeFalse())
	})

	It("get no Machine and no hook without the gate", func() {
		Expect(w.Gates.Set("MachinePoolMachines=false")).To(Succeed())
		start(2, expv1.AWSMachinePoolSpec{})
		Expect(pool.AWS.Spec.ProviderIDList).To(HaveLen(2))
		Expect(pool.AWS.Status.InfrastructureMachineKind).To(BeEmpty())
		Expect(w.MachinesOf(pool.Core)).To(BeEmpty())
		Expect(hooks()).To(BeEmpty())
	})
})
