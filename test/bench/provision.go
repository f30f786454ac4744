package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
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
)

const maxReconciles = 20

// provisioner makes a cluster's AWS resources with the real reconcilers, in this process and on objects in memory.
type provisioner struct {
	scheme     *runtime.Scheme
	identities *identity.Resolver
}

func newProvisioner(scheme *runtime.Scheme, config aws.Config, at place) provisioner {
	p := provisioner{scheme: scheme}
	store := p.inMemory(identities([]place{at}))
	p.identities = &identity.Resolver{Client: store, Live: store, Own: identity.Fixed(config)}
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
	objects := c.objects()
	for _, m := range c.machines {
		objects = append(objects, m.bootstrapSecret())
	}
	store := p.inMemory(objects)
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
		m.join()
		if err := store.Update(ctx, m.core); err != nil {
			return err
		}
		if err := settle(ctx, machines, m.aws, func() bool { return m.aws.Spec.CloudInit.SecretPrefix == "" }); err != nil {
			return err
		}
	}
	err := settle(ctx, controllers.Membership(shared), c.aws, func() bool { return c.aws.Status.ControlPlaneTargets.Healthy == controlPlaneSize })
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
