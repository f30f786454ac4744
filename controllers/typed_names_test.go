package controllers_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/test/fakeaws"
	"example.com/ballast/v3/test/world"
)

var _ = DescribeTable("A cluster that types all the names of another one", func(namespace, name string, inSpec bool) {
	w := world.New()
	zone := w.AWS.CreateHostedZone(fakeaws.DefaultAccount, "example.com", false)
	firstOwner, first := w.AddCluster("default", "demo", infrav1.AWSClusterSpec{
		ControlPlaneLoadBalancer:          &infrav1.LoadBalancerSpec{Name: "outside"},
		SecondaryControlPlaneLoadBalancer: &infrav1.LoadBalancerSpec{Name: "inside", Scheme: infrav1.SchemeInternal},
		S3Bucket:                          &infrav1.S3Bucket{Name: "data", PresignedURLDuration: &metav1.Duration{Duration: time.Hour}},
		ControlPlaneDNS:                   &infrav1.ControlPlaneDNS{HostedZoneID: zone, Name: ownName},
	})
	w.AddControlPlane(firstOwner, "cp")
	w.Settle()
	w.Refresh(first)
	resources, inventory, names := w.AWS.Resources(), w.AWS.Inventory(), w.AWS.Records(zone)
	w.AWS.ResetCalls()

	var spec infrav1.AWSClusterSpec
	if inSpec {
		spec = *first.Spec.DeepCopy()
		spec.Network = infrav1.NetworkSpec{}
	}
	owner, second := w.AddCluster(namespace, name, spec)
	w.Edit(second, func() { second.Annotations = first.Annotations })
	w.Run(20)
	if inSpec {
		for _, condition := range []string{
			infrav1.LoadBalancerReadyCondition, infrav1.SecondaryLoadBalancerReadyCondition, infrav1.S3BucketCreatedCondition, infrav1.DNSReadyCondition,
		} {
			Expect(w.Condition(second, condition)).To(And(HavePrefix("False Conflict"), ContainSubstring("default/demo")), condition)
		}
	}
	w.Delete(owner)
	w.Settle()
	Expect(w.Refresh(second)).To(BeFalse())
	Expect(w.AWS.Writes()).NotTo(ContainElement(HaveField("Service", BeElementOf("s3", "route53"))))
	Expect(w.AWS.Resources()).To(Equal(resources))
	Expect(w.AWS.Inventory()).To(Equal(inventory))
	Expect(w.AWS.Records(zone)).To(Equal(names))
},
	Entry("is told whose they are, and changes nothing", "default", "next", true),
	Entry("fares the same as a namesake", "other", "demo", true),
	Entry("removes nothing for its annotations", "other", "demo", false),
)
