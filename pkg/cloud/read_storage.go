package cloud

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	s3types "github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	secrettypes "github.com/aws/aws-sdk-go-v2/service/secretsmanager/types"
	"github.com/aws/aws-sdk-go-v2/service/ssm"
	ssmtypes "github.com/aws/aws-sdk-go-v2/service/ssm/types"

	"example.com/ballast/v3/internal/lists"
	"example.com/ballast/v3/pkg/naming"
)

// Stored describes a secret, parameter, bucket or object without its content.
type Stored struct {
	// Tags are, for an object, its metadata.
	Tags naming.Tags
	// Deleting marks a secret that is being deleted, and whose name is not free yet.
	Deleting bool
}

// Secret describes a secret, or returns nil if there is none.
func (r Reader) Secret(ctx context.Context, name string) (*Stored, error) {
	out, err := r.clients.Secrets.DescribeSecret(ctx, &secretsmanager.DescribeSecretInput{SecretId: &name})
	if err != nil {
		return nil, unlessNotFound(err)
	}
	tags := keyValues(out.Tags, func(tag secrettypes.Tag) (key, value *string) { return tag.Key, tag.Value })
	return &Stored{Tags: tags, Deleting: out.DeletedDate != nil}, nil
}

// Parameter describes a parameter, or returns nil if there is none.
func (r Reader) Parameter(ctx context.Context, name string) (*Stored, error) {
	out, err := r.clients.Parameters.ListTagsForResource(ctx, &ssm.ListTagsForResourceInput{
		ResourceType: ssmtypes.ResourceTypeForTaggingParameter, ResourceId: &name,
	})
	if err != nil {
		return nil, unlessNotFound(err)
	}
	return &Stored{Tags: keyValues(out.TagList, func(tag ssmtypes.Tag) (key, value *string) { return tag.Key, tag.Value })}, nil
}

// Object describes an object, or returns nil if it or its bucket is absent.
func (r Reader) Object(ctx context.Context, bucket, key string) (*Stored, error) {
	out, err := r.clients.S3.HeadObject(ctx, &s3.HeadObjectInput{Bucket: &bucket, Key: &key})
	if err != nil {
		return nil, unlessNotFound(err)
	}
	return &Stored{Tags: out.Metadata}, nil
}

// Bucket describes a bucket, or returns nil if there is none. If an account is given, another's is AccessDenied.
func (r Reader) Bucket(ctx context.Context, name string, account *string) (*Stored, error) {
	return cached(r, "bucket "+name+" of "+aws.ToString(account), forManyPeriods, func() (*Stored, error) {
		out, err := r.clients.S3.GetBucketTagging(ctx, &s3.GetBucketTaggingInput{Bucket: &name, ExpectedBucketOwner: account})
		if Code(err) == "NoSuchTagSet" {
			return &Stored{Tags: naming.Tags{}}, nil
		}
		if err != nil {
			return nil, unlessNotFound(err)
		}
		return &Stored{Tags: keyValues(out.TagSet, func(tag s3types.Tag) (key, value *string) { return tag.Key, tag.Value })}, nil
	})
}

// BucketNames lists the account's own buckets in a region whose names start with the prefix.
func (r Reader) BucketNames(ctx context.Context, region, prefix string) ([]string, error) {
	pages := s3.NewListBucketsPaginator(r.clients.S3, &s3.ListBucketsInput{BucketRegion: &region, Prefix: &prefix})
	return allPages(ctx, pages, func(page *s3.ListBucketsOutput) []string {
		return lists.Map(page.Buckets, func(b s3types.Bucket) string { return aws.ToString(b.Name) })
	})
}

// BucketPolicy returns a bucket's policy, or "" if it has none.
func (r Reader) BucketPolicy(ctx context.Context, name string) (string, error) {
	return cached(r, "policy of "+name, forManyPeriods, func() (string, error) {
		out, err := r.clients.S3.GetBucketPolicy(ctx, &s3.GetBucketPolicyInput{Bucket: &name})
		if Code(err) == "NoSuchBucketPolicy" {
			return "", nil
		}
		if err != nil {
			return "", err
		}
		return aws.ToString(out.Policy), nil
	})
}

// BucketIsEmpty reports that a bucket contains no version of any object.
func (r Reader) BucketIsEmpty(ctx context.Context, name string) (bool, error) {
	out, err := r.clients.S3.ListObjectVersions(ctx, &s3.ListObjectVersionsInput{Bucket: &name, MaxKeys: new(int32(1))})
	if err != nil {
		return false, err
	}
	return len(out.Versions)+len(out.DeleteMarkers) == 0 && !aws.ToBool(out.IsTruncated), nil
}

// ObjectVersion is one of the things that keep a bucket from being empty.
type ObjectVersion struct {
	Key, ID string
	// Current is true of the version that a read of the key returns.
	Current bool
}

// ObjectVersions lists the objects whose key starts with the prefix, their old versions and their delete markers.
func (r Reader) ObjectVersions(ctx context.Context, bucket, prefix string) ([]ObjectVersion, error) {
	return cached(r, "objects in "+bucket+"/"+prefix, forManyPeriods, func() ([]ObjectVersion, error) { return r.objectVersions(ctx, bucket, prefix) })
}

func (r Reader) objectVersions(ctx context.Context, bucket, prefix string) ([]ObjectVersion, error) {
	pages := s3.NewListObjectVersionsPaginator(r.clients.S3, &s3.ListObjectVersionsInput{Bucket: &bucket, Prefix: &prefix})
	return allPages(ctx, pages, func(page *s3.ListObjectVersionsOutput) (versions []ObjectVersion) {
		for _, v := range page.Versions {
			versions = append(versions, ObjectVersion{aws.ToString(v.Key), aws.ToString(v.VersionId), aws.ToBool(v.IsLatest)})
		}
		for _, v := range page.DeleteMarkers {
			versions = append(versions, ObjectVersion{aws.ToString(v.Key), aws.ToString(v.VersionId), false})
		}
		return versions
	})
}

// VPCEndpoints lists VPC endpoints.
func (r Reader) VPCEndpoints(ctx context.Context, where Where) ([]ec2types.VpcEndpoint, error) {
	return listing[ec2types.VpcEndpoint]{
		kind: "VPC endpoints",
		read: func(filters []ec2types.Filter, pageSize *int32) ([]ec2types.VpcEndpoint, error) {
			pages := ec2.NewDescribeVpcEndpointsPaginator(r.clients.EC2, &ec2.DescribeVpcEndpointsInput{Filters: filters, MaxResults: pageSize})
			return allPages(ctx, pages, func(page *ec2.DescribeVpcEndpointsOutput) []ec2types.VpcEndpoint { return page.VpcEndpoints })
		},
		properties: func(item ec2types.VpcEndpoint) ([]ec2types.Tag, []Where) { return inVPC(item.Tags, item.VpcId) },
	}.find(r, where)
}
