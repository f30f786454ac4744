package controllers_test

import (
	"context"
	"errors"
	"time"

	"github.com/go-logr/logr"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/controllers"
	expv1 "example.com/ballast/v3/exp/api/v1beta2"
	"example.com/ballast/v3/pkg/kube"
	"example.com/ballast/v3/test/world"
)

// A wait has to show in a condition, be retried by a timer, and end at once when what it waits for happens.
var _ = Describe("A wait", func() {
	var (
		w          *world.World
		owner      *clusterv1.Cluster
		awsCluster *infrav1.AWSCluster
	)

	BeforeEach(func() {
		w = world.New()
		owner, awsCluster = w.AddCluster("default", "demo", infrav1.AWSClusterSpec{})
		w.Settle()
	})

	requeueOf := func(loop *controllers.Loop, object client.Object) time.Duration {
		GinkgoHelper()
		result, err := loop.Reconcile(logr.NewContext(context.Background(), logr.Discard()), ctrl.Request{NamespacedName: client.ObjectKeyFromObject(object)})
		Expect(err).NotTo(HaveOccurred())
		return result.RequeueAfter
	}

	expectWait := func(loop *controllers.Loop, object kube.Object, message string, end func()) {
		GinkgoHelper()
		w.Run(4)
		Expect(w.Condition(object, infrav1.ReadyCondition)).To(And(HavePrefix("False"), ContainSubstring(message)))
		w.Manager.Writes = nil
		Expect(requeueOf(loop, object)).To(BeNumerically(">", 0))
		Expect(w.Manager.Writes).To(BeEmpty())

		Expect(w.WokenBy(end)).To(ContainElement(world.Wake{Loop: loop, Key: client.ObjectKeyFromObject(object)}))
		w.Settle()
		if w.Refresh(object) {
			Expect(w.Condition(object, infrav1.ReadyCondition)).To(HavePrefix("True"))
		}
	}

	// swapOwner gives the object to another kind, as a set has it at first, and returns the way back.
	swapOwner := func(object client.Object, kind string) (restore func()) {
		was := object.GetOwnerReferences()
		w.Edit(object, func() {
			object.SetOwnerReferences([]metav1.OwnerReference{{APIVersion: clusterv1.GroupVersion.String(), Kind: kind, Name: "set", UID: "1"}})
		})
		return func() { w.Edit(object, func() { object.SetOwnerReferences(was) }) }
	}

	It("for the Machine ends when its owner reference replaces the MachineSet's", func() {
		m := w.AddWorker(owner, "worker", infrav1.AWSMachineSpec{})
		expectWait(w.Machines, m.AWS, "waiting for a Machine to own this AWSMachine", swapOwner(m.AWS, "MachineSet"))
		Expect(w.Count("RunInstances")).To(Equal(1))
	})

	It("for the MachinePool ends with its owner reference", func() {
		p := w.AddPool(owner, "pool", 1, expv1.AWSMachinePoolSpec{})
		expectWait(w.Pools, p.AWS, "waiting for a MachinePool to own this AWSMachinePool", swapOwner(p.AWS, "ClusterClass"))
	})

	It("for the Cluster ends with its owner reference", func() {
		_, other := w.AddCluster("default", "other", infrav1.AWSClusterSpec{})
		expectWait(w.Clusters, other, "waiting for a Cluster to own this AWSCluster", swapOwner(other, "ClusterClass"))
	})

	It("for a Cluster that is restored after its machines ends when it is", func() {
		m := w.AddWorker(owner, "worker", infrav1.AWSMachineSpec{})
		w.Edit(owner, func() { owner.Finalizers = nil })
		w.Delete(owner)
		expectWait(w.Machines, m.AWS, "waiting for the Cluster demo to exist", func() { w.Create(owner) })
	})

	It("for the AWSCluster ends when the Cluster names it", func() {
		ref := owner.Spec.InfrastructureRef
		w.Edit(owner, func() { owner.Spec.InfrastructureRef = clusterv1.ContractVersionedObjectReference{} })
		m := w.AddWorker(owner, "worker", infrav1.AWSMachineSpec{})
		expectWait(w.Machines, m.AWS, "waiting for the cluster's infrastructure", func() { w.Edit(owner, func() { owner.Spec.InfrastructureRef = ref }) })
	})

	It("of a template for its AWSCluster ends in the same way", func() {
		ref := owner.Spec.InfrastructureRef
		w.Edit(owner, func() { owner.Spec.InfrastructureRef = clusterv1.ContractVersionedObjectReference{} })
		template := &infrav1.AWSMachineTemplate{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "t", Labels: map[string]string{clusterv1.ClusterNameLabel: "demo"}}}
		template.Spec.Template.Spec.InstanceType = "t3.large"
		w.Create(template)
		expectWait(w.Templates, template, "waiting for the cluster's AWSCluster", func() { w.Edit(owner, func() { owner.Spec.InfrastructureRef = ref }) })
	})

	It("for the name of the bootstrap Secret ends when the Machine has it", func() {
		m := w.AddWorker(owner, "worker", infrav1.AWSMachineSpec{})
		w.Edit(m.Core, func() { m.Core.Spec.Bootstrap.DataSecretName = nil })
		expectWait(w.Machines, m.AWS, "dataSecretName", func() { w.Edit(m.Core, func() { m.Core.Spec.Bootstrap.DataSecretName = &m.Secret.Name }) })
	})

	It("for an image ends when the Machine's version is corrected", func() {
		m := w.AddWorker(owner, "worker", infrav1.AWSMachineSpec{})
		w.Edit(m.Core, func() { m.Core.Spec.Version = "" })
		expectWait(w.Machines, m.AWS, "version", func() { w.Edit(m.Core, func() { m.Core.Spec.Version = "v1.34.3" }) })
	})

	It("for an identity ends when that is created", func() {
		role := &infrav1.AWSClusterRoleIdentity{ObjectMeta: metav1.ObjectMeta{Name: "tenant"}}
		role.Spec.RoleARN, role.Spec.AllowedNamespaces = "arn:aws:iam::111122223333:role/tenant", &infrav1.AllowedNamespaces{}
		role.Spec.SourceIdentityRef = &infrav1.IdentityReference{Kind: infrav1.ControllerIdentityKind, Name: infrav1.ControllerIdentityName}
		_, other := w.AddCluster("default", "other", infrav1.AWSClusterSpec{IdentityRef: &infrav1.IdentityReference{Kind: infrav1.RoleIdentityKind, Name: "tenant"}})
		expectWait(w.Clusters, other, "tenant", func() { w.Create(role) })
	})

	It("of a deleted AWSCluster ends when its last machine is deleted", func() {
		m := w.AddWorker(owner, "worker", infrav1.AWSMachineSpec{})
		w.Settle()
		w.Delete(awsCluster)
		w.Delete(m.AWS)
		w.Manager.BeforeWrite = func(write string) error {
			if write == "patch worker" {
				return errors.New("the finalizer stays")
			}
			return nil
		}
		expectWait(w.Clusters, awsCluster, "AWSMachines and pools to be deleted", func() { w.Edit(m.AWS, func() { m.AWS.Finalizers = nil }) })
		Expect(w.Refresh(awsCluster)).To(BeFalse())
	})

	DescribeTable("for a bootstrap Secret ends within seconds however long it has lasted, and its polls make no call to AWS",
		func(add func() (*controllers.Loop, kube.Object, *corev1.Secret), launch string) {
			loop, object, secret := add()
			w.Delete(secret)
			w.Run(4)
			w.Clock.Step(time.Hour)
			w.ReconcileAll()
			Expect(w.Condition(object, infrav1.ReadyCondition)).To(ContainSubstring("is missing"))

			w.AWS.ResetCalls()
			for range 10 {
				Expect(requeueOf(loop, object)).To(Equal(5 * time.Second))
				w.Clock.Step(5 * time.Second)
			}
			Expect(w.AWS.Calls()).To(BeEmpty())

			w.Create(secret)
			for range 3 { // each is asked for by the write of the one before
				requeueOf(loop, object)
			}
			Expect(w.Count(launch)).To(Equal(1))
		},
		Entry("of a machine", func() (*controllers.Loop, kube.Object, *corev1.Secret) {
			m := w.AddWorker(owner, "worker", infrav1.AWSMachineSpec{})
			return w.Machines, m.AWS, m.Secret
		}, "RunInstances"),
		Entry("of a pool", func() (*controllers.Loop, kube.Object, *corev1.Secret) {
			p := w.AddPool(owner, "pool", 1, expv1.AWSMachinePoolSpec{})
			return w.Pools, p.AWS, p.Secret
		}, "CreateAutoScalingGroup"),
	)

	It("is not started by Ballast's own write to a status", func() {
		m := w.AddControlPlane(owner, "cp")
		w.Settle()
		Expect(w.WokenBy(func() {
			w.EditStatus(awsCluster, func() { kube.SetCondition(awsCluster, infrav1.TagsReadyCondition, false, "Failed", "") })
			w.EditStatus(m.AWS, func() { kube.SetCondition(m.AWS, infrav1.TagsReadyCondition, false, "Failed", "") })
		})).To(BeEmpty())
	})
})
