package metrics_test

import (
	"os"
	"regexp"
	"slices"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func TestMetrics(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Metrics")
}

func namesIn(path, pattern string) (names []string) {
	GinkgoHelper()
	text, err := os.ReadFile(path)
	Expect(err).NotTo(HaveOccurred())
	for _, match := range regexp.MustCompile(pattern).FindAllSubmatch(text, -1) {
		names = append(names, string(match[1]))
	}
	Expect(names).NotTo(BeEmpty())
	return names
}

var _ = Describe("The manual", func() {
	metrics := func() []string {
		const defined = `(?:counter\(|gauge\(|Name: )"(\w+)"`
		return slices.Concat(namesIn("metrics.go", defined), namesIn("build.go", defined), namesIn("../../internal/monitoring/collector.go", `"ballast_(\w+)"`))
	}

	It("lists exactly the metrics", func() {
		Expect(namesIn("../../docs/monitoring.md", "(?m)^\\| `ballast_(\\w+)`")).To(ConsistOf(metrics()))
	})

	It("has every metric that the alerts and the dashboard use", func() {
		for _, file := range []string{"alerts.yaml", "dashboard.json"} {
			Expect(namesIn("../../config/prometheus/"+file, `ballast_(\w+?)(?:_sum|_count)?\b`)).To(HaveEach(BeElementOf(metrics())))
		}
	})

	It("explains every condition and reason", func() {
		Expect(namesIn("../../api/v1beta2/conditions.go", `(?:Condition|Reason) += "(\w+)"`)).To(HaveEach(BeElementOf(namesIn("../../docs/operations.md", "`(\\w+)`"))))
	})
})
