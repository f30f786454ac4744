package manifest_test

import (
	"fmt"
	"os"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/ballast/v3/pkg/manifest"
)

var _ = Describe("A large manifest", func() {
	half := strings.Repeat("x", manifest.MaxObjectBytes/2)
	entries := func(indent string) string {
		padded := "- apiVersion: v1\n  kind: ConfigMap\n  data:\n    a: |\n      - " + half + "\n"
		text := padded + padded + "- " + strings.ReplaceAll(asYAML+"  regoin: a", "\n", "\n  ")
		return indent + strings.ReplaceAll(text, "\n", "\n"+indent) + "\n"
	}
	paddedJSON := `{"apiVersion": "v1", "kind": "ConfigMap", "data": {"a": "` + half + "\"}},\n"
	itemsJSON := "[\n" + paddedJSON + paddedJSON + strings.Replace(asJSON, "region", "regoin", 1) + "]"

	DescribeTable("is read entry by entry, with its lines", func(text string, line int) {
		objects, err := manifest.Parse("c.yaml", []byte(text))
		Expect(err).NotTo(HaveOccurred())
		Expect(objects).To(HaveLen(3))
		Expect(objects[2].Compact([][]string{{"apiVersion"}, {"kind"}}).Decode()).Error().To(MatchError(HavePrefix("c.yaml:%d: unknown field spec.regoin", line)))
	},
		Entry("as kubectl prints YAML", "# a\n---\napiVersion: v1\nitems:\n"+entries("")+"kind: List\nmetadata:\n  resourceVersion: \"\"\n", 21),
		Entry("with indented entries", "kind: List\nitems:\n"+entries("  "), 19),
		Entry("as a bare list", "---\n"+entries(""), 18),
		Entry("as kubectl prints JSON", `{"apiVersion": "v1", "items": `+itemsJSON+`, "kind": "List", "metadata": {}}`, 8),
		Entry("as a bare list in JSON", itemsJSON, 8),
	)

	DescribeTable("is refused", func(text, message string) {
		_, err := manifest.Parse("c.yaml", []byte(text))
		Expect(err).To(MatchError(HavePrefix(message)))
	},
		Entry("for one large document", asYAML+"---\na: "+half+half, "c.yaml:7: the document is over 3 MiB"),
		Entry("for one large document in JSON", `{"a": "`+half+half+`"}`, "c.yaml:1: the document is over 3 MiB"),
		Entry("for two Lists without a separator", strings.Repeat("kind: List\nitems:\n"+entries(""), 2), "c.yaml:1: the document is over 3 MiB"),
		Entry("for too many values", "a: ["+strings.Repeat("b,", manifest.MaxValues)+"]", "c.yaml:1: the object has over 250000"),
		Entry("for too many objects", strings.Repeat(`{"apiVersion": "v1", "kind": "A"}`+"\n", manifest.MaxObjects+9), "c.yaml:100001: the manifests have over 100000"),
		Entry("at the line of a later document's fault", asYAML+"...\n%YAML 1.1\n---\n"+asYAML+"---\n"+asYAML+"\ta: b\n", "c.yaml:23: not valid YAML: indent"),
	)

	It("has its limits documented", func() {
		page, err := os.ReadFile("../../docs/limits.md")
		Expect(err).NotTo(HaveOccurred())
		for row, limit := range map[string]int{
			"all files together": manifest.MaxBytes >> 20, "Files": manifest.MaxFiles, "unrelated kinds": manifest.MaxObjects,
			"entry of a List": manifest.MaxObjectBytes >> 20, "in one object": manifest.MaxValues, "nesting": manifest.MaxDepth,
		} {
			Expect(strings.ReplaceAll(string(page), ",", "")).To(ContainSubstring(fmt.Sprint(row, " | ", limit, " |")))
		}
	})
})
