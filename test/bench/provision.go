package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	clienttesting "k8s.io/client-go/testing"
	"k8s.io/client-go/tools/record"
	"k8s.io/utils/clock"
	"k8s.io/utils/ptr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/controllers"
	"example.com/ballast/v3/internal/reconciler"
	"example.com/ballast/v3/pkg/feature"
	"example.com/ballast/v3/pkg/identity"
	"example.com/ballast/v3/pkg/kube"
	"example.com/ballast/v3/pkg/plan"
	"example.com/ballast/v3/test/fakeaws"
)

const maxReconciles = 20

// provisioner makes a cluster's AWS resources with the real reconcilers, in this process and on objects in memory.
// That takes a fraction of the time that the manager and the API server would.
type provisioner struct {
	scheme     *runtime.Scheme
	identities *identity.Resolver
}

func newProvisioner(scheme *runtime.Scheme, aws *fakeaws.Server) provisioner {
	p := provisioner{scheme: scheme}
	store := p.inMemory(identities())
	p.identities = &identity.Resolver{Client: store, Live: store, Own: identity.Fixed(aws.InProcessUserConfig(fakeaws.DefaultRegion))}
	return p
}

func (p provisioner) inMemory(objects []client.Object) client.Client {
	builder := fake.NewClientBuilder().WithScheme(p.scheme).WithObjects(objects...).
		WithObjectTracker(clienttesting.NewObjectTracker(p.scheme, serializer.NewCodecFactory(p.scheme).UniversalDecoder())).
		WithStatusSubresource(&infrav1.AWSCluster{}, &infrav1.AWSMachine{})
	for _, kind := range reconciler.IndexedKinds() {
		builder.WithIndex(kind, reconciler.ClusterNameIndex, reconciler.IndexByCluster)
	}
	return builder.Build()
}

// provision leaves the cluster's objects as they are once it is up and its nodes have joined.
func (p provisioner) provision(ctx context.Context, c *cluster) error {
	store := p.inMemory(append(c.objects(), c.bootstrapSecret()))
	shared := controllers.Shared{
		Store: kube.Store{Client: store, Live: store}, Recorder: &record.FakeRecorder{}, Identities: p.identities,
		Ledger: plan.NewLedger(clock.RealClock{}, plan.DefaultReadLag), Clock: clock.RealClock{}, Gates: feature.NewGates(),
		SyncPeriod: time.Hour, DrainDeadline: controllers.DefaultDrainDeadline,
	}
	if err := settle(ctx, controllers.Clusters(shared), c.aws, func() bool { return c.aws.Status.Ready }); err != nil {
		return err
	}
	machines := controllers.Machines(shared)
	for _, m := range c.machines {
		if err := settle(ctx, machines, m.aws, func() bool { return m.aws.Status.Ready }); err != nil {
			return err
		}
		m.core.Spec.ProviderID, m.core.Status.NodeRef.Name = m.aws.Spec.ProviderID, m.core.Name
		if err := store.Update(ctx, m.core); err != nil {
			return err
		}
		if err := settle(ctx, machines, m.aws, func() bool { return m.aws.Spec.CloudInit.SecretPrefix == "" }); err != nil {
			return err
		}
	}
	err := settle(ctx, controllers.Membership(shared), c.aws, func() bool { return c.aws.Status.ControlPlaneTargets.Healthy == machinesPerCluster })
	for _, object := range c.objects() {
		err = errors.Join(err, refresh(ctx, store, object))
	}
	return err
}

// settle reconciles an object until it is done and waits for nothing.
func settle(ctx context.Context, loop *controllers.Loop, object kube.Object, done func() bool) error {
	key := client.ObjectKeyFromObject(object)
	for range maxReconciles {
		loop.Wake(key)
		result, err := loop.Reconcile(ctx, ctrl.Request{NamespacedName: key})
		if err := errors.Join(err, refresh(ctx, loop.Store, object)); err != nil {
			return err
		}
		if done() && ptr.Deref(result.Priority, 0) == handler.LowPriority {
			return nil
		}
	}
	return fmt.Errorf("%s does not settle: %v", key, object.GetConditions())
}

func refresh(ctx context.Context, store client.Reader, object client.Object) error {
	return store.Get(ctx, client.ObjectKeyFromObject(object), object)
}
