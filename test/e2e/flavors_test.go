//go:build e2e

package e2e_test

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/ballast/v3/internal/lists"
	"example.com/ballast/v3/test/fakeaws"
	"example.com/ballast/v3/test/sandbox"
)

var _ = Describe("The sandbox's flavors", Ordered, ContinueOnFailure, func() {
	// Those of a batch come up side by side. Each runs an API server, so all at once would be too much for a laptop.
	batches := [][]string{{"flatcar", "simple-clusterclass"}, {"existing-vpc", "private", "dns"}, {"dual-stack", "machinepool", ""}}
	nameOf := func(flavor string) string { return cmp.Or(flavor, "default") }
	var (
		own     *sandbox.Sandbox
		flavors sandbox.Flavors
	)

	BeforeAll(func(ctx context.Context) {
		delays := sandbox.ShortDelays
		delays.TargetRegister = time.Second
		own = startSandbox(ctx, sandbox.Options{AWS: fakeaws.Options{Delays: delays}, RealInstances: true})
		flavors = orFail(own.OfferFlavors(ctx))
		Expect(flavors.Names).To(ConsistOf(slices.Concat(batches...)), "each template of the release needs a spec")
	})

	expectUp := func(ctx context.Context, name string) {
		key, tree := client.ObjectKey{Namespace: corev1.NamespaceDefault, Name: name}, ""
		Eventually(ctx, func(g Gomega) {
			Expect(own.BootFailures()).To(Succeed())
			Expect(own.Exited()).NotTo(Receive())
			cluster := &clusterv1.Cluster{}
			g.Expect(own.Management.Client.Get(ctx, key, cluster)).To(Succeed())
			g.Expect(cluster.Status.Conditions).To(haveTrue(clusterv1.ClusterControlPlaneInitializedCondition), name)
			g.Expect(own.Workload(key).Machines(ctx)).To(And(HaveLen(2), HaveEach(HaveField("Status.NodeRef.Name", Not(BeEmpty())))), name)
			var err error
			tree, err = own.Management.Ballast(ctx, "status", name)
			g.Expect(err).NotTo(HaveOccurred(), tree)
			g.Expect(tree).To(HavePrefix("Cluster default/" + name + ": Healthy"))
		}).WithTimeout(longTimeout).WithPolling(2 * time.Second).Should(Succeed())
		GinkgoWriter.Println(tree)
	}

	for _, batch := range batches {
		It("bring up "+strings.Join(lists.Map(batch, nameOf), ", ")+", until a worker has a Node", func(ctx context.Context) {
			for _, flavor := range batch {
				Expect(flavors.Apply(ctx, nameOf(flavor), flavor)).To(Succeed())
			}
			for _, flavor := range batch {
				expectUp(ctx, nameOf(flavor))
			}
			Expect(own.Management.Kubectl(ctx, "", "delete", "clusters", "--all", "--wait=false")).Error().NotTo(HaveOccurred())
			expectCleanLog(own.Manager)
		})
	}
})
