package fakeaws

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"example.com/ballast/v3/test/fakeaws/internal/wire"
)

// s3API's exported methods are S3's calls. Policies are stored but not enforced: only the owner has access.
type s3API struct{ *request }

var s3Service = &service{
	name: "s3", signingName: "s3", protocol: wire.S3{},
	bind:    func(r *request) any { return s3API{r} },
	buckets: func(string, any) []bucket { return nil }, throttleCode: "SlowDown",
}

var bucketName = regexp.MustCompile(`^[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]$`)

type s3Bucket struct {
	tags      []types.Tag
	policy    string
	versioned bool
	// objects contains every version, by key and then oldest first.
	objects []*s3Object
}

// bucketHome finds a name's region and account, since all of them share the names.
func (s s3API) bucketHome(name string) *region {
	for _, r := range s.srv.regions {
		if r.s3Buckets[name] != nil {
			return r
		}
	}
	return nil
}

func (s s3API) bucket(name, expectedOwner *string) (*s3Bucket, error) {
	switch home := s.bucketHome(aws.ToString(name)); {
	case home == nil:
		return nil, fail("NoSuchBucket", "The specified bucket does not exist")
	case home.account != s.account, valueOr(expectedOwner, home.account) != home.account:
		return nil, fail("AccessDenied", "Access Denied")
	case home != s.region:
		return nil, fail("AuthorizationHeaderMalformed", "The region '%s' is wrong; expecting '%s'", s.name, home.name)
	}
	return s.s3Buckets[*name], nil
}

func (s s3API) CreateBucket(in *s3.CreateBucketInput) (*s3.CreateBucketOutput, error) {
	const oldest = "us-east-1" // It is never named, and forgives a repeat.
	name := aws.ToString(in.Bucket)
	location := string(valueOr(in.CreateBucketConfiguration, types.CreateBucketConfiguration{}).LocationConstraint)
	switch home := s.bucketHome(name); {
	case !bucketName.MatchString(name):
		return nil, fail("InvalidBucketName", "The specified bucket is not valid")
	case location == oldest, cmp.Or(location, oldest) != s.name:
		return nil, fail("IllegalLocationConstraintException", "The location constraint does not fit this region")
	case home == nil:
		s.s3Buckets[name] = &s3Bucket{}
	case home.account != s.account:
		return nil, fail("BucketAlreadyExists", "The requested bucket name is not available")
	case home != s.region || s.name != oldest:
		return nil, fail("BucketAlreadyOwnedByYou", "You already own this bucket")
	}
	s.created = append(s.created, name)
	return &s3.CreateBucketOutput{}, nil
}

func (s s3API) ListBuckets(in *s3.ListBucketsInput) (*s3.ListBucketsOutput, error) {
	out := &s3.ListBucketsOutput{}
	for _, r := range s.srv.regions {
		for _, name := range sortedKeys(r.s3Buckets) {
			if r.account == s.account && valueOr(in.BucketRegion, r.name) == r.name && strings.HasPrefix(name, aws.ToString(in.Prefix)) {
				out.Buckets = append(out.Buckets, types.Bucket{Name: &name, BucketRegion: &r.name, CreationDate: new(s.srv.now)})
			}
		}
	}
	return out, nil
}

func (s s3API) DeleteBucket(in *s3.DeleteBucketInput) (*s3.DeleteBucketOutput, error) {
	b, err := s.bucket(in.Bucket, in.ExpectedBucketOwner)
	if err != nil {
		return nil, err
	}
	if len(b.objects) > 0 {
		return nil, fail("BucketNotEmpty", "The bucket you tried to delete is not empty")
	}
	delete(s.s3Buckets, *in.Bucket)
	return &s3.DeleteBucketOutput{}, nil
}

func (s s3API) GetBucketTagging(in *s3.GetBucketTaggingInput) (*s3.GetBucketTaggingOutput, error) {
	b, err := s.bucket(in.Bucket, in.ExpectedBucketOwner)
	if err != nil {
		return nil, err
	}
	if len(b.tags) == 0 {
		return nil, fail("NoSuchTagSet", "The TagSet does not exist")
	}
	return &s3.GetBucketTaggingOutput{TagSet: b.tags}, nil
}

func (s s3API) PutBucketTagging(in *s3.PutBucketTaggingInput) (*s3.PutBucketTaggingOutput, error) {
	b, err := s.bucket(in.Bucket, in.ExpectedBucketOwner)
	if err != nil {
		return nil, err
	}
	if len(in.Tagging.TagSet) > 50 {
		return nil, fail("BadRequest", "Bucket tag count cannot be greater than 50")
	}
	b.tags = in.Tagging.TagSet
	return &s3.PutBucketTaggingOutput{}, nil
}

func (s s3API) GetBucketPolicy(in *s3.GetBucketPolicyInput) (*s3.GetBucketPolicyOutput, error) {
	b, err := s.bucket(in.Bucket, in.ExpectedBucketOwner)
	if err != nil {
		return nil, err
	}
	if b.policy == "" {
		return nil, fail("NoSuchBucketPolicy", "The bucket policy does not exist")
	}
	return &s3.GetBucketPolicyOutput{Policy: new(b.policy)}, nil
}

func (s s3API) PutBucketPolicy(in *s3.PutBucketPolicyInput) (*s3.PutBucketPolicyOutput, error) {
	b, err := s.bucket(in.Bucket, in.ExpectedBucketOwner)
	if err != nil {
		return nil, err
	}
	if len(*in.Policy) > 20<<10 || !json.Valid([]byte(*in.Policy)) {
		return nil, fail("MalformedPolicy", "A policy must be valid JSON of at most 20 KB")
	}
	b.policy = *in.Policy
	return &s3.PutBucketPolicyOutput{}, nil
}

func (s s3API) PutBucketVersioning(in *s3.PutBucketVersioningInput) (*s3.PutBucketVersioningOutput, error) {
	b, err := s.bucket(in.Bucket, in.ExpectedBucketOwner)
	if err != nil {
		return nil, err
	}
	b.versioned = in.VersioningConfiguration.Status == types.BucketVersioningStatusEnabled
	return &s3.PutBucketVersioningOutput{}, nil
}
