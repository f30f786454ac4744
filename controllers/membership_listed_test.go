package controllers_test

import (
	"context"
	"time"

	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	elbv2types "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/test/fakeaws"
	"example.com/ballast/v3/test/world"
)

var _ = Describe("The target groups of targetGroupARNs", func() {
	var (
		w               *world.World
		owner           *clusterv1.Cluster
		awsCluster      *infrav1.AWSCluster
		machine         world.Machine
		theirs, foreign string
	)
	newGroup := func(name string, kind elbv2types.TargetTypeEnum) string {
		out, err := w.ELBv2.CreateTargetGroup(context.Background(), &elbv2.CreateTargetGroupInput{
			Name: &name, Port: new(int32(8443)), Protocol: "TCP", VpcId: &awsCluster.Spec.Network.VPC.ID, TargetType: kind,
		})
		Expect(err).NotTo(HaveOccurred())
		return *out.TargetGroups[0].TargetGroupArn
	}
	list := func(arns ...string) {
		w.Edit(awsCluster, func() { awsCluster.Spec.ControlPlaneLoadBalancer.TargetGroupARNs = arns })
	}
	registered := func() (ids []string) {
		for id, state := range w.Targets(theirs) {
			if state != draining {
				ids = append(ids, id)
			}
		}
		return ids
	}
	start := func(spec infrav1.AWSClusterSpec) {
		w = world.New()
		owner, awsCluster = w.AddCluster("default", "demo", spec)
		machine = w.AddControlPlane(owner, "cp-1")
		worker := w.AddWorker(owner, "worker", infrav1.AWSMachineSpec{})
		w.Settle()
		w.Refresh(awsCluster)
		theirs, foreign = newGroup("theirs", "instance"), w.InstanceID(worker)
		Expect(w.ELBv2.RegisterTargets(context.Background(), &elbv2.RegisterTargetsInput{
			TargetGroupArn: &theirs, Targets: []elbv2types.TargetDescription{{Id: &foreign}},
		})).Error().To(Succeed())
		w.AWS.ResetCalls()
	}
	withBalancer := infrav1.AWSClusterSpec{ControlPlaneLoadBalancer: &infrav1.LoadBalancerSpec{}}

	DescribeTable("get the machines and nothing else, and lose them when taken off the list", func(spec infrav1.AWSClusterSpec) {
		start(spec)
		list(theirs, " "+theirs)
		w.Settle()
		Expect(registered()).To(ConsistOf(foreign, w.InstanceID(machine)))
		Expect(w.AWS.Writes()).To(ConsistOf(HaveField("Action", "RegisterTargets")))
		expectSilence(w)

		list()
		w.EditStatus(awsCluster, func() { awsCluster.Status = infrav1.AWSClusterStatus{} })
		w.Restart()
		w.Settle()
		Expect(registered()).To(ConsistOf(foreign))
		Expect(w.AWS.Writes()).To(ConsistOf(HaveField("Action", "DeregisterTargets")))
		w.Refresh(machine.Core)
		Expect(machine.Core.Annotations).NotTo(ContainElement(theirs))
	},
		Entry("beside a load balancer", withBalancer),
		Entry("in place of one", infrav1.AWSClusterSpec{
			ControlPlaneEndpoint:     infrav1.APIEndpoint{Host: "api.example.com", Port: 443},
			ControlPlaneLoadBalancer: &infrav1.LoadBalancerSpec{LoadBalancerType: infrav1.LoadBalancerTypeDisabled},
		}),
	)

	It("follow a rollout, and are left by a deleted cluster even if the first tries fail", func() {
		start(withBalancer)
		list(theirs)
		w.Settle()
		next := w.AddControlPlane(owner, "cp-2")
		w.Delete(machine.Core)
		w.Settle()
		Expect(registered()).To(ConsistOf(foreign, w.InstanceID(next)))
		w.AWS.Inject(fakeaws.Fault{Action: "DeregisterTargets", Times: 9})
		w.Delete(owner)
		w.Settle()
		w.Clock.Step(time.Hour)
		Expect(w.Refresh(awsCluster)).To(BeFalse())
		Expect(w.Targets(theirs)).NotTo(HaveKey(next.AWS.Spec.InstanceID))
	})

	It("are reported if they cannot take the machines, and block nothing", func() {
		start(withBalancer)
		_, other := w.AddCluster("default", "other", infrav1.AWSClusterSpec{})
		w.Settle()
		w.Refresh(other)
		for reason, arn := range map[string]string{
			"NotFound": theirs + "0", "Mismatch": newGroup("addresses", "ip"), "Conflict": other.Status.NetworkStatus.APIServerELB.TargetGroupARNs[0],
		} {
			list(arn, theirs)
			w.Run(3)
			Expect(w.Condition(awsCluster, infrav1.TargetsRegisteredCondition)).To(HavePrefix("False " + reason))
			Expect(registered()).To(ContainElement(w.InstanceID(machine)))
		}
		Expect(w.Targets(other.Status.NetworkStatus.APIServerELB.TargetGroupARNs[0])).To(BeEmpty())
	})
})
