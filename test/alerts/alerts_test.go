// Package alerts_test checks the alert rules. Only with the build tag e2e does it fetch and run promtool.
package alerts_test

import (
	"os"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"go.yaml.in/yaml/v3"
)

const rulesFile, casesFile = "../../config/prometheus/alerts.yaml", "testdata/cases.yaml"

func TestAlerts(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Alerts")
}

type ruleFile struct {
	Groups []struct{ Rules []rule }
}

type rule struct {
	Alert       string
	Annotations struct {
		Summary, Reason string
		Runbook         string `yaml:"runbook_url"`
	}
}

type caseFile struct {
	Tests []struct {
		Checks []struct {
			Alertname string
			Expected  []struct{} `yaml:"exp_alerts"`
		} `yaml:"alert_rule_test"`
	}
}

func read[T any](path string) (parsed T) {
	GinkgoHelper()
	text, err := os.ReadFile(path)
	Expect(err).NotTo(HaveOccurred())
	Expect(yaml.Unmarshal(text, &parsed)).To(Succeed())
	return parsed
}

var _ = Describe("The alerts", func() {
	var alerts []rule
	BeforeEach(func() {
		alerts = nil
		for _, group := range read[ruleFile](rulesFile).Groups {
			for _, r := range group.Rules {
				if r.Alert != "" {
					alerts = append(alerts, r)
				}
			}
		}
		Expect(alerts).NotTo(BeEmpty())
	})

	It("keep the names that were released", func() {
		for _, name := range []string{"EndpointDown", "TargetsUnhealthy", "ObjectsFailing", "Throttled", "DriftFight", "DrainDeadline"} {
			Expect(alerts).To(ContainElement(HaveField("Alert", "Ballast"+name)))
		}
	})

	It("each give a reason, and link to a section of their own in the manual", func() {
		page, err := os.ReadFile("../../docs/monitoring.md")
		Expect(err).NotTo(HaveOccurred())
		for _, a := range alerts {
			Expect([]string{a.Annotations.Summary, a.Annotations.Reason}).NotTo(ContainElement(""), a.Alert)
			Expect(a.Annotations.Runbook).To(Equal("https://example.com/ballast/docs/monitoring.md#" + strings.ToLower(a.Alert)))
			Expect(strings.Split(string(page), "\n")).To(ContainElement("### " + a.Alert))
		}
	})

	It("each have a case in which they fire, and one in which they are quiet", func() {
		var firing, quiet []string
		for _, test := range read[caseFile](casesFile).Tests {
			for _, check := range test.Checks {
				if len(check.Expected) > 0 {
					firing = append(firing, check.Alertname)
				} else {
					quiet = append(quiet, check.Alertname)
				}
			}
		}
		for _, a := range alerts {
			Expect(firing).To(ContainElement(a.Alert))
			Expect(quiet).To(ContainElement(a.Alert))
		}
	})
})
