//go:build e2e

package e2e_test

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/test/fakeaws"
	"example.com/ballast/v3/test/sandbox"
)

const staticIdentity = `
apiVersion: v1
kind: Secret
metadata: {name: team, namespace: capa-system}
stringData: {AccessKeyID: "` + fakeaws.DefaultAccount + `", SecretAccessKey: dummy}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: AWSClusterStaticIdentity
metadata: {name: team}
spec: {secretRef: team, allowedNamespaces: {}}
`

// releasedCluster sets only the variables that the released ClusterClass has.
const releasedCluster = `
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: old-class}
spec:
  topology:
    classRef: {name: aws-kubeadm}
    version: ` + bootableVersion + `
    controlPlane: {replicas: 1}
    workers: {machineDeployments: [{class: default-worker, name: md-0, replicas: 1}]}
    variables: [{name: region, value: ` + region + `}]
`

var staticSecretKey = client.ObjectKey{Namespace: "capa-system", Name: "team"}

var _ = Describe("A release installed by clusterctl", Ordered, func() {
	var (
		in            installation
		plain, classy generated
		second        *sandbox.Cluster
		secondManager *sandbox.Manager
	)
	ensureSecond := func(ctx context.Context) {
		GinkgoHelper()
		if second == nil {
			var err error
			second, secondManager, err = in.StartManagementCluster(ctx, "second")
			Expect(err).NotTo(HaveOccurred())
		}
	}

	BeforeAll(func(ctx context.Context) { in = install(ctx) })

	AfterEach(func() {
		if in.Sandbox != nil {
			Expect(in.Exited()).NotTo(Receive())
			expectCleanLog(in.Manager)
		}
	})

	It("brings up a generated cluster, with the Deployment's arguments and ServiceAccount", func(ctx context.Context) {
		plain = in.create(ctx, "plain", "", bootableVersion)
		classy = in.create(ctx, "classy", "simple-clusterclass", bootableVersion) // It comes up meanwhile.
		plain.waitUntilUp(ctx)
		Expect(in.Workload(plain.key()).Kubectl(ctx, "get", "nodes", "--output=name")).To(MatchRegexp(`^(node/\S+\n){2}$`))

		Expect(in.Management.ManagerWrites()).To(BeNumerically(">", 0), "only a ServiceAccount's writes are counted")
		Expect(in.Management.Client.Get(ctx, leaseKey, &coordinationv1.Lease{})).To(Succeed(), "only the Deployment asks for leader election")
	})

	It("settles a ClusterClass cluster, which the same manifest then leaves unchanged", func(ctx context.Context) {
		awsCluster := classy.waitUntilUp(ctx)
		settled := classy.generations(ctx)
		Expect(settled).To(HaveKey("AWSCluster/" + awsCluster.Name))
		for kind, setting := range map[string]string{
			"awsmachines":    `(?s)httpPutResponseHopLimit: 1\n\s+httpTokens: required.*size: 40\n\s+type: gp3`,
			"kubeadmconfigs": `kubernetesAPICallSeconds: 600`,
		} {
			listed := orFail(in.Management.Kubectl(ctx, "", "get", kind, "--namespace="+classy.name, "--output=yaml"))
			Expect(strings.Split(listed, "\n- apiVersion")[1:]).To(And(HaveLen(2), HaveEach(MatchRegexp(setting))))
		}
		in.AWS.ResetCalls()

		classy.apply(ctx)
		// Both writers of the AWSCluster get another turn: the topology controller, and Ballast.
		Expect(in.Management.Poke(ctx, &clusterv1.Cluster{ObjectMeta: metav1.ObjectMeta{Namespace: classy.name, Name: classy.name}})).To(Succeed())
		Expect(in.RunReconcile(ctx, awsCluster)).To(HaveField("KubernetesWrites", 0))
		Consistently(ctx, classy.generations).WithTimeout(5 * time.Second).WithPolling(time.Second).Should(Equal(settled))
		Expect(in.AWS.Writes()).To(BeEmpty())
	})

	It("rolls the machines of a changed ClusterClass variable, and no others", func(ctx context.Context) {
		before := classy.instances(ctx)["t3.large"]
		in.export("AWS_NODE_MACHINE_TYPE=m5.large")
		classy.manifest = classy.generate(ctx, "simple-clusterclass", bootableVersion)
		classy.apply(ctx)

		Eventually(ctx, classy.instances).WithTimeout(longTimeout).Should(And(
			HaveKeyWithValue("t3.large", ConsistOf(BeElementOf(before))),
			HaveKeyWithValue("m5.large", ConsistOf(And(HavePrefix("i-"), Not(BeElementOf(before)))))))
		classy.waitUntilUp(ctx)
		Expect(in.AWS.Inventory().Instances).To(Equal(4), "two for each cluster")
	})

	It("moves a cluster with a static identity away and back, with no write to AWS and no failed request", func(ctx context.Context) {
		plain.useStaticIdentity(ctx)
		first, firstManager := in.Management, in.Manager
		ensureSecond(ctx)
		traffic, err := in.Workload(plain.key()).StartTraffic(ctx)
		Expect(err).NotTo(HaveOccurred())
		defer traffic.Stop()
		in.AWS.ResetCalls()

		Expect(plain.moveTo(ctx, second, secondManager).Spec.IdentityRef).To(HaveField("Name", "team"))
		Expect(second.Client.Get(ctx, staticSecretKey, &corev1.Secret{})).To(Succeed())
		Expect(plain.moveTo(ctx, first, firstManager).Spec.IdentityRef).To(HaveField("Name", "team"))

		tallies := traffic.Stop()
		AddReportEntry("Requests sent", tallies.Sent())
		Expect(tallies.Failures()).To(BeEmpty())
		Expect([]int{tallies.Fresh.Sent, tallies.ClientGo.Sent}).To(HaveEach(BeNumerically(">", 20)))
		Expect(in.AWS.Writes()).To(BeEmpty())
		expectCleanLog(secondManager)
	})

	It("leaves nothing in AWS once the clusters are deleted", func(ctx context.Context) {
		in.deleteClusters(ctx)
		Expect(in.AWS.Inventory()).To(BeZero())
	})

	It("takes a machine pool through its life, draining each node before its instance ends", func(ctx context.Context) {
		pool := pooled{in.create(ctx, "pooled", "machinepool", bootableVersion)}
		ensureSecond(ctx)
		first, firstManager := in.Management, in.Manager
		DeferCleanup(func() { in.Management, in.Manager = first, firstManager })
		pool.live(ctx, second, secondManager)
		expectCleanLog(firstManager)

		in.deleteClusters(ctx)
		Expect(in.AWS.Inventory()).To(BeZero())
	})

	It("rolls nothing when the ClusterClass is applied over the released one", func(ctx context.Context) {
		old := generated{installation: in, name: "old-class"}
		Expect(in.Management.Client.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: old.name}})).To(Succeed())
		apply := func(input, file string) {
			Expect(in.Management.Kubectl(ctx, input, "apply", "--namespace="+old.name, "--filename="+file)).Error().NotTo(HaveOccurred())
		}
		apply("", orFail(filepath.Abs("../templates/testdata/released-class.yaml")))
		apply(releasedCluster, "-")
		old.waitUntilUp(ctx)
		before := old.generations(ctx)
		maps.DeleteFunc(before, func(object string, _ int64) bool { return strings.HasPrefix(object, "ClusterClass/") })

		apply("", filepath.Join(in.clusterctl.Release, "infrastructure-aws", releaseVersion, "clusterclass-aws-kubeadm.yaml"))
		Eventually(ctx, old.generations).Should(HaveLen(len(before)+3), "the class and two MachineHealthChecks")
		Consistently(ctx, func(g Gomega) {
			after := old.generations(ctx)
			g.Expect(after).To(HaveLen(len(before) + 3))
			for object, generation := range before {
				g.Expect(after).To(HaveKeyWithValue(object, generation))
			}
		}).WithTimeout(5 * time.Second).WithPolling(time.Second).Should(Succeed())
		in.deleteClusters(ctx)
	})

	It("provisions an AWSCluster from every template, and a stable pool from the ClusterClass", func(ctx context.Context) {
		in.export("AWS_NODE_MACHINE_TYPE=m5.large")
		in.provideForTemplates()
		usersOwn := in.AWS.Inventory()
		flavors := orFail(in.clusterctl.Flavors())
		Expect(flavors).To(ContainElements("", "existing-vpc", "dns", "machinepool"))
		pool := in.createPoolOfClass(ctx, "classy-pool") // It comes up meanwhile.
		var clusters []generated
		for _, flavor := range flavors {
			clusters = append(clusters, in.create(ctx, "from-"+cmp.Or(flavor, "default"), flavor, imagelessVersion))
		}
		for _, c := range clusters {
			Eventually(ctx, func(g Gomega) { c.provisioned(ctx, g) }).WithTimeout(longTimeout).Should(Succeed())
		}
		Eventually(ctx, in.AWS.Resolve).WithArguments(ownName).ShouldNot(BeEmpty())
		pool.expectStable(ctx, "m5.large")
		in.deleteClusters(ctx)
		Expect(in.AWS.Inventory()).To(Equal(usersOwn))
	})
})

func (c generated) useStaticIdentity(ctx context.Context) {
	GinkgoHelper()
	Expect(c.Management.Kubectl(ctx, staticIdentity, "apply", "--filename=-")).Error().NotTo(HaveOccurred())
	patch := `{"spec": {"identityRef": {"kind": "AWSClusterStaticIdentity", "name": "team"}}}`
	Expect(c.Management.Client.Patch(ctx, c.waitUntilUp(ctx), client.RawPatch(types.MergePatchType, []byte(patch)))).To(Succeed())
	c.waitUntilUp(ctx)
	secret := &corev1.Secret{}
	Expect(c.Management.Client.Get(ctx, staticSecretKey, secret)).To(Succeed())
	Expect(secret.OwnerReferences).To(ConsistOf(HaveField("Kind", "AWSClusterStaticIdentity")), "move would leave the Secret behind")
}

// moveTo moves the cluster, makes the target the sandbox's management cluster, and waits until it has taken over.
func (c generated) moveTo(ctx context.Context, target *sandbox.Cluster, manager *sandbox.Manager) *infrav1.AWSCluster {
	GinkgoHelper()
	source, instances := c.Management, c.instances(ctx)
	Expect(source.Clusterctl(ctx, "move", "--namespace="+c.name, "--to-kubeconfig="+target.Kubeconfig)).Error().NotTo(HaveOccurred())
	Expect(source.Client.Get(ctx, c.key(), &infrav1.AWSCluster{})).To(MatchError(ContainSubstring("not found")))

	c.Management, c.Manager = target, manager
	awsCluster := c.waitUntilUp(ctx)
	Expect(c.instances(ctx)).To(Equal(instances))
	return awsCluster
}
