package orphans

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/service/s3"

	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/naming"
	"example.com/ballast/v3/pkg/plan"
)

// readBuckets lists the buckets with an owner tag. A policy covers those with one prefix, or none, so denials are usual.
func (f *Finder) readBuckets(ctx context.Context, place Place) (buckets []resource, err error) {
	reader := f.clients[place][0].Fresh()
	names, err := reader.BucketNames(ctx, place.Region, "")
	if isDenied(err) {
		f.skip("the buckets of %s: s3:ListAllMyBuckets is denied. If clusters there have buckets, grant what `ballast iam missing` lists", place)
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		bucket, err := reader.Bucket(ctx, name, &place.Account)
		if err != nil && !isDenied(err) {
			return nil, err
		}
		if bucket == nil {
			continue
		}
		if _, tagged := naming.OwnerOf(bucket.Tags); !tagged {
			continue
		}
		empty, err := reader.BucketIsEmpty(ctx, name)
		if err != nil && !isDenied(err) && !cloud.IsNotFound(err) {
			return nil, err
		}
		buckets = append(buckets, resource{
			kind: "bucket", id: name, name: name, tags: bucket.Tags, kept: plan.Unless(empty, "it may contain objects: empty it first"),
			remove: plan.S3(cloud.S3.DeleteBucket, &s3.DeleteBucketInput{Bucket: &name, ExpectedBucketOwner: &place.Account}),
		})
	}
	return buckets, nil
}
