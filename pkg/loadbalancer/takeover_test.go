package loadbalancer_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/pkg/naming"
)

var _ = Describe("A load balancer that CAPA made", func() {
	var api, extra string
	BeforeEach(func() {
		made := newBalancer(defaultName, capaTags())
		prod.Spec.ControlPlaneEndpoint = infrav1.APIEndpoint{Host: *made.DNSName, Port: 6443}
		newGroup("apiserver-target-aaaaa", 6443, capaTags()) // leaked
		api, extra = newGroup("apiserver-target-x7k2p", 6443, capaTags()), newGroup("additional-listener-1700000000", 9345, capaTags())
		newListener(6443, capaTags(), api)
		newListener(9345, nil, extra)
		listenOn(9345)
	})

	It("keeps its groups and older health checks, and gains only tags and draining", func() {
		Expect(writesDuring(settle)).To(HaveEach(BeElementOf("AddTags", "ModifyTargetGroupAttributes")))
		Expect([]string{arnBehind(6443), arnBehind(9345)}).To(Equal([]string{api, extra}))
		Expect(timingOf(groupBehind(6443))).To(Equal([]int32{10, 5, 5, 3}))
		Expect(tagsOf(api)).To(HaveKeyWithValue(naming.NamespaceTag, "default"))
		expectDraining(api)
	})

	It("takes an edit of the health check", func() {
		spec.HealthCheck = &infrav1.HealthCheck{IntervalSeconds: new(int32(20))}
		settle()
		Expect(timingOf(groupBehind(6443))).To(Equal([]int32{20, 4, 2, 6}))
	})

	It("stays ready without security groups, and says that rules have no effect", func() {
		blocker, _ := prod.Settle().BlockerOf(infrav1.IngressRulesEnforcedCondition)
		Expect(blocker.Message).To(ContainSubstring("without security groups"))
	})

	It("keeps its listener on 6443 whatever the endpoint's port", func() {
		prod.Spec.ControlPlaneEndpoint.Port = 443
		settle()
		Expect(listeners()).To(HaveLen(2))
		Expect(arnBehind(6443)).To(Equal(api))
	})

	It("gets a deleted listener back on the group that served, not on a leaked one", func() {
		settle()
		deleteListener(6443)
		settle()
		Expect(arnBehind(6443)).To(Equal(api))
	})

	It("reuses a leaked group for a new port", func() {
		leaked := newGroup("additional-listener-bbbbb", 8132, capaTags())
		listenOn(8132, 9345)
		settle()
		Expect(arnBehind(8132)).To(Equal(leaked))
	})

	It("loses a removed port's listener and group, even if tagging fails at first", func() {
		listenOn()
		deny("AddTags")
		prod.Reconcile()
		acct.Fake.ClearFaults()
		settle()
		Expect(listeners()).To(HaveLen(1))
		Expect(groupARNs()).NotTo(ContainElement(extra))
	})

	It("is refused when its scheme is not the spec's", func() {
		spec.Scheme = infrav1.SchemeInternal
		expectBlocked(infrav1.MismatchReason, "scheme internet-facing")
	})

	It("is deleted with its leaked groups, but not those of a cluster of the same name", func() {
		theirs := newGroup("apiserver-target-ccccc", 6443, capaTags().With(naming.Tags{naming.NameTag: "other-prod-apiserver"}))
		prod.Delete()
		expectCounts(0, 1, 0)
		Expect(groupARNs()).To(ConsistOf(theirs))
	})
})
