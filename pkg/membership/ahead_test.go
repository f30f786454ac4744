package membership_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/pkg/dns"
	"example.com/ballast/v3/pkg/loadbalancer"
	"example.com/ballast/v3/pkg/membership"
	"example.com/ballast/v3/pkg/plan"
)

var _ = DescribeTable("PlanAhead shows a dry run", func(arrange func(), want ...string) {
	serving(a).Name = "running"
	leaving(b).Name = "deleted"
	desired.Launching = []string{"launching"}
	arrange()
	applier, shown := newApplier(), &plan.Plan{}
	applier.Preview = shown.Add
	membership.PlanAhead(applier, desired, observe())
	Expect(checker().Summary(*shown)).To(HaveExactElements(want))
},
	Entry("the machines without an instance, for a load balancer that exists", func() { build(infrav1.LoadBalancerSpec{}, nil) },
		"TargetsRegistered: create targets in the load balancer: launching (needs the instances and the load balancer's ports)"),
	Entry("all who stay, for one that does not", func() {
		spec := &infrav1.AWSClusterSpec{ControlPlaneLoadBalancer: &infrav1.LoadBalancerSpec{}}
		desired.Balancers = []loadbalancer.Desired{loadbalancer.Desire(owner, spec, infrav1.APIServerPort)}
	}, "TargetsRegistered: create targets in the load balancer: launching, running (needs the instances and the load balancer's ports)"),
	Entry("nothing when every machine has an instance", func() { build(infrav1.LoadBalancerSpec{}, nil); desired.Launching = nil }),
	Entry("the user's own group by its name", func() { desired.Listed = []string{"arn:targetgroup/own/0123"} },
		"TargetsRegistered: create targets in own: launching (needs the instances)"),
	Entry("the addresses of a DNS name", func() { desired.Name = &dns.Desired{Place: dns.Place{Name: "api.example.com"}} },
		"TargetsRegistered: update DNS name api.example.com: addresses of launching (needs the instances and the name's marker)"),
)
