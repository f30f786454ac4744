package version

import (
	"runtime/debug"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	utilversion "k8s.io/apimachinery/pkg/util/version"
)

func TestVersion(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Version")
}

var _ = Describe("The version", func() {
	tree := strings.TrimSpace(ofTree)
	clone := func(modified string) *debug.BuildInfo {
		return &debug.BuildInfo{
			Main:     debug.Module{Version: "v3.0.0-20260101000000-1a2b3c4d5e6f"},
			Settings: []debug.BuildSetting{{Key: "vcs.revision", Value: "1a2b3c4d5e6f7a8b"}, {Key: "vcs.modified", Value: modified}},
		}
	}

	DescribeTable("of a plain build", func(info *debug.BuildInfo, want string) {
		Expect(ofBuild(info)).To(Equal(want))
		Expect(utilversion.ParseSemantic(want)).Error().NotTo(HaveOccurred())
	},
		Entry("in a clone without tags", clone("false"), tree+"+1a2b3c4"),
		Entry("with uncommitted changes", clone("true"), tree+"+1a2b3c4.dirty"),
		Entry("without git", &debug.BuildInfo{Main: debug.Module{Version: "(devel)"}}, tree+"+dev"),
		Entry("without build information", nil, tree+"+dev"),
		Entry("by go install", &debug.BuildInfo{Main: debug.Module{Version: "v3.1.4", Sum: "h1:abc="}}, "v3.1.4"),
	)

	It("of a release is what its build set", func() {
		stamped = "v3.1.4"
		DeferCleanup(func() { stamped = "" })
		Expect(String()).To(Equal("v3.1.4"))
	})
})
