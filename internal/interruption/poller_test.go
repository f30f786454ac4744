package interruption_test

import (
	"context"
	"errors"
	"testing"
	"time"

	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/go-logr/logr"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	expv1 "example.com/ballast/v3/exp/api/v1beta2"
	"example.com/ballast/v3/internal/interruption"
	"example.com/ballast/v3/pkg/instance"
	"example.com/ballast/v3/test/fakeaws"
	"example.com/ballast/v3/test/world"
)

func TestInterruption(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Interruption")
}

const condition = infrav1.NoInterruptionScheduledCondition

var _ = Describe("A notice from AWS", func() {
	var (
		w              *world.World
		owner          *clusterv1.Cluster
		awsCluster     *infrav1.AWSCluster
		spot, onDemand world.Machine
	)
	forget := func() {
		w.AWS.ResetCalls()
		w.Manager.Writes, w.Manager.Events = nil, nil
	}
	BeforeEach(func() {
		w = world.New()
		owner, awsCluster = w.AddCluster("default", "demo", infrav1.AWSClusterSpec{})
		spot = w.AddWorker(owner, "spot", infrav1.AWSMachineSpec{SpotMarketOptions: &infrav1.SpotMarketOptions{}})
		onDemand = w.AddControlPlane(owner, "on-demand")
		w.Settle()
		forget()
	})
	pollFor := func(duration time.Duration) {
		for range duration / interruption.Interval {
			w.Clock.Step(interruption.Interval)
			w.Interruptions.Step(logr.NewContext(context.Background(), logr.Discard()))
			w.Interruptions.Wait()
		}
	}
	poll := func() { pollFor(interruption.Interval) }
	onMachine := func(m *clusterv1.Machine) *metav1.Condition {
		w.Refresh(m)
		return meta.FindStatusCondition(m.Status.Conditions, condition)
	}
	schedule := func(code ec2types.EventCode, description string) {
		event := ec2types.InstanceStatusEvent{Code: code, Description: &description, NotBefore: new(time.Date(2030, 1, 15, 4, 0, 0, 0, time.UTC))}
		Expect(w.AWS.ScheduleEvents(w.InstanceID(onDemand), event)).To(Succeed())
	}
	interrupt := func() { Expect(w.AWS.InterruptSpot(w.InstanceID(spot), "marked-for-termination")).To(Succeed()) }

	DescribeTable("to a spot instance shows on its AWSMachine and Machine at the next poll, once", func(code string) {
		Expect(w.AWS.InterruptSpot(w.InstanceID(spot), code)).To(Succeed())
		poll()
		Expect(w.Condition(spot.AWS, condition)).To(HavePrefix("False SpotInterruption"))
		Expect(onMachine(spot.Core)).To(And(HaveField("Status", metav1.ConditionFalse), HaveField("Reason", infrav1.SpotInterruptionReason)))
		Expect(w.Manager.Events).To(ConsistOf(HavePrefix("Warning SpotInterruption")))
		Expect(w.Condition(onDemand.AWS, condition)).To(BeEmpty())

		forget()
		w.Restart()
		poll()
		w.ReconcileAll()
		Expect(w.Manager.Writes).To(BeEmpty())
		Expect(w.Condition(spot.AWS, infrav1.ReadyCondition)).To(HavePrefix("True"))
	},
		Entry(nil, "marked-for-termination"),
		Entry(nil, "instance-terminated-no-capacity"),
	)

	It("of a retirement shows with its date, outlasts a failed read, and goes when AWS cancels it", func() {
		poll()
		schedule(ec2types.EventCodeInstanceStop, "The instance is running on degraded hardware")
		pollFor(5 * time.Minute)
		Expect(w.Condition(onDemand.AWS, condition)).To(And(HavePrefix("False ScheduledRetirement"), ContainSubstring("2030-01-15T04:00:00Z")))

		w.Restart()
		w.AWS.Inject(fakeaws.Fault{Action: "DescribeInstanceStatus", Code: "UnauthorizedOperation"})
		pollFor(time.Minute)
		Expect(onMachine(onDemand.Core)).To(HaveField("Status", metav1.ConditionFalse))

		w.AWS.ClearFaults()
		schedule(ec2types.EventCodeInstanceStop, "[Canceled] The instance is running on degraded hardware")
		poll()
		Expect(w.Condition(onDemand.AWS, condition)).To(HavePrefix("True"))
		Expect(onMachine(onDemand.Core)).To(HaveField("Status", metav1.ConditionTrue))
	})

	DescribeTable("is ignored", func(code ec2types.EventCode, description string) {
		schedule(code, description)
		poll()
		Expect(w.Manager.Writes).To(BeEmpty())
	},
		Entry("if it is of a reboot", ec2types.EventCodeSystemReboot, "scheduled reboot"),
		Entry("if it is over", ec2types.EventCodeInstanceRetirement, "[Completed] The instance is running on degraded hardware"),
	)

	It("is read once for all clusters of an identity and region, and for spot instances only where there are any", func() {
		other, _ := w.AddCluster("team", "other", infrav1.AWSClusterSpec{})
		second := w.AddWorker(other, "spot", infrav1.AWSMachineSpec{SpotMarketOptions: &infrav1.SpotMarketOptions{}})
		w.Settle()
		forget()
		pollFor(10 * time.Minute)
		Expect([]int{w.Count("DescribeSpotInstanceRequests"), w.Count("DescribeInstanceStatus"), len(w.AWS.Calls())}).To(Equal([]int{40, 2, 42}))
		Expect(w.Manager.Writes).To(BeEmpty())

		w.Delete(spot.Core)
		w.Delete(second.Core)
		w.Settle()
		forget()
		pollFor(10 * time.Minute)
		Expect(w.AWS.Calls()).To(HaveLen(2))
	})

	It("that cannot be read is one warning, and keeps no other from showing", func() {
		w.AWS.Inject(fakeaws.Fault{Action: "DescribeSpotInstanceRequests", Code: "UnauthorizedOperation"})
		schedule(ec2types.EventCodeInstanceRetirement, "The instance is running on degraded hardware")
		pollFor(time.Minute)
		Expect(w.Manager.Events).To(ConsistOf(MatchRegexp("^Warning UnauthorizedOperation.*DescribeSpotInstanceRequests"), HavePrefix("Warning ScheduledRetirement")))
		Expect(w.Condition(spot.AWS, condition)).To(BeEmpty())
	})

	DescribeTable("reaches both objects after a write has failed", func(failing string) {
		interrupt()
		w.Manager.BeforeWrite = func(write string) error {
			if write == failing {
				return errors.New("the API server is away")
			}
			return nil
		}
		poll()
		Expect(w.Condition(spot.AWS, condition)).To(BeEmpty())
		w.Manager.BeforeWrite = nil
		poll()
		Expect(w.Condition(spot.AWS, condition)).To(HavePrefix("False"))
		Expect(onMachine(spot.Core)).NotTo(BeNil())
	},
		Entry(nil, "patch status spot"),
		Entry(nil, "update status spot"),
	)

	It("is not read for a paused cluster", func() {
		w.Edit(owner, func() { owner.Spec.Paused = new(true) })
		interrupt()
		poll()
		Expect(w.AWS.Calls()).To(BeEmpty())
	})

	It("stays off the Machine while the cluster is only observed", func() {
		w.Edit(awsCluster, func() {
			awsCluster.Annotations = labels.Merge(awsCluster.Annotations, labels.Set{infrav1.ObserveOnlyAnnotation: "true"})
		})
		interrupt()
		poll()
		Expect(w.Condition(spot.AWS, condition)).To(HavePrefix("False"))
		Expect(onMachine(spot.Core)).To(BeNil())
	})

	It("has a pool's machine drained and replaced, once a MachineHealthCheck has marked it", func() {
		pool := w.AddPool(owner, "pool", 2, expv1.AWSMachinePoolSpec{AWSLaunchTemplate: expv1.AWSLaunchTemplate{SpotMarketOptions: &infrav1.SpotMarketOptions{}}})
		w.Settle()
		doomed := &w.MachinesOf(pool.Core)[0]
		Expect(w.AWS.InterruptSpot(instance.IDOf(doomed.Spec.ProviderID), "marked-for-termination")).To(Succeed())
		pollFor(2 * interruption.Interval)
		Expect(onMachine(doomed)).To(HaveField("Status", metav1.ConditionFalse))
		Expect(doomed.DeletionTimestamp).To(BeNil())

		w.Edit(doomed, func() {
			for _, mark := range []string{clusterv1.MachineHealthCheckSucceededCondition, clusterv1.MachineOwnerRemediatedCondition} {
				meta.SetStatusCondition(&doomed.Status.Conditions, metav1.Condition{Type: mark, Status: metav1.ConditionFalse, Reason: "Unhealthy"})
			}
		})
		poll()
		w.Refresh(doomed)
		Expect(doomed.DeletionTimestamp).NotTo(BeNil())
		w.Settle()
		Expect(w.MachinesOf(pool.Core)).To(And(HaveLen(2), Not(ContainElement(HaveField("Name", doomed.Name)))))
	})
})
