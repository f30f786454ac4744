package bucket

import (
	"context"
	"errors"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"

	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/naming"
)

// status says whether a bucket exists, and whose it is.
type status int

const (
	absent status = iota
	// unreachable is in another account or region.
	unreachable
	// userProvided is in this account, and is the user's.
	userProvided
	// foreign is another cluster's.
	foreign
	// blank has no tag, policy or object. S3 makes buckets so, and a crash can come before the tags.
	blank
	// unproven is blank and has left the spec, so nothing shows whether this cluster made it.
	unproven
	ours
)

// Observed is the state of one bucket.
type Observed struct {
	name   string
	status status
	tags   naming.Tags
	policy string
	// account is the one that has the instances' roles.
	account string
	// versions are read for a teardown only.
	versions []cloud.ObjectVersion
}

// Name is the bucket's.
func (o *Observed) Name() string { return o.name }

// Ours reports whether the bucket exists and has the cluster's tags.
func (o *Observed) Ours() bool { return o.status == ours }

// Observe reads the spec's bucket.
func Observe(ctx context.Context, reader cloud.Reader, d Desired) (*Observed, error) {
	account, err := findAccount(ctx, reader, d)
	if err != nil {
		return nil, err
	}
	o, err := d.read(ctx, reader, d.Spec.Name, &account)
	if err != nil {
		return nil, err
	}
	if o.account = account; o.status == ours {
		o.policy, err = reader.BucketPolicy(ctx, o.name)
	}
	return o, err
}

// ObserveFormer reads the buckets that have left the spec.
func ObserveFormer(ctx context.Context, reader cloud.Reader, d Desired) ([]*Observed, error) {
	var all []*Observed
	for _, name := range d.Former {
		o, err := d.read(ctx, reader, name, nil)
		if err != nil {
			return nil, err
		}
		// The spec no longer names this bucket, so only our own tags count.
		if o.status == blank {
			o.status = unproven
		}
		if o.status == unproven || d.Owner.Claim(o.tags) == naming.Ours {
			all = append(all, o)
		}
	}
	return all, nil
}

// ObserveForTeardown reads every bucket of ours, with all that is in it.
func ObserveForTeardown(ctx context.Context, reader cloud.Reader, d Desired) ([]*Observed, error) {
	all, err := ObserveFormer(ctx, reader, d)
	if err != nil {
		return nil, err
	}
	if d.Spec != nil {
		o, err := d.read(ctx, reader, d.Spec.Name, nil)
		if err != nil {
			return nil, err
		}
		if o.status == ours || o.status == blank {
			all = append(all, o)
		}
	}
	for _, o := range all {
		if o.status != ours {
			continue
		}
		if o.versions, err = reader.ObjectVersions(ctx, o.name, ""); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func (d Desired) read(ctx context.Context, reader cloud.Reader, name string, account *string) (*Observed, error) {
	found, err := reader.Bucket(ctx, name, account)
	switch {
	case cloud.WasRefused(err) || cloud.Code(err) == "PermanentRedirect":
		// S3 refuses another account's bucket as it does a missing permission. The account's own list tells them apart.
		if own, listErr := reader.BucketNames(ctx, d.Region, name); listErr == nil && !slices.Contains(own, name) {
			return &Observed{name: name, status: unreachable}, nil
		}
		return nil, err
	case err != nil:
		return nil, err
	case found == nil:
		return &Observed{name: name}, nil
	case d.Owner.Owns(found.Tags):
		return &Observed{name: name, status: ours, tags: found.Tags}, nil
	case len(found.Tags) > 0:
		o := &Observed{name: name, status: userProvided, tags: found.Tags}
		if _, owned := naming.OwnerOf(found.Tags); owned {
			o.status = foreign
		}
		return o, nil
	}
	policy, err := reader.BucketPolicy(ctx, name)
	if err != nil {
		return nil, err
	}
	empty, err := reader.BucketIsEmpty(ctx, name)
	if err != nil {
		return nil, err
	}
	if policy == "" && empty {
		return &Observed{name: name, status: blank}, nil
	}
	return &Observed{name: name, status: userProvided}, nil
}

// findAccount takes the VPC's owner. A user-provided VPC may be shared from another account, so there the owner of the
// cluster's security groups comes first.
func findAccount(ctx context.Context, reader cloud.Reader, d Desired) (string, error) {
	if !d.Network.Managed {
		groups, err := reader.SecurityGroups(ctx, cloud.TaggedFor(d.Owner))
		if err != nil {
			return "", err
		}
		if len(groups) > 0 {
			return aws.ToString(groups[0].OwnerId), nil
		}
	}
	vpcs, err := reader.VPCs(ctx, cloud.InVPC(d.Network.VPCID))
	if err != nil {
		return "", err
	}
	if len(vpcs) == 0 {
		return "", errors.New("AWS does not show the VPC, whose owner gives the account's id")
	}
	return aws.ToString(vpcs[0].OwnerId), nil
}
