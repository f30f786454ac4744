package faults_test

import (
	"path"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	expv1 "example.com/ballast/v3/exp/api/v1beta2"
	"example.com/ballast/v3/internal/lists"
	"example.com/ballast/v3/internal/reconciler"
	"example.com/ballast/v3/internal/validation"
	"example.com/ballast/v3/pkg/kube"
)

// typings put one of a victim's ids or names into another cluster's spec.
var typings = map[string]func(s *slips, victim *cluster, spec *infrav1.AWSClusterSpec){
	"VPC": func(s *slips, victim *cluster, spec *infrav1.AWSClusterSpec) {
		spec.Network = infrav1.NetworkSpec{VPC: infrav1.VPCSpec{ID: victim.aws.Spec.Network.VPC.ID}}
		for _, resource := range s.AWS.ResourcesOf(s.tenants[victim.key.Namespace].account) {
			if resource.Kind == "subnet" && resource.VPC == spec.Network.VPC.ID {
				spec.Network.Subnets = append(spec.Network.Subnets, infrav1.SubnetSpec{ID: resource.ID})
			}
		}
	},
	"endpoint": func(_ *slips, victim *cluster, spec *infrav1.AWSClusterSpec) {
		spec.ControlPlaneEndpoint = victim.aws.Spec.ControlPlaneEndpoint
	},
	"load balancer": func(_ *slips, victim *cluster, spec *infrav1.AWSClusterSpec) {
		spec.ControlPlaneLoadBalancer.Name = victim.aws.Status.NetworkStatus.APIServerELB.Name
	},
	"load balancer as the secondary": func(_ *slips, victim *cluster, spec *infrav1.AWSClusterSpec) {
		spec.SecondaryControlPlaneLoadBalancer = secondaryNamed(victim.aws.Status.NetworkStatus.APIServerELB.Name)
	},
	"secondary load balancer": func(_ *slips, victim *cluster, spec *infrav1.AWSClusterSpec) {
		spec.SecondaryControlPlaneLoadBalancer = victim.aws.Spec.SecondaryControlPlaneLoadBalancer.DeepCopy()
	},
	"target groups": func(s *slips, victim *cluster, spec *infrav1.AWSClusterSpec) {
		spec.ControlPlaneLoadBalancer.TargetGroupARNs = slices.Concat(s.madeBy(victim, "targetgroup"), victim.aws.Spec.ControlPlaneLoadBalancer.TargetGroupARNs)
	},
	"bucket": func(_ *slips, victim *cluster, spec *infrav1.AWSClusterSpec) { spec.S3Bucket = bucketOf(victim.key) },
	"DNS name": func(_ *slips, victim *cluster, spec *infrav1.AWSClusterSpec) {
		spec.ControlPlaneDNS = victim.aws.Spec.ControlPlaneDNS.DeepCopy()
	},
}

func (s *slips) madeBy(c *cluster, kind string) (ids []string) {
	account := s.tenants[c.key.Namespace].account
	for _, resource := range s.AWS.ResourcesOf(account) {
		if resource.Kind == kind && s.makers[located{account, resource.ID}] == c.key {
			ids = append(ids, resource.ID)
		}
	}
	return ids
}

func (s *slips) typeOne(victim *cluster, spec *infrav1.AWSClusterSpec) {
	name := pickKey(s.history, "what is typed", typings)
	s.note("the %s of %s", name, victim.key)
	typings[name](s, victim, spec)
}

// typedIntoMachine gives a machine, new or not, something of another machine's in any cluster.
func typedIntoMachine(put func(victim, spec *infrav1.AWSMachineSpec)) event {
	return func(h *history, c *cluster) {
		victims := lists.Filter(listAll[*infrav1.AWSMachine](h.run, &infrav1.AWSMachineList{}), func(m *infrav1.AWSMachine) bool { return m.Spec.ProviderID != "" })
		if len(victims) == 0 || c.deleting || c.incomplete {
			return
		}
		if pick(h, "into a new machine", true, false) {
			h.addMachine(c, pick(h, "control plane", true, false))
		}
		victim, m := pickOne(h, "victim", victims), c.machines[len(c.machines)-1].AWS
		if nameOf(victim) == nameOf(m) {
			return
		}
		h.note("that of %s, into %s", nameOf(victim), m.Name)
		h.slips.claimPoolInstance(victim)
		for _, version := range h.slips.backups[nameOf(victim)] { // the secret's location is cleared once the node has joined
			if was := version.(*infrav1.AWSMachine).Spec.CloudInit; was.SecretPrefix != "" {
				victim.Spec.CloudInit = was
			}
		}
		c.mistyped = h.submit(m, func() { put(&victim.Spec, &m.Spec) }) || c.mistyped
	}
}

// claimPoolInstance records whose an instance is that no call of the manager's has launched.
func (s *slips) claimPoolInstance(m *infrav1.AWSMachine) {
	id := path.Base(m.Spec.ProviderID)
	for _, account := range accounts {
		if reconciler.InPool(m) && s.originals[client.ObjectKeyFromObject(m)] == nil && len(s.AWS.ResourcesOf(account, id)) > 0 {
			s.makers[located{account, id}], s.launchers[id] = reconciler.ClusterKeyOf(m), kube.Copy(m)
		}
	}
}

// laterNames are for the clusters that start with another's ids.
var laterNames = append(slices.Clone(names[1:]), client.ObjectKey{Namespace: "blue", Name: "prod-2"})

var typedSlips = map[string]event{
	"into a new cluster": func(h *history, victim *cluster) {
		key := pick(h, "name", laterNames...)
		if h.cluster(key) != nil || !h.Refresh(victim.aws) {
			return
		}
		made := &infrav1.AWSCluster{Spec: h.drawSpec(key)}
		if pick(h, "in its VPC", true, true, false) {
			typings["VPC"](h.slips, victim, &made.Spec)
		}
		for range pick(h, "how many", 1, 0, 2) {
			h.slips.typeOne(victim, &made.Spec)
		}
		if _, err := validation.Admit(made); err == nil {
			c := h.addCluster(key, made.Spec)
			c.mistyped = true
			h.note("as %s", key)
			h.addMachine(c, true)
			h.advance(pick(h, "steps", 40, 0))
		}
	},
	"into a cluster": func(h *history, c *cluster) {
		if victim := pickOne(h, "victim", h.clusters); victim != c && h.Refresh(victim.aws) {
			c.mistyped = h.submit(c.aws, func() { h.slips.typeOne(victim, &c.aws.Spec) }) || c.mistyped
		}
	},
	"providerID": typedIntoMachine(func(victim, spec *infrav1.AWSMachineSpec) {
		spec.ProviderID, spec.InstanceID = victim.ProviderID, victim.InstanceID
	}),
	"secret prefix": typedIntoMachine(func(victim, spec *infrav1.AWSMachineSpec) { spec.CloudInit = victim.CloudInit }),
	"a pool's providerID": func(h *history, c *cluster) {
		victim := pickOne(h, "victim", h.clusters)
		if victim == c || victim.pool == nil || !h.Refresh(victim.pool.AWS) || c.deleting || c.incomplete {
			return
		}
		if c.pool == nil {
			h.addPool(c, 1, expv1.AWSMachinePoolSpec{})
		}
		if p, ids := c.pool, victim.pool.AWS.Spec; p != nil {
			h.submit(p.AWS, func() { p.AWS.Spec.ProviderID, p.AWS.Spec.ProviderIDList = ids.ProviderID, ids.ProviderIDList })
		}
	},
}
