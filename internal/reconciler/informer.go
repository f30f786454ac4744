package reconciler

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	toolscache "k8s.io/client-go/tools/cache"
)

const listPageSize = 500

// PagedInformers makes informers that trim each page of a list before they read the next. Where an API server cannot stream
// a list, the usual ones hold all objects of a kind in full, as text and decoded, which is many times the size of the cache.
func PagedInformers(trim func(runtime.Object) runtime.Object) func(toolscache.ListerWatcher, runtime.Object, time.Duration, toolscache.Indexers) toolscache.SharedIndexInformer {
	return func(source toolscache.ListerWatcher, kind runtime.Object, resync time.Duration, indexers toolscache.Indexers) toolscache.SharedIndexInformer {
		plain := toolscache.ToListerWatcherWithContext(source)
		return toolscache.NewSharedIndexInformer(&toolscache.ListWatch{
			WatchFuncWithContext: plain.WatchWithContext,
			ListWithContextFunc: func(ctx context.Context, _ metav1.ListOptions) (runtime.Object, error) {
				return listInPages(ctx, plain, trim)
			},
		}, kind, resync, indexers)
	}
}

// listInPages asks for the latest state, since with any other the API server may ignore the page size.
func listInPages(ctx context.Context, source toolscache.ListerWithContext, trim func(runtime.Object) runtime.Object) (runtime.Object, error) {
	all := &internalversion.List{}
	for options := (metav1.ListOptions{Limit: listPageSize}); ; {
		page, err := source.ListWithContext(ctx, options)
		if err != nil {
			return nil, err
		}
		position, err := meta.ListAccessor(page)
		if err != nil {
			return nil, err
		}
		if err := meta.EachListItemWithAlloc(page, func(item runtime.Object) error {
			all.Items = append(all.Items, trim(item))
			return nil
		}); err != nil {
			return nil, err
		}
		if all.ResourceVersion, options.Continue = position.GetResourceVersion(), position.GetContinue(); options.Continue == "" {
			return all, nil
		}
	}
}
