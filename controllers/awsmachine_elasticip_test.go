package controllers_test

import (
	"context"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/naming"
	"example.com/ballast/v3/test/account"
	"example.com/ballast/v3/test/fakeaws"
	"example.com/ballast/v3/test/world"
)

var _ = Describe("A machine with an elasticIpPool", func() {
	var (
		ctx  = context.Background()
		b    *machineBench
		spec infrav1.AWSMachineSpec
	)
	BeforeEach(func() {
		b = newMachineBench(world.New(), infrav1.AWSClusterSpec{})
		spec = infrav1.AWSMachineSpec{PublicIP: new(true), ElasticIPPool: &infrav1.ElasticIPPool{
			PublicIPv4Pool: b.AWS.AddPublicIPv4Pool(2), PublicIPv4PoolFallbackOrder: infrav1.PoolFallbackNone,
		}}
	})
	addresses := func() []ec2types.Address {
		return account.Must(b.EC2.DescribeAddresses(ctx, &ec2.DescribeAddressesInput{
			Filters: []ec2types.Filter{{Name: new("tag:" + naming.RoleTag), Values: []string{naming.InstanceAddressRole + "*"}}},
		})).Addresses
	}
	allocate := func(tags naming.Tags) *ec2.AllocateAddressOutput {
		return account.Must(b.EC2.AllocateAddress(ctx, &ec2.AllocateAddressInput{
			PublicIpv4Pool: &spec.ElasticIPPool.PublicIPv4Pool, TagSpecifications: cloud.EC2TagsOnCreate(tags, ec2types.ResourceTypeElasticIp),
		}))
	}
	// hasOne returns the machine's only address, once its instance and its status have it.
	hasOne := func(m world.Machine) ec2types.Address {
		GinkgoHelper()
		ip := b.running(m).PublicIpAddress
		Expect(addresses()).To(ConsistOf(HaveField("PublicIp", ip)))
		Expect(m.AWS.Status.Addresses).To(ContainElement(clusterv1.MachineAddress{Type: clusterv1.MachineExternalIP, Address: *ip}))
		return addresses()[0]
	}
	asCAPALeavesIt := func() naming.Tags {
		spec.InstanceID, spec.ProviderID = b.launchAsCAPA(b.subnet("us-east-1a", true), nil)
		return capaTags(naming.InstanceAddressRole + spec.InstanceID)
	}
	associate := func(allocationID *string, instanceID string) {
		account.Must(b.EC2.AssociateAddress(ctx, &ec2.AssociateAddressInput{AllocationId: allocationID, InstanceId: &instanceID}))
	}

	It("gets one address, once its instance runs and none at the launch, and releases it", func() {
		b.AWS.SetDelays(fakeaws.Delays{InstancePending: time.Minute, InstanceShutdown: time.Minute})
		m := b.add(spec)
		b.runUntil("RunInstances")
		b.RunFor(30 * time.Second)
		Expect(describeInstance(b.World, b.InstanceID(m)).PublicIpAddress).To(BeNil())
		Expect(hasOne(m).PublicIpv4Pool).To(HaveValue(Equal(spec.ElasticIPPool.PublicIPv4Pool)))
		Expect([]int{b.Count("AllocateAddress"), b.Count("AssociateAddress")}).To(HaveEach(1))
		b.deleteLeavesNothing(m)
	})

	It("is not Ready without it", func() {
		b.AWS.Inject(fakeaws.Fault{Action: "AssociateAddress", Code: "UnauthorizedOperation"})
		m := b.add(spec)
		b.RunFor(2 * time.Minute)
		Expect(b.ready(m)).To(HavePrefix("False UnauthorizedOperation"))
		Expect(addresses()).To(HaveLen(1))
		b.deleteLeavesNothing(m)
	})

	It("allocates no second after a lost reply", func() {
		b.AWS.SetReadLag(15 * time.Second)
		b.AWS.Inject(fakeaws.Fault{Action: "AllocateAddress", Applied: true, Times: 1})
		hasOne(b.add(spec))
		Expect(b.Count("AllocateAddress")).To(Equal(1))
	})

	It("allocates no second after a crash", func() {
		b.AWS.SetReadLag(15 * time.Second)
		m := b.add(spec)
		b.runUntil("AllocateAddress")
		b.crash()
		hasOne(m)
		Expect(b.Count("AllocateAddress")).To(Equal(1))
	})

	It("releases the twin that a crash left when reads lag for longer than allowed", func() {
		b.AWS.SetReadLag(time.Minute)
		m := b.add(spec)
		b.runUntil("AllocateAddress")
		b.crash()
		b.RunFor(15 * time.Minute) // until a periodic check has seen both
		hasOne(m)
		Expect([]int{b.Count("AllocateAddress"), b.Count("ReleaseAddress")}).To(Equal([]int{2, 1}))
	})

	It("releases an address that AWS did not show when the deletion came", func() {
		b.AWS.SetReadLag(15 * time.Second)
		m := b.add(spec)
		b.runUntil("AllocateAddress")
		b.deleteLeavesNothing(m)
		b.Clock.Step(time.Minute)
		Expect(addresses()).To(BeEmpty())
	})

	It("gets its address back after a disassociation, and another after a release", func() {
		m := b.add(spec)
		first := hasOne(m)
		account.Must(b.EC2.DisassociateAddress(ctx, &ec2.DisassociateAddressInput{AssociationId: first.AssociationId}))
		again := hasOne(m)
		Expect(again.AllocationId).To(Equal(first.AllocationId))
		account.Must(b.EC2.DisassociateAddress(ctx, &ec2.DisassociateAddressInput{AssociationId: again.AssociationId}))
		account.Must(b.EC2.ReleaseAddress(ctx, &ec2.ReleaseAddressInput{AllocationId: again.AllocationId}))
		Expect(hasOne(m).AllocationId).NotTo(Equal(first.AllocationId))
	})

	It("leaves an address that someone gave its instance, and says so", func() {
		m := b.add(spec)
		hasOne(m)
		theirs := allocate(naming.Tags{"owner": "ops"})
		associate(theirs.AllocationId, m.AWS.Spec.InstanceID)
		Expect(b.running(m).PublicIpAddress).To(Equal(theirs.PublicIp))
		Expect(b.Condition(m.AWS, infrav1.InstanceOptionsReadyCondition)).To(ContainSubstring(*theirs.PublicIp + ", which is not from spec.elasticIpPool"))
		b.empty.Addresses++
		b.deleteLeavesNothing(m)
	})

	Describe("that is empty", func() {
		BeforeEach(func() {
			allocate(naming.Tags{"owner": "ops"})
			allocate(naming.Tags{"owner": "ops"})
		})

		It("says what would help", func() {
			m := b.add(spec)
			b.RunFor(time.Minute)
			Expect(b.ready(m)).To(SatisfyAll(HavePrefix("False"), ContainSubstring("has no free address: free one, or set publicIpv4PoolFallbackOrder")))
			Expect(addresses()).To(BeEmpty())
		})

		It("takes one of Amazon's if it may", func() {
			spec.ElasticIPPool.PublicIPv4PoolFallbackOrder = infrav1.PoolFallbackAmazon
			Expect(hasOne(b.add(spec)).PublicIpv4Pool).To(HaveValue(Equal("amazon")))
		})
	})

	It("takes over CAPA's address, and releases the idle one that CAPA left beside it", func() {
		tags := asCAPALeavesIt()
		allocate(tags)
		used := allocate(tags)
		associate(used.AllocationId, spec.InstanceID)
		m := b.add(spec)
		kept := hasOne(m)
		Expect(kept.AllocationId).To(Equal(used.AllocationId))
		Expect(cloud.FromEC2Tags(kept.Tags)).To(HaveKeyWithValue(naming.NamespaceTag, "default"))
		Expect(b.Count("AssociateAddress")).To(BeZero())
		b.deleteLeavesNothing(m)
	})

	It("releases CAPA's address when the instance has long gone, and not another instance's", func() {
		allocate(asCAPALeavesIt())
		other := allocate(capaTags(naming.InstanceAddressRole + "i-0123"))
		Expect(b.AWS.ReclaimInstance(spec.InstanceID)).To(Succeed())
		b.Clock.Step(2 * time.Hour)
		m := b.add(spec)
		b.Run(3)
		b.empty.Addresses++
		b.deleteLeavesNothing(m)
		Expect(addresses()).To(ConsistOf(HaveField("AllocationId", other.AllocationId)))
	})
})
