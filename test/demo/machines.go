package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"example.com/ballast/v3/test/sandbox"
)

// tallyInterval is how often a rollout shows its count of requests.
const tallyInterval = 10 * time.Second

func (d *demo) startMachines(ctx context.Context) error {
	if len(d.manifest.machines) == 0 {
		return nil
	}
	d.out.heading("Start the machines: each control-plane instance runs a real etcd and kube-apiserver")
	for _, image := range d.manifest.images() {
		d.sandbox.AWS.AddImage(image)
	}
	if err := d.applyAll(ctx, d.manifest.machines); err != nil {
		return err
	}
	for _, keys := range d.manifest.withControlPlane() {
		// Cluster API is not yet watching the control plane's kind, and would read it again only after half a minute.
		cluster := &clusterv1.Cluster{}
		cluster.Namespace, cluster.Name = keys.cluster.Namespace, keys.cluster.Name
		if err := d.sandbox.Management.Poke(ctx, cluster); err != nil {
			return err
		}
	}
	for _, keys := range d.manifest.withControlPlane() {
		workload := d.sandbox.Workload(keys.cluster)
		var state sandbox.ControlPlane
		if err := d.waitForMachines(ctx, "the machines of "+keys.cluster.String(), func() (done bool, err error) {
			if state, err = workload.ControlPlane(ctx); err != nil || !state.Settled() {
				return false, err
			}
			machines, err := workload.Machines(ctx)
			return !slices.ContainsFunc(machines, notReady), err
		}); err != nil {
			return err
		}
		d.out.passed("%s has %s, and %s targets are healthy", keys.cluster, count(state.Wanted, "control-plane machine"), state.Targets)
		if err := d.showNodes(ctx, workload); err != nil {
			return err
		}
	}
	return nil
}

func notReady(m clusterv1.Machine) bool {
	return !meta.IsStatusConditionTrue(m.Status.Conditions, clusterv1.ReadyCondition)
}

func (d *demo) showNodes(ctx context.Context, workload sandbox.Workload) error {
	machines, err := workload.Machines(ctx)
	if err != nil {
		return err
	}
	output, err := workload.Kubectl(ctx, "get", "nodes")
	if err != nil {
		return err
	}
	d.out.event("kubectl get nodes")
	d.out.quote(output)
	if nodes := strings.Count(output, " Ready "); nodes != len(machines) {
		return fmt.Errorf("the cluster has %s for %s", count(nodes, "ready Node"), count(len(machines), "Machine"))
	}
	d.out.passed("Through the load balancer, kubectl finds a Node for each of the %s", count(len(machines), "Machine"))
	return nil
}

func (d *demo) roll(ctx context.Context) error {
	clusters := d.manifest.withControlPlane()
	if len(clusters) == 0 {
		return nil
	}
	d.out.heading("Replace every control-plane machine of %s, while two clients each call it 20 times a second", clusters[0].cluster)
	d.out.event("One client opens a connection for each request and never retries; the other is client-go")
	workload := d.sandbox.Workload(clusters[0].cluster)
	before, err := workload.ControlPlane(ctx)
	if err != nil {
		return err
	}
	traffic, err := workload.StartTraffic(ctx)
	if err != nil {
		return err
	}
	defer traffic.Stop()
	if err := workload.Roll(ctx); err != nil {
		return err
	}
	lastShown := time.Now()
	if err := d.waitForMachines(ctx, "the rollout", func() (bool, error) {
		state, err := workload.ControlPlane(ctx)
		if tallies := traffic.Tallies(); time.Since(lastShown) >= tallyInterval {
			lastShown = time.Now()
			d.out.event("%s", d.out.style(bold, fmt.Sprintf("%d requests sent, %d failed; %d of %d machines replaced; targets %s",
				tallies.Sent(), len(tallies.Failures()), state.Replaced(before), before.Wanted, state.Targets)))
		}
		return state.Replaced(before) == before.Wanted && state.Settled(), err
	}); err != nil {
		return err
	}
	tallies := traffic.Stop()
	if failures := tallies.Failures(); len(failures) > 0 {
		return fmt.Errorf("%d of %d requests failed, such as: %s\nexamples/cluster.yaml has the settings that a rollout needs",
			len(failures), tallies.Sent(), failures[0])
	}
	d.out.passed("Replaced %s: %d requests sent, 0 failed", count(before.Wanted, "machine"), tallies.Sent())
	return d.showNodes(ctx, workload)
}
