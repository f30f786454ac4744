package compact_test

import (
	"encoding/json"
	"flag"
	"reflect"
	"testing"
	"time"
	"unsafe"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"example.com/ballast/v3/internal/compact"
)

func TestCompact(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Compact")
}

type object struct {
	Name   string
	Count  *int32
	Ready  *bool
	Ratio  *float64
	Labels map[string]string
	Parts  []part
	Times  []time.Time
	Hidden *hidden
}

type part struct {
	Key    *string
	Values []string
}

type hidden struct{ secret int }

// objects are drawn from few values, so that many have equal or nearly equal parts.
var objects = rapid.Custom(func(t *rapid.T) *object {
	text := rapid.SampledFrom([]string{"", "a", "b", "ab"})
	o := &object{
		Name: text.Draw(t, "name"), Count: rapid.Ptr(rapid.Int32Range(0, 1), true).Draw(t, "count"), Ready: rapid.Ptr(rapid.Bool(), true).Draw(t, "ready"),
		Ratio: new(float64(rapid.IntRange(0, 2).Draw(t, "ratio"))), Hidden: &hidden{rapid.IntRange(0, 2).Draw(t, "secret")},
		Times: []time.Time{time.Unix(1, rapid.Int64Range(0, 1).Draw(t, "nanoseconds"))},
	}
	if rapid.Bool().Draw(t, "filled") {
		o.Labels = rapid.MapOfN(text, text, 0, 2).Draw(t, "labels")
		o.Parts = []part{{rapid.Ptr(text, true).Draw(t, "key"), rapid.SliceOfN(text, 0, 2).Draw(t, "values")}, {}}
	}
	return o
})

var _ = Describe("A compacted value", func() {
	It("equals the original, whatever was seen before", func() {
		Expect(flag.Set("rapid.seed", "1")).To(Succeed())
		rapid.Check(GinkgoT(), func(t *rapid.T) {
			for _, original := range rapid.SliceOfN(objects, 20, 20).Draw(t, "objects") {
				if got := compact.Of(original); !reflect.DeepEqual(got, original) {
					t.Fatalf("got %+v for %+v", got, original)
				}
			}
		})
	})

	It("shares equal parts with an earlier one, but not with the original", func() {
		decode := func() (o *object) {
			Expect(json.Unmarshal([]byte(`{"Name":"worker","Labels":{"team":"blue"},"Parts":[{"Key":"one"},{},{}]}`), &o)).To(Succeed())
			return o
		}
		// The parts of one value can push each other out of a slot, so each is tried alone.
		Expect(unsafe.StringData(compact.Of(decode().Name))).To(BeIdenticalTo(unsafe.StringData(compact.Of(decode().Name))))
		Expect(reflect.ValueOf(compact.Of(decode().Labels)).Pointer()).To(Equal(reflect.ValueOf(compact.Of(decode().Labels)).Pointer()))
		Expect(compact.Of(decode().Parts[0]).Key).To(BeIdenticalTo(compact.Of(decode().Parts[0]).Key))

		original := decode()
		first, second := compact.Of(original), compact.Of(decode())
		Expect(first).NotTo(BeIdenticalTo(second))
		Expect(first.Parts).To(HaveCap(3))
		original.Labels["team"], *original.Parts[0].Key = "red", "two"
		Expect(first).To(Equal(decode()))
	})
})
