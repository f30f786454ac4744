package controllers_test

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	asgtypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	expv1 "example.com/ballast/v3/exp/api/v1beta2"
	"example.com/ballast/v3/test/fakeaws"
	"example.com/ballast/v3/test/world"
)

func TestPools(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Machine pools")
}

// drainHold stands for a drain that takes its time.
const drainHold = clusterv1.PreTerminateDeleteHookAnnotationPrefix + "/test"

var (
	ctx        = context.Background()
	w          *world.World
	owner      *clusterv1.Cluster
	awsCluster *infrav1.AWSCluster
	pool       world.Pool
)

var _ = BeforeEach(func() {
	w = world.New()
	owner, awsCluster = w.AddCluster("default", "demo", infrav1.AWSClusterSpec{})
	w.Settle()
	w.Refresh(awsCluster)
	w.AWS.SetDelays(fakeaws.Delays{InstancePending: 10 * time.Second, InstanceShutdown: 10 * time.Second})
	w.AWS.ResetCalls()
})

func must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}

func start(replicas int32, spec expv1.AWSMachinePoolSpec) {
	GinkgoHelper()
	pool = w.AddPool(owner, "workers", replicas, spec)
	w.Settle()
	w.Refresh(pool.AWS)
}

func edit(change func(*expv1.AWSMachinePoolSpec)) {
	w.Edit(pool.AWS, func() { change(&pool.AWS.Spec) })
}

func groups() []asgtypes.AutoScalingGroup {
	return must(w.AutoScaling.DescribeAutoScalingGroups(ctx, nil)).AutoScalingGroups
}

func group() asgtypes.AutoScalingGroup {
	GinkgoHelper()
	Expect(groups()).To(HaveLen(1))
	return groups()[0]
}

func providerIDs(g asgtypes.AutoScalingGroup) (ids []string) {
	for _, i := range g.Instances {
		ids = append(ids, "aws:///"+*i.AvailabilityZone+"/"+*i.InstanceId)
	}
	slices.Sort(ids)
	return ids
}

func launched() (instances []fakeaws.Instance) {
	for _, i := range group().Instances {
		found, _ := w.AWS.Instance(*i.InstanceId)
		instances = append(instances, found)
	}
	return instances
}

func versions() []ec2types.LaunchTemplateVersion {
	w.Refresh(pool.AWS)
	return must(w.EC2.DescribeLaunchTemplateVersions(ctx, &ec2.DescribeLaunchTemplateVersionsInput{LaunchTemplateId: &pool.AWS.Status.LaunchTemplateID})).LaunchTemplateVersions
}

func hooks() (names []string) {
	for _, hook := range must(w.AutoScaling.DescribeLifecycleHooks(ctx, &autoscaling.DescribeLifecycleHooksInput{AutoScalingGroupName: group().AutoScalingGroupName})).LifecycleHooks {
		names = append(names, *hook.LifecycleHookName)
	}
	return names
}

// expectSettled asserts that Kubernetes shows the group's instances, and that another reconcile writes nothing.
func expectSettled(replicas int) {
	GinkgoHelper()
	w.Settle()
	w.Refresh(pool.AWS)
	Expect(pool.AWS.Spec.ProviderIDList).To(And(HaveLen(replicas), Equal(providerIDs(group()))))
	Expect(pool.AWS.Status.Replicas).To(BeEquivalentTo(replicas))
	var machines []string
	for _, m := range w.MachinesOf(pool.Core) {
		machines = append(machines, m.Spec.ProviderID)
	}
	Expect(machines).To(ConsistOf(pool.AWS.Spec.ProviderIDList))
	writes := [2]int{len(w.AWS.Writes()), len(w.Manager.Writes)}
	w.ReconcileAll()
	Expect([2]int{len(w.AWS.Writes()), len(w.Manager.Writes)}).To(Equal(writes))
}

func blockDrains(blocked bool) {
	for _, m := range w.MachinesOf(pool.Core) {
		w.Edit(&m, func() {
			if m.Annotations = nil; blocked {
				m.Annotations = map[string]string{drainHold: ""}
			}
		})
	}
}

func runFor(duration time.Duration) {
	for end := w.Clock.Now().Add(duration); w.Clock.Now().Before(end); {
		w.Clock.Step(min(w.ReconcileAll(), time.Minute, end.Sub(w.Clock.Now())))
	}
}
