// Package interruption shows on a machine that AWS is about to take its spot instance back, or to retire its instance.
package interruption

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/annotations"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/internal/reconciler"
	"example.com/ballast/v3/internal/validation"
	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/plan"
)

const (
	// Interval leaves most of a spot instance's two minutes for the drain.
	Interval = 15 * time.Second
	// retirementInterval can be long, since AWS gives days of notice.
	retirementInterval = 5 * time.Minute
	pollDeadline       = time.Minute
)

// Poller reads the notices once for all machines of an identity and region. Each of those has a goroutine of its own, so one
// that hangs delays no other.
type Poller struct {
	reconciler.Shared
	polls  sync.WaitGroup
	places map[placeKey]*place
}

type placeKey struct {
	identity infrav1.IdentityReference
	region   string
}

// place belongs to the poll that has set busy.
type place struct {
	busy atomic.Bool
	// retirements are nil until they have been read.
	retirements map[string]time.Time
	readAt      time.Time
	// failure is the reason that was last announced.
	failure string
}

// Start polls until the context ends. A manager runs it only while it has the lease.
func (p *Poller) Start(ctx context.Context) error {
	wait.NonSlidingUntilWithContext(ctx, p.Step, Interval)
	p.Wait()
	return nil
}

// Step starts a poll of each identity and region that has none under way.
func (p *Poller) Step(ctx context.Context) {
	clusters, err := p.clustersByPlace(ctx)
	if err != nil {
		ctrl.LoggerFrom(ctx).Error(err, "Cannot list the clusters whose instances may be interrupted")
		return
	}
	if p.places == nil {
		p.places = map[placeKey]*place{}
	}
	maps.DeleteFunc(p.places, func(key placeKey, at *place) bool { return clusters[key] == nil && !at.busy.Load() })
	for key, there := range clusters {
		if p.places[key] == nil {
			p.places[key] = &place{}
		}
		if at := p.places[key]; at.busy.CompareAndSwap(false, true) {
			p.polls.Go(func() {
				defer at.busy.Store(false)
				if err := p.poll(ctx, at, there); err != nil {
					ctrl.LoggerFrom(ctx).Error(err, "Cannot show an interruption on its machine", "identity", key.identity.Name, "region", key.region)
				}
			})
		}
	}
}

// Wait returns when the polls that Step has started have ended.
func (p *Poller) Wait() { p.polls.Wait() }

// clustersByPlace returns the cache's own objects, which must not be changed.
func (p *Poller) clustersByPlace(ctx context.Context) (map[placeKey][]*infrav1.AWSCluster, error) {
	owners, awsClusters := &clusterv1.ClusterList{}, &infrav1.AWSClusterList{}
	err := errors.Join(p.Store.List(ctx, owners, client.UnsafeDisableDeepCopy), p.Store.List(ctx, awsClusters, client.UnsafeDisableDeepCopy))
	named := map[client.ObjectKey]bool{}
	for i := range owners.Items {
		if c := &owners.Items[i]; reconciler.IsAWS(c.Spec.InfrastructureRef, "AWSCluster") && !ptr.Deref(c.Spec.Paused, false) && c.DeletionTimestamp.IsZero() {
			named[client.ObjectKey{Namespace: c.Namespace, Name: c.Spec.InfrastructureRef.Name}] = true
		}
	}
	byPlace := map[placeKey][]*infrav1.AWSCluster{}
	for i := range awsClusters.Items {
		c := &awsClusters.Items[i]
		if named[client.ObjectKeyFromObject(c)] && p.Watches(c) && !meta.IsStatusConditionFalse(c.Status.Conditions, infrav1.PrincipalUsageAllowedCondition) {
			key := placeKey{ptr.Deref(c.Spec.IdentityRef, validation.DefaultIdentity), c.Spec.Region}
			byPlace[key] = append(byPlace[key], c)
		}
	}
	return byPlace, err
}

func (p *Poller) poll(ctx context.Context, at *place, clusters []*infrav1.AWSCluster) error {
	ctx, cancel := context.WithTimeout(ctx, pollDeadline)
	defer cancel()
	machines, err := p.runningMachines(ctx, clusters)
	if err != nil || len(machines) == 0 {
		return err
	}
	reclaimed := p.read(ctx, at, machines)
	for _, m := range machines {
		err = errors.Join(err, p.show(ctx, m, reclaimed, at.retirements))
	}
	return err
}

// runningMachines goes by the status, which has a state only for an instance that is proven to be the machine's.
func (p *Poller) runningMachines(ctx context.Context, clusters []*infrav1.AWSCluster) (running []machine, _ error) {
	for _, c := range clusters {
		all := &infrav1.AWSMachineList{}
		if err := p.Store.List(ctx, all, reconciler.InCluster(reconciler.ClusterKeyOf(c)), client.UnsafeDisableDeepCopy); err != nil {
			return nil, err
		}
		for i := range all.Items {
			if m := &all.Items[i]; m.Status.InstanceState == infrav1.InstanceStateRunning && m.DeletionTimestamp.IsZero() && !annotations.HasPaused(m) {
				running = append(running, machine{m, c})
			}
		}
	}
	return running, nil
}

// read returns the spot instances that are taken back, and renews the retirements if they are due. Either read may fail alone.
func (p *Poller) read(ctx context.Context, at *place, machines []machine) (reclaimed map[string]bool) {
	hasSpot := slices.ContainsFunc(machines, func(m machine) bool { return m.Status.Interruptible })
	retirementsDue := p.Clock.Since(at.readAt) >= retirementInterval
	if !hasSpot && !retirementsDue {
		return nil
	}
	report := &plan.Report{}
	defer p.announce(ctx, at, report, machines)
	reader, connected := p.connect(ctx, report, machines)
	if !connected {
		return nil
	}
	var err error
	if hasSpot {
		if reclaimed, err = readReclaimed(ctx, reader); err != nil {
			report.Fail(part, err)
		}
	}
	if retirementsDue {
		if retirements, err := readRetirements(ctx, reader); err != nil {
			report.Fail(part, err)
		} else {
			at.retirements, at.readAt = retirements, p.Clock.Now()
		}
	}
	return reclaimed
}

// connect tries each namespace, since the identity may not admit them all.
func (p *Poller) connect(ctx context.Context, report *plan.Report, machines []machine) (_ cloud.Reader, connected bool) {
	tried, refusals := map[string]bool{}, &plan.Report{}
	for _, m := range machines {
		if tried[m.Namespace] {
			continue
		}
		tried[m.Namespace] = true
		if aws := p.ConnectPart(ctx, m.cluster, refusals, part); aws != nil {
			return aws.Reader, true
		}
	}
	*report = *refusals
	return cloud.Reader{}, false
}

// announce warns once of a failure that lasts. No condition has it, since a MachineHealthCheck might act on that.
func (p *Poller) announce(ctx context.Context, at *place, report *plan.Report, machines []machine) {
	blocker, _ := report.BlockerOf(part)
	if _, postponed := report.Interrupted(); postponed || blocker.Reason == at.failure {
		return
	}
	if at.failure = blocker.Reason; blocker.Reason == "" {
		return
	}
	ctrl.LoggerFrom(ctx).Info("Cannot read which instances AWS is about to interrupt", "reason", blocker.Reason, "message", blocker.Message)
	for i, m := range machines {
		if i == 0 || m.cluster != machines[i-1].cluster {
			p.Recorder.Event(m.cluster, corev1.EventTypeWarning, blocker.Reason, "Cannot read which instances AWS is about to interrupt: "+blocker.Message)
		}
	}
}
