package preview

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/ballast/v3/pkg/feature"
)

const (
	misspeltCluster = "---\napiVersion: cluster.x-k8s.io/v1beta2\nkind: Cluster\nmetadata:\n  name: c%d\nspec:\n  a: 1\n  b: 1\n"
	misspeltMachine = "---\napiVersion: infrastructure.cluster.x-k8s.io/v1beta2\nkind: AWSMachineTemplate\nmetadata:\n  name: m%d\nspec:\n  a: 1\n"
)

func repeated(document string, count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, document, i)
	}
	return text.String()
}

// planFaults needs no AWS, since no cluster with a fault gets that far.
func planFaults(text string) Result {
	return Plan(context.Background(), FromFiles([]string{"-"}, strings.NewReader(text), "default"), Options{Gates: feature.NewGates()})
}

var _ = Describe("A plan with many faults", func() {
	It("shows the first with their lines, and counts the rest", func() {
		result := planFaults(repeated(misspeltMachine, 300))
		Expect(result.Outcome).To(Equal(Blocked))
		Expect(result.Remarks).To(HaveLen(maxRemarks + 1))
		Expect(result.Remarks[99].Message).To(HavePrefix("standard input:700: unknown field spec.a"))
		Expect(result.Remarks[100]).To(And(HaveField("Reason", OmittedReason), HaveField("Message", HavePrefix("200 more"))))
	})

	It("blocks each of many clusters, with a share of the remarks", func() {
		clusters := planFaults(repeated(misspeltCluster, maxClusterRemarks/2+1)).Clusters
		Expect(clusters).To(HaveEach(And(HaveField("Outcome", Blocked),
			HaveField("Remarks", HaveExactElements(HaveField("Message", ContainSubstring("spec.a")), HaveField("Reason", OmittedReason))))))
	})

	It("allocates in proportion to them", func() {
		allocations := func(count int) float64 {
			text := repeated(misspeltMachine, count) + repeated(misspeltCluster, count)
			return testing.AllocsPerRun(1, func() { planFaults(text) })
		}
		Expect(allocations(1000)).To(BeNumerically("<", 11*allocations(100)))
	})

	It("has its limits documented", func() {
		page, err := os.ReadFile("../../docs/limits.md")
		Expect(err).NotTo(HaveOccurred())
		Expect(strings.ReplaceAll(string(page), ",", "")).To(And(ContainSubstring("outside all | %d |", maxRemarks),
			ContainSubstring("all clusters | %d |", maxClusterRemarks), ContainSubstring("in a remark | %d |", maxRemarkLength)))
	})
})

func BenchmarkPlanFaults(b *testing.B) {
	for _, count := range []int{1000, 10000} {
		b.Run(fmt.Sprint("clusters=", count), func(b *testing.B) {
			for text := repeated(misspeltCluster, count); b.Loop(); {
				planFaults(text)
			}
		})
	}
}
