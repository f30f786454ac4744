package cpu

import (
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func TestCPU(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(time.Minute)
	RunSpecs(t, "CPU")
}

var _ = DescribeTable("A check makes way", func(crowdedFor, want int) {
	pauses := 0
	makeWay(func() bool { return pauses < crowdedFor }, func(time.Duration) { pauses++ })
	Expect(pauses).To(Equal(want))
},
	Entry("not at all on an idle manager", 0, 0),
	Entry("until the others have run", 3, 3),
	Entry("not for ever", 1000, mostPauses),
)

var _ = It("sees goroutines that wait for a core", func() {
	var stop atomic.Bool
	var busy sync.WaitGroup
	for range 5 * runtime.GOMAXPROCS(0) {
		busy.Go(func() {
			for !stop.Load() {
				runtime.Gosched()
			}
		})
	}
	Eventually(crowded).Should(BeTrue())
	stop.Store(true)
	busy.Wait()
	Eventually(crowded).Should(BeFalse())
})
