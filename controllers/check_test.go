package controllers_test

import (
	"context"
	"fmt"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	elbv2types "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/test/fakeaws"
	"example.com/ballast/v3/test/world"
)

var _ = Describe("The periodic check", func() {
	var (
		w        *world.World
		clusters []*infrav1.AWSCluster
		machines []world.Machine
	)
	build := func(count int) {
		w, clusters, machines = world.New(), nil, nil
		for i := range count {
			owner, awsCluster := w.AddCluster("default", fmt.Sprint("c", i), infrav1.AWSClusterSpec{})
			clusters, machines = append(clusters, awsCluster), append(machines, w.AddControlPlane(owner, fmt.Sprint("m", i)))
		}
		w.Settle()
		w.Refresh(clusters[0])
		w.Idle = true
	}
	period := func() {
		w.Clock.Step(world.SyncPeriod)
		w.AWS.ResetCalls()
		w.Manager.Writes = nil
		w.ReconcileAll()
	}

	It("lists each kind once for all clusters, and writes nothing", func() {
		build(4)
		period()
		period()
		perAction := map[string]int{}
		for _, call := range w.AWS.Calls() {
			perAction[call.Action]++
		}
		Expect(perAction).To(Equal(map[string]int{
			"DescribeVpcs": 1, "DescribeSubnets": 1, "DescribeRouteTables": 1, "DescribeNatGateways": 1, "DescribeInternetGateways": 1,
			"DescribeAddresses": 1, "DescribeSecurityGroups": 1, "DescribeInstances": 1, "DescribeLoadBalancers": 1,
			"DescribeTargetGroups": 1, "DescribeTags": 3, "DescribeListeners": 4, "DescribeTargetHealth": 4,
		}))
		Expect(w.Manager.Writes).To(BeEmpty())
	})

	It("needs no full reconcile for a listener that no rule opens", func() {
		w = world.New()
		w.AddCluster("default", "c", infrav1.AWSClusterSpec{ControlPlaneLoadBalancer: &infrav1.LoadBalancerSpec{
			AdditionalListeners: []infrav1.AdditionalListener{{Port: 22623}},
		}})
		w.Settle()
		w.Idle = true
		period()
		Expect(w.Count("DescribeVpcs")).To(Equal(1))
	})

	It("costs a classic load balancer one call of its own", func() {
		w = world.New()
		for i := range 3 {
			owner, _ := w.AddCluster("default", fmt.Sprint("c", i), infrav1.AWSClusterSpec{
				ControlPlaneLoadBalancer: &infrav1.LoadBalancerSpec{LoadBalancerType: infrav1.LoadBalancerTypeClassic},
			})
			w.AddControlPlane(owner, fmt.Sprint("m", i))
		}
		w.Settle()
		w.Idle = true
		period()
		period()
		Expect([]int{w.Count("DescribeLoadBalancers"), w.Count("DescribeTags"), w.Count("DescribeInstanceHealth"), w.Count("DescribeVpcs")}).To(Equal([]int{1, 1, 3, 1}))
	})

	It("has drift repaired, and an ended instance reported", func(ctx context.Context) {
		build(2)
		period()
		before := w.AWS.Inventory()
		network := clusters[0].Status.NetworkStatus
		listeners, err := w.ELBv2.DescribeListeners(ctx, &elbv2.DescribeListenersInput{LoadBalancerArn: &network.APIServerELB.ARN})
		Expect(err).NotTo(HaveOccurred())
		Expect(w.ELBv2.DeleteListener(ctx, &elbv2.DeleteListenerInput{ListenerArn: listeners.Listeners[0].ListenerArn})).Error().To(Succeed())
		Expect(w.EC2.DeleteRoute(ctx, &ec2.DeleteRouteInput{RouteTableId: &network.Subnets[0].RouteTableID, DestinationCidrBlock: new("0.0.0.0/0")})).Error().To(Succeed())
		Expect(w.AWS.ReclaimInstance(w.InstanceID(machines[1]))).To(Succeed())
		period()
		Expect(w.AWS.Inventory().Listeners).To(Equal(before.Listeners))
		Expect(w.Count("CreateRoute")).To(Equal(1))
		Expect(w.Condition(machines[1].AWS, infrav1.ReadyCondition)).To(HavePrefix("False InstanceNotFound")) // AWS shows it for an hour
	})

	It("has a changed attribute restored within 60 periods, and is quiet again after", func(ctx context.Context) {
		build(1)
		Expect(w.ELBv2.ModifyTargetGroupAttributes(ctx, &elbv2.ModifyTargetGroupAttributesInput{
			TargetGroupArn: &clusters[0].Status.NetworkStatus.APIServerELB.TargetGroupARNs[0],
			Attributes:     []elbv2types.TargetGroupAttribute{{Key: new("preserve_client_ip.enabled"), Value: new("true")}},
		})).Error().To(Succeed())
		repairs := 0
		for range 60 {
			period()
			repairs += w.Count("ModifyTargetGroupAttributes")
		}
		Expect(repairs).To(Equal(1))
		period()
		Expect(w.Count("DescribeVpcs")).To(Equal(1))
	})

	It("never leads to a write from a view that is out of date", func() {
		build(1)
		period()
		w.Idle = false
		w.AddCluster("default", "late", infrav1.AWSClusterSpec{})
		w.Settle()
		w.Idle = true
		w.AWS.ResetCalls()
		w.Manager.Writes = nil
		w.ReconcileAll()
		Expect(w.AWS.Writes()).To(BeEmpty())
		Expect(w.Manager.Writes).To(BeEmpty())
	})

	It("finishes although it needs more calls than checks may take at once", func(ctx context.Context) {
		w = world.New()
		owner, awsCluster := w.AddCluster("default", "c", infrav1.AWSClusterSpec{ControlPlaneLoadBalancer: &infrav1.LoadBalancerSpec{
			LoadBalancerType: infrav1.LoadBalancerTypeNLB, AdditionalListeners: []infrav1.AdditionalListener{{Port: 8132}},
		}})
		machine := w.AddControlPlane(owner, "m")
		w.Settle()
		w.Refresh(awsCluster)
		Expect(w.ELBv2.DeregisterTargets(ctx, &elbv2.DeregisterTargetsInput{
			TargetGroupArn: &awsCluster.Status.NetworkStatus.APIServerELB.TargetGroupARNs[1],
			Targets:        []elbv2types.TargetDescription{{Id: new(w.InstanceID(machine))}},
		})).Error().To(Succeed())
		w.Clock.Step(world.SyncPeriod)

		// The check needs 7 calls, and this bucket is down to three quarters after 5. It all but never fills again.
		w.Budgets = &cloud.Budgets{Rates: cloud.AWSRates(), Share: 1}
		Expect(w.Budgets.Rates.Override("elb=20/0.001")).To(Succeed())
		w.Restart()
		w.Idle = true
		w.AWS.ResetCalls()
		w.Reconcile(w.Membership, &clusterv1.ClusterList{})
		Expect(w.AWS.Writes()).To(ConsistOf(HaveField("Action", "RegisterTargets")))
	})

	It("gives way to one list for all who wait", func() {
		w = world.New()
		w.AWS.SetDelays(fakeaws.Delays{NATCreate: 2 * time.Minute, LoadBalancer: 3 * time.Minute})
		for i := range 3 {
			_, awsCluster := w.AddCluster("default", fmt.Sprint("c", i), infrav1.AWSClusterSpec{})
			clusters = []*infrav1.AWSCluster{awsCluster}
		}
		w.Run(5)
		w.Idle = true
		w.Clock.Step(10 * time.Second)
		w.AWS.ResetCalls()
		w.ReconcileAll()
		Expect(w.AWS.Calls()).To(ConsistOf(HaveField("Action", "DescribeNatGateways"), HaveField("Action", "DescribeLoadBalancers")))
		w.Settle()
		Expect(w.Condition(clusters[0], infrav1.ReadyCondition)).To(HavePrefix("True"))
	})
})
