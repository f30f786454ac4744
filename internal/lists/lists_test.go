package lists_test

import (
	"strconv"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/ballast/v3/internal/lists"
)

func TestLists(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "lists")
}

var _ = Describe("The functions on slices", func() {
	even := func(n int) bool { return n%2 == 0 }

	It("leave their argument as it is", func() {
		list := []int{3, 2, 3, 4}
		Expect(lists.Filter(list, even)).To(Equal([]int{2, 4}))
		Expect(lists.Without(list, []int{2, 5})).To(Equal([]int{3, 3, 4}))
		Expect(lists.Map(list, strconv.Itoa)).To(Equal([]string{"3", "2", "3", "4"}))
		Expect(lists.SortedSet(list)).To(Equal([]int{2, 3, 4}))
		Expect(list).To(Equal([]int{3, 2, 3, 4}))
	})

	It("point at the first match in the list itself", func() {
		list := []int{3, 2, 4}
		Expect(lists.First(list, even)).To(BeIdenticalTo(&list[1]))
		Expect(lists.First(list[:1], even)).To(BeNil())
	})

	It("return nil for an empty list", func() {
		Expect(lists.Map([]int{}, strconv.Itoa)).To(BeNil())
		Expect(lists.SortedSet([]int{})).To(BeNil())
	})
})
