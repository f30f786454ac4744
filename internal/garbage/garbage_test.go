package garbage

import (
	"math"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func TestGarbage(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Garbage")
}

const mib, unbounded = 1 << 20, math.MaxInt64

var _ = DescribeTable("The collector's settings", func(live, bound int, want settings) {
	Expect(settingsFor(int64(live), int64(bound))).To(Equal(want))
},
	Entry("for a few clusters", 12*mib, unbounded, settings{25, 1400 * mib}),
	Entry("for thousands", 800*mib, unbounded, settings{50, 1400 * mib}),
	Entry("for a heap that has outgrown the usual limit", 2000*mib, unbounded, settings{50, 3000 * mib}),
	Entry("in a small container", 12*mib, 100*mib, settings{25, 100 * mib}),
	Entry("in a container that is nearly full", 2000*mib, 2200*mib, settings{50, 2200 * mib}),
)
