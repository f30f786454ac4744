package loadbalancer

import (
	"fmt"
	"slices"
	"strings"

	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing"
	elbtypes "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing/types"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/internal/lists"
	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/naming"
	"example.com/ballast/v3/pkg/plan"
)

const (
	maxClassicTags = 10
	// classicIdleSeconds outlasts a quiet watch or exec session, which AWS's 60 do not.
	classicIdleSeconds = 600
)

func (p *planner) planClassic(b balancer) {
	if p.o.userProvided {
		p.checkProvidedSettings()
		if _, listens := b.classic.listeners[p.d.ports[0].listener]; !listens {
			p.Block(p.d.Part, infrav1.NotFoundReason, "load balancer %s is not this cluster's own, and has no listener on port %d: add one", b.name, p.d.ports[0].listener)
		}
		return
	}
	p.planClassicTags(b)
	p.planClassicListener(b)
	p.planClassicSettings(b)
	p.planSecurityGroups(b)
	p.planSubnets(b)
}

func (p *planner) createClassicStep(name string, subnets []string) plan.Step {
	tags, _ := fitClassicTags(p.d.Owner, nil, p.d.tags(name))
	return plan.ELB(cloud.ELB.CreateLoadBalancer, &elb.CreateLoadBalancerInput{
		LoadBalancerName: &name, Scheme: new(string(p.d.spec.Scheme)), Listeners: p.classicListeners(),
		Subnets: subnets, SecurityGroups: p.wantedSecurityGroups(), Tags: cloud.ClassicTagList(tags),
	})
}

func (p *planner) classicListeners() []elbtypes.Listener {
	api := p.d.ports[0]
	return []elbtypes.Listener{{Protocol: new(protocol), LoadBalancerPort: api.listener, InstanceProtocol: new(protocol), InstancePort: &api.target}}
}

// planClassicListener takes the endpoint's port as ours and every other as the user's: these listeners have no tags.
func (p *planner) planClassicListener(b balancer) {
	api := p.d.ports[0]
	have, exists := b.classic.listeners[api.listener]
	if have == (classicListener{protocol, protocol, api.target}) {
		return
	}
	if exists { // AWS cannot change one
		p.Add(plan.Change{
			Part: p.d.Part, Action: plan.Delete, Kind: listenerKind, Name: listenerName(api.listener),
			Do: plan.ELB(cloud.ELB.DeleteLoadBalancerListeners, &elb.DeleteLoadBalancerListenersInput{LoadBalancerName: &b.name, LoadBalancerPorts: []int32{api.listener}}),
		})
	}
	p.Add(plan.Change{
		Part: p.d.Part, Action: plan.Create, Kind: listenerKind, Name: listenerName(api.listener), Detail: fmt.Sprintf("forward to port %d", api.target),
		Do: plan.ELB(cloud.ELB.CreateLoadBalancerListeners, &elb.CreateLoadBalancerListenersInput{LoadBalancerName: &b.name, Listeners: p.classicListeners()}),
	})
}

func (p *planner) planClassicSettings(b balancer) {
	if wanted := (classicAttributes{p.d.spec.CrossZoneLoadBalancing, classicIdleSeconds, p.d.spec.DeregistrationDelaySeconds()}); wanted != b.classic.attributes {
		detail := fmt.Sprintf("cross-zone %t, idle timeout %d s, draining %d s", wanted.crossZone, wanted.idleSeconds, wanted.drainSeconds)
		draining := &elbtypes.ConnectionDraining{} // AWS takes no timeout of zero
		if wanted.drainSeconds > 0 {
			draining.Enabled, draining.Timeout = true, &wanted.drainSeconds
		}
		p.update(b, detail, plan.ELB(cloud.ELB.ModifyLoadBalancerAttributes, &elb.ModifyLoadBalancerAttributesInput{
			LoadBalancerName: &b.name, LoadBalancerAttributes: &elbtypes.LoadBalancerAttributes{
				CrossZoneLoadBalancing: &elbtypes.CrossZoneLoadBalancing{Enabled: wanted.crossZone},
				ConnectionSettings:     &elbtypes.ConnectionSettings{IdleTimeout: &wanted.idleSeconds},
				ConnectionDraining:     draining,
			},
		}))
	}

	have := b.classic.check
	check := p.d.ports[0].check.forExisting(have, true)
	// SSL was CAPA's default before v2.8.
	if p.d.spec.HealthCheckProtocol == "" && have.probe == (probe{protocol: string(infrav1.ProtocolSSL), port: check.port}) {
		check.probe = have.probe
	}
	if check != have {
		p.update(b, "health check "+check.String(), plan.ELB(cloud.ELB.ConfigureHealthCheck, &elb.ConfigureHealthCheckInput{
			LoadBalancerName: &b.name, HealthCheck: &elbtypes.HealthCheck{
				Target: new(check.protocol + ":" + check.port + check.path), Interval: &check.interval, Timeout: &check.timeout,
				HealthyThreshold: &check.healthy, UnhealthyThreshold: &check.unhealthy,
			},
		}))
	}
}

// planClassicTags removes before it sets, to make room.
func (p *planner) planClassicTags(b balancer) {
	set, remove := b.tags.Diff(p.d.tags(b.name), p.d.Tags.Applied)
	change := plan.Change{Part: plan.Tagging, Action: plan.Update, Kind: balancerKind, Name: b.name}
	kept, names := b.tags.With(nil), []string{b.name}
	if len(remove) > 0 {
		input := &elb.RemoveTagsInput{LoadBalancerNames: names}
		for _, key := range remove {
			input.Tags = append(input.Tags, elbtypes.TagKeyOnly{Key: &key})
			delete(kept, key)
		}
		change.Detail, change.Do = "remove tags "+strings.Join(remove, ", "), plan.ELB(cloud.ELB.RemoveTags, input)
		p.Add(change)
	}
	set, left := fitClassicTags(p.d.Owner, kept, set)
	if len(set) > 0 {
		change.Detail = "set tags " + strings.Join(set.Keys(), ", ")
		change.Do = plan.ELB(cloud.ELB.AddTags, &elb.AddTagsInput{LoadBalancerNames: names, Tags: cloud.ClassicTagList(set)})
		p.Add(change)
	}
	if len(left) > 0 {
		p.Note(plan.Tagging, "TooManyTags", "classic load balancer %s takes %d tags, and has no room for %s: remove others from it or from spec.additionalTags",
			b.name, maxClassicTags, plan.List(left))
	}
}

// fitClassicTags returns those of the tags to set that there is room for, ownership's first, and the others' keys.
func fitClassicTags(owner naming.Owner, have, set naming.Tags) (fitting naming.Tags, left []string) {
	room := maxClassicTags - len(slices.DeleteFunc(have.Keys(), func(key string) bool { return strings.HasPrefix(key, "aws:") }))
	first := []string{owner.Tag(), naming.NamespaceTag, naming.RoleTag, naming.NameTag}
	rest := lists.Without(set.Keys(), first)
	fitting = naming.Tags{}
	for _, key := range slices.Concat(first, rest) {
		value, wanted := set[key]
		switch _, present := have[key]; {
		case !wanted:
		case present:
			fitting[key] = value
		case room > 0:
			fitting[key] = value
			room--
		default:
			left = append(left, key)
		}
	}
	return fitting, left
}

func classicGroupsStep(name string, groups []string) plan.Step {
	return plan.ELB(cloud.ELB.ApplySecurityGroupsToLoadBalancer, &elb.ApplySecurityGroupsToLoadBalancerInput{LoadBalancerName: &name, SecurityGroups: groups})
}

// classicSubnetsStep takes one of subnetSteps, which either adds or drops.
func classicSubnetsStep(name string, current, next []string) plan.Step {
	if added := lists.Without(next, current); len(added) > 0 {
		return plan.ELB(cloud.ELB.AttachLoadBalancerToSubnets, &elb.AttachLoadBalancerToSubnetsInput{LoadBalancerName: &name, Subnets: added})
	}
	return plan.ELB(cloud.ELB.DetachLoadBalancerFromSubnets, &elb.DetachLoadBalancerFromSubnetsInput{LoadBalancerName: &name, Subnets: lists.Without(current, next)})
}
