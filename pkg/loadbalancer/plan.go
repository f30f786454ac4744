package loadbalancer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	elbv2types "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/internal/lists"
	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/plan"
)

const (
	balancerKind = "load balancer"
	// provisioningTime is a little less than AWS usually takes.
	provisioningTime = 2 * time.Minute
)

// Plan returns the changes that lead to the desired load balancer, and the load balancer if it exists.
func Plan(d Desired, o *Observed) (plan.Plan, infrav1.LoadBalancerStatus) {
	p := &planner{d: d, o: o}
	b := o.balancer
	p.removeDuplicate()
	switch {
	case b == nil:
		if planned, ok := p.create(); ok && d.classic() {
			p.planClassicSettings(newClassic(planned.name))
		} else if ok {
			if d.mayBeRecreated() { // so that the groups of a lost one are matched to it
				p.o = &Observed{balancer: &planned, groups: o.groups, foreign: o.foreign}
			}
			p.planPorts(planned)
			p.planAttributes(planned)
		}
		return p.Plan, infrav1.LoadBalancerStatus{}
	case !p.matchesSpec(b):
		return p.Plan, infrav1.LoadBalancerStatus{}
	case d.classic():
		p.planClassic(*b)
		return p.Plan, b.status()
	case o.userProvided:
		p.checkProvidedSettings()
		p.checkProvidedListeners()
	default:
		p.planBalancerTags(*b)
		p.planPorts(*b)
		p.planAttributes(*b)
		p.planSecurityGroups(*b)
		p.planSubnets(*b)
	}
	if b.state == elbv2types.LoadBalancerStateEnumFailed {
		p.Block(p.d.Part, infrav1.FailedReason, "AWS reports load balancer %s as failed: %s", b.name, b.stateReason)
	} else if !b.routes() {
		p.WaitWhile(p.d.Part, cloud.WhileProvisioning(b.arn), "load balancer %s to become active", b.name)
		p.Holds[len(p.Holds)-1].Due = b.created.Add(provisioningTime)
	}
	status := b.status()
	status.TargetGroupARNs = lists.Map(ServedGroups(d, o), func(g ServedGroup) string { return g.ARN })
	return p.Plan, status
}

type planner struct {
	plan.Plan
	d Desired
	o *Observed
	// reserved are the pool's addresses for the zones that the load balancer is to join.
	reserved fixedAddresses
}

// create returns the new load balancer as AWS makes it, or false if there is to be none.
func (p *planner) create() (balancer, bool) {
	name, ok := p.freeName()
	if !ok {
		return balancer{}, false
	}
	placements, needs, ok := p.wantedPlacements(nil)
	if !ok {
		return balancer{}, false
	}
	needsAddresses, ok := p.checkAddresses(balancer{}, placements)
	if !ok {
		return balancer{}, false
	}
	b := balancer{name: name, ipAddressType: p.ipAddressType(placements), attributes: cloud.Attributes{crossZone: "false", deletionProtection: "false"}}
	if !p.servesFamilies(b) {
		return balancer{}, false
	}
	needsPooled := p.reservePooled(b, placements, needs)
	where := p.withAddresses(balancer{}, placements)
	if b.dualStack() {
		where.detail = ", dual-stack" + where.detail
	}
	needsGateway := p.d.Network.Managed && p.d.spec.Scheme == infrav1.SchemeInternetFacing
	p.Add(plan.Change{
		Part: p.d.Part, Action: plan.Create, Risk: plan.Harmless, Kind: balancerKind, Name: name,
		Detail: fmt.Sprintf("%s, %s%s", p.d.spec.LoadBalancerType, p.d.spec.Scheme, where.detail),
		// One made without a security group could never get any.
		Needs: cmp.Or(needs, plan.Unless(p.d.OwnGroup != "", "the security groups"),
			plan.Unless(!needsGateway || p.d.Network.GatewayID != "", "the internet gateway"), needsAddresses, needsPooled),
		// A repeat would do no harm, but AWS allows one such call in five seconds.
		Guarded: true, Do: p.notingRefusal(nil, placements, p.createStep(b, where)),
	})
	return b, true
}

func (p *planner) createStep(b balancer, where subnetsInput) plan.Step {
	if p.d.classic() {
		return p.createClassicStep(b.name, where.subnets)
	}
	input := &elbv2.CreateLoadBalancerInput{
		Name: &b.name, Type: elbv2types.LoadBalancerTypeEnumNetwork, Scheme: elbv2types.LoadBalancerSchemeEnum(p.d.spec.Scheme),
		Subnets: where.subnets, SubnetMappings: where.mappings, SecurityGroups: p.wantedSecurityGroups(), Tags: cloud.ELBv2Tags(p.d.balancerTags(b.name)),
	}
	if b.dualStack() {
		input.IpAddressType = b.ipAddressType
	}
	return plan.ELBv2(cloud.ELBv2.CreateLoadBalancer, input)
}

func (p *planner) freeName() (string, bool) {
	free := slices.DeleteFunc(slices.Clone(p.d.names), func(name string) bool {
		return slices.ContainsFunc(p.o.foreign, func(b balancer) bool { return strings.EqualFold(b.name, name) })
	})
	untagged := slices.IndexFunc(p.o.foreign, func(b balancer) bool {
		return (len(b.tags) == 0 || p.d.BehindOwnName) && slices.Contains(b.securityGroups, p.d.OwnGroup)
	})
	former := slices.IndexFunc(free, p.leftGroupsBehind)
	othersEndpoint := lists.First(p.o.foreign, func(b balancer) bool {
		_, isOthers := p.d.otherOwner(b.tags)
		return p.d.isEndpoint(b) && (isOthers || p.d.Owner.Owns(b.tags) && b.vpcID != p.d.Network.VPCID)
	})
	switch {
	case othersEndpoint != nil:
		p.Block(p.d.Part, infrav1.ConflictReason, "the endpoint %s is load balancer %s, which belongs to %s: create the cluster without spec.controlPlaneEndpoint",
			p.d.published, othersEndpoint.name, p.d.whose(*othersEndpoint))
	case len(free) == 0:
		taken := lists.Map(p.o.foreign, func(b balancer) string { return "load balancer " + b.name + " belongs to " + p.d.whose(b) })
		p.Block(p.d.Part, infrav1.ConflictReason, "%s: choose another %s.name", plan.List(taken), p.d.field)
	case p.d.published != "" && !p.d.BehindOwnName:
		p.Block(p.d.Part, infrav1.EndpointLostReason, "found no load balancer named %s for the endpoint %s. None is made, because a new one "+
			"would have another address: see \"A lost load balancer\" in the manual", strings.Join(free, " or "), p.d.published)
	case untagged >= 0:
		p.Block(p.d.Part, infrav1.ConflictReason, "load balancer %s uses this cluster's security group but lacks its tags: restore them, or delete it", p.o.foreign[untagged].name)
	case p.d.spec.LoadBalancerType == infrav1.LoadBalancerTypeALB:
		p.Block(p.d.Part, infrav1.NotFoundReason, "found no load balancer named %s, and one of type alb is never made: create it, or use nlb", free[0])
	case former >= 0:
		return free[former], true
	case p.mayHaveBeenProvided():
		p.Block(p.d.Part, infrav1.EndpointLostReason, "load balancer %s of %s.name is gone. None is made, because nothing shows that it was "+
			"this cluster's own: make it again, or see \"A lost load balancer\" in the manual", free[0], p.d.field)
	default:
		return free[0], true
	}
	return "", false
}

// matchesSpec checks the settings that AWS cannot change.
func (p *planner) matchesSpec(b *balancer) bool {
	for _, setting := range []struct{ name, have, want string }{
		{"type", string(b.kind), string(p.d.spec.LoadBalancerType)},
		{"scheme", string(b.scheme), string(p.d.spec.Scheme)},
		{"VPC", b.vpcID, p.d.Network.VPCID},
	} {
		if setting.have != setting.want {
			p.Block(p.d.Part, infrav1.MismatchReason, "load balancer %s has the %s %s where the spec asks for %s, and AWS cannot change that: "+
				"delete it, or name another in %s.name", b.name, setting.name, setting.have, setting.want, p.d.field)
			return false
		}
	}
	return true
}

// checkProvidedSettings does what admission cannot, since only AWS knows whose a named load balancer is.
func (p *planner) checkProvidedSettings() {
	if settings := p.d.spec.SettingsForOwnBalancer(); len(settings) > 0 {
		p.Block(p.d.Part, infrav1.InvalidSpecReason, "load balancer %s is not this cluster's own, and is never changed: remove %s.%s, and set that in AWS",
			p.o.balancer.name, p.d.field, strings.Join(settings, " and "))
	}
}

func (p *planner) checkProvidedListeners() {
	for _, wanted := range p.d.ports {
		groups := providedGroups(p.o, wanted)
		for _, g := range groups {
			if other, isOthers := p.d.otherOwner(g.tags); isOthers {
				p.Block(p.d.Part, infrav1.ConflictReason, "port %d of load balancer %s forwards to target group %s, which belongs to %s: forward it to a group of your own",
					wanted.listener, p.o.balancer.name, g.name, other)
			}
		}
		if len(groups) == 0 {
			p.Block(p.d.Part, infrav1.NotFoundReason, "load balancer %s is not this cluster's own, and has no listener on port %d that forwards "+
				"to a target group of instances: add one", p.o.balancer.name, wanted.listener)
		}
	}
}

// providedGroups returns the groups behind a port of a user-provided load balancer.
func providedGroups(o *Observed, p port) []targetGroup {
	l := o.listenerOn(p.listener)
	return slices.DeleteFunc(slices.Clone(o.groups), func(g targetGroup) bool { return l == nil || !l.forwardsTo(g.arn) || !g.takesInstance })
}

func (p *planner) planAttributes(b balancer) {
	input := &elbv2.ModifyLoadBalancerAttributesInput{LoadBalancerArn: &b.arn}
	wanted := p.d.balancerAttributes()
	keys, detail := differing(b.attributes, wanted)
	for _, key := range keys {
		input.Attributes = append(input.Attributes, elbv2types.LoadBalancerAttribute{Key: &key, Value: new(wanted[key])})
	}
	if len(keys) > 0 {
		// Without cross-zone balancing, a client that has the address of a zone with no target gets no answer.
		cuts := b.attributes[crossZone] == "true" && wanted[crossZone] == "false"
		p.update(b, plan.CutsConnections.If(cuts), detail, plan.ELBv2(cloud.ELBv2.ModifyLoadBalancerAttributes, input))
	}
}

func (p *planner) update(b balancer, risk plan.Risk, detail string, step plan.Step) {
	p.Add(plan.Change{Part: p.d.Part, Action: plan.Update, Risk: risk.If(needsBalancer(b) == ""), Kind: balancerKind, Name: b.name, Detail: detail, Needs: needsBalancer(b), Do: step})
}

// differing returns the keys to set, and a description of the change.
func differing(have, wanted cloud.Attributes) (keys []string, detail string) {
	var settings []string
	for _, key := range slices.Sorted(maps.Keys(wanted)) {
		if !strings.EqualFold(have[key], wanted[key]) {
			keys, settings = append(keys, key), append(settings, key+"="+wanted[key])
		}
	}
	return keys, strings.Join(settings, ", ")
}

func (p *planner) wantedSecurityGroups() []string {
	return lists.SortedSet(append([]string{p.d.OwnGroup}, p.d.spec.AdditionalSecurityGroups...))
}

func (p *planner) planSecurityGroups(b balancer) {
	wanted := p.wantedSecurityGroups()
	switch {
	case len(b.securityGroups) == 0 && b.classic == nil:
		p.Note(infrav1.IngressRulesEnforcedCondition, infrav1.OpenToAllReason, "load balancer %s was made without security groups, and AWS "+
			"cannot add any: ingressRules and additionalSecurityGroups of %s have no effect", b.name, p.d.field)
	case p.d.OwnGroup != "" && !slices.Equal(b.securityGroups, wanted):
		step := plan.ELBv2(cloud.ELBv2.SetSecurityGroups, &elbv2.SetSecurityGroupsInput{LoadBalancerArn: &b.arn, SecurityGroups: wanted})
		if b.classic != nil {
			step = classicGroupsStep(b.name, wanted)
		}
		p.update(b, plan.CutsConnections.If(len(lists.Without(b.securityGroups, wanted)) > 0), "security groups "+strings.Join(wanted, ", "), step)
	}
}

func needsBalancer(b balancer) string { return plan.Unless(b.vpcID != "", "the load balancer") }
