package sandbox

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/ballast/v3/test/fakeaws"
)

const (
	quietPeriod      = time.Second
	reconcileTimeout = time.Minute
)

// Reconcile is what the manager did in answer to a poke.
type Reconcile struct {
	// Reads and Writes are its calls to AWS.
	Reads, Writes []fakeaws.Call
	// KubernetesWrites counts its write requests to the API server.
	KubernetesWrites int
}

// Poke asks the manager to reconcile an object again, as a user does: by changing an annotation.
func (c *Cluster) Poke(ctx context.Context, object client.Object) error {
	patch := fmt.Appendf(nil, `{"metadata":{"annotations":{"example.com/poke":%q}}}`, time.Now().Format(time.RFC3339Nano))
	return c.Client.Patch(ctx, object, client.RawPatch(types.MergePatchType, patch))
}

// Settle waits until the manager has been idle, and AWS has had no call, for a second.
func (s *Sandbox) Settle(ctx context.Context) error {
	calls, since := 0, time.Now()
	err := wait.PollUntilContextTimeout(ctx, pollInterval, reconcileTimeout, true, func(ctx context.Context) (bool, error) {
		busy, err := s.Manager.busy(ctx)
		if now := len(s.AWS.Calls()); busy || now != calls {
			calls, since = now, time.Now()
		}
		return time.Since(since) >= quietPeriod, err
	})
	if err != nil {
		return fmt.Errorf("waiting for the manager to go quiet: %w", err)
	}
	return nil
}

// RunReconcile pokes an object once the manager is quiet, and returns what it did until it was quiet again. It fails if the
// manager never read from AWS, so that "no writes" cannot mean "no reconcile".
func (s *Sandbox) RunReconcile(ctx context.Context, object client.Object) (Reconcile, error) {
	if err := s.Settle(ctx); err != nil {
		return Reconcile{}, err
	}
	callsBefore := len(s.AWS.Calls())
	writesBefore, err := s.Management.ManagerWrites()
	if err != nil {
		return Reconcile{}, err
	}
	if err := s.Management.Poke(ctx, object); err != nil {
		return Reconcile{}, err
	}
	if err := wait.PollUntilContextTimeout(ctx, pollInterval, reconcileTimeout, true, func(context.Context) (bool, error) {
		return len(s.AWS.Calls()) > callsBefore, nil
	}); err != nil {
		return Reconcile{}, fmt.Errorf("waiting for the manager to read from AWS: %w", err)
	}
	if err := s.Settle(ctx); err != nil {
		return Reconcile{}, err
	}

	writes, err := s.Management.ManagerWrites()
	reconcile := Reconcile{KubernetesWrites: writes - writesBefore}
	for _, call := range s.AWS.Calls()[callsBefore:] {
		if call.Write {
			reconcile.Writes = append(reconcile.Writes, call)
		} else {
			reconcile.Reads = append(reconcile.Reads, call)
		}
	}
	return reconcile, err
}
