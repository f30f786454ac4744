package cluster

import (
	"context"
	"slices"

	"example.com/ballast/v3/internal/annotation"
	"example.com/ballast/v3/internal/lists"
	"example.com/ballast/v3/internal/record"
	"example.com/ballast/v3/internal/validation"
	"example.com/ballast/v3/internal/vpcusers"
	"example.com/ballast/v3/pkg/bucket"
	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/network"
	"example.com/ballast/v3/pkg/plan"
	"example.com/ballast/v3/pkg/securitygroup"
)

// BucketNames returns every bucket that the spec has named. S3 finds a bucket by its name alone.
func (d Desired) BucketNames() []string {
	names := append(annotation.Buckets.Decode(d.RecordedBuckets), d.recorded().Buckets...)
	if d.Spec.S3Bucket != nil {
		names = append(names, d.Spec.S3Bucket.Name)
	}
	return lists.SortedSet(names)
}

func (d Desired) bucket(topology network.Topology) bucket.Desired {
	spec := d.Spec.S3Bucket
	return bucket.Desired{
		Owner: d.Owner, Region: d.Spec.Region, Partition: validation.PartitionOf(d.Spec.Region), Spec: spec, Tags: d.tags(), Network: topology,
		Former: slices.DeleteFunc(d.BucketNames(), func(name string) bool { return spec != nil && name == spec.Name }),
	}
}

// convergeBucket makes no call for a cluster that never had a bucket.
func convergeBucket(ctx context.Context, applier *plan.Applier, aws cloud.Reader, d Desired, topology network.Topology) {
	desired := d.bucket(topology)
	if len(desired.Former) > 0 {
		var kept record.Record
		applier.Converge(ctx, []plan.Part{plan.Leftovers}, plan.Observing(aws, desired, bucket.ObserveFormer, func(_ bucket.Desired, former []*bucket.Observed) plan.Plan {
			kept.Buckets = lists.Map(former, (*bucket.Observed).Name)
			return bucket.PlanFormer(former)
		}))
		d.recorder.change(ctx, applier, aws, kept, record.Record{})
	}
	if desired.Spec == nil {
		if d.RecordedBuckets != "" {
			applier.Report.Cover(bucket.Part) // or its condition would keep its last state
		}
		return
	}
	if topology.VPCID == "" || !topology.Managed && !applier.Report.Done(securitygroup.Part) {
		const needs = "the VPC and the security groups, which show the account's id"
		applier.Report.Depend(bucket.Part, needs)
		applier.PlanAhead(ctx, bucket.Part, needs, func(context.Context) (plan.Plan, error) { return bucket.PlanAhead(desired), nil })
		return
	}
	applier.Converge(ctx, []plan.Part{bucket.Part, plan.Tagging}, plan.Observing(aws, desired, bucket.Observe, func(desired bucket.Desired, observed *bucket.Observed) plan.Plan {
		if observed.Ours() {
			return bucket.Plan(desired, observed)
		}
		return d.recorder.afterRecord(bucket.Plan(desired, observed))
	}))
	switch {
	case !topology.Managed:
	case !applier.Report.Done(network.RoutesPart): // until then a subnet may still be on the main table
		applier.Report.Depend(bucket.EndpointPart, "the route tables")
		applier.PlanAhead(ctx, bucket.EndpointPart, "the route tables", plan.Observing(aws, desired, bucket.ObserveEndpoints, bucket.PlanEndpointAhead))
	default:
		applier.Converge(ctx, []plan.Part{bucket.EndpointPart, plan.Tagging}, plan.Observing(aws, desired, bucket.ObserveEndpoints, bucket.PlanEndpoint))
	}
}

// endpointTeardown leaves the endpoint while others run in the VPC, whose routes lead to it. The network's teardown names them.
func endpointTeardown(aws cloud.Reader, d Desired, vpcID string) plan.Planner {
	teardown := plan.Observing(aws, d.bucket(network.Topology{VPCID: vpcID}), bucket.ObserveEndpoints, bucket.PlanEndpointTeardown)
	return func(ctx context.Context) (plan.Plan, error) {
		p, err := teardown(ctx)
		if err != nil || p.Empty() {
			return p, err
		}
		contents, err := vpcusers.Read(ctx, aws, vpcID)
		if err != nil || len(contents.Users(d.Owner).That(vpcusers.Running)) > 0 {
			return plan.Plan{}, err
		}
		return p, nil
	}
}

func bucketTeardown(aws cloud.Reader, d Desired) plan.Planner {
	return plan.Observing(aws, d.bucket(network.Topology{}), bucket.ObserveForTeardown,
		func(_ bucket.Desired, all []*bucket.Observed) plan.Plan { return bucket.PlanTeardown(all) })
}
