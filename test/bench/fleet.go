package main

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/pkg/instance"
	"example.com/ballast/v3/test/fakeaws"
	"example.com/ballast/v3/test/sandbox"
)

// member is what the benchmark remembers of a cluster: the control-plane machine that it may lose.
type member struct {
	cluster    string
	machine    client.ObjectKey
	instanceID string
}

// buildFleet leaves running clusters in the fake and in the API server, and the manager stopped.
func buildFleet(ctx context.Context, s *sandbox.Sandbox, size int, o options) ([]member, error) {
	api := s.Management.Client
	from, err := admittedSpecs(ctx, api)
	if err != nil {
		return nil, err
	}
	s.Manager.Kill()
	places, err := addAccounts(ctx, s, min(o.accounts, size))
	if err != nil {
		return nil, err
	}
	m, err := buildModel(ctx, api.Scheme(), s.AWS, o.workers, from)
	if err != nil {
		return nil, err
	}

	fleet, built := make([]member, size), atomic.Int64{}
	add := func(ctx context.Context, i int) ([]unstructured.Unstructured, error) {
		name := fmt.Sprintf("cluster-%04d", i)
		objects, err := m.copyTo(s.AWS, places[i%len(places)], name)
		if err != nil {
			return nil, err
		}
		first := &objects[2] // after the Cluster and the AWSCluster
		providerID, _, _ := unstructured.NestedString(first.Object, "spec", "providerID")
		fleet[i] = member{name, client.ObjectKeyFromObject(first), instance.IDOf(providerID)}
		if count := built.Add(1); count%500 == 0 {
			progress("Built %d of %d clusters", count, size)
		}
		return objects, s.Management.Restore(ctx, objects)
	}
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(2 * runtime.GOMAXPROCS(0))
	for i := 0; i < size-1 && groupCtx.Err() == nil; i++ {
		group.Go(func() error { _, err := add(groupCtx, i); return err })
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	last, err := add(ctx, size-1)
	if err != nil {
		return nil, err
	}
	progress("Waiting for the API server to read the fleet from etcd")
	return fleet, errors.Join(awaitCached(ctx, api, last), s.AnswerProbes())
}

func addAccounts(ctx context.Context, s *sandbox.Sandbox, count int) (places []place, _ error) {
	api := s.Management.Client
	for number := range count {
		places = append(places, newPlace(number))
		if err := createAll(ctx, api, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: places[number].name}}); err != nil {
			return nil, err
		}
	}
	stored, err := asStored(api.Scheme(), identities(places))
	if err != nil {
		return nil, err
	}
	return places, s.Management.Restore(ctx, stored)
}

// awaitCached returns once the API server's own cache has the objects, and so all that were stored before them.
func awaitCached(ctx context.Context, api client.Client, objects []unstructured.Unstructured) error {
	for i := range objects {
		err := wait.PollUntilContextTimeout(ctx, time.Second, 20*time.Minute, true, func(ctx context.Context) (bool, error) {
			fromCache := &client.GetOptions{Raw: &metav1.GetOptions{ResourceVersion: "0"}}
			return api.Get(ctx, client.ObjectKeyFromObject(&objects[i]), objects[i].DeepCopy(), fromCache) == nil, nil
		})
		if err != nil {
			return fmt.Errorf("the API server does not show the %s %s: %w", objects[i].GetKind(), objects[i].GetName(), err)
		}
	}
	return nil
}

// admittedSpecs returns specs like those of the templates, with the defaults that admission gives them.
func admittedSpecs(ctx context.Context, api client.Client) (specs, error) {
	meta := metav1.ObjectMeta{Namespace: corev1.NamespaceDefault, Name: "defaults"}
	c := &infrav1.AWSCluster{ObjectMeta: meta, Spec: infrav1.AWSClusterSpec{Region: fakeaws.DefaultRegion}}
	m := &infrav1.AWSMachine{ObjectMeta: meta, Spec: infrav1.AWSMachineSpec{
		InstanceType: "t3.large", IAMInstanceProfile: "nodes.cluster-api-provider-aws.sigs.k8s.io", RootVolume: &infrav1.Volume{Size: 40, Type: "gp3"},
		InstanceMetadataOptions: &infrav1.InstanceMetadataOptions{HTTPTokens: "required"},
	}}
	err := errors.Join(api.Create(ctx, c, client.DryRunAll), api.Create(ctx, m, client.DryRunAll))
	return specs{c.Spec, m.Spec}, err
}

func createAll(ctx context.Context, api client.Client, objects ...client.Object) error {
	for _, object := range objects {
		if err := api.Create(ctx, object); err != nil {
			return fmt.Errorf("creating %T %s: %w", object, object.GetName(), err)
		}
	}
	return nil
}
