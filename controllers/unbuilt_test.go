package controllers_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/test/world"
)

var _ = DescribeTable("A machine with a typed providerID does not keep a cluster that was never built", func(spec infrav1.AWSClusterSpec) {
	w := world.New()
	owner, _ := w.AddCluster("default", "demo", spec)
	m := w.AddWorker(owner, "worker", infrav1.AWSMachineSpec{ProviderID: "aws:///us-east-1a/i-0123456789abcdef0"})
	w.Run(3)
	Expect(w.Refresh(m.AWS)).To(BeTrue())
	Expect(m.AWS.Finalizers).NotTo(BeEmpty())

	w.Delete(owner)
	w.Run(10)
	Expect(w.Refresh(owner)).To(BeFalse())
	Expect(w.AWS.Writes()).To(BeEmpty())
},
	Entry("since its VPC does not exist", infrav1.AWSClusterSpec{Network: infrav1.NetworkSpec{
		VPC: infrav1.VPCSpec{ID: "vpc-0123456789abcdef0"}, Subnets: []infrav1.SubnetSpec{{ID: "subnet-0123456789abcdef0"}},
	}}),
	Entry("although its endpoint was typed too", infrav1.AWSClusterSpec{
		ControlPlaneEndpoint: infrav1.APIEndpoint{Host: "api.example.com", Port: 6443},
		Network:              infrav1.NetworkSpec{VPC: infrav1.VPCSpec{ID: "vpc-0123456789abcdef0"}, Subnets: []infrav1.SubnetSpec{{ID: "subnet-0123456789abcdef0"}}},
	}),
	Entry("since its identity does not exist", infrav1.AWSClusterSpec{IdentityRef: &infrav1.IdentityReference{Kind: infrav1.RoleIdentityKind, Name: "nobody"}}),
)
