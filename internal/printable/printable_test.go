package printable_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/ballast/v3/internal/printable"
)

func TestPrintable(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Printable")
}

var _ = DescribeTable("Text",
	func(text, want string) {
		Expect(printable.Text(text)).To(Equal(want))
		Expect(printable.Text(want)).To(Equal(want))
	},
	Entry("keeps letters, spaces and quotes", `Zürich 東京 "a\b"`, `Zürich 東京 "a\b"`),
	Entry("escapes terminal sequences", "a\x1b[2Jb\u009b", `a\x1b[2Jb\u009b`),
	Entry("escapes line breaks and tabs", "a\r\n\tb\u2028", `a\r\n\tb\u2028`),
	Entry("escapes direction characters", "a\u202eb\u2066\u200f\u061c", `a\u202eb\u2066\u200f\u061c`),
	Entry("escapes bytes that are not UTF-8", "a\x9b\xff", `a\x9b\xff`),
)

var _ = It("keeps the lines of a message", func() {
	Expect(printable.Lines("a\r\n\tb\tc")).To(Equal("a\\r\n\tb\\tc"))
})

var _ = It("escapes JSON without changing its values", func() {
	encoded := "[\n  \"ü\u202e\u009b\U000e0001\"\n]"
	Expect(string(printable.JSON([]byte(encoded)))).To(And(Equal("[\n  \"ü\\u202e\\u009b\\udb40\\udc01\"\n]"), MatchJSON(encoded)))
})

var _ = It("shortens by characters", func() {
	Expect(printable.Shorten("äöü", 3)).To(Equal("äöü"))
	Expect(printable.Shorten("äöü", 2)).To(Equal("äö..."))
})
