package kube_test

import (
	"context"
	"fmt"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/pkg/plan"
)

func TestKube(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Kube")
}

var ctx = context.Background()

type machine = infrav1.AWSMachine

func newMachine() *machine {
	return &machine{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "web", UID: "first", Generation: 1}}
}

// conditions words an object's conditions, one a line.
func conditions(m *machine) (lines []string) {
	for _, c := range m.Status.Conditions {
		lines = append(lines, fmt.Sprintf("%s=%s %s %q at %d", c.Type, c.Status, c.Reason, c.Message, c.ObservedGeneration))
	}
	return lines
}

// reportOf returns a report in which the parts A and B were read, and then the edits made.
func reportOf(edit func(*plan.Report)) *plan.Report {
	report := &plan.Report{}
	report.Cover("A", "B")
	edit(report)
	return report
}

func allDone(*plan.Report) {}

func withSeverity(severity plan.Severity) func(*plan.Report) {
	return func(r *plan.Report) {
		r.AddBlocker(plan.Blocker{Part: "A", Severity: severity, Reason: "Why", Message: "what"})
	}
}
