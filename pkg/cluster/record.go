package cluster

import (
	"context"
	"maps"
	"slices"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/internal/record"
	"example.com/ballast/v3/pkg/bucket"
	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/dns"
	"example.com/ballast/v3/pkg/plan"
	"example.com/ballast/v3/pkg/securitygroup"
)

// recorder keeps the record in AWS through the steps of one reconcile, which so need no read of their own.
type recorder struct {
	// desired starts as what AWS shows.
	desired record.Desired
	// observed is nil while the record is unknown.
	observed *record.Observed
	// behind is true while the record lacks something that it is going to get.
	behind bool
	// deleted is true if a teardown finds no group of the cluster's. They go only after all that they record.
	deleted bool
}

// withRecorder serves a Desired that does not come from Desire.
func (d Desired) withRecorder() Desired {
	if d.recorder == nil {
		d.recorder = &recorder{}
	}
	return d
}

// recorded is empty until a step has read the record.
func (d Desired) recorded() record.Record { return d.withRecorder().recorder.desired.Record }

// startRecord takes the record from the read of the security groups. Both are nil if that read failed.
func (d Desired) startRecord(report *plan.Report, vpcID string, observed *securitygroup.Observed, groups securitygroup.Groups) {
	if *d.recorder = (recorder{behind: true}); observed == nil {
		return
	}
	found, overrides := record.In(observed, d.Owner), slices.Collect(maps.Values(d.Spec.Network.SecurityGroupOverrides))
	exist := vpcID != "" && report.Done(securitygroup.Part) && len(groups) > 0
	for _, g := range groups {
		exist = exist && (found.Has(g.ID) || slices.Contains(overrides, g.ID))
	}
	d.recorder.observed = found
	d.recorder.desired = record.Desired{Record: found.Record(), Owner: d.Owner, Tags: d.tags(), VPCID: vpcID, Overrides: overrides, GroupsExist: exist}
}

// readRecord is for a teardown, which never writes the record.
func (d Desired) readRecord(ctx context.Context, report *plan.Report, aws cloud.Reader, vpcID string) bool {
	observed, err := record.Observe(ctx, aws, d.Owner, vpcID)
	if err != nil {
		report.Fail(securitygroup.Part, err)
		return false
	}
	*d.recorder = recorder{observed: observed, desired: record.Desired{Record: observed.Record()}, deleted: observed.Empty()}
	return true
}

// recordSpec records what the spec is about to create. A DNS name is recorded only once it is known to be free, and one
// with an identity of its own together with its account, so ConvergeNames adds those that this leaves out.
func (d Desired) recordSpec(ctx context.Context, applier *plan.Applier, aws cloud.Reader) {
	var added record.Record
	if spec := d.Spec.SecondaryControlPlaneLoadBalancer; spec != nil && len(d.secondaryErrors()) == 0 {
		added.Secondaries = []string{spec.Name}
	}
	if _, frozen := applier.Frozen[bucket.Part]; d.Spec.S3Bucket != nil && !frozen {
		added.Buckets = []string{d.Spec.S3Bucket.Name}
	}
	if spec := d.Spec.ControlPlaneDNS; spec != nil && spec.IdentityRef == nil {
		if place := dns.PlaceOf(spec); slices.Contains(d.names(), record.Name{Place: place}) {
			added.Names = []record.Name{{Place: place}}
		}
	}
	d.recorder.desired.Record = d.recorded().With(added)
	d.recorder.store(ctx, applier, aws)
}

// report adds the group that was made for the record, if there is one, so that the status shows it to be in use.
func (r *recorder) report(groups securitygroup.Groups) {
	if r.observed != nil && r.observed.GroupID() != "" {
		groups[record.Role] = infrav1.SecurityGroupStatus{ID: r.observed.GroupID(), Name: r.desired.GroupName()}
	}
}

// change stores the record if these entries change it.
func (r *recorder) change(ctx context.Context, applier *plan.Applier, aws cloud.Reader, added, removed record.Record) {
	was := r.desired.Record
	if r.desired.Record = was.Without(removed).With(added); !was.Contains(r.desired.Record) || !r.desired.Contains(was) {
		r.store(ctx, applier, aws)
	}
}

// store leaves the recorder behind only for what ends by itself. If AWS refuses the record, the annotations have to do.
func (r *recorder) store(ctx context.Context, applier *plan.Applier, aws cloud.Reader) {
	if r.observed == nil {
		return
	}
	_, refused := applier.Frozen[record.Part]
	planned := false
	applier.Converge(ctx, []plan.Part{record.Part}, func(ctx context.Context) (plan.Plan, error) {
		if planned {
			observed, err := record.Observe(ctx, aws, r.desired.Owner, r.desired.VPCID)
			if err != nil {
				return plan.Plan{}, err
			}
			r.observed = observed
		}
		planned = true
		p := record.Plan(r.desired, r.observed)
		for i, change := range p.Changes {
			p.Changes[i].Do = func(ctx context.Context, clients plan.AWS) error {
				err := change.Do(ctx, clients)
				refused = refused || isDenied(err)
				return err
			}
		}
		r.behind = len(p.Changes) > 0 && !r.observed.Record().Contains(r.desired.Record)
		return p, nil
	})
	r.behind = r.behind && !refused && applier.Preview == nil
}

// isDenied is true of a refusal that lasts until someone changes a policy or a quota.
func isDenied(err error) bool {
	return slices.Contains([]string{"UnauthorizedOperation", "TagPolicyViolation", "TagLimitExceeded", "SecurityGroupLimitExceeded"}, cloud.Code(err))
}

// afterRecord makes the plan for something that does not exist yet wait for its entry.
func (r *recorder) afterRecord(p plan.Plan) plan.Plan {
	if r.behind {
		return p.After("its name to be recorded on a security group")
	}
	return p
}
