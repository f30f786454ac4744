//go:build e2e

package alerts_test

import (
	"context"
	"os/exec"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/ballast/v3/test/sandbox/assets"
)

var _ = DescribeTable("promtool", func(ctx context.Context, args []string) {
	promtool, err := assets.EnsurePromtool(ctx, GinkgoWriter)
	Expect(err).NotTo(HaveOccurred())
	output, err := exec.CommandContext(ctx, promtool, args...).CombinedOutput()
	Expect(err).NotTo(HaveOccurred(), "%s", output)
},
	Entry("finds no fault in the rules", []string{"check", "rules", rulesFile}),
	Entry("passes every case", []string{"test", "rules", casesFile}),
)
