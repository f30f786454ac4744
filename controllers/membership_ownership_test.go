package controllers_test

import (
	"context"

	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	elbv2types "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	expv1 "example.com/ballast/v3/exp/api/v1beta2"
	"example.com/ballast/v3/internal/annotation"
	"example.com/ballast/v3/test/account"
	"example.com/ballast/v3/test/world"
)

var _ = It("A machine with a typed id neither registers another's instance nor takes it out of a user's group", func(ctx context.Context) {
	w := world.New()
	owner, awsCluster := w.AddCluster("default", "demo", infrav1.AWSClusterSpec{})
	w.AddControlPlane(owner, "cp")
	worker := w.AddWorker(owner, "worker", infrav1.AWSMachineSpec{})
	w.Settle()
	w.Refresh(awsCluster)
	id := w.InstanceID(worker)
	theirs := *account.Must(w.ELBv2.CreateTargetGroup(ctx, &elbv2.CreateTargetGroupInput{
		Name: new("theirs"), Port: new(int32(443)), Protocol: "TCP", VpcId: &awsCluster.Spec.Network.VPC.ID,
	})).TargetGroups[0].TargetGroupArn
	account.Must(w.ELBv2.RegisterTargets(ctx, &elbv2.RegisterTargetsInput{TargetGroupArn: &theirs, Targets: []elbv2types.TargetDescription{{Id: &id}}}))
	w.AWS.ResetCalls()

	m := w.AddControlPlane(owner, "typed")
	w.Edit(m.Core, func() { annotation.TargetGroup(theirs).Set(m.Core, true) })
	w.Edit(m.AWS, func() { m.AWS.Spec.ProviderID = worker.AWS.Spec.ProviderID })
	w.EditStatus(m.AWS, func() { m.AWS.Status.InstanceState = infrav1.InstanceStateRunning })
	w.Settle()
	w.Delete(m.Core)
	w.Settle()
	Expect(w.Refresh(m.Core)).To(BeFalse())
	Expect(w.AWS.Writes()).To(BeEmpty())
})

var _ = It("A machine with a typed label is not deleted by that pool", func() {
	w := world.New()
	owner, _ := w.AddCluster("default", "demo", infrav1.AWSClusterSpec{})
	w.AddPool(owner, "pool", 0, expv1.AWSMachinePoolSpec{})
	m := w.AddWorker(owner, "worker", infrav1.AWSMachineSpec{})
	w.Settle()
	w.Edit(m.AWS, func() {
		m.AWS.Labels[clusterv1.MachinePoolNameLabel] = "pool"
		// With a second owner, the stand-in for Cluster API sees that it has a Machine.
		m.AWS.OwnerReferences = append(m.AWS.OwnerReferences, metav1.OwnerReference{Kind: "MachineSet", Name: "workers"})
	})
	w.Edit(m.Core, func() { m.Core.Labels[clusterv1.MachinePoolNameLabel] = "pool" })
	w.Settle()
	Expect(w.Refresh(m.Core)).To(BeTrue())
	Expect(w.Condition(m.AWS, infrav1.ReadyCondition)).To(HavePrefix("True"))
})
