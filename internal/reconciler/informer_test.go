package reconciler

import (
	"context"
	"errors"
	"strconv"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	toolscache "k8s.io/client-go/tools/cache"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
)

var _ = Describe("A list for the cache", func() {
	var trimmed, failingPage int
	trim := func(object runtime.Object) runtime.Object {
		trimmed++
		return object
	}
	threePages := &toolscache.ListWatch{ListWithContextFunc: func(_ context.Context, options metav1.ListOptions) (runtime.Object, error) {
		read, _ := strconv.Atoi(options.Continue)
		Expect(options).To(Equal(metav1.ListOptions{Limit: listPageSize, Continue: options.Continue}))
		Expect(trimmed).To(Equal(read))
		if read+1 == failingPage {
			return nil, errors.New("etcd has no leader")
		}
		page := &clusterv1.MachineList{Items: []clusterv1.Machine{{ObjectMeta: metav1.ObjectMeta{Name: strconv.Itoa(read)}}}}
		if page.ResourceVersion = "7"; read < 2 {
			page.Continue = strconv.Itoa(read + 1)
		}
		return page, nil
	}}
	BeforeEach(func() { trimmed, failingPage = 0, 0 })

	It("has every page, each trimmed before the next is read", func(ctx context.Context) {
		list, err := listInPages(ctx, threePages, trim)
		Expect(err).NotTo(HaveOccurred())
		Expect(meta.ExtractList(list)).To(HaveExactElements(HaveField("Name", "0"), HaveField("Name", "1"), HaveField("Name", "2")))
		Expect(list).To(HaveField("ListMeta", metav1.ListMeta{ResourceVersion: "7"}))
	})

	It("fails as a whole", func(ctx context.Context) {
		failingPage = 3
		Expect(listInPages(ctx, threePages, trim)).Error().To(MatchError("etcd has no leader"))
	})
})
