package controllers_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	expv1 "example.com/ballast/v3/exp/api/v1beta2"
	"example.com/ballast/v3/pkg/naming"
	"example.com/ballast/v3/test/account"
)

var _ = Describe("A typed id or name", func() {
	It("does not give a pool the group that CAPA built for a namesake", func() {
		theirs := buildAsCAPA((&account.Account{EC2: w.EC2}).NewVPC().Private[0], 0)
		pool = w.AddPool(owner, "workers", 1, expv1.AWSMachinePoolSpec{ProviderID: *theirs.AutoScalingGroupARN, ProviderIDList: providerIDs(theirs)})
		w.Run(5)
		Expect(w.Condition(pool.AWS, infrav1.ReadyCondition)).To(HavePrefix("False Conflict"))
		w.Delete(pool.Core)
		w.Settle()
		Expect(w.Refresh(pool.AWS)).To(BeFalse())
		Expect(w.AWS.Writes()).To(BeEmpty())
	})

	It("does not give a pool the group or the instances of another in its cluster", func() {
		first := w.AddPool(owner, "a", 2, expv1.AWSMachinePoolSpec{}) // too short for AWS, so it has its second name
		w.Settle()
		theirs := group()
		pool = w.AddPool(owner, *theirs.AutoScalingGroupName, 1, expv1.AWSMachinePoolSpec{ProviderID: *theirs.AutoScalingGroupARN, ProviderIDList: providerIDs(theirs)})
		w.Settle()
		w.Refresh(pool.AWS)
		Expect(groups()).To(And(HaveLen(2), ContainElement(theirs)))
		Expect(pool.AWS.Spec.ProviderIDList).To(ConsistOf(Not(BeElementOf(providerIDs(theirs)))))
		w.Delete(pool.Core)
		w.Settle()
		Expect(group()).To(Equal(theirs))
		Expect(w.MachinesOf(first.Core)).To(HaveLen(2))
	})
})

var _ = It("A pool that loses its records keeps its second name, and is deleted with all that it has", func() {
	other, _ := w.AddCluster("other", "demo", infrav1.AWSClusterSpec{})
	namesake := w.AddPool(other, "workers", 0, expv1.AWSMachinePoolSpec{})
	w.Settle()
	start(1, expv1.AWSMachinePoolSpec{LifecycleHooks: []expv1.LifecycleHook{{Name: "notify", LifecycleTransition: expv1.InstanceTerminating}}})
	w.Delete(namesake.Core)
	w.Settle()
	forget := func() {
		w.Edit(pool.AWS, func() { pool.AWS.Annotations, pool.AWS.Spec.ProviderID, pool.AWS.Spec.ProviderIDList = nil, "", nil })
		w.EditStatus(pool.AWS, func() { pool.AWS.Status = expv1.AWSMachinePoolStatus{} })
	}
	forget()
	expectSettled(1)
	Expect(*group().AutoScalingGroupName).To(Equal(naming.Owner{Namespace: "default", Cluster: "demo"}.PoolNames("workers")[1]))

	forget()
	w.Delete(pool.Core)
	w.Settle()
	Expect(w.AWS.Inventory()).To(And(HaveField("AutoScalingGroups", 0), HaveField("LaunchTemplates", 0), HaveField("Instances", 0)))
})
