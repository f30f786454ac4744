package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/test/fakeaws"
	"example.com/ballast/v3/test/sandbox"
)

// The targets for new clusters.
const (
	mostCallsAlone   = 110
	mostCallsAmong   = 150
	mostTimesOfFloor = 1.1
)

const (
	natTime      = 100 * time.Second
	balancerTime = 150 * time.Second
	// quietTime is how long AWS gets no call before a creation counts as over.
	quietTime       = 6 * time.Second
	longestCreation = 30 * time.Minute
)

// creation is what it took to create some clusters.
type creation struct {
	// took ends when the last one is ready, whereas calls are counted until the manager is quiet.
	took             time.Duration
	calls, throttled int
}

// benchCreation creates one cluster of two ports where AWS has no waits, then many of one port under its waits and rate
// limits. It prints the figures, and returns the targets that they miss.
func benchCreation(ctx context.Context, o options) (missed, _ error) {
	if o.creations < 1 {
		return nil, nil
	}
	progress("Starting a sandbox for new clusters")
	s, err := sandbox.Start(ctx, sandbox.Options{Bare: true})
	if err != nil {
		return nil, err
	}
	defer s.Close()
	s.Manager.Kill()
	if err := s.Manager.Start(ctx, o.managerFlags...); err != nil {
		return nil, err
	}
	alone, err := create(ctx, s, "alone", 1, infrav1.AdditionalListener{Port: 22623})
	if err != nil {
		return nil, err
	}

	progress("Creating %d clusters at once (logs in %s)", o.creations, s.Dir)
	s.AWS.SetDelays(fakeaws.Delays{NATCreate: natTime, LoadBalancer: balancerTime})
	s.AWS.SetThrottle(true)
	among, err := create(ctx, s, "among", o.creations)
	if err != nil {
		return nil, err
	}
	// The floor is the last CreateLoadBalancer that AWS admits, and then its wait.
	bucket := cloud.AWSRates()["elb-create"]
	floor := max(float64(o.creations)-bucket.Burst, 0)/bucket.PerSecond + balancerTime.Seconds()

	fmt.Printf("\n| %-48s | %8s | %8s |\n|%s|---------:|---------:|\n", "New clusters", "Measured", "At most", "--------------------------------------------------")
	row := func(name string, value, limit float64, decimals int) {
		fmt.Printf("| %-48s | %8.*f | %8.*f |\n", name, decimals, value, decimals, limit)
		if value > limit {
			missed = errors.Join(missed, fmt.Errorf("%s: %.2f, above %.2f", name, value, limit))
		}
	}
	row("One alone, AWS calls", float64(alone.calls), mostCallsAlone, 0)
	row(fmt.Sprint(o.creations, " at once, AWS calls a cluster"), float64(among.calls)/float64(o.creations), mostCallsAmong, 0)
	row(fmt.Sprint(o.creations, " at once, calls throttled"), float64(among.throttled), 0, 0)
	row(fmt.Sprintf("%d at once, times the floor of %.0f s", o.creations, floor), among.took.Seconds()/floor, mostTimesOfFloor, 2)
	fmt.Println()
	return missed, nil
}

func create(ctx context.Context, s *sandbox.Sandbox, prefix string, count int, listeners ...infrav1.AdditionalListener) (c creation, err error) {
	ctx, cancel := context.WithTimeout(ctx, longestCreation)
	defer cancel()
	s.AWS.ResetCalls()
	start := time.Now()
	for i := range count {
		if err := addCluster(ctx, s, fmt.Sprint(prefix, "-", i), listeners); err != nil {
			return c, err
		}
	}
	for ready := false; !ready; c.took = time.Since(start) {
		if err := sleepUntil(ctx, s, time.Now().Add(time.Second)); err != nil {
			return c, err
		}
		if ready, err = allReady(ctx, s); err != nil {
			return c, err
		}
	}
	for c.calls != len(s.AWS.Calls()) {
		c.calls = len(s.AWS.Calls())
		if err := sleepUntil(ctx, s, time.Now().Add(quietTime)); err != nil {
			return c, err
		}
	}
	c.throttled = countThrottled(s.AWS.Calls())
	return c, nil
}

func addCluster(ctx context.Context, s *sandbox.Sandbox, name string, listeners []infrav1.AdditionalListener) error {
	owner := &clusterv1.Cluster{
		ObjectMeta: metav1.ObjectMeta{Namespace: corev1.NamespaceDefault, Name: name},
		Spec:       clusterv1.ClusterSpec{InfrastructureRef: reference("AWSCluster", name)},
	}
	if err := createAll(ctx, s.Management.Client, owner); err != nil {
		return err
	}
	return createAll(ctx, s.Management.Client, &infrav1.AWSCluster{ObjectMeta: ownedBy(owner, clusterv1.ClusterKind), Spec: infrav1.AWSClusterSpec{
		Region: fakeaws.DefaultRegion, ControlPlaneLoadBalancer: &infrav1.LoadBalancerSpec{AdditionalListeners: listeners},
	}})
}

func allReady(ctx context.Context, s *sandbox.Sandbox) (bool, error) {
	clusters := &infrav1.AWSClusterList{}
	err := s.Management.Client.List(ctx, clusters)
	for i := range clusters.Items {
		if !clusters.Items[i].Status.Ready {
			return false, err
		}
	}
	return true, err
}

func countThrottled(calls []fakeaws.Call) (throttled int) {
	for _, call := range calls {
		if call.ErrorCode == "Throttling" || call.ErrorCode == "RequestLimitExceeded" {
			throttled++
		}
	}
	return throttled
}
