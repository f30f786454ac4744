package network

import (
	"net/netip"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega"

	"example.com/ballast/v3/pkg/naming"
)

var _ = ginkgo.Describe("A subnet in an edge zone", func() {
	ginkgo.It("gets no route, NAT gateway or attribute, and takes no machine or load balancer", func() {
		owner := naming.Owner{Namespace: "default", Cluster: "prod"}
		owned := naming.Tags{owner.Tag(): naming.Owned}
		d := Desired{Owner: owner, VPCID: "vpc-1", HostnameType: "ip-name"}
		o := &Observed{
			vpc:      &vpc{resource: resource{"vpc-1", owned}, available: true, dnsSupport: true, dnsHostnames: true},
			gateways: []gateway{{resource{"igw-1", owned}, "vpc-1"}},
		}
		for id, cidr := range map[string]string{"public": "10.0.0.0/24", "private": "10.0.1.0/24"} {
			d.Subnets = append(d.Subnets, SubnetSpec{Name: id, ID: id, Public: id == "public"})
			o.subnets = append(o.subnets, subnet{resource: resource{id, owned}, zone: "us-east-1-nyc-1a", cidr: netip.MustParsePrefix(cidr)})
		}
		p, topology := Plan(d, o)
		gomega.Expect(p.Holds).To(gomega.BeEmpty())
		gomega.Expect(p.Changes).To(gomega.HaveEach(gomega.HaveField("Detail",
			gomega.And(gomega.HavePrefix("set tags"), gomega.Not(gomega.ContainSubstring("elb"))))))
		gomega.Expect(append(topology.Usable(true), topology.Usable(false)...)).To(gomega.BeEmpty())
	})
})
