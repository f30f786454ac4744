//go:build e2e

package e2e_test

import (
	"context"
	"os"
	"regexp"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	elbv2types "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/test/fakeaws"
	"example.com/ballast/v3/test/sandbox"
)

var _ = Describe("An outage", Ordered, ContinueOnFailure, func() {
	var (
		c          realCluster
		management client.Client
		compute    *ec2.Client
	)
	BeforeAll(func(ctx context.Context) {
		c = startRealCluster(ctx, 1)
		management, compute = c.box.Management.Client, ec2.NewFromConfig(c.box.AWS.UserConfig(region))
	})
	awsCluster := func(ctx context.Context) *infrav1.AWSCluster {
		stored := &infrav1.AWSCluster{}
		Expect(management.Get(ctx, exampleKey, stored)).To(Succeed())
		return stored
	}
	unreachable := func(ctx context.Context) bool {
		return meta.IsStatusConditionFalse(awsCluster(ctx).Status.Conditions, infrav1.EndpointReachableCondition)
	}
	firstMachine := func(ctx context.Context, label string) *infrav1.AWSMachine {
		machines := &infrav1.AWSMachineList{}
		Expect(management.List(ctx, machines, client.HasLabels{label})).To(Succeed())
		return &machines.Items[0]
	}
	// withinAMinute reports how long it took, as a figure and no more.
	withinAMinute := func(ctx context.Context, what string, actual any, matcher OmegaMatcher) {
		GinkgoHelper()
		start := time.Now()
		Eventually(ctx, actual).WithTimeout(time.Minute).Should(matcher)
		AddReportEntry(what, time.Since(start).Round(time.Second))
	}
	expectRepair := func(ctx context.Context, action string, cut func(sandbox.Listener)) {
		GinkgoHelper()
		listener := orFail(c.box.LoadBalancerOf(ctx, awsCluster(ctx))).Listeners[infrav1.APIServerPort]
		c.box.AWS.ResetCalls()
		cut(listener)
		withinAMinute(ctx, action, c.box.AWS.Writes, ContainElement(And(HaveField("Action", action), HaveField("ErrorCode", ""))))
		c.settle(ctx, sandbox.ControlPlane{})
		Eventually(ctx, unreachable).Should(BeFalse())
	}

	It("is repaired within a minute, with the default flags", func(ctx context.Context) {
		elb := c.box.ELB(region)
		expectRepair(ctx, "CreateListener", func(l sandbox.Listener) {
			orFail(elb.DeleteListener(ctx, &elbv2.DeleteListenerInput{ListenerArn: &l.ARN}))
		})
		expectRepair(ctx, "AuthorizeSecurityGroupIngress", func(sandbox.Listener) {
			id := awsCluster(ctx).Status.NetworkStatus.SecurityGroups[infrav1.SecurityGroupAPIServerLB].ID
			rules := orFail(compute.DescribeSecurityGroups(ctx, &ec2.DescribeSecurityGroupsInput{GroupIds: []string{id}})).SecurityGroups[0].IpPermissions
			orFail(compute.RevokeSecurityGroupIngress(ctx, &ec2.RevokeSecurityGroupIngressInput{GroupId: &id, IpPermissions: rules}))
		})
		expectRepair(ctx, "RegisterTargets", func(l sandbox.Listener) {
			target := elbv2types.TargetDescription{Id: &firstMachine(ctx, clusterv1.MachineControlPlaneLabel).Spec.InstanceID}
			orFail(elb.DeregisterTargets(ctx, &elbv2.DeregisterTargetsInput{TargetGroupArn: &l.TargetGroupARN, Targets: []elbv2types.TargetDescription{target}}))
		})
	})

	It("that AWS has announced leads to a drain, by the manual's MachineHealthCheck", func(ctx context.Context) {
		block := regexp.MustCompile("(?s)## Spot interruptions and retirements.*?```yaml\n(.*?)```").FindSubmatch(orFail(os.ReadFile("../../docs/machines.md")))
		check := orFail(sandbox.ParseManifest(block[1]))[0]
		check.SetNamespace(exampleKey.Namespace)
		Expect(management.Patch(ctx, check, client.Merge)).To(Succeed())
		worker := firstMachine(ctx, clusterv1.MachineDeploymentNameLabel)
		Expect(c.box.AWS.ScheduleEvents(worker.Spec.InstanceID, ec2types.InstanceStatusEvent{
			Code: ec2types.EventCodeInstanceRetirement, Description: new("degraded hardware"), NotBefore: new(time.Now().AddDate(0, 0, 14)),
		})).To(Succeed())
		Expect(c.box.Manager.Start(ctx, "--feature-gates=InterruptionNotices=true")).To(Succeed())

		Eventually(ctx, c.Machines).Should(ContainElement(Satisfy(func(m clusterv1.Machine) bool {
			return m.Spec.InfrastructureRef.Name == worker.Name && m.Status.Deletion != nil && !m.Status.Deletion.NodeDrainStartTime.IsZero()
		})))
		Eventually(ctx, func() fakeaws.Instance {
			instance, _ := c.box.AWS.Instance(worker.Spec.InstanceID)
			return instance
		}).Should(HaveField("State", Not(Equal(ec2types.InstanceStateNameRunning))))
		Expect(c.box.Manager.Start(ctx)).To(Succeed())
	})

	It("of the whole control plane is reported within a minute", func(ctx context.Context) {
		Eventually(ctx, unreachable).Should(BeFalse())
		stopped := firstMachine(ctx, clusterv1.MachineControlPlaneLabel)
		orFail(compute.StopInstances(ctx, &ec2.StopInstancesInput{InstanceIds: []string{stopped.Spec.InstanceID}}))
		since := metav1.Now().Rfc3339Copy()
		withinAMinute(ctx, "Reported", func(g Gomega) {
			g.Expect(unreachable(ctx)).To(BeTrue())
			g.Expect(firstMachine(ctx, clusterv1.MachineControlPlaneLabel).Status.Conditions).To(ContainElement(HaveField("Reason", infrav1.InstanceStoppedReason)))
			events := &corev1.EventList{}
			g.Expect(management.List(ctx, events, client.MatchingFields{"reason": infrav1.UnreachableReason})).To(Succeed())
			g.Expect(events.Items).To(ContainElement(HaveField("LastTimestamp.Time", BeTemporally(">=", since.Time))))
		}, Succeed())
		expectCleanLog(c.box.Manager)
	})
})
