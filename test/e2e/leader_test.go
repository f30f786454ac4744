//go:build e2e

package e2e_test

import (
	"context"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/ballast/v3/test/fakeaws"
)

var leaseKey = client.ObjectKey{Namespace: "capa-system", Name: "controller-leader-elect-capa"}

func leaseHolder(ctx context.Context) (string, error) {
	lease := &coordinationv1.Lease{}
	err := kube.Get(ctx, leaseKey, lease)
	return ptr.Deref(lease.Spec.HolderIdentity, ""), err
}

// restoreManager restarts the suite's manager as the other specs expect it.
func restoreManager(ctx context.Context) error {
	box.Manager.Env = nil
	return box.Manager.Start(ctx)
}

var _ = Describe("Two managers with leader election", func() {
	const c = testCluster("failover")

	It("finish a creation whose leader was killed, and double nothing", func(ctx context.Context) {
		// The lease is long enough that a busy machine cannot cost a living leader its place.
		flags := []string{"--leader-elect", "--leader-elect-lease-duration=30s", "--leader-elect-renew-deadline=25s"}
		// The replica leads, so that the webhooks outlive it, as they would behind their Service.
		leader, err := box.Manager.Replica()
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(restoreManager)
		DeferCleanup(leader.Kill)
		Expect(leader.Start(ctx, flags...)).To(Succeed())
		Eventually(ctx, leaseHolder).ShouldNot(BeEmpty())
		firstHolder, err := leaseHolder(ctx)
		Expect(err).NotTo(HaveOccurred())
		Expect(box.Manager.Start(ctx, flags...)).To(Succeed())

		// AWS has no token for an address, and the leader dies before it hears of this one.
		killed := make(chan struct{})
		kill := sync.OnceFunc(func() {
			leader.Kill()
			close(killed)
		})
		box.AWS.OnCall(func(call fakeaws.Call) {
			if call.Action == "AllocateAddress" {
				kill()
			}
		})
		box.AWS.ResetCalls()
		c.create(ctx)
		DeferCleanup(c.remove)
		Eventually(ctx, killed).Should(BeClosed())

		c.waitUntilReady(ctx)
		Expect(leaseHolder(ctx)).NotTo(BeElementOf("", firstHolder))
		Expect(box.AWS.Inventory()).To(defaultLayout)
		made := map[string]int{}
		for _, call := range box.AWS.Writes() {
			made[call.Action]++
		}
		Expect(made).To(And(HaveKeyWithValue("CreateVpc", 1), HaveKeyWithValue("CreateInternetGateway", 1),
			HaveKeyWithValue("AllocateAddress", 3)), "no duplicate may be made, even for a moment")
		c.expectIdleReconcile(ctx)
		expectCleanLog(leader)

		c.remove(ctx)
		Expect(box.AWS.Inventory()).To(BeZero())
	})
})
