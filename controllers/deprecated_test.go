package controllers_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/pkg/kube"
	"example.com/ballast/v3/pkg/network"
	"example.com/ballast/v3/pkg/plan"
	"example.com/ballast/v3/test/world"
)

var _ = Describe("The released fields of Shared", func() {
	It("still make a reconcile a dry run", func() {
		w := world.New()
		w.AddCluster("default", "demo", infrav1.AWSClusterSpec{})
		var changes []string
		var report *plan.Report
		w.Clusters.Preview = func(_ kube.Object, change plan.Change) { changes = append(changes, change.String()) } //nolint:staticcheck // it is what is tested
		w.Clusters.PreviewReport = func(last *plan.Report) { report = last }                                        //nolint:staticcheck // it is what is tested
		w.Idle = true
		w.Run(3)

		Expect(w.AWS.Writes()).To(BeEmpty())
		Expect(changes).To(ContainElement("create VPC demo-vpc: 10.0.0.0/16"))
		Expect(report.Done(network.VPCPart)).To(BeFalse())
	})
})
