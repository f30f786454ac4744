package main

import (
	"maps"
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// module maps each package's folder to its declarations.
type module map[string]string

func (m module) exportData() []byte {
	GinkgoHelper()
	tree := GinkgoT().TempDir()
	Expect(os.WriteFile(filepath.Join(tree, "go.mod"), []byte("module m\ngo 1.26\n"), 0o600)).To(Succeed())
	for folder, source := range m {
		Expect(os.MkdirAll(filepath.Join(tree, folder), 0o700)).To(Succeed())
		Expect(os.WriteFile(filepath.Join(tree, folder, "file.go"), []byte("package "+filepath.Base(folder)+"\n"+source), 0o600)).To(Succeed())
	}
	return must(exportGoAPI(tree))
}

var _ = Describe("The Go API", func() {
	const (
		part  = "type Part struct{ Name string }; func (Part) Ready() bool { return true };"
		list  = "type List[T any] struct{ Items []T };"
		alias = `import "m/internal/moved"; type Part = moved.Part; type List[T any] = moved.List[T]`
	)
	released := module{
		"pkg/plan":     part + list,
		"pkg/user":     `import "m/pkg/plan"; type Outer struct{ plan.Part }; func Parts() (l plan.List[plan.Part]) { return }`,
		"pkg/cloud":    `type EC2 interface{ Run() }; const Tag, DefaultLag = "a", 20`,
		"internal/old": "func Helper() {}",
		"test/fake":    "func Helper() {}",
		"hack/tool":    "func Helper() {}",
	}
	compare := func(edits module) []change {
		current := maps.Clone(released)
		maps.Copy(current, edits)
		return must(compareGoAPI(released.exportData(), current.exportData()))
	}

	DescribeTable("may have",
		func(edits module) { Expect(compare(edits)).To(BeEmpty()) },
		Entry("additions", module{"pkg/plan": part + list + "func (Part) More() {}; var New int", "pkg/more": "func New() {}"}),
		Entry("any change in internal, test and hack", module{"internal/old": "", "test/fake": "", "hack/tool": ""}),
		Entry("types that moved and left aliases", module{"pkg/plan": alias, "internal/moved": part + list}),
		Entry("a type that was renamed and left an alias",
			module{"pkg/plan": list + "type Part = Piece; type Piece struct{ Name string }; func (Piece) Ready() bool { return true }"}),
	)

	DescribeTable("may not have",
		func(edits module, message string) {
			Expect(compare(edits)).To(ContainElement(And(
				WithTransform(func(c change) string { return c.message }, MatchRegexp(message)),
				WithTransform(func(c change) bool { return c.ofDefault }, BeFalse()))))
		},
		Entry("a removed name", module{"pkg/user": ""}, `pkg/user.Parts: removed`),
		Entry("a new method in an interface", module{"pkg/cloud": `type EC2 interface{ Run(); Stop() }; const Tag, DefaultLag = "a", 20`}, `EC2.Stop: added`),
		Entry("a changed constant", module{"pkg/cloud": `type EC2 interface{ Run() }; const Tag, DefaultLag = "b", 20`}, `Tag: value changed`),
		Entry("a changed type argument",
			module{"pkg/user": `import "m/pkg/plan"; type Outer struct{ plan.Part }; func Parts() (l plan.List[int]) { return }`}, `Parts: changed`),
		Entry("a moved type that lost a field",
			module{"pkg/plan": alias, "internal/moved": list + "type Part struct{}; func (Part) Ready() bool { return true }"}, `Part.Name: removed`),
		Entry("a moved type that lost a method", module{"pkg/plan": alias, "internal/moved": list + "type Part struct{ Name string }"}, `Ready.*: removed`),
		Entry("a copy of a type in place of the type", module{
			"internal/moved": part,
			"pkg/user":       `import ("m/pkg/plan"; "m/internal/moved"); type Outer struct{ plan.Part }; func Parts() (l plan.List[moved.Part]) { return }`,
		}, `Parts: changed`),
	)

	It("takes a constant that is named as a default for one", func() {
		Expect(compare(module{"pkg/cloud": `type EC2 interface{ Run() }; const Tag, DefaultLag = "a", 30`})).To(ConsistOf(
			change{message: "Go pkg/cloud.DefaultLag: value changed from 20 to 30", ofDefault: true}))
	})
})
