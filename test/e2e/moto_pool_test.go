//go:build e2e

package e2e_test

import (
	"context"
	"encoding/base64"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	expv1 "example.com/ballast/v3/exp/api/v1beta2"
)

const motoPool = `
apiVersion: v1
kind: Secret
metadata: {namespace: default, name: workers}
stringData: {format: cloud-config, value: "token: aaaaaa.0123456789abcdef"}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: AWSMachinePool
metadata: {namespace: default, name: workers}
spec: {minSize: 0, maxSize: 5, awsLaunchTemplate: {instanceType: t3.large, ami: {id: %[2]s}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachinePool
metadata: {namespace: default, name: workers}
spec:
  clusterName: %[1]s
  replicas: 1
  template:
    spec:
      clusterName: %[1]s
      bootstrap: {dataSecretName: workers}
      infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSMachinePool, name: workers}
`

// runMotoPool goes as far as moto does, which cannot refresh a group, delay an instance's termination or delete a version.
func (c testCluster) runMotoPool(ctx context.Context, config aws.Config, imageID string) {
	compute, before := ec2.NewFromConfig(config), motoInventory(ctx, config)
	objects, pool := manifestOf(motoPool, c, imageID), &expv1.AWSMachinePool{}
	secret, owner := objects[0], objects[2]
	read := func() error { return kube.Get(ctx, client.ObjectKeyFromObject(owner), pool) }
	waitFor := func(instances int, version string) []string {
		GinkgoHelper()
		Eventually(ctx, func(g Gomega) {
			g.Expect(read()).To(Succeed())
			g.Expect(pool.Status.Conditions).To(haveTrue(clusterv1.ReadyCondition))
			g.Expect(pool.Status.LaunchTemplateVersion).To(Equal(version))
			g.Expect(pool.Spec.ProviderIDList).To(HaveLen(instances))
			members := liveMembers(ctx, compute)
			g.Expect(members).To(HaveLen(instances))
			for _, id := range pool.Spec.ProviderIDList {
				g.Expect(members).To(HaveKeyWithValue(id, "t3.large"))
			}
			g.Expect(c.instanceIDs(ctx)).To(HaveLen(before.Instances + instances))
		}).Should(Succeed())
		return pool.DeepCopy().Spec.ProviderIDList
	}
	scale := func(replicas int) {
		GinkgoHelper()
		Expect(kube.Patch(ctx, owner, mergePatchOf(`{"spec":{"replicas":%d}}`, replicas))).To(Succeed())
	}

	By("adding a pool")
	for _, object := range objects {
		Expect(kube.Create(ctx, object)).To(Succeed())
	}
	first := waitFor(1, "1")
	hooks := orFail(autoscaling.NewFromConfig(config).DescribeLifecycleHooks(ctx, &autoscaling.DescribeLifecycleHooksInput{AutoScalingGroupName: &pool.Name}))
	Expect(hooks.LifecycleHooks).To(ConsistOf(HaveField("LifecycleHookName", HaveValue(Equal(expv1.DrainHookName)))))

	By("scaling the pool up")
	scale(3)
	three := waitFor(3, "1")
	Expect(three).To(ContainElements(first))

	By("rotating the pool's token")
	const rotated = "token: bbbbbb.fedcba9876543210"
	Expect(kube.Patch(ctx, secret, mergePatchOf(`{"stringData":{"value":%q}}`, rotated))).To(Succeed())
	Expect(box.Management.Poke(ctx, pool)).To(Succeed()) // in place of the periodic check
	Expect(waitFor(3, "2")).To(Equal(three))
	Expect(pool.Status.Conditions).To(haveTrue("InstancesUpToDate"))
	versions := orFail(compute.DescribeLaunchTemplateVersions(ctx, &ec2.DescribeLaunchTemplateVersionsInput{
		LaunchTemplateId: &pool.Status.LaunchTemplateID, Versions: []string{"2"},
	})).LaunchTemplateVersions
	Expect(versions).To(ConsistOf(HaveField("LaunchTemplateData.UserData", HaveValue(Equal(base64.StdEncoding.EncodeToString([]byte(rotated)))))))

	By("scaling the pool down")
	scale(1)
	Expect(three).To(ContainElements(waitFor(1, "2")))

	By("deleting the pool")
	Expect(kube.Delete(ctx, owner)).To(Succeed())
	Eventually(ctx, read).Should(MatchError(apierrors.IsNotFound, "not found"))
	Expect(c.instanceIDs(ctx)).To(HaveLen(before.Instances))
	Expect(motoInventory(ctx, config)).To(Equal(before))
}
