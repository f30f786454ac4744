package controllers_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/labels"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/controllers"
	expv1 "example.com/ballast/v3/exp/api/v1beta2"
	"example.com/ballast/v3/test/world"
)

var _ = Describe("Guards", func() {
	var (
		w            *world.World
		owner        *clusterv1.Cluster
		awsCluster   *infrav1.AWSCluster
		controlPlane world.Machine
		pool         world.Pool
	)
	BeforeEach(func() {
		w = world.New()
		owner, awsCluster = w.AddCluster("default", "demo", infrav1.AWSClusterSpec{})
		controlPlane, pool = w.AddControlPlane(owner, "cp"), w.AddPool(owner, "pool", 1, expv1.AWSMachinePoolSpec{})
		w.Settle()
		w.Refresh(controlPlane.Core)
		w.Join(controlPlane)
		w.Settle()
	})

	Context("when an AWSCluster is deleted while its Cluster lives", func() {
		BeforeEach(func() {
			w.Delete(awsCluster)
			w.Settle()
		})

		It("scale pools, launch machines and repair the cluster, and say what happened", func() {
			w.Refresh(pool.Core)
			w.Scale(pool, 3)
			second := w.AddControlPlane(owner, "cp-2")
			w.Edit(awsCluster, func() { awsCluster.Spec.Bastion.Enabled = true })
			w.Settle()
			Expect(w.MachinesOf(pool.Core)).To(HaveLen(3))
			Expect(w.Condition(second.AWS, infrav1.ReadyCondition)).To(HavePrefix("True"))
			Expect(w.Condition(awsCluster, infrav1.ReadyCondition)).To(And(HavePrefix("False"), ContainSubstring("deleted while its Cluster lives")))
			Expect(awsCluster.Status.ControlPlaneTargets.Summary).To(Equal("2/2"))
			Expect(awsCluster.Status.Bastion.ID).NotTo(BeEmpty())
			Expect(awsCluster.Status.Conditions).NotTo(ContainElement(HaveField("Reason", infrav1.DeletedReason)))
			var onCluster []string
			Expect(w.Manager.Events).To(ContainElement(ContainSubstring("AWSClusterDeleted"), &onCluster))
			Expect(onCluster).To(HaveLen(1))
			expectSilence(w)
		})

		It("change nothing in AWS when it is made again", func() {
			w.AWS.ResetCalls()
			w.Edit(owner, func() { owner.Spec.Paused = new(true) })
			w.Refresh(awsCluster)
			saved := awsCluster.DeepCopy()
			w.Edit(awsCluster, func() { awsCluster.Finalizers = nil })
			w.Settle()
			saved.DeletionTimestamp, saved.ResourceVersion, saved.Status = nil, "", infrav1.AWSClusterStatus{}
			w.Create(saved)
			w.Edit(owner, func() { owner.Spec.Paused = nil })
			w.Settle()
			Expect(w.Condition(saved, infrav1.ReadyCondition)).To(HavePrefix("True"))
			Expect(w.AWS.Writes()).To(BeEmpty())
		})

		It("leave nothing once the Cluster is deleted too", func() {
			w.Delete(owner)
			w.Settle()
			Expect(w.AWS.Inventory()).To(BeZero())
		})
	})

	DescribeTable("delete nothing of a protected cluster whose deletion got past the webhook", func(annotated, deleted func() client.Object) {
		object := annotated()
		w.Edit(object, func() {
			object.SetAnnotations(labels.Merge(object.GetAnnotations(), labels.Set{infrav1.DeletionProtectionAnnotation: "yes"}))
		})
		w.AWS.ResetCalls()
		w.Delete(deleted())
		w.Delete(owner)
		w.RunFor(30 * time.Minute)
		Expect(w.AWS.Writes()).To(BeEmpty())
		Expect(w.Condition(pool.AWS, infrav1.ReadyCondition)).To(ContainSubstring("remove the annotation " + infrav1.DeletionProtectionAnnotation))

		woken := w.WokenBy(func() {
			w.Edit(object, func() { delete(object.GetAnnotations(), infrav1.DeletionProtectionAnnotation) })
		})
		for _, loop := range []*controllers.Loop{w.Clusters, w.Machines, w.Pools, w.Membership} {
			Expect(woken).To(ContainElement(HaveField("Loop", BeIdenticalTo(loop))))
		}
		w.Settle()
		Expect(w.AWS.Inventory()).To(BeZero())
	},
		Entry("by its Cluster", func() client.Object { return owner }, func() client.Object { return owner }),
		Entry("by its AWSCluster, which goes first", func() client.Object { return awsCluster }, func() client.Object { return awsCluster }),
	)

	It("let a protected cluster's machines be replaced", func() {
		w.Edit(owner, func() { owner.Annotations = map[string]string{infrav1.DeletionProtectionAnnotation: "true"} })
		w.AddControlPlane(owner, "cp-2")
		w.Delete(controlPlane.Core)
		w.Settle()
		Expect(w.Refresh(controlPlane.Core)).To(BeFalse())
	})
})
