package cluster

import (
	"context"
	"strings"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/internal/validation"
	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/network"
	"example.com/ballast/v3/pkg/plan"
	"example.com/ballast/v3/pkg/securitygroup"
)

// securityGroups is what a reconcile knows of them. observed and found are nil after a failed read.
type securityGroups struct {
	desired  securitygroup.Desired
	observed *securitygroup.Observed
	found    securitygroup.Groups
}

func convergeSecurityGroups(ctx context.Context, applier *plan.Applier, aws cloud.Reader, d Desired, topology network.Topology) securityGroups {
	g := securityGroups{desired: securitygroup.Desire(d.Owner, d.Spec, d.tags(), topology, d.APIPort)}
	parts := []plan.Part{securitygroup.Part, securitygroup.EnforcedPart, plan.Tagging, plan.Leftovers}
	observe := func(ctx context.Context, aws cloud.Reader, desired securitygroup.Desired) (_ *securitygroup.Observed, err error) {
		g.observed, err = securitygroup.ObserveFor(ctx, aws, desired)
		return g.observed, err
	}
	if !applier.Converge(ctx, parts, plan.Observing(aws, g.desired, observe, plan.Into(&g.found, securitygroup.Plan))) {
		g.observed, g.found = nil, nil
	}
	d.startRecord(applier.Report, topology.VPCID, g.observed, g.found)
	return g
}

// convergePaths follows the load balancers, since only a read of them tells which rules they need.
func convergePaths(ctx context.Context, applier *plan.Applier, aws cloud.Reader, d Desired, g securityGroups, found Found) {
	if g.observed == nil {
		return
	}
	paths := securitygroup.DesirePaths(g.desired, g.found, found.Balancer, found.Secondary, d.ListedGroups())
	applier.Converge(ctx, []plan.Part{securitygroup.EnforcedPart}, func(ctx context.Context) (plan.Plan, error) {
		observed, err := securitygroup.ObservePaths(ctx, aws, paths, g.observed)
		g.observed = nil // a write outdates it
		if err != nil {
			return plan.Plan{}, err
		}
		return securitygroup.PlanPaths(paths, observed), nil
	})
	// A closed listener may be meant, so it is no condition. Admission's warning tells of it only in a manifest.
	if closed := validation.ClosedListeners(d.Spec, d.APIPort); applier.Preview != nil && !applier.Checking && d.Spec.ControlPlaneEndpoint.Host != "" && len(closed) > 0 {
		applier.Report.AddBlocker(plan.Blocker{
			Part: securitygroup.EnforcedPart, Severity: plan.Noted, Reason: infrav1.MismatchReason, Message: strings.Join(closed, "; "),
		})
	}
}
