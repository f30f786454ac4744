//go:build e2e

package e2e_test

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/test/fakeaws"
	"example.com/ballast/v3/test/sandbox"
)

const rolloutTimeout = 10 * time.Minute

// realCluster is examples/cluster.yaml, in a sandbox of its own whose instances are real.
type realCluster struct {
	sandbox.Workload
	box *sandbox.Sandbox
}

var exampleKey = client.ObjectKey{Namespace: metav1.NamespaceDefault, Name: "demo"}

func startRealCluster(ctx context.Context, replicas int) realCluster {
	GinkgoHelper()
	return applyExample(ctx, startRealSandbox(ctx), replicas, func(*unstructured.Unstructured) {})
}

func startRealSandbox(ctx context.Context) *sandbox.Sandbox {
	GinkgoHelper()
	return startSandbox(ctx, sandbox.Options{AWS: fakeaws.Options{Delays: sandbox.ShortDelays}, RealInstances: true})
}

// applyExample passes each object to edit, creates it, and waits until the cluster is up.
func applyExample(ctx context.Context, own *sandbox.Sandbox, replicas int, edit func(*unstructured.Unstructured)) realCluster {
	GinkgoHelper()
	example, err := os.ReadFile("../../examples/cluster.yaml")
	Expect(err).NotTo(HaveOccurred())
	objects, err := sandbox.ParseManifest([]byte(strings.Replace(string(example), "replicas: 3", fmt.Sprint("replicas: ", replicas), 1)))
	Expect(err).NotTo(HaveOccurred())
	for _, object := range objects {
		object.SetNamespace(exampleKey.Namespace)
		edit(object)
		Expect(own.Management.Client.Create(ctx, object)).To(Succeed())
	}
	c := realCluster{Workload: own.Workload(exampleKey), box: own}
	Expect(c.settle(ctx, sandbox.ControlPlane{}).Machines).To(HaveLen(replicas))
	Eventually(ctx, c.Machines).Should(And(HaveLen(replicas+2), HaveEach(HaveField("Status.NodeRef.Name", Not(BeEmpty())))))
	return c
}

// settle waits until the control plane is whole, with none of the machines that it had before.
func (c realCluster) settle(ctx context.Context, before sandbox.ControlPlane) (state sandbox.ControlPlane) {
	GinkgoHelper()
	Eventually(ctx, func(g Gomega) {
		Expect(c.box.BootFailures()).To(Succeed())
		Expect(c.box.Exited()).NotTo(Receive())
		var err error
		state, err = c.ControlPlane(ctx)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(state.Settled()).To(BeTrue(), "%+v", state)
		g.Expect(state.Replaced(before)).To(Equal(len(before.Machines)), "%+v", state)
	}).WithTimeout(rolloutTimeout).WithPolling(time.Second).Should(Succeed())
	return state
}

// rollUnderLoad replaces every control-plane machine, and returns what the clients saw. Any disturbances run once it has begun.
func (c realCluster) rollUnderLoad(ctx context.Context, disturbances ...func()) sandbox.Tallies {
	GinkgoHelper()
	before := c.settle(ctx, sandbox.ControlPlane{})
	traffic, err := c.StartTraffic(ctx)
	Expect(err).NotTo(HaveOccurred())
	defer traffic.Stop()
	start := time.Now()
	Expect(c.Roll(ctx)).To(Succeed())
	for _, disturb := range disturbances {
		disturb()
	}
	c.settle(ctx, before)
	took, tallies := time.Since(start), traffic.Stop()

	AddReportEntry("Requests", fmt.Sprintf("in %s, new connections: %d sent, %d failed; client-go: %d sent, %d failed", took.Round(time.Second),
		tallies.Fresh.Sent, len(tallies.Fresh.Failures), tallies.ClientGo.Sent, len(tallies.ClientGo.Failures)))
	due := int(took / sandbox.RequestInterval)
	Expect([]int{tallies.Fresh.Sent, tallies.ClientGo.Sent}).To(HaveEach(BeNumerically(">", due*3/4)), "too few requests prove nothing")
	return tallies
}

func (c realCluster) expectCleanDeletion(ctx context.Context) {
	GinkgoHelper()
	management := c.box.Management.Client
	cluster := &clusterv1.Cluster{ObjectMeta: metav1.ObjectMeta{Namespace: exampleKey.Namespace, Name: exampleKey.Name}}
	Expect(management.Delete(ctx, cluster)).To(Succeed())
	Eventually(ctx, func() error { return management.Get(ctx, exampleKey, cluster) }).Should(MatchError(ContainSubstring("not found")))
	Expect(c.box.AWS.Inventory()).To(BeZero())
	expectCleanLog(c.box.Manager)
}

var _ = Describe("A rollout", func() {
	It("of three machines fails no request", Label("ci"), func(ctx context.Context) {
		c := startRealCluster(ctx, 3)
		Expect(c.rollUnderLoad(ctx).Failures()).To(BeEmpty())
		c.expectCleanDeletion(ctx)
	})

	It("behind a classic load balancer fails no request", func(ctx context.Context) {
		c := applyExample(ctx, startRealSandbox(ctx), 1, withSpec(func(spec *infrav1.AWSClusterSpec) {
			spec.ControlPlaneLoadBalancer = &infrav1.LoadBalancerSpec{LoadBalancerType: infrav1.LoadBalancerTypeClassic, CrossZoneLoadBalancing: true}
		}))
		Expect(c.box.AWS.Inventory()).To(And(HaveField("ClassicLoadBalancers", 1), HaveField("LoadBalancers", 0)))
		Expect(c.rollUnderLoad(ctx).Failures()).To(BeEmpty())
		m := migration{box: c.box, key: exampleKey}
		m.expectUses(ctx, m.endpoint(ctx))
		c.expectCleanDeletion(ctx)
	})

	It("over IPv6 fails no request", func(ctx context.Context) {
		own := startSandbox(ctx, sandbox.Options{AWS: fakeaws.Options{Delays: sandbox.ShortDelays}, RealInstances: true, OverIPv6: true})
		c := applyExample(ctx, own, 3, withSpec(func(spec *infrav1.AWSClusterSpec) {
			spec.Network.VPC.IPv6 = &infrav1.IPv6{}
			api := &spec.ControlPlaneLoadBalancer.IngressRules[0]
			api.CIDRBlocks, api.IPv6CIDRBlocks = nil, []string{"::/0"}
		}))
		awsCluster := &infrav1.AWSCluster{}
		Expect(own.Management.Client.Get(ctx, exampleKey, awsCluster)).To(Succeed())
		endpoint := awsCluster.Spec.ControlPlaneEndpoint
		Expect(own.AWS.Reach(fakeaws.Origin{}, endpoint.Host, endpoint.Port).Open()).To(BeEmpty(), "the clients could be using IPv4")
		Expect(own.AWS.HealthChecks(endpoint.Host)).To(HaveEach(HaveField("Source.Is6()", BeTrue())), "the targets are not IPv6")

		Expect(c.rollUnderLoad(ctx).Failures()).To(BeEmpty())
		c.expectCleanDeletion(ctx)
	})

	Describe("of a single machine", Ordered, ContinueOnFailure, func() {
		var c realCluster
		BeforeAll(func(ctx context.Context) { c = startRealCluster(ctx, 1) })

		It("fails no request", func(ctx context.Context) {
			Expect(c.rollUnderLoad(ctx).Failures()).To(BeEmpty())
		})

		It("does fail requests with draining off", func(ctx context.Context) {
			Expect(c.box.Manager.Start(ctx, "--drain-deadline=0")).To(Succeed())
			Expect(c.rollUnderLoad(ctx).Fresh.Failures).NotTo(BeEmpty())
			c.expectCleanDeletion(ctx)
		})
	})
})
