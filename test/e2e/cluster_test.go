//go:build e2e

package e2e_test

import (
	"context"
	"errors"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/test/sandbox"
)

const region = "us-east-1"

// testCluster names a Cluster and its AWSCluster in the default namespace.
type testCluster string

func (c testCluster) meta() metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: string(c)}
}

func (c testCluster) create(ctx context.Context) {
	GinkgoHelper()
	c.createWith(ctx, infrav1.AWSClusterSpec{Region: region})
}

func (c testCluster) createWith(ctx context.Context, spec infrav1.AWSClusterSpec) {
	GinkgoHelper()
	Expect(kube.Create(ctx, &infrav1.AWSCluster{ObjectMeta: c.meta(), Spec: spec})).To(Succeed())
	cluster := &clusterv1.Cluster{ObjectMeta: c.meta()}
	cluster.Spec.InfrastructureRef = clusterv1.ContractVersionedObjectReference{
		APIGroup: infrav1.GroupVersion.Group, Kind: "AWSCluster", Name: string(c),
	}
	Expect(kube.Create(ctx, cluster)).To(Succeed())
}

// remove deletes the Cluster and waits until both objects are gone.
func (c testCluster) remove(ctx context.Context) {
	GinkgoHelper()
	box.AWS.ClearFaults()
	Expect(client.IgnoreNotFound(kube.Delete(ctx, &clusterv1.Cluster{ObjectMeta: c.meta()}))).To(Succeed())
	for _, object := range []client.Object{&infrav1.AWSCluster{ObjectMeta: c.meta()}, &clusterv1.Cluster{ObjectMeta: c.meta()}} {
		Eventually(ctx, func() error {
			return kube.Get(ctx, client.ObjectKeyFromObject(object), object)
		}).Should(MatchError(apierrors.IsNotFound, "not found"))
	}
}

func (c testCluster) cluster(ctx context.Context) *clusterv1.Cluster {
	GinkgoHelper()
	cluster := &clusterv1.Cluster{ObjectMeta: c.meta()}
	Expect(kube.Get(ctx, client.ObjectKeyFromObject(cluster), cluster)).To(Succeed())
	return cluster
}

func (c testCluster) awsCluster(ctx context.Context) *infrav1.AWSCluster {
	GinkgoHelper()
	awsCluster := &infrav1.AWSCluster{ObjectMeta: c.meta()}
	Expect(kube.Get(ctx, client.ObjectKeyFromObject(awsCluster), awsCluster)).To(Succeed())
	return awsCluster
}

// condition returns a function for Eventually that reads one of the AWSCluster's conditions.
func (c testCluster) condition(conditionType string) func(context.Context) (metav1.Condition, error) {
	return func(ctx context.Context) (metav1.Condition, error) {
		if found := meta.FindStatusCondition(c.awsCluster(ctx).Status.Conditions, conditionType); found != nil {
			return *found, nil
		}
		return metav1.Condition{}, errors.New("no condition " + conditionType)
	}
}

// waitUntilReady waits until the present spec is Ready, and Cluster API has seen it provisioned.
func (c testCluster) waitUntilReady(ctx context.Context) {
	GinkgoHelper()
	Eventually(ctx, func(g Gomega) {
		g.Expect(c.condition(clusterv1.ReadyCondition)(ctx)).To(And(
			HaveField("Status", metav1.ConditionTrue), HaveField("ObservedGeneration", c.awsCluster(ctx).Generation)))
		g.Expect(c.cluster(ctx).Status.Initialization.InfrastructureProvisioned).To(HaveValue(BeTrue()))
	}).Should(Succeed())
}

func (c testCluster) balancer(ctx context.Context) sandbox.LoadBalancer {
	GinkgoHelper()
	balancer, err := box.LoadBalancerOf(ctx, c.awsCluster(ctx))
	Expect(err).NotTo(HaveOccurred())
	return balancer
}

func (c testCluster) expectIdleReconcile(ctx context.Context) {
	GinkgoHelper()
	reconcile, err := box.RunReconcile(ctx, c.awsCluster(ctx))
	Expect(err).NotTo(HaveOccurred())
	Expect(reconcile.Writes).To(BeEmpty())
	Expect(reconcile.KubernetesWrites).To(BeZero())
}

func patchSpec(ctx context.Context, object client.Object, spec string) error {
	return kube.Patch(ctx, object, client.RawPatch(types.MergePatchType, []byte(`{"spec":`+spec+`}`)))
}
