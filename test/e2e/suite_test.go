//go:build e2e

// Package e2e_test drives the manager binary through a real API server and Cluster API, against the fake AWS.
// The build tag keeps `go test ./...` from running it against a stale binary: use `make test-e2e`.
//
// `make test` runs the specs with the label "lifecycle". CI also runs those with the label "ci".
package e2e_test

import (
	"context"
	"os"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/ballast/v3/test/fakeaws"
	"example.com/ballast/v3/test/sandbox"
)

var (
	box  *sandbox.Sandbox
	kube client.Client
)

func TestE2E(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(2 * time.Minute)
	SetDefaultEventuallyPollingInterval(200 * time.Millisecond)
	EnforceDefaultTimeoutsWhenUsingContexts()
	// Ginkgo's summary names the specs that failed but not why, and CI often shows only the end of a log.
	var failed types.SpecReports
	ReportAfterSuite("failures", func(report Report) { failed = report.SpecReports.WithState(types.SpecStateFailureStates) })
	RunSpecs(t, "End to end")
	for _, spec := range failed {
		t.Logf("%s: %.600s", spec.FailureLocation(), strings.Join(strings.Fields(spec.FailureMessage()), " "))
	}
}

var _ = BeforeSuite(func(ctx context.Context) {
	var err error
	box, err = sandbox.Start(ctx, sandbox.Options{AWS: fakeaws.Options{Delays: sandbox.ShortDelays}, Progress: GinkgoWriter})
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(box.Close)
	kube = box.Management.Client
	GinkgoWriter.Println("The logs are in", box.Dir)
})

var _ = AfterEach(func() {
	box.AWS.ClearFaults()
	Expect(box.Exited()).NotTo(Receive())
})

var _ = AfterSuite(func() {
	if box != nil {
		expectCleanLog(box.Manager)
	}
})

func expectCleanLog(manager *sandbox.Manager) {
	GinkgoHelper()
	log, err := os.ReadFile(manager.Log)
	Expect(err).NotTo(HaveOccurred())
	Expect(string(log)).NotTo(ContainSubstring("Observed a panic"))
	Expect(strings.Count(string(log), "\nSDK ")).To(BeZero(), "the AWS SDK writes past the logger in %s", manager.Log)
	Expect(strings.Count(string(log), "WARNING: DATA RACE")).To(BeZero(), "the race reports are in %s", manager.Log)
	Expect(string(log)).NotTo(MatchRegexp(`forbidden: User \\?"system:serviceaccount`), "the manager's RBAC rules fall short")
}
