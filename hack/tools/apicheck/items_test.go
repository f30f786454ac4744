package main

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// edited replaces the one place where a text has old.
func edited(text, old, replacement string) string {
	GinkgoHelper()
	Expect(strings.Count(text, old)).To(Equal(1))
	return strings.Replace(text, old, replacement, 1)
}

var _ = Describe("A CRD", func() {
	const released = `
metadata: {name: things.example.com}
spec:
  scope: Namespaced
  names: {kind: Thing, shortNames: [th]}
  versions:
  - name: v1
    served: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema:
        type: object
        required: [port]
        properties:
          port: {type: integer, minimum: 1, maximum: 100}
          mode: {type: string, enum: [a, b], default: a}
          zones: {type: array, items: {type: string, description: A zone.}}
          tags: {type: object, additionalProperties: {type: string, maxLength: 9}}
`
	compare := func(old, replacement string) []string {
		return messages(compareItems(must(parseCRD([]byte(released))), must(parseCRD([]byte(edited(released, old, replacement))))))
	}

	DescribeTable("may have",
		func(old, replacement string) { Expect(compare(old, replacement)).To(BeEmpty()) },
		Entry("a new field that requires fields of its own", "properties:\n", "properties:\n          more: {type: object, required: [x], properties: {x: {type: string}}}\n"),
		Entry("a wider enum", "[a, b]", "[a, b, c]"),
		Entry("no enum", "enum: [a, b], ", ""),
		Entry("wider limits", "minimum: 1, maximum: 100", "minimum: 0"),
		Entry("fewer required fields", "[port]", "[]"),
		Entry("a required field that has a default", "[port]", "[port, mode]"),
		Entry("another description", "A zone.", "The zone."),
		Entry("a list that says it is atomic", "type: array", "type: array, x-kubernetes-list-type: atomic"),
	)

	DescribeTable("may not have",
		func(old, replacement, message string) { Expect(compare(old, replacement)).To(ContainElement(message)) },
		Entry("a removed field", "mode:", "style:", "field v1 Thing.mode: removed"),
		Entry("another type", "type: integer", "type: number", "field v1 Thing.port: type changed from integer to number"),
		Entry("another list type", "type: array", "type: array, x-kubernetes-list-type: set", "field v1 Thing.zones: type changed from array to array list-type=set"),
		Entry("a newly required field", "[port]", "[port, zones]", "field v1 Thing: new restriction: requires zones"),
		Entry("a narrower enum", "[a, b]", "[a, c]", "field v1 Thing.mode: enum narrowed to [a c]"),
		Entry("a new enum", "description: A zone.", "enum: [x]", "field v1 Thing.zones[]: enum narrowed to [x]"),
		Entry("a higher minimum", "minimum: 1", "minimum: 2", "field v1 Thing.port: minimum narrowed to 2"),
		Entry("a lower maximum", "maxLength: 9", "maxLength: 8", "field v1 Thing.tags{}: maxLength narrowed to 8"),
		Entry("a new limit", "type: array", "type: array, maxItems: 3", "field v1 Thing.zones: maxItems narrowed to 3"),
		Entry("a new pattern", "description: A zone.", "pattern: ^z", "field v1 Thing.zones[]: new restriction: pattern ^z"),
		Entry("a new rule", "minimum: 1", "minimum: 1, x-kubernetes-validations: [{rule: self != 7}]", "field v1 Thing.port: new restriction: rule self != 7"),
		Entry("another default", "default: a", "default: b", `field v1 Thing.mode: default changed from "a" to "b"`),
		Entry("a new default", "minimum: 1", "minimum: 1, default: 5", "field v1 Thing.port: default changed from none to 5"),
		Entry("a version that is not served", "served: true", "served: false", "field v1 Thing: removed"),
		Entry("another scope", "Namespaced", "Cluster", "CRD things.example.com: type changed from Namespaced Thing to Cluster Thing"),
		Entry("a lost short name", "[th]", "[]", "CRD things.example.com: lost short name th"),
		Entry("a lost subresource", "{status: {}}", "{}", "CRD things.example.com: lost subresource v1/status"),
	)
})

var _ = Describe("A command", func() {
	// The help of the program, then that of its subcommand.
	const released = `Available Commands:
  plan        Show changes

Flags:
      --verbose   say more
===
Flags:
  -o, --output string      text or json (default "text")
      --timeout duration   how long to wait,
                           in all (default 1m0s)

Global Flags:
      --context name   the context (default: the current one)
`
	items := func(text string) []item {
		return must(commandItems(func(subcommand ...string) (string, error) { return strings.Split(text, "===")[len(subcommand)], nil }, "tool"))
	}

	It("is read from its help", func() {
		Expect(items(released)).To(Equal([]item{
			{Name: "command tool"},
			{Name: "flag tool --verbose", Type: "bool"},
			{Name: "command tool plan"},
			{Name: "flag tool plan --output", Type: "string", Default: "text", Features: []string{"shorthand -o"}},
			{Name: "flag tool plan --timeout", Type: "duration", Default: "1m0s"},
			{Name: "flag tool plan --context", Type: "string"},
		}))
	})

	It("may have a new flag, a new shorthand and other descriptions", func() {
		current := edited(released, "      --verbose   say more", "  -v, --verbose   talk\n      --quiet     say less")
		Expect(compareItems(items(released), items(current))).To(BeEmpty())
	})

	DescribeTable("may not have",
		func(old, replacement, message string) {
			Expect(messages(compareItems(items(released), items(edited(released, old, replacement))))).To(ContainElement(message))
		},
		Entry("a renamed subcommand", "  plan ", "  diff ", "command tool plan: removed"),
		Entry("a renamed flag", "--context", "--cluster", "flag tool plan --context: removed"),
		Entry("a lost shorthand", "-o, ", "    ", "flag tool plan --output: lost shorthand -o"),
		Entry("a flag of another type", "--verbose ", "--verbose int ", "flag tool --verbose: type changed from bool to int"),
		Entry("another default", "1m0s", "2m0s", "flag tool plan --timeout: default changed from 1m0s to 2m0s"),
	)
})
