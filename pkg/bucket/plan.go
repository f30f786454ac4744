package bucket

import (
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	s3types "github.com/aws/aws-sdk-go-v2/service/s3/types"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/internal/lists"
	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/plan"
)

const kind = "bucket"

// Plan returns the changes that make the spec's bucket.
func Plan(d Desired, o *Observed) (p plan.Plan) {
	switch o.status {
	case unreachable:
		p.Block(Part, infrav1.ConflictReason, "bucket %s is in another account or region: choose another spec.s3Bucket.name", o.name)
	case foreign:
		other, _ := d.Owner.Other(o.tags)
		p.Block(Part, infrav1.ConflictReason, "bucket %s belongs to %s, which sets its policy and will delete it: choose another spec.s3Bucket.name", o.name, other)
	case userProvided:
		p.Note(Part, infrav1.NotOwnedReason, "bucket %s is not this cluster's, so it is used as it is: its policy has to let the instances read", o.name)
	case absent:
		input := &s3.CreateBucketInput{Bucket: &o.name}
		if d.Region != "us-east-1" { // S3 refuses this one as a location
			input.CreateBucketConfiguration = &s3types.CreateBucketConfiguration{LocationConstraint: s3types.BucketLocationConstraint(d.Region)}
		}
		p.Add(plan.Change{Part: Part, Action: plan.Create, Risk: plan.Harmless, Kind: kind, Name: o.name, Do: plan.S3(cloud.S3.CreateBucket, input)})
		p.Add(plan.Change{Part: Part, Action: plan.Update, Risk: plan.Harmless, Kind: kind, Name: o.name, Detail: "set the tags and the policy", Needs: "the bucket"})
	case blank:
		planTags(&p, Part, d, o)
		p.Add(plan.Change{Part: Part, Action: plan.Update, Risk: plan.Harmless, Kind: kind, Name: o.name, Detail: "set the policy", Needs: "the bucket's tags"})
	case ours:
		planTags(&p, plan.Tagging, d, o)
		if wanted := d.policy(o.account); !samePolicy(o.policy, wanted) {
			p.Add(plan.Change{
				Part: Part, Action: plan.Update, Risk: plan.Harmless, Kind: kind, Name: o.name, Detail: "set the policy",
				Do: plan.S3(cloud.S3.PutBucketPolicy, &s3.PutBucketPolicyInput{Bucket: &o.name, Policy: &wanted}),
			})
		}
	}
	return p
}

// planTags sends other people's tags back with ours, since S3 replaces the whole set.
func planTags(p *plan.Plan, part plan.Part, d Desired, o *Observed) {
	set, remove := o.tags.Diff(d.tags("node"), d.Tags.Applied)
	if len(set)+len(remove) == 0 {
		return
	}
	all := o.tags.With(set)
	for _, key := range remove {
		delete(all, key)
	}
	list := cloud.TagList(all, func(key, value *string) s3types.Tag { return s3types.Tag{Key: key, Value: value} })
	p.Add(plan.Change{
		Part: part, Action: plan.Update, Risk: plan.RiskOfTags(o.tags, set, remove), Kind: kind, Name: o.name, Detail: "change tags " + strings.Join(append(set.Keys(), remove...), ", "),
		Do: plan.S3(cloud.S3.PutBucketTagging, &s3.PutBucketTaggingInput{Bucket: &o.name, Tagging: &s3types.Tagging{TagSet: list}}),
	})
}

// PlanFormer reports buckets that have left the spec. They stay, since a booting machine may still read from one.
func PlanFormer(former []*Observed) (p plan.Plan) {
	if names := lists.Map(reportUnproven(&p, former), (*Observed).Name); len(names) > 0 {
		p.Note(plan.Leftovers, infrav1.LeftBehindReason, "bucket %s has left spec.s3Bucket: it is deleted with the cluster, unless you delete it sooner", plan.List(names))
	}
	return p
}

// reportUnproven names the buckets that may be the user's, and returns the others.
func reportUnproven(p *plan.Plan, buckets []*Observed) (ours []*Observed) {
	for _, o := range buckets {
		if o.status != unproven {
			ours = append(ours, o)
			continue
		}
		p.Note(plan.Leftovers, infrav1.LeftBehindReason,
			"bucket %s has left spec.s3Bucket and has no owner tag, so it is not deleted with the cluster: it is empty, so delete it unless you need it", o.name)
	}
	return ours
}

// PlanTeardown returns the changes that empty and delete our buckets.
func PlanTeardown(buckets []*Observed) (p plan.Plan) {
	for _, o := range reportUnproven(&p, buckets) {
		for _, version := range o.versions {
			p.Add(plan.Change{
				Part: Part, Action: plan.Delete, Risk: plan.Destroys, Kind: "S3 object", Name: "s3://" + o.name + "/" + version.Key, Detail: "version " + version.ID,
				Do: plan.S3(cloud.S3.DeleteObject, &s3.DeleteObjectInput{Bucket: &o.name, Key: &version.Key, VersionId: &version.ID}),
			})
		}
		p.Add(plan.Change{Part: Part, Action: plan.Delete, Risk: plan.Destroys, Kind: kind, Name: o.name, Do: plan.S3(cloud.S3.DeleteBucket, &s3.DeleteBucketInput{Bucket: &o.name})})
	}
	return p
}
