package naming_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/ballast/v3/pkg/naming"
)

var prod = naming.Owner{Namespace: "a", Cluster: "prod"}

var _ = Describe("Names", func() {
	DescribeTable("of load balancers are CAPA's", func(namespace, name, want string) {
		Expect(naming.Owner{Namespace: namespace, Cluster: name}.LoadBalancerNames()).
			To(HaveExactElements(want, MatchRegexp(`^apiserver-[0-9a-f]{22}$`)))
	},
		Entry("with dots", "default", "my.cluster", "default-my-cluster-apiserver"),
		Entry("at 32 characters", "default", "fourteen-chars", "default-fourteen-chars-apiserver"),
		Entry("when hashed", "production", "payments.eu-west-1", "td0tr0mvwk6toqrxvh50nbimthvy-k8s"),
	)

	It("skip a load balancer name that AWS refuses", func() {
		Expect(naming.Owner{Namespace: "internal", Cluster: "x"}.LoadBalancerNames()).To(HaveExactElements(HavePrefix("apiserver-")))
	})

	It("have a second form that tells a-b/c from a/b-c", func() {
		one, other := naming.Owner{Namespace: "a-b", Cluster: "c"}.LoadBalancerNames(), naming.Owner{Namespace: "a", Cluster: "b-c"}.LoadBalancerNames()
		Expect(one[0]).To(Equal(other[0]))
		Expect(one[1]).NotTo(Equal(other[1]))
	})

	// Running clusters are found by these. The digits are SHA-256 of the parts, joined by zero bytes.
	It("that are hashed never change", func() {
		Expect(prod.LoadBalancerNames()[1]).To(Equal("apiserver-11d1dd9cfc61bf245fe4a5"))
		Expect(prod.SecurityGroupNames("node")).To(Equal([]string{"prod-node", "prod-node-11d1dd9c"}))
		Expect(prod.TargetGroupName(naming.APITargetGroupPrefix, "lb", 6443, "TCP")).To(Equal("apiserver-target-5a9d9c8691d3957"))
	})

	It("of security groups never start like an id", func() {
		Expect(naming.Owner{Cluster: "sg-1"}.SecurityGroupNames("node")[0]).To(Equal("@sg-1-node"))
	})
})

var _ = Describe("Tags", func() {
	const ownerTag = "sigs.k8s.io/cluster-api-provider-aws/cluster/prod"

	DescribeTable("say whose a resource is", func(tags naming.Tags, want naming.Claim) {
		Expect(prod.Claim(tags)).To(Equal(want))
	},
		Entry("ours", naming.Tags{ownerTag: "owned", naming.NamespaceTag: "a"}, naming.Ours),
		Entry("CAPA's", naming.Tags{ownerTag: "owned"}, naming.Unclaimed),
		Entry("that of a cluster of the same name", naming.Tags{ownerTag: "owned", naming.NamespaceTag: "b"}, naming.Foreign),
		Entry("shared", naming.Tags{ownerTag: "shared", naming.NamespaceTag: "a"}, naming.Foreign),
		Entry("the cloud controller manager's", naming.Tags{"kubernetes.io/cluster/prod": "owned"}, naming.Foreign),
	)

	It("of the user replace Name and nothing that ownership rests on", func() {
		user := naming.Tags{"Name": "mine", ownerTag + "2": "owned", naming.RoleTag: "x", naming.NamespaceTag: "b", "aws:x": "y"}
		Expect(prod.Tags("common", "prod-vpc", user)).
			To(Equal(naming.Tags{"Name": "mine", ownerTag: "owned", naming.RoleTag: "common", naming.NamespaceTag: "a"}))
	})

	It("are removed only if they were applied", func() {
		have := naming.Tags{"same": "1", "changed": "1", "dropped": "1", "foreign": "1", ownerTag: "owned"}
		set, remove := have.Diff(naming.Tags{"same": "1", "changed": "2", "empty": ""}, naming.Tags{"dropped": "", "absent": "", ownerTag: ""})
		Expect(set).To(Equal(naming.Tags{"changed": "2", "empty": ""}))
		Expect(remove).To(ConsistOf("dropped"))
	})
})
