//go:build e2e

package e2e_test

import (
	"context"
	"encoding/json"
	"os"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/test/account"
	"example.com/ballast/v3/test/fakeaws"
	"example.com/ballast/v3/test/sandbox"
)

const (
	releaseVersion = "v3.0.0-e2e"
	// bootableVersion has an image in the fake. Machines of imagelessVersion are admitted, and never launched.
	bootableVersion, imagelessVersion = "v1.34.3", "v1.34.0"
	longTimeout                       = 6 * time.Minute
)

// installation is a sandbox that clusterctl has installed from a release.
type installation struct {
	*sandbox.Sandbox
	clusterctl *sandbox.Clusterctl
}

func install(ctx context.Context) installation {
	GinkgoHelper()
	built, copied := GinkgoT().TempDir(), GinkgoT().TempDir()
	Expect((&sandbox.Clusterctl{Release: built, Version: releaseVersion}).BuildRelease(ctx)).To(Succeed())
	Expect(os.CopyFS(copied, os.DirFS(built))).To(Succeed())
	Expect(os.RemoveAll(built)).To(Succeed())

	clusterctl := &sandbox.Clusterctl{Release: copied, Version: releaseVersion, Variables: []string{
		"CLUSTER_TOPOLOGY=true", "EXP_KUBEADM_BOOTSTRAP_FORMAT_IGNITION=true", "EXP_MACHINE_POOL=true", "EXP_MACHINE_POOL_MACHINES=true",
		"AWS_REGION=" + region, "AWS_CONTROL_PLANE_MACHINE_TYPE=t3.large", "AWS_NODE_MACHINE_TYPE=t3.large",
	}}
	delays := sandbox.ShortDelays
	delays.TargetRegister = time.Second
	own := startSandbox(ctx, sandbox.Options{AWS: fakeaws.Options{Delays: delays}, RealInstances: true, Clusterctl: clusterctl})
	return installation{Sandbox: own, clusterctl: clusterctl}
}

// export gives clusterctl variables until the spec ends.
func (in installation) export(variables ...string) {
	before := in.clusterctl.Variables
	in.clusterctl.Variables = slices.Concat(before, variables)
	DeferCleanup(func() { in.clusterctl.Variables = before })
}

// provideForTemplates makes what some templates expect the user to have, and sets their variables.
func (in installation) provideForTemplates() {
	user := account.Account{EC2: ec2.NewFromConfig(in.AWS.UserConfig(region))}
	vpc := user.NewVPC()
	in.export("AWS_VPC_ID="+vpc.ID, "AWS_PUBLIC_SUBNET_ID="+vpc.Public[0],
		"AWS_PRIVATE_SUBNET_ID="+vpc.Private[0], "AWS_S3_BUCKET_NAME=cluster-api-provider-aws-templates",
		"AWS_HOSTED_ZONE_ID="+in.AWS.CreateHostedZone(fakeaws.DefaultAccount, zoneName, false), "AWS_CONTROL_PLANE_DNS_NAME="+ownName)
}

// generated is a cluster from a template, alone in a namespace of its own name.
type generated struct {
	installation
	name, manifest string
}

// create generates a cluster with one control-plane machine and one worker, and applies it.
func (in installation) create(ctx context.Context, name, flavor, version string) generated {
	GinkgoHelper()
	Expect(in.Management.Client.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}})).To(Succeed())
	c := generated{installation: in, name: name}
	c.manifest = c.generate(ctx, flavor, version)
	c.apply(ctx)
	return c
}

func (c generated) generate(ctx context.Context, flavor, version string) string {
	GinkgoHelper()
	manifest, err := c.Management.Clusterctl(ctx, "generate", "cluster", c.name, "--flavor="+flavor, "--target-namespace="+c.name,
		"--kubernetes-version="+version, "--control-plane-machine-count=1", "--worker-machine-count=1")
	Expect(err).NotTo(HaveOccurred())
	return manifest
}

func (c generated) key() client.ObjectKey { return client.ObjectKey{Namespace: c.name, Name: c.name} }

func (c generated) apply(ctx context.Context) {
	GinkgoHelper()
	Expect(c.Management.Kubectl(ctx, c.manifest, "apply", "--server-side", "--filename=-")).Error().NotTo(HaveOccurred())
}

// provisioned returns the AWSCluster if it is Ready, and Cluster API has seen it provisioned.
func (c generated) provisioned(ctx context.Context, g Gomega) *infrav1.AWSCluster {
	cluster, awsCluster := &clusterv1.Cluster{}, &infrav1.AWSCluster{}
	g.Expect(c.Management.Client.Get(ctx, c.key(), cluster)).To(Succeed())
	g.Expect(c.Management.Client.Get(ctx, client.ObjectKey{Namespace: c.name, Name: cluster.Spec.InfrastructureRef.Name}, awsCluster)).To(Succeed())
	g.Expect(meta.FindStatusCondition(awsCluster.Status.Conditions, clusterv1.ReadyCondition)).To(HaveValue(And(
		HaveField("Status", metav1.ConditionTrue), HaveField("ObservedGeneration", awsCluster.Generation))), c.name)
	g.Expect(cluster.Status.Initialization.InfrastructureProvisioned).To(HaveValue(BeTrue()), c.name)
	return awsCluster
}

// waitUntilUp waits for two Ready Machines with Nodes, a healthy target and a quiet manager.
func (c generated) waitUntilUp(ctx context.Context) (awsCluster *infrav1.AWSCluster) {
	GinkgoHelper()
	Eventually(ctx, func(g Gomega) {
		Expect(c.BootFailures()).To(Succeed())
		Expect(c.Exited()).NotTo(Receive())
		awsCluster = c.provisioned(ctx, g)
		g.Expect(c.Workload(c.key()).ControlPlane(ctx)).To(Satisfy(sandbox.ControlPlane.Settled))
		machines, err := c.Workload(c.key()).Machines(ctx)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(machines).To(HaveLen(2))
		for _, m := range machines {
			g.Expect(m.Status.NodeRef.Name).NotTo(BeEmpty(), m.Name)
			g.Expect(m.Status.Conditions).To(haveTrue(clusterv1.ReadyCondition), m.Name)
		}
		cluster := &clusterv1.Cluster{}
		g.Expect(c.Management.Client.Get(ctx, c.key(), cluster)).To(Succeed())
		g.Expect(cluster.Status.Conditions).To(haveTrue(clusterv1.ClusterControlPlaneInitializedCondition))
		g.Expect(c.AWS.Inventory().Secrets).To(BeZero(), "the bootstrap data is still there")
	}).WithTimeout(longTimeout).WithPolling(time.Second).Should(Succeed())
	Expect(c.Settle(ctx)).To(Succeed())
	return awsCluster
}

func haveTrue(conditionType string) OmegaMatcher {
	return ContainElement(And(HaveField("Type", conditionType), HaveField("Status", metav1.ConditionTrue)))
}

// generations returns the generation of each of Cluster API's and Ballast's objects, by kind and name.
func (c generated) generations(ctx context.Context) map[string]int64 {
	GinkgoHelper()
	output, err := c.Management.Kubectl(ctx, "", "get", "cluster-api", "--namespace="+c.name, "--output=json")
	Expect(err).NotTo(HaveOccurred())
	var list metav1.PartialObjectMetadataList
	Expect(json.Unmarshal([]byte(output), &list)).To(Succeed())
	generations := map[string]int64{}
	for _, object := range list.Items {
		generations[object.Kind+"/"+object.Name] = object.Generation
	}
	return generations
}

// instances returns the cluster's instance ids by instance type.
func (c generated) instances(ctx context.Context) map[string][]string {
	GinkgoHelper()
	machines := &infrav1.AWSMachineList{}
	Expect(c.Management.Client.List(ctx, machines, client.InNamespace(c.name))).To(Succeed())
	ids := map[string][]string{}
	for _, m := range machines.Items {
		ids[m.Spec.InstanceType] = append(ids[m.Spec.InstanceType], m.Spec.InstanceID)
	}
	return ids
}

// deleteClusters deletes every Cluster, and waits until they are gone.
func (in installation) deleteClusters(ctx context.Context) {
	GinkgoHelper()
	Expect(in.Management.Kubectl(ctx, "", "delete", "clusters", "--all", "--all-namespaces", "--timeout="+longTimeout.String())).Error().NotTo(HaveOccurred())
}
