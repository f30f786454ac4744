package cluster

import (
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/validation/field"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/internal/validation"
	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/dns"
	"example.com/ballast/v3/pkg/plan"
)

// route53Deadline keeps a Route 53 that hangs from delaying the rest of a reconcile.
const route53Deadline = 20 * time.Second

// Zones returns the means to read and write as an identity, or a nil applier with the reason reported on the part.
type Zones func(identity infrav1.IdentityReference, part plan.Part) (*plan.Applier, cloud.Reader)

// Names may have records of a cluster's. A name is recorded before it is written, since one that has left the spec
// could be found in no other way.
type Names []dns.Place

func (n Names) without(place dns.Place) Names { return slices.DeleteFunc(slices.Clone(n), place.Is) }

// NameIsEndpoint reports whether clients reach the cluster by its own DNS name, or will.
func (d Desired) NameIsEndpoint() bool {
	host := cloud.DNSName(d.Spec.ControlPlaneEndpoint.Host)
	return d.Spec.ControlPlaneDNS != nil && (host == "" || host == dns.PlaceOf(d.Spec.ControlPlaneDNS).Name)
}

// BalancedName returns the name that has the machines' addresses, or nil.
func (d Desired) BalancedName() *dns.Desired {
	if d.Spec.ControlPlaneDNS == nil || d.HasBalancer() || len(d.nameErrors()) > 0 {
		return nil
	}
	return new(dns.Desire(d.Owner, d.Spec, dns.PlaceOf(d.Spec.ControlPlaneDNS)))
}

func (d Desired) nameErrors() field.ErrorList { return validation.ValidateControlPlaneDNS(d.Spec) }

// ConvergeNames keeps the spec's name and removes earlier ones. It returns those to record. The balancer is nil if
// it is unknown. A cluster that never had a name causes no call.
func ConvergeNames(ctx context.Context, zones Zones, report *plan.Report, d Desired, balancer *infrav1.LoadBalancerStatus) Names {
	ctx, cancel := context.WithTimeout(ctx, route53Deadline)
	defer cancel()
	names, former, answers := d.RecordedNames, d.RecordedNames, false
	if d.Spec.ControlPlaneDNS != nil {
		if errs := d.nameErrors(); len(errs) > 0 {
			report.AddBlocker(plan.Blocker{Part: dns.Part, Severity: plan.Stalled, Reason: infrav1.InvalidSpecReason, Message: errs.ToAggregate().Error()})
			return names
		}
		place := dns.PlaceOf(d.Spec.ControlPlaneDNS)
		var claimed bool
		former = names.without(place)
		if claimed, answers = convergeName(ctx, zones, d, place, balancer); claimed && !slices.Contains(names, place) {
			names = append(names.without(place), place)
		}
	}
	for _, place := range former {
		if !answers && place.Name == cloud.DNSName(d.Spec.ControlPlaneEndpoint.Host) {
			report.Wait(plan.Leftovers, "the endpoint's name to be in its new zone, before it leaves "+place.ZoneID)
		} else if removeName(ctx, zones, d, place, plan.Leftovers) {
			names = names.without(place)
		}
	}
	return names
}

// convergeName reports whether the name is ours or about to be, and whether it leads somewhere.
func convergeName(ctx context.Context, zones Zones, d Desired, place dns.Place, balancer *infrav1.LoadBalancerStatus) (claimed, answers bool) {
	applier, aws := zones(place.Identity, dns.Part)
	if applier == nil {
		return false, false
	}
	if balancer == nil {
		applier.Report.Depend(dns.Part, "the load balancer")
		return false, false
	}
	desired := dns.Desire(d.Owner, d.Spec, place)
	applier.Converge(ctx, []plan.Part{dns.Part}, plan.Observing(aws, desired, dns.Observe, func(desired dns.Desired, observed *dns.Observed) plan.Plan {
		p := dns.PlanClaim(desired, observed)
		if d.HasBalancer() {
			p = dns.PlanAlias(desired, observed, *balancer)
		}
		claimed, answers = observed.Ours || len(p.Changes) > 0, observed.Answers()
		if len(p.Changes) > 0 && !slices.Contains(d.RecordedNames, place) {
			p.Changes[0].Needs = "the name to be recorded"
		}
		return p
	}))
	return claimed, answers
}

// removeName reports whether nothing of ours is left under the name.
func removeName(ctx context.Context, zones Zones, d Desired, place dns.Place, part plan.Part) (gone bool) {
	applier, aws := zones(place.Identity, part)
	desired := dns.Desire(d.Owner, d.Spec, place)
	return applier != nil && applier.Converge(ctx, []plan.Part{part}, plan.Observing(aws, desired, dns.Observe, func(desired dns.Desired, observed *dns.Observed) plan.Plan {
		gone = !observed.Ours
		return dns.PlanRemoval(desired, observed, part)
	})) && gone
}

// TearDownNames reports whether no record of ours is left. Nothing was written under a name that is not recorded, unless
// the annotation has just been lost: so such a name is read, but a zone that cannot be read does not block the deletion.
func TearDownNames(ctx context.Context, zones Zones, d Desired) bool {
	ctx, cancel := context.WithTimeout(ctx, route53Deadline)
	defer cancel()
	recorded, gone := d.RecordedNames, true
	if d.Spec.ControlPlaneDNS != nil && len(d.nameErrors()) == 0 {
		place := dns.PlaceOf(d.Spec.ControlPlaneDNS)
		gone = removeName(ctx, zones, d, place, dns.Part) || !slices.ContainsFunc(recorded, place.Is)
		recorded = recorded.without(place)
	}
	for _, place := range recorded {
		gone = removeName(ctx, zones, d, place, dns.Part) && gone
	}
	return gone
}
