package faults_test

import (
	"flag"
	"log"
	"reflect"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	"pgregory.net/rapid"
	"sigs.k8s.io/controller-runtime/pkg/client"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/test/account"
	"example.com/ballast/v3/test/fakeaws"
)

// names has namesakes in two namespaces, and a name that starts with another.
var names = []client.ObjectKey{{Namespace: "red", Name: "prod"}, {Namespace: "blue", Name: "prod"}, {Namespace: "red", Name: "prod-2"}}

// history is a run whose events are drawn.
type history struct {
	*run
	t *rapid.T
	// shared is the user's own VPC, which any cluster may be in.
	shared account.VPC
	// lent has a target group in that VPC for each cluster.
	lent map[client.ObjectKey]string
	// evictions remove what others have put in a cluster's way.
	evictions map[*cluster][]func()
}

var _ = Describe("Random histories of clusters", func() {
	It("harm nothing, and converge once the faults stop", func() {
		log.Printf("%s histories from -rapid.seed=%s", flag.Lookup("rapid.checks").Value, flag.Lookup("rapid.seed").Value)
		done, failed := 0, false
		rapid.Check(GinkgoT(), func(t *rapid.T) {
			h := &history{t: t, evictions: map[*cluster][]func(){}, run: newRun(func(message string) {
				failed = true
				t.Fatal(message)
			})}
			defer h.AWS.Close()
			if h.begin(); pick(h, "with slips", false, true) {
				h.goWithSlips()
			} else {
				h.goWithoutSlips()
			}
			if done++; !failed {
				showProgress("histories", done)
			}
		})
	})
})

func (r *run) user() *account.Account { return &account.Account{EC2: r.EC2, ELBv2: r.ELBv2} }

// prepare makes what the user provides. It gets the same ids in every run.
func (r *run) prepare() (shared account.VPC, lent map[client.ObjectKey]string) {
	r.asOtherOwner(func() { shared = r.user().NewVPC() })
	r.addPools()
	lent = map[client.ObjectKey]string{}
	for _, key := range names {
		lent[key] = r.lendGroup(key, shared.ID)
	}
	return shared, lent
}

func (h *history) begin() {
	var quirks fakeaws.Quirks
	for field, value := range reflect.ValueOf(&quirks).Elem().Fields() {
		if value.Kind() == reflect.Bool {
			value.SetBool(rapid.Bool().Draw(h.t, field.Name))
		}
	}
	h.AWS.SetQuirks(quirks)
	h.AWS.SetPageSize(pick(h, "page size", 0, 0, 0, 5))
	h.shared, h.lent = h.prepare()
}

func (h *history) goWithoutSlips() {
	h.create(names[0])
	h.create(names[1])
	h.advance(pick(h, "steps", 0, 20, maxReconciles))
	h.t.Repeat(h.actions(map[string]map[string]event{
		"edit": edits, "life": lifeEvents, "pool": poolEvents, "drift": drifts, "foreign": foreignEvents, "fault": faults, "another fault": faults,
		"observe": observeEvents,
	}, func(family string, do event, c *cluster) {
		if !c.deleting || family == "observe" || strings.HasSuffix(family, "fault") {
			do(h, c)
		} else {
			h.recreate(c)
		}
	}))
	h.calm()
}

func (h *history) create(key client.ObjectKey) {
	c := h.addCluster(key, h.drawSpec(key))
	h.addMachine(c, true)
	if c.worker = h.drawWorker(); !reflect.ValueOf(c.worker).IsZero() {
		h.addMachine(c, false)
	}
}

func (h *history) drawSpec(key client.ObjectKey) infrav1.AWSClusterSpec {
	spec := h.shared.Spec()
	if zones := pick(h, "zones of its own VPC", int32(0), 1, 1, 2); zones > 0 {
		spec.Network = infrav1.NetworkSpec{VPC: infrav1.VPCSpec{AvailabilityZoneUsageLimit: &zones}}
	}
	spec.ControlPlaneLoadBalancer = &infrav1.LoadBalancerSpec{}
	if endpoint := pick(h, "endpoint", "load balancer", "load balancer", "alias", "addresses"); endpoint != "load balancer" {
		if spec.ControlPlaneDNS = h.nameFor(key, "api"); endpoint == "addresses" {
			spec.ControlPlaneLoadBalancer.LoadBalancerType = infrav1.LoadBalancerTypeDisabled
		}
	}
	if h.slips != nil {
		h.slips.completeSpec(key, &spec)
	}
	h.widen(&spec)
	return spec
}

// actions follows each event with some of the manager's work, often too little to finish it.
func (h *history) actions(families map[string]map[string]event, happen func(family string, do event, c *cluster)) map[string]func(*rapid.T) {
	actions := map[string]func(*rapid.T){}
	for family, events := range families {
		actions[family] = func(*rapid.T) {
			name, c := pickKey(h, family, events), pickOne(h, "cluster", h.clusters)
			h.note("%s: %s %s", c.key, family, name)
			happen(family, events[name], c)
			h.order = rapid.IntRange(0, 5).Draw(h.t, "order")
			h.advance(pick(h, "steps", 0, 1, 3, 8, 25))
		}
	}
	return actions
}

// recreate makes a cluster anew under the name of one that is gone.
func (h *history) recreate(c *cluster) {
	if !h.Refresh(c.core) {
		h.evict(c)
		h.create(c.key)
	}
}

func (h *history) evict(c *cluster) {
	for _, evict := range h.evictions[c] {
		evict()
	}
	delete(h.evictions, c)
}

// calm stops the faults, and asserts what must be true then.
func (h *history) calm() {
	h.note("the faults stop")
	h.traps = nil
	h.releaseAll()
	h.evictFromDeleted()
	if !h.advance(maxReconciles) { // the deletion of a subnet that others use is retried for ever
		h.evictFromLeftovers()
	}
	if h.settleAfterChecks(); h.evictFromLeftovers() {
		h.settleAfterChecks()
	}
	h.expectState(withUnprunedRules(h.cleanState(), h.describe()))
	h.expectQuiet()

	for _, c := range h.clusters {
		if !c.deleting {
			h.deleteCluster(c)
		}
	}
	h.evictFromDeleted()
	h.deleteAll()
}

// evictFromDeleted first lets each deletion run into what others have put in its way.
func (h *history) evictFromDeleted() {
	blocked := slices.DeleteFunc(slices.Clone(h.clusters), func(c *cluster) bool { return !c.deleting || len(h.evictions[c]) == 0 })
	if len(blocked) > 0 {
		h.advance(50)
	}
	for _, c := range blocked {
		h.evict(c)
	}
}

// evictFromLeftovers removes what others have put in a subnet or behind a NAT gateway that has left the spec, and is kept for them.
func (h *history) evictFromLeftovers() (evicted bool) {
	for _, c := range h.clusters {
		if !c.deleting && strings.HasPrefix(h.Condition(c.aws, infrav1.LeftoversRemovedCondition), "False "+infrav1.InUseReason) {
			h.evict(c)
			evicted = true
		}
	}
	return evicted
}

// cleanState builds what the history has come to ask for in a new account, in one go and without faults.
func (h *history) cleanState() []string {
	clean := newRun(func(message string) { h.fail("without faults: " + message) })
	defer clean.AWS.Close()
	clean.AWS.SetDelays(fakeaws.Delays{})
	clean.prepare()
	for _, c := range h.clusters {
		if c.deleting {
			continue
		}
		h.Refresh(c.aws)
		spec := *c.aws.Spec.DeepCopy()
		if spec.ControlPlaneEndpoint = (infrav1.APIEndpoint{}); spec.Network.VPC.ID != h.shared.ID {
			spec.Network.VPC.ID = ""
		}
		addOn := spec.ControlPlaneDNS != nil && !hasOwnEndpoint(&spec)
		if addOn {
			spec.ControlPlaneDNS = nil
		}
		duplicate := clean.addCluster(c.key, spec)
		duplicate.worker = c.worker
		if addOn {
			clean.settle()
			clean.editSpec(duplicate, func(spec *infrav1.AWSClusterSpec) { spec.ControlPlaneDNS = c.aws.Spec.ControlPlaneDNS })
		}
		for _, m := range c.machines {
			clean.addNamedMachine(duplicate, m.Core.Name, isControlPlane(m.Core))
		}
		if c.pool != nil {
			h.copyPool(c.pool, clean, duplicate)
		}
	}
	clean.settle()
	return clean.describe()
}
