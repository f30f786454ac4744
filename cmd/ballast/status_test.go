package main

import (
	"encoding/json"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/internal/status"
	"example.com/ballast/v3/pkg/kube"
	"example.com/ballast/v3/test/world"
)

var _ = Describe("ballast status", func() {
	It("prints a table, a tree and JSON, with others' text escaped, and ends as the worst cluster asks", func(ctx SpecContext) {
		w := world.New()
		show := func(output, namespace, name string) (string, error) {
			var out strings.Builder
			cmd := &cobra.Command{}
			cmd.SetOut(&out)
			cmd.SetContext(ctx)
			err := (&statusFlags{output: output}).show(cmd, w.Kube, client.ObjectKey{Namespace: namespace, Name: name}, time.Now())
			return out.String(), err
		}
		Expect(show("text", "team", "")).To(HavePrefix("No clusters in namespace team."))
		Expect(show("json", "team", "")).To(MatchJSON(`{"clusters": []}`))

		owner, awsCluster := w.AddCluster("team", "demo", infrav1.AWSClusterSpec{})
		first := w.AddControlPlane(owner, "first")
		w.Edit(first.Core, func() { first.Core.Status = world.ReadyNode("first") })
		w.Settle()
		Expect(show("text", "team", "demo")).To(MatchRegexp(`^Cluster team/demo: Healthy \(us-east-1, account 123456789012\)
├─ Endpoint \S+:6443: Healthy
│  └─ Load balancer team-demo-apiserver: Healthy \(nlb, internet-facing, us-east-1a us-east-1b us-east-1c\)
│     └─ Listener 6443: Healthy
│        └─ Target group apiserver-target-\w+: Healthy
│           └─ Targets: Healthy \(1/1 healthy\)
├─ Network vpc-\w+: Healthy \(10.0.0.0/16\)
└─ Control plane: Healthy
   └─ Machine first: Healthy \(i-\w+, running, t3.large, us-east-1a, v1.34.3\)
$`))

		w.AddCluster("team", "new", infrav1.AWSClusterSpec{})
		_, err := show("text", "team", "")
		Expect(err).To(MatchError(errUnknown))

		const message = "one\ttwo\n\x1b[2J\u202e"
		w.EditStatus(awsCluster, func() { kube.SetCondition(awsCluster, infrav1.ReadyCondition, false, "Broken", message) })
		table, err := show("text", "", "")
		Expect(err).To(MatchError("1 cluster in trouble, starting with team/demo"))
		Expect(strings.Split(table, "\n")).To(HaveExactElements(
			"NAMESPACE  NAME  HEALTH   REGION     TARGETS  CONTROL PLANE  WORKERS  AGE  REASON",
			`team       demo  Failing  us-east-1  1/1      1/1            0/0      0s   Broken: one\ttwo\n\x1b[2J\u202e`,
			HavePrefix("team       new   Unknown  us-east-1  -        0/0            0/0      0s   NoStatus: "),
			"", "2 clusters: 1 failing, 1 unknown.", ""))
		tree, _ := show("text", "team", "demo")
		Expect(tree).To(ContainSubstring(`: Ready: Broken: one\ttwo\n\x1b[2J\u202e` + "\n"))
		encoded, _ := show("json", "team", "demo")
		var fleet status.Fleet
		Expect(json.Unmarshal([]byte(encoded), &fleet)).To(Succeed())
		Expect(encoded).NotTo(ContainSubstring("\u202e"))
		Expect(fleet.Clusters).To(ConsistOf(And(HaveField("Cause.Message", message), HaveField("Tree.Parts", HaveLen(3)))))
	})

	DescribeTable("refuses before it connects", func(args, reason string) {
		Expect(ballast("", strings.Fields("status --kubeconfig=absent "+args)...)).To(Satisfy(func(r result) bool {
			return r.code == 1 && r.stdout == "" && strings.Contains(r.stderr, reason)
		}))
	},
		Entry("another format", "-o yaml", "write text or json"),
		Entry("a name with its namespace", "team/demo", "its namespace with --namespace"),
		Entry("a name in every namespace", "-A demo", "takes no name"),
		Entry("two namespaces", "-n a,b", "one namespace"),
		Entry("a missing kubeconfig", "", "reading the kubeconfig"),
	)
})
