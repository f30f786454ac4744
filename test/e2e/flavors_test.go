//go:build e2e

package e2e_test

import (
	"cmp"
	"context"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/ballast/v3/test/fakeaws"
	"example.com/ballast/v3/test/sandbox"
)

var _ = Describe("The sandbox's flavors", Ordered, ContinueOnFailure, func() {
	names := []string{"flatcar", "simple-clusterclass", "existing-vpc", "private", "dns", "dual-stack", "machinepool", ""}
	var (
		own     *sandbox.Sandbox
		flavors sandbox.Flavors
	)

	BeforeAll(func(ctx context.Context) {
		delays := sandbox.ShortDelays
		delays.TargetRegister = time.Second
		own = startSandbox(ctx, sandbox.Options{AWS: fakeaws.Options{Delays: delays}, RealInstances: true})
		flavors = orFail(own.OfferFlavors(ctx))
		Expect(flavors.Names).To(ConsistOf(names), "each template of the release needs a spec")
	})

	for _, flavor := range names {
		name := cmp.Or(flavor, "default")
		It("bring up "+name+", until a worker has a Node", func(ctx context.Context) {
			key := client.ObjectKey{Namespace: corev1.NamespaceDefault, Name: name}
			Expect(flavors.Apply(ctx, name, flavor)).To(Succeed())
			// The next one comes up while this one goes, so only one API server runs at a time.
			DeferCleanup(func(ctx context.Context) {
				Expect(own.Management.Kubectl(ctx, "", "delete", "cluster", name, "--wait=false")).Error().NotTo(HaveOccurred())
			})

			Eventually(ctx, func(g Gomega) {
				Expect(own.BootFailures()).To(Succeed())
				Expect(own.Exited()).NotTo(Receive())
				cluster := &clusterv1.Cluster{}
				g.Expect(own.Management.Client.Get(ctx, key, cluster)).To(Succeed())
				g.Expect(cluster.Status.Conditions).To(haveTrue(clusterv1.ClusterControlPlaneInitializedCondition))
				g.Expect(own.Workload(key).Machines(ctx)).To(And(HaveLen(2), HaveEach(HaveField("Status.NodeRef.Name", Not(BeEmpty())))))
				tree, err := own.Management.Ballast(ctx, "status", name)
				g.Expect(err).NotTo(HaveOccurred(), tree)
				g.Expect(tree).To(HavePrefix("Cluster default/" + name + ": Healthy"))
				GinkgoWriter.Println(tree)
			}).WithTimeout(longTimeout).WithPolling(2 * time.Second).Should(Succeed())
			expectCleanLog(own.Manager)
		})
	}
})
