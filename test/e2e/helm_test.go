//go:build e2e

package e2e_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/test/fakeaws"
	"example.com/ballast/v3/test/sandbox"
)

// buildChart returns a release of this tree, and the path of its chart.
func buildChart(ctx context.Context) (*sandbox.Clusterctl, string) {
	GinkgoHelper()
	release := &sandbox.Clusterctl{Release: GinkgoT().TempDir(), Version: releaseVersion}
	Expect(release.BuildRelease(ctx)).To(Succeed())
	return release, filepath.Join(release.Release, "ballast-"+strings.TrimPrefix(releaseVersion, "v")+".tgz")
}

// olderChart unpacks a chart, and gives one of its CRDs another short name.
func olderChart(ctx context.Context, chart string) string {
	GinkgoHelper()
	dir := GinkgoT().TempDir()
	Expect(exec.CommandContext(ctx, "tar", "-xzf", chart, "-C", dir).Run()).To(Succeed())
	components := filepath.Join(dir, "ballast", "files", "components.yaml")
	Expect(os.WriteFile(components, []byte(strings.Replace(string(orFail(os.ReadFile(components))), "- awsci\n", "- older\n", 1)), 0o600)).To(Succeed())
	return filepath.Join(dir, "ballast")
}

func metricsOf(ctx context.Context, pod *sandbox.Manager) (string, error) {
	text, err := pod.Metrics(ctx)
	return string(text), err
}

var _ = Describe("Two replicas installed by Helm", Ordered, ContinueOnFailure, func() {
	const namespace = "ballast"
	var (
		c          realCluster
		management *sandbox.Cluster
		chart      string
		// The leader is the sandbox's Manager.
		standby *sandbox.Manager
	)
	// The lease is long enough that a busy machine cannot cost a living leader its place.
	values := []string{"--namespace=" + namespace, "--set=replicas=2,flags.leader-elect-lease-duration=30s,flags.leader-elect-renew-deadline=25s"}
	lead := MatchRegexp(`(?m)^leader_election_master_status\{.*\} 1$`)
	holder := func(ctx context.Context) string {
		lease := &coordinationv1.Lease{}
		Expect(management.Client.Get(ctx, client.ObjectKey{Namespace: namespace, Name: leaseKey.Name}, lease)).To(Succeed())
		return ptr.Deref(lease.Spec.HolderIdentity, "")
	}
	beDenied := MatchError(ContainSubstring("denied the request"))
	createInvalid := func(ctx context.Context) error {
		invalid := &infrav1.AWSCluster{ObjectMeta: testCluster("invalid").meta(), Spec: infrav1.AWSClusterSpec{Region: region}}
		invalid.Spec.Network.VPC.CIDRBlock = "10.0.0.0/8"
		return management.Client.Create(ctx, invalid, client.DryRunAll)
	}
	// replaceLeader waits until the standby leads, and starts a new one as the ReplicaSet would.
	replaceLeader := func(ctx context.Context) {
		GinkgoHelper()
		Eventually(ctx, metricsOf).WithArguments(standby).Should(lead)
		c.box.Manager, standby = standby, orFail(management.StartPod(ctx))
	}
	shortNames := func(ctx context.Context) (string, error) {
		return management.Kubectl(ctx, "", "get", "crd", "awsclustercontrolleridentities."+infrav1.GroupVersion.Group, "--output=jsonpath={.spec.names.shortNames[*]}")
	}

	BeforeAll(func(ctx context.Context) {
		_, chart = buildChart(ctx)
		own := startSandbox(ctx, sandbox.Options{
			AWS: fakeaws.Options{Delays: sandbox.ShortDelays}, RealInstances: true,
			Helm: append([]string{"ballast", olderChart(ctx, chart), "--create-namespace"}, values...),
		})
		management = own.Management
		Eventually(ctx, metricsOf).WithArguments(own.Manager).Should(lead)
		standby = orFail(management.StartPod(ctx))
		c = applyExample(ctx, own, 1, func(*unstructured.Unstructured) {})
	})

	It("bring a cluster up, with the webhooks served by the one that has no lease", func(ctx context.Context) {
		Expect(metricsOf(ctx, standby)).To(And(Not(lead), MatchRegexp(`controller_runtime_webhook_requests_total\{code="200",.*awsmachine"\} [1-9]`)))
		standby.Kill()
		Eventually(ctx, createInvalid).Should(beDenied) // the first may go over the connection to the dead Pod

		standby.Env = []string{"CONTAINER_MEMORY_LIMIT=1000000000"}
		Expect(standby.Start(ctx)).To(Succeed())
		Expect(metricsOf(ctx, standby)).To(ContainSubstring("\ngo_gc_gomemlimit_bytes 9e+08\n"))
	})

	It("are upgraded under it, CRDs included, with the lease handed over and no write to AWS", func(ctx context.Context) {
		Eventually(ctx, c.box.AWS.Inventory).Should(HaveField("Secrets", 0), "the bootstrap data is still there")
		Expect(c.box.Settle(ctx)).To(Succeed())
		c.box.AWS.ResetCalls()
		Expect(shortNames(ctx)).To(Equal("older"))
		Expect(management.Helm(ctx, append([]string{"upgrade", "ballast", chart, "--set=featureGates.MachinePool=true"}, values...)...)).Error().NotTo(HaveOccurred())
		Expect(shortNames(ctx)).To(Equal("awsci"))

		for range 2 {
			before := holder(ctx)
			Expect(c.box.Manager.Stop()).To(Succeed())
			Expect(holder(ctx)).NotTo(Equal(before), "the lease was left to lapse")
			Expect(createInvalid(ctx)).To(beDenied)
			replaceLeader(ctx)
		}
		Eventually(ctx, metricsOf).WithArguments(c.box.Manager).Should(ContainSubstring(`controller="awsmachinepool"`))
		Expect(c.box.RunReconcile(ctx, &infrav1.AWSCluster{ObjectMeta: testCluster(exampleKey.Name).meta()})).To(HaveField("KubernetesWrites", 0))
		Expect(c.box.AWS.Writes()).To(BeEmpty())

		record := &corev1.Secret{}
		Expect(management.Client.Get(ctx, client.ObjectKey{Namespace: namespace, Name: "sh.helm.release.v1.ballast.v2"}, record)).To(Succeed())
		AddReportEntry("Bytes in Helm's Secret", len(record.Data["release"]))
		Expect(len(record.Data["release"])).To(BeNumerically("<", corev1.MaxSecretSize/2), "the chart is about to outgrow Helm's Secret")
	})

	It("drop no request and double nothing when the leader is killed twice in a rollout", func(ctx context.Context) {
		// killAt ends a manager after AWS has done the work, and before it hears so.
		killAt := func(action string, pod *sandbox.Manager) <-chan struct{} {
			killed := make(chan struct{})
			kill := sync.OnceFunc(func() {
				pod.Kill()
				close(killed)
			})
			c.box.AWS.OnCall(func(call fakeaws.Call) {
				if call.Action == action {
					kill()
				}
			})
			return killed
		}
		inventory := c.box.AWS.Inventory()
		c.box.AWS.ResetCalls()
		kills := []<-chan struct{}{killAt("RunInstances", c.box.Manager), killAt("DeregisterTargets", standby)}
		Expect(c.rollUnderLoad(ctx, func() {
			for _, killed := range kills {
				Eventually(ctx, killed).WithTimeout(rolloutTimeout).Should(BeClosed())
				Eventually(ctx, createInvalid).Should(beDenied)
				replaceLeader(ctx)
			}
		}).Failures()).To(BeEmpty())

		Eventually(ctx, c.box.AWS.Inventory).Should(Equal(inventory))
		made := map[string]int{}
		for _, call := range c.box.AWS.Writes() {
			made[call.Action]++
		}
		AddReportEntry("Writes", fmt.Sprint(made))
		Expect(made).To(And(HaveKeyWithValue("RunInstances", 1), HaveKeyWithValue("TerminateInstances", 1)))
	})

	It("delete the cluster, and leave the CRDs, the identities and their Secrets when uninstalled", func(ctx context.Context) {
		c.expectCleanDeletion(ctx)
		identity := strings.ReplaceAll(staticIdentity, "capa-system", namespace)
		Expect(management.Kubectl(ctx, identity, "apply", "--filename=-")).Error().NotTo(HaveOccurred())
		ours := func(kinds string) []string {
			return strings.Fields(orFail(management.Kubectl(ctx, "", "get", kinds, "--all-namespaces", "--output=name", "--selector=cluster.x-k8s.io/provider=infrastructure-aws")))
		}
		crds := ours("crds")
		Expect(crds).NotTo(BeEmpty())

		Expect(c.box.Manager.Stop()).To(Succeed())
		Expect(standby.Stop()).To(Succeed())
		Expect(management.Helm(ctx, "uninstall", "ballast", "--namespace="+namespace)).Error().NotTo(HaveOccurred())
		Expect(ours("deployments,poddisruptionbudgets,services,secrets,clusterroles,mutatingwebhookconfigurations,validatingwebhookconfigurations")).To(BeEmpty())
		Expect(ours("crds")).To(Equal(crds))
		Expect(management.Kubectl(ctx, identity, "get", "--filename=-")).Error().NotTo(HaveOccurred())

		Expect(management.Helm(ctx, append([]string{"install", "ballast", chart}, values...)...)).Error().NotTo(HaveOccurred(), "it must take the CRDs back")
	})
})

var _ = Describe("What clusterctl installed", Ordered, Label("ci"), func() {
	const ownSecret = "capa-manager-bootstrap-credentials"
	var (
		management *sandbox.Cluster
		release    *sandbox.Clusterctl
		chart      string
	)
	helm := func(ctx context.Context, args ...string) error {
		_, err := management.Helm(ctx, append([]string{"upgrade", "--install", "ballast", chart, "--namespace=capa-system", "--force-conflicts"}, args...)...)
		return err
	}
	kubectl := func(ctx context.Context, args ...string) string {
		GinkgoHelper()
		return orFail(management.Kubectl(ctx, "", append(args, "--namespace=capa-system")...))
	}
	deployments := func(ctx context.Context) []appsv1.Deployment {
		list := &appsv1.DeploymentList{}
		Expect(management.Client.List(ctx, list, client.InNamespace("capa-system"))).To(Succeed())
		return list.Items
	}
	role, secret := "--set=credentials.roleARN=arn:aws:iam::111122223333:role/ballast", "--set=credentials.existingSecret="+ownSecret

	BeforeAll(func(ctx context.Context) {
		release, chart = buildChart(ctx)
		release.Variables = []string{"AWS_B64ENCODED_CREDENTIALS=W2RlZmF1bHRd", "AWS_CONTROLLER_IAM_ROLE=arn:aws:iam::111122223333:role/ballast"}
		management = orFail(startSandbox(ctx, sandbox.Options{WithoutManagement: true, Clusterctl: release}).InstallWithClusterctl(ctx, "management"))
	})

	It("is adopted by Helm in place, but not at the cost of its credentials, nor while it is CAPA", func(ctx context.Context) {
		adopt := func(args ...string) error { return helm(ctx, append(args, "--take-ownership")...) }
		Expect(adopt(role)).To(MatchError(ContainSubstring("has credentials, which would be erased")))
		Expect(adopt(secret)).To(MatchError(ContainSubstring("has a role, which would be erased")))
		kubectl(ctx, "label", "crd", "awsclusters."+infrav1.GroupVersion.Group, "cluster.x-k8s.io/v1beta2-")
		Expect(adopt(role, secret)).To(MatchError(ContainSubstring("Run `ballast takeover` first")))
		kubectl(ctx, "label", "crd", "awsclusters."+infrav1.GroupVersion.Group, "cluster.x-k8s.io/v1beta2=v1beta2")

		before := deployments(ctx)[0]
		Expect(adopt(role, secret, "--set=replicas=2")).To(Succeed())
		Expect(deployments(ctx)).To(ConsistOf(And(HaveField("UID", before.UID), HaveField("Spec.Replicas", HaveValue(BeEquivalentTo(2))))))
		Expect(kubectl(ctx, "get", "secret", ownSecret, "--output=jsonpath={.data.credentials}")).To(Equal("W2RlZmF1bHRd"))
		kubectl(ctx, "delete", "providers.clusterctl.cluster.x-k8s.io", "infrastructure-aws")
		Expect(helm(ctx, "--reuse-values")).To(Succeed())
	})

	It("is then sharded only after the manager whose share changes has stopped", func(ctx context.Context) {
		const blue, green = `{"name": "blue", "watchFilter": "blue"}`, `{"name": "green", "watchFilter": "green"}`
		shard := func(shards string, args ...string) error {
			return helm(ctx, append(args, secret, "--set-json=shards=["+shards+"]")...)
		}
		Expect(shard(blue)).To(MatchError(ContainSubstring("capa-controller-manager still runs")))
		Expect(shard(blue, "--set=replicas=0")).To(Succeed())
		Expect(shard(blue)).To(Succeed())
		Expect(shard(blue + "," + green)).To(Succeed())
		Expect(deployments(ctx)).To(ConsistOf(HaveField("Name", "capa-controller-manager-blue"), HaveField("Name", "capa-controller-manager-green")))
		Expect(shard(blue + `, {"name": "green", "watchFilter": "red"}`)).To(MatchError(ContainSubstring("capa-controller-manager-green still runs")))
		Expect(shard("")).To(MatchError(ContainSubstring("capa-controller-manager-blue still runs")))
	})

	It("leaves room for the Operator's ConfigMap, which a plain kubectl apply stores", func(ctx context.Context) {
		kubectl(ctx, "apply", "--filename="+filepath.Join(release.Release, "operator-components.yaml"))
		Expect(kubectl(ctx, "get", "configmaps", "--output=name", "--selector=provider.cluster.x-k8s.io/version="+releaseVersion)).NotTo(BeEmpty())
	})
})
