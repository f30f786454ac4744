package faults_test

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	expv1 "example.com/ballast/v3/exp/api/v1beta2"
	"example.com/ballast/v3/pkg/naming"
	"example.com/ballast/v3/test/fakeaws"
	"example.com/ballast/v3/test/world"
)

// dataHashTag is on all that a launch template makes.
const dataHashTag = naming.Prefix + "/bootstrap-data-hash"

// pool is a cluster's machine pool, with what its bootstrap data is made of.
type pool struct {
	world.Pool
	token   int
	command string
}

// addPool gives namesakes pools of one name. It does nothing while an earlier pool of that name exists.
func (r *run) addPool(c *cluster, replicas int32, spec expv1.AWSMachinePoolSpec) {
	name := metav1.ObjectMeta{Namespace: c.key.Namespace, Name: c.key.Name + "-workers"}
	if r.Refresh(&clusterv1.MachinePool{ObjectMeta: name}) {
		return
	}
	if secret := (&corev1.Secret{ObjectMeta: name}); r.Refresh(secret) {
		r.Delete(secret)
	}
	c.pool = &pool{Pool: r.AddPool(c.core, name.Name, replicas, spec), command: "join"}
}

// copyPool gives a cluster in another world the pool that this one has come to.
func (r *run) copyPool(p *pool, to *run, duplicate *cluster) {
	r.Refresh(p.Core)
	r.Refresh(p.AWS)
	spec := *p.AWS.Spec.DeepCopy()
	spec.ProviderID, spec.ProviderIDList = "", nil
	to.addPool(duplicate, *p.Core.Spec.Replicas, spec)
	to.SetData(duplicate.pool.Pool, world.JoinData(p.token, p.command))
}

func (r *run) rotateToken(p *pool) {
	p.token++
	r.SetData(p.Pool, world.JoinData(p.token, p.command))
}

func (r *run) editPool(p *pool, change func(*expv1.AWSMachinePoolSpec)) {
	r.Edit(p.AWS, func() { change(&p.AWS.Spec) })
}

// withPool is scaled, has its token rotated, is rolled once, and shrinks.
func withPool(r *run) {
	shared, _ := r.prepare()
	spec := shared.Spec()
	spec.ControlPlaneLoadBalancer = &infrav1.LoadBalancerSpec{}
	c := r.addCluster(demo, spec)
	r.addPool(c, 1, expv1.AWSMachinePoolSpec{LifecycleHooks: []expv1.LifecycleHook{launchHook}})
	r.settle()
	r.rotateToken(c.pool)
	r.Scale(c.pool.Pool, 2)
	r.settleAfterChecks()
	r.editPool(c.pool, func(spec *expv1.AWSMachinePoolSpec) {
		spec.AWSLaunchTemplate.InstanceType, spec.LifecycleHooks, spec.AdditionalTags = "m5.large", nil, map[string]string{"team": "b"}
	})
	r.settleAfterChecks()
	r.Scale(c.pool.Pool, 1)
	r.settleAfterChecks()
	refreshes := must(r.AutoScaling.DescribeInstanceRefreshes(ctx, &autoscaling.DescribeInstanceRefreshesInput{AutoScalingGroupName: &c.pool.AWS.Name}))
	if count := len(refreshes.InstanceRefreshes); count != 1 {
		r.failf("one real change made %d refreshes", count)
	}
}

var launchHook = expv1.LifecycleHook{Name: "warm-up", LifecycleTransition: expv1.InstanceLaunching, DefaultResult: expv1.LifecycleContinue, HeartbeatTimeout: &metav1.Duration{Duration: 30 * time.Second}}

// onPool first gives a cluster a pool, if it has none.
func onPool(do func(h *history, p *pool)) event {
	return func(h *history, c *cluster) {
		if c.pool == nil {
			h.addPool(c, pick(h, "replicas", int32(1), 0, 2), expv1.AWSMachinePoolSpec{})
		} else {
			do(h, c.pool)
		}
	}
}

var poolEvents = map[string]event{
	"is scaled":         onPool(func(h *history, p *pool) { h.Scale(p.Pool, pick(h, "to", int32(2), 0, 1)) }),
	"has a fresh token": onPool(func(h *history, p *pool) { h.rotateToken(p) }),
	"has a new command": onPool(func(h *history, p *pool) {
		p.command = pick(h, "to", "prepare", "join")
		h.rotateToken(p)
	}),
	"has a new type": onPool(func(h *history, p *pool) {
		h.editPool(p, func(spec *expv1.AWSMachinePoolSpec) {
			spec.AWSLaunchTemplate.InstanceType = pick(h, "to", "m5.large", "t3.large")
		})
	}),
	"has other hooks": onPool(func(h *history, p *pool) {
		h.editPool(p, func(spec *expv1.AWSMachinePoolSpec) {
			spec.LifecycleHooks = pick(h, "to", []expv1.LifecycleHook{launchHook}, nil)
		})
	}),
	"is deleted": func(h *history, c *cluster) {
		if c.pool != nil {
			h.Delete(c.pool.Core)
			c.pool = nil
		}
	},
	"is resized in AWS": on("asg", func(h *history, _ *cluster, r fakeaws.Resource) {
		// With slips there is no drift, since its repair would pass for a copy's write.
		if h.slips == nil && !strings.HasSuffix(r.Facts[1], "deleting true") {
			must(h.AutoScaling.UpdateAutoScalingGroup(ctx, &autoscaling.UpdateAutoScalingGroupInput{
				AutoScalingGroupName: new(r.ID[strings.LastIndex(r.ID, "/")+1:]), DesiredCapacity: new(pick(h, "to", int32(3), 1)),
			}))
		}
	}),
}

// checkDrained asserts that Cluster API is done with the node of an instance that the manager lets go.
func (r *run) checkDrained(c *cluster, call fakeaws.Call) {
	if c.pool == nil || call.Action != "CompleteLifecycleAction" || call.Account != fakeaws.DefaultAccount { // r.AutoScaling sees no other
		return
	}
	for _, m := range r.MachinesOf(c.pool.Core) {
		id := path.Base(m.Spec.ProviderID)
		// The call may be for the join hook of an instance that a scale-down or a refresh has overtaken.
		if m.DeletionTimestamp.IsZero() && slices.Contains(call.Resources, id) && r.isTerminating(id) && !r.AWS.WaitsForHook(id, expv1.DrainHookName) {
			r.failf("%s was let go before its node was drained", m.Spec.ProviderID)
		}
	}
}

// isTerminating tells an instance that is let go from one that is let into service.
func (r *run) isTerminating(id string) bool {
	for _, g := range must(r.AutoScaling.DescribeAutoScalingGroups(ctx, nil)).AutoScalingGroups {
		for _, i := range g.Instances {
			if *i.InstanceId == id {
				return strings.HasPrefix(string(i.LifecycleState), "Terminat")
			}
		}
	}
	return true
}

// withoutChance drops what a pool's instance has from the moment of its launch: its subnet, its version and its token.
func withoutChance(resource fakeaws.Resource) fakeaws.Resource {
	if resource.Tags[dataHashTag] == "" {
		return resource
	}
	maps.DeleteFunc(resource.Tags, func(key, _ string) bool {
		return strings.HasPrefix(key, "aws:") || key == dataHashTag
	})
	for i, fact := range resource.Facts {
		resource.Facts[i] = subnetID.ReplaceAllString(fact, "")
	}
	return resource
}

var subnetID = regexp.MustCompile(`subnet-\w+`)

// takesFreeName is true of a new group's or secret's name, which another cluster may once have had. AWS refuses one that is in use.
func takesFreeName(call fakeaws.Call, id string) bool {
	return call.Action == "CreateSecret" || call.Action == "CreateAutoScalingGroup" && strings.HasSuffix(id, "-workers")
}
