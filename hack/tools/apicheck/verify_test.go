package main

import (
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("A tree that is compared with a recorded baseline", func() {
	const corrected = `{change: "feature gate A: default changed from true to false", reason: It leaked.}`
	gate := func(value string) []item { return []item{{Name: "feature gate A", Default: value}} }
	check := func(items []item, exceptions string) error {
		baseline, exportData := GinkgoT().TempDir(), module{"pkg/a": "func A() {}"}.exportData()
		Expect(record(api{exportData, gate("true")}, baseline)).To(Succeed())
		Expect(os.WriteFile(filepath.Join(baseline, exceptionsFile), []byte("["+exceptions+"]"), 0o600)).To(Succeed())
		return verify(api{exportData, items}, baseline)
	}

	It("passes unchanged", func() { Expect(check(gate("true"), "")).To(Succeed()) })

	It("passes with a corrected default that has an exception", func() { Expect(check(gate("false"), corrected)).To(Succeed()) })

	DescribeTable("fails with",
		func(items []item, exceptions, message string) {
			Expect(check(items, exceptions)).To(MatchError(ContainSubstring(message)))
		},
		Entry("a changed default and no exception", gate("false"), "", "default changed from true to false"),
		Entry("an unused exception", gate("true"), corrected, "matches no changed default"),
		Entry("an exception with no reason", gate("false"), `{change: "feature gate A: default changed from true to false"}`, "has no reason"),
		Entry("an exception for a removal", nil, `{change: "feature gate A: removed", reason: Unused.}`, "matches no changed default"),
		Entry("a misspelt exception", gate("true"), `{chnage: x}`, "unknown field"),
	)
})
