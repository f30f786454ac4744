package turns_test

import (
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/ballast/v3/internal/turns"
)

func TestTurns(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Turns")
}

var _ = Describe("A line", func() {
	const goesNow = -1
	var line *turns.Line
	BeforeEach(func() { line = &turns.Line{} })
	// join returns the second of the object's turn, at a bucket that gains a token in 5 s.
	join := func(second int64, tokens float64, object string, writes int) int64 {
		claim := turns.Claim{Object: object, Writes: writes}
		turn, putOff := line.Join(time.Unix(second, 0), claim, turns.Bucket{Tokens: tokens, Burst: 10, Interval: 5 * time.Second}, 2*time.Second)
		if putOff {
			return turn.Unix()
		}
		line.Served(claim)
		return goesNow
	}

	It("gives an object room for all of its writes, up to half a bucket", func() {
		Expect([]int64{join(0, 0, "a", 3), join(0, 0, "b", 100), join(0, 0, "c", 1)}).To(HaveExactElements(int64(14), int64(39), int64(44)))
	})

	It("keeps the place of an object that asks again", func() {
		first, second := join(0, 0, "a", 1), join(0, 0, "b", 1)
		Expect([]int64{join(0, 0, "b", 1), join(0, 0, "a", 1)}).To(HaveExactElements(second, first))
	})

	It("lets a later object have only the tokens that nobody waits for", func() {
		join(0, 0, "a", 2)
		Expect(join(10, 2, "b", 1)).To(BeEquivalentTo(14))
		Expect(join(20, 4, "c", 1)).To(BeEquivalentTo(goesNow))
	})

	It("does not hold an object back for those who miss their turn", func() {
		join(0, 0, "a", 3)
		Expect(join(join(0, 0, "b", 1), 1, "b", 1)).To(BeEquivalentTo(goesNow))
	})

	It("ends a place with the last write, or half a minute after its turn", func() {
		join(0, 0, "a", 2)
		join(0, 0, "gone", 1)
		Expect([]int64{join(10, 2, "a", 2), join(10, 1, "a", 1), join(10, 2, "b", 1), join(45, 1, "c", 1)}).To(HaveEach(BeEquivalentTo(goesNow)))
	})
})
