//go:build e2e

package e2e_test

import (
	"context"
	"net/http"
	"slices"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	elbv2types "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/test/fakeaws"
)

// defaultLayout is what an AWSCluster with only a region comes to.
var defaultLayout = And(
	HaveField("VPCs", 1), HaveField("InternetGateways", 1), HaveField("Subnets", 6),
	HaveField("Addresses", 3), HaveField("NATGateways", 3),
	HaveField("LoadBalancers", 1), HaveField("TargetGroups", 1), HaveField("Listeners", 1),
)

var _ = Describe("An AWSCluster", Ordered, Label("lifecycle"), func() {
	const c = testCluster("life")

	BeforeAll(func(ctx context.Context) {
		c.create(ctx)
		DeferCleanup(c.remove)
		c.waitUntilReady(ctx)
	})

	It("gives its Cluster the load balancer's endpoint and the failure domains", func(ctx context.Context) {
		cluster := c.cluster(ctx)
		Expect(cluster.Spec.ControlPlaneEndpoint).To(Equal(clusterv1.APIEndpoint{
			Host: c.awsCluster(ctx).Spec.ControlPlaneEndpoint.Host, Port: infrav1.APIServerPort,
		}))
		Expect(cluster.Status.FailureDomains).To(HaveLen(3))
		Expect(c.balancer(ctx).Listeners).To(HaveKey(infrav1.APIServerPort))
		Expect(box.AWS.Inventory()).To(defaultLayout)
	})

	It("records the milestones of its creation as events", func(ctx context.Context) {
		Eventually(ctx, func() ([]corev1.Event, error) {
			events := &corev1.EventList{}
			err := kube.List(ctx, events, client.MatchingFields{"involvedObject.kind": "AWSCluster", "involvedObject.name": string(c)})
			return events.Items, err
		}).Should(ConsistOf(HaveField("Reason", "CreatedVPC"), HaveField("Reason", "CreatedLoadBalancer"), HaveField("Reason", "Provisioned")))
	})

	It("writes nothing to AWS or Kubernetes on an idle reconcile, even after a restart", func(ctx context.Context) {
		c.expectIdleReconcile(ctx)

		box.AWS.ResetCalls()
		version := c.awsCluster(ctx).ResourceVersion
		Expect(box.Manager.Start(ctx)).To(Succeed())
		Eventually(ctx, box.AWS.Calls).ShouldNot(BeEmpty())
		Expect(box.Settle(ctx)).To(Succeed())
		Expect(box.AWS.Writes()).To(BeEmpty())
		Expect(c.awsCluster(ctx).ResourceVersion).To(Equal(version))
	})

	It("refuses a bad edit by the field's path", func(ctx context.Context) {
		Expect(patchSpec(ctx, c.awsCluster(ctx), `{"region": "eu-west-1"}`)).To(MatchError(ContainSubstring("spec.region")))
	})

	It("carries edits to AWS, and their removal too", func(ctx context.Context) {
		before, elb := c.balancer(ctx), box.ELB(region)
		tags := func() []elbv2types.Tag {
			out, err := elb.DescribeTags(ctx, &elbv2.DescribeTagsInput{ResourceArns: []string{before.ARN}})
			Expect(err).NotTo(HaveOccurred())
			return out.TagDescriptions[0].Tags
		}
		team := elbv2types.Tag{Key: aws.String("team"), Value: aws.String("platform")}

		Expect(patchSpec(ctx, c.awsCluster(ctx), `{"additionalTags": {"team": "platform"}, "controlPlaneLoadBalancer": {
			"additionalListeners": [{"port": 8132, "protocol": "TCP"}], "healthCheck": {"intervalSeconds": 20}}}`)).To(Succeed())
		c.waitUntilReady(ctx)
		Expect(c.balancer(ctx).Listeners).To(HaveKey(int32(8132)))
		Expect(tags()).To(ContainElement(team))
		Expect(elb.DescribeTargetGroups(ctx, &elbv2.DescribeTargetGroupsInput{
			TargetGroupArns: []string{before.Listeners[infrav1.APIServerPort].TargetGroupARN},
		})).To(HaveField("TargetGroups", ConsistOf(HaveField("HealthCheckIntervalSeconds", HaveValue(BeEquivalentTo(20))))))
		c.expectIdleReconcile(ctx)

		Expect(patchSpec(ctx, c.awsCluster(ctx), `{"additionalTags": null, "controlPlaneLoadBalancer": {"additionalListeners": null}}`)).To(Succeed())
		c.waitUntilReady(ctx)
		Expect(c.balancer(ctx)).To(Equal(before))
		Expect(tags()).NotTo(ContainElement(team))
		Expect(box.AWS.Inventory()).To(defaultLayout)
	})

	It("shows an AWS error with its code, deletes nothing, and recovers", func(ctx context.Context) {
		const code, condition = "UnauthorizedOperation", "ClusterSecurityGroupsReady"
		box.AWS.Inject(fakeaws.Fault{Action: ".*SecurityGroup.*", Code: code, Status: http.StatusForbidden})
		box.AWS.ResetCalls()
		Expect(box.Management.Poke(ctx, c.awsCluster(ctx))).To(Succeed())
		Eventually(ctx, c.condition(condition)).Should(And(
			HaveField("Status", Not(Equal(metav1.ConditionTrue))), HaveField("Message", ContainSubstring(code))))

		box.AWS.ClearFaults()
		Eventually(ctx, c.condition(condition)).Should(HaveField("Status", metav1.ConditionTrue))
		Expect(box.AWS.Writes()).To(BeEmpty())
	})

	It("leaves AWS alone while paused, and repairs it afterwards", func(ctx context.Context) {
		Expect(patchSpec(ctx, c.cluster(ctx), `{"paused": true}`)).To(Succeed())
		Eventually(ctx, c.condition(clusterv1.PausedCondition)).Should(HaveField("Status", metav1.ConditionTrue))
		lost := c.balancer(ctx).Listeners[infrav1.APIServerPort]
		Expect(box.ELB(region).DeleteListener(ctx, &elbv2.DeleteListenerInput{ListenerArn: &lost.ARN})).Error().NotTo(HaveOccurred())
		box.AWS.ResetCalls()
		Expect(box.Management.Poke(ctx, c.awsCluster(ctx))).To(Succeed())
		Expect(box.Settle(ctx)).To(Succeed())
		callsWhilePaused := box.AWS.Calls()

		Expect(patchSpec(ctx, c.cluster(ctx), `{"paused": false}`)).To(Succeed())
		Expect(callsWhilePaused).To(BeEmpty())
		Eventually(ctx, c.balancer).Should(HaveField("Listeners",
			HaveKeyWithValue(infrav1.APIServerPort, HaveField("TargetGroupARN", lost.TargetGroupARN))))
	})

	It("leaves nothing in AWS once deleted", func(ctx context.Context) {
		c.remove(ctx)
		Expect(box.AWS.Inventory()).To(BeZero())
	})
})

var _ = Describe("A manager killed in the middle of a creation", func() {
	const c = testCluster("crash")

	It("doubles nothing and leaks nothing", func(ctx context.Context) {
		// The hook runs before the reply is sent, so the manager never learns what it made.
		actions := []string{"CreateVpc", "AllocateAddress", "CreateTargetGroup"}
		var seen sync.Map
		crashes := make(chan string, len(actions))
		box.AWS.OnCall(func(call fakeaws.Call) {
			if _, again := seen.LoadOrStore(call.Action, true); !again && slices.Contains(actions, call.Action) {
				box.Manager.Kill()
				crashes <- call.Action
			}
		})

		c.create(ctx)
		DeferCleanup(c.remove)
		for range actions {
			Eventually(ctx, crashes).Should(Receive())
			Expect(box.Manager.Start(ctx)).To(Succeed())
		}
		c.waitUntilReady(ctx)
		Expect(box.AWS.Inventory()).To(defaultLayout)
		c.expectIdleReconcile(ctx)

		c.remove(ctx)
		Expect(box.AWS.Inventory()).To(BeZero())
	})
})
