package controllers_test

import (
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/test/fakeaws"
	"example.com/ballast/v3/test/world"
)

var _ = It("keeps a protected load balancer on the user's Elastic IP, and leaves only that address behind", func(ctx SpecContext) {
	w := world.New()
	eip, err := w.EC2.AllocateAddress(ctx, &ec2.AllocateAddressInput{})
	Expect(err).NotTo(HaveOccurred())
	owner, awsCluster := w.AddCluster("default", "demo", infrav1.AWSClusterSpec{ControlPlaneLoadBalancer: &infrav1.LoadBalancerSpec{
		DeletionProtection: infrav1.DeletionProtectionEnabled, Deregistration: infrav1.Deregistration{DelaySeconds: new(int32(30))},
		FixedAddresses: []infrav1.FixedAddress{{AvailabilityZone: "us-east-1a", AllocationID: *eip.AllocationId}},
	}})
	w.Settle()
	Expect(w.Condition(awsCluster, infrav1.ReadyCondition)).To(HavePrefix("True"))
	Expect(w.Changes()).To(ContainElements(
		HaveSuffix("nlb, internet-facing, with "+*eip.AllocationId+" in us-east-1a"), HaveSuffix("deletion_protection.enabled=true"),
		ContainSubstring("deregistration delay 30 s, connection termination true")))
	Expect(w.ELBv2.DeleteLoadBalancer(ctx, &elbv2.DeleteLoadBalancerInput{LoadBalancerArn: &awsCluster.Status.NetworkStatus.APIServerELB.ARN})).
		Error().To(MatchError(ContainSubstring("OperationNotPermitted")))

	w.AWS.ResetCalls()
	w.Edit(awsCluster, func() { awsCluster.Spec.ControlPlaneLoadBalancer.FixedAddresses[0].AvailabilityZone = "us-east-1b" })
	w.Run(2)
	Expect(w.Condition(awsCluster, infrav1.LoadBalancerReadyCondition)).To(HavePrefix("False Mismatch"))
	Expect(w.AWS.Writes()).To(BeEmpty())

	w.Delete(owner)
	w.Settle()
	Expect(w.AWS.Inventory()).To(Equal(fakeaws.Inventory{Addresses: 1}))
})
