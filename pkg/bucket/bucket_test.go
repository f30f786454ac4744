package bucket_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/pkg/bucket"
	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/naming"
	"example.com/ballast/v3/test/account"
	"example.com/ballast/v3/test/fakeaws"
)

func TestBucket(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Bucket")
}

var (
	ctx  = context.Background()
	name = new("data")
	aws  *account.Account
	user *s3.Client
	c    *account.Cluster
)

var _ = BeforeEach(func() {
	aws = account.New()
	user = cloud.NewS3(aws.Fake.UserConfig(fakeaws.DefaultRegion))
	c = aws.Cluster("default", "prod", infrav1.AWSClusterSpec{S3Bucket: &infrav1.S3Bucket{
		Name: *name, ControlPlaneIAMInstanceProfile: "cp", NodesIAMInstanceProfiles: []string{"b", "a", "b"},
	}})
})

func setTags(tags naming.Tags) {
	list := cloud.TagList(tags, func(key, value *string) types.Tag { return types.Tag{Key: key, Value: value} })
	account.Must(user.PutBucketTagging(ctx, &s3.PutBucketTaggingInput{Bucket: name, Tagging: &types.Tagging{TagSet: list}}))
}

func tags() naming.Tags {
	return account.Must(cloud.NewClients(aws.Fake.UserConfig(fakeaws.DefaultRegion), nil).Fresh().Bucket(ctx, *name, nil)).Tags
}

func policy() string {
	return *account.Must(user.GetBucketPolicy(ctx, &s3.GetBucketPolicyInput{Bucket: name})).Policy
}

func put(key string) {
	account.Must(user.PutObject(ctx, &s3.PutObjectInput{Bucket: name, Key: &key, Body: strings.NewReader("x")}))
}

func endpoints() []ec2types.VpcEndpoint {
	return account.Must(aws.EC2.DescribeVpcEndpoints(ctx, &ec2.DescribeVpcEndpointsInput{})).VpcEndpoints
}

var _ = Describe("The bucket", func() {
	It("is made, and is deleted with the cluster with every version in it", func() {
		Expect(account.Blockers(c.Settle())).To(BeEmpty())
		Expect(tags()).To(Equal(naming.Tags{c.Owner.Tag(): "owned", naming.NamespaceTag: "default", naming.RoleTag: "node"}))
		put("a")
		account.Must(user.PutBucketVersioning(ctx, &s3.PutBucketVersioningInput{
			Bucket: name, VersioningConfiguration: &types.VersioningConfiguration{Status: types.BucketVersioningStatusEnabled},
		}))
		put("a")
		put("b c")
		account.Must(user.DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: name, Key: new("a")}))
		aws.Fake.SetPageSize(2)
		c.Delete()
		Expect(aws.Fake.Inventory()).To(BeZero())
	})

	It("keeps an equal policy in other words, and replaces a different one", func() {
		c.Settle()
		equal := `{"Version":"2012-10-17","Statement":[
			{"Sid":"a","Effect":"Allow","Principal":{"AWS":"arn:aws:iam::123456789012:role/cp"},"Action":"s3:GetObject","Resource":"arn:aws:s3:::data/control-plane/*"},
			{"Effect":"Allow","Principal":{"AWS":["arn:aws:iam::123456789012:role/b","arn:aws:iam::123456789012:role/a"]},"Action":"s3:getobject",
			 "Resource":["arn:aws:s3:::data/machine-pool/*","arn:aws:s3:::data/node/*"]},
			{"Effect":"Deny","Principal":"*","Action":"s3:*","Resource":"arn:aws:s3:::data/*","Condition":{"Bool":{"aws:SecureTransport":false}}}]}`
		account.Must(user.PutBucketPolicy(ctx, &s3.PutBucketPolicyInput{Bucket: name, Policy: &equal}))
		c.Settle()
		Expect(policy()).To(Equal(equal))

		c.Spec.S3Bucket.PresignedURLDuration = &metav1.Duration{Duration: time.Hour}
		c.Settle()
		Expect(policy()).To(And(ContainSubstring("SecureTransport"), Not(ContainSubstring("role/"))))
	})

	It("is taken over from CAPA, and loses only tags that the spec had set", func() {
		account.Must(user.CreateBucket(ctx, &s3.CreateBucketInput{Bucket: name}))
		setTags(naming.Tags{c.Owner.Tag(): "owned", "theirs": "1"})
		c.Spec.AdditionalTags = infrav1.Tags{"team": "a"}
		c.Settle()
		Expect(tags()).To(And(HaveKey("team"), HaveKey(naming.NamespaceTag)))
		c.Spec.AdditionalTags = nil
		c.Settle()
		Expect(tags()).To(And(HaveKey("theirs"), Not(HaveKey("team"))))
	})

	DescribeTable("is never changed or deleted if it is someone else's", func(mark func()) {
		account.Must(user.CreateBucket(ctx, &s3.CreateBucketInput{Bucket: name}))
		mark()
		Expect(account.Blockers(c.Settle())).To(ContainSubstring("S3BucketCreated: NotOwned"))
		c.Delete()
		Expect(aws.Fake.Writes()).NotTo(ContainElement(HaveField("Service", "s3")))
	},
		Entry("with objects", func() { put("a") }),
		Entry("with tags", func() { setTags(naming.Tags{"team": "a"}) }),
		Entry("with a policy", func() {
			account.Must(user.PutBucketPolicy(ctx, &s3.PutBucketPolicyInput{Bucket: name, Policy: new("{}")}))
		}),
	)

	DescribeTable("is not used either if it is another cluster's", func(theirs naming.Tags, contested bool, whose string) {
		account.Must(user.CreateBucket(ctx, &s3.CreateBucketInput{Bucket: name}))
		setTags(theirs)
		c.Owner.Contested = contested
		Expect(account.Blockers(c.Settle())).To(ContainSubstring("S3BucketCreated: Conflict: bucket data belongs to " + whose + ","))
		c.Delete()
		Expect(aws.Fake.Writes()).NotTo(ContainElement(HaveField("Service", "s3")))
	},
		Entry("of another name", naming.Tags{naming.Prefix + "/cluster/test": "owned"}, false, "cluster test"),
		Entry("in another namespace", naming.Owner{Namespace: "other", Cluster: "prod"}.Tags("node", "", nil), false, "cluster other/prod"),
		Entry("that has the better claim", naming.Tags{naming.Prefix + "/cluster/prod": "owned"}, true, "cluster prod of another namespace"),
	)

	It("blocks neither the cluster nor its deletion if another account has the name", func() {
		otherAccount := aws.Fake.UserConfig(fakeaws.DefaultRegion)
		otherAccount.Credentials = fakeaws.Credentials("210987654321")
		account.Must(cloud.NewS3(otherAccount).CreateBucket(ctx, &s3.CreateBucketInput{Bucket: name}))
		Expect(account.Blockers(c.Settle())).To(ContainSubstring("S3BucketCreated: Conflict"))
		c.Delete()
		Expect(aws.Fake.Inventory()).To(Equal(fakeaws.Inventory{Buckets: 1}))
	})

	It("is not given up when a permission is missing", func() {
		c.Settle()
		aws.Fake.Inject(fakeaws.Fault{Action: "GetBucketTagging", Code: "AccessDenied"})
		Eventually(func() string {
			report, gone := c.TearDownOnce()
			Expect(gone).To(BeFalse())
			return account.Blockers(report)
		}).Should(ContainSubstring("S3BucketCreated: AccessDenied"))
		aws.Fake.ClearFaults()
		c.Delete()
		Expect(aws.Fake.Inventory()).To(BeZero())
	})

	It("is reported after a rename or removal, and still goes with the cluster", func() {
		c.Settle()
		c.Spec.S3Bucket.Name = "second"
		Expect(account.Blockers(c.Settle())).To(ContainSubstring("LeftBehind: bucket data "))
		c.Spec.S3Bucket = nil
		Expect(account.Blockers(c.Settle())).To(ContainSubstring("LeftBehind: bucket data, second "))
		c.Delete()
		Expect(aws.Fake.Inventory()).To(BeZero())
	})

	It("is named, and not deleted, if it leaves the spec before it is tagged", func() {
		aws.Fake.Inject(fakeaws.Fault{Action: "PutBucketTagging", Code: "AccessDenied"})
		Eventually(func() int {
			c.Reconcile()
			return aws.Fake.Inventory().Buckets
		}).Should(Equal(1))
		aws.Fake.ClearFaults()
		c.Spec.S3Bucket = nil
		const note = "LeftBehind: bucket data has left spec.s3Bucket and has no owner tag"
		Expect(account.Blockers(c.Settle())).To(And(ContainSubstring(note), Not(ContainSubstring("it is deleted with the cluster"))))
		Eventually(func() string {
			report, _ := c.TearDownOnce()
			return account.Blockers(report)
		}).Should(ContainSubstring(note))
		c.Delete()
		Expect(aws.Fake.Inventory()).To(Equal(fakeaws.Inventory{Buckets: 1}))
	})

	DescribeTable("is usable", func(status metav1.ConditionStatus, reason string, usable bool) {
		Expect(bucket.Usable([]metav1.Condition{{Type: string(bucket.Part), Status: status, Reason: reason}})).To(Equal(usable))
	},
		Entry("once made", metav1.ConditionTrue, infrav1.ReadyReason, true),
		Entry("if user-provided", metav1.ConditionFalse, infrav1.NotOwnedReason, true),
		Entry("not in another account", metav1.ConditionFalse, infrav1.ConflictReason, false),
	)
})

var _ = Describe("The endpoint", func() {
	It("serves every route table, and is single through lost replies and lagging reads", func() {
		aws.Fake.SetReadLag(10 * time.Second)
		aws.Fake.Inject(fakeaws.Fault{Action: "CreateVpcEndpoint", Applied: true, Times: 3})
		aws.Fake.Inject(fakeaws.Fault{Action: "CreateBucket", Applied: true, Times: 3})
		for range 12 {
			c.Reconcile()
			c.Restart()
			aws.Clock.Step(7 * time.Second)
		}
		Expect(account.Blockers(c.Settle())).To(BeEmpty())
		Expect(endpoints()).To(ConsistOf(HaveField("RouteTableIds", HaveLen(6))))
	})

	It("stays while another cluster runs in the VPC", func() {
		c.Settle()
		shared := account.VPC{ID: c.Spec.Network.VPC.ID}
		for _, subnet := range c.Found.Subnets {
			if subnet.Public {
				shared.Public = append(shared.Public, subnet.ID)
			} else {
				shared.Private = append(shared.Private, subnet.ID)
			}
		}
		guest := aws.Cluster("team", "guest", shared.Spec())
		guest.Settle()
		c.TearDownOnce()
		report, _ := c.TearDownOnce()
		Expect(account.Blockers(report)).To(ContainSubstring("used by cluster team/guest"))
		Expect(endpoints()).To(HaveLen(1))
		guest.Delete()
		c.Delete()
		Expect(aws.Fake.Inventory()).To(BeZero())
	})

	It("takes back a route table that it has lost", func() {
		c.Settle()
		own := endpoints()[0]
		account.Must(aws.EC2.ModifyVpcEndpoint(ctx, &ec2.ModifyVpcEndpointInput{VpcEndpointId: own.VpcEndpointId, RemoveRouteTableIds: own.RouteTableIds[:1]}))
		c.Settle()
		Expect(endpoints()).To(ConsistOf(HaveField("RouteTableIds", ConsistOf(own.RouteTableIds))))
	})

	It("is made again after someone deletes it", func() {
		c.Settle()
		account.Must(aws.EC2.DeleteVpcEndpoints(ctx, &ec2.DeleteVpcEndpointsInput{VpcEndpointIds: []string{*endpoints()[0].VpcEndpointId}}))
		c.Restart()
		c.Settle()
		Expect(endpoints()).To(HaveLen(1))
	})

	It("is deleted if it is CAPA's, with no bucket in the spec, while a foreign one is named", func() {
		c.Spec.S3Bucket = nil
		c.Settle()
		Expect(aws.Fake.Calls()).NotTo(ContainElement(Or(HaveField("Service", "s3"), HaveField("Action", "DescribeVpcEndpoints"))))
		for _, key := range []string{c.Owner.Tag(), "team"} {
			account.Must(aws.EC2.CreateVpcEndpoint(ctx, &ec2.CreateVpcEndpointInput{
				VpcId: &c.Spec.Network.VPC.ID, ServiceName: new("com.amazonaws.us-east-1.s3"),
				TagSpecifications: cloud.EC2TagsOnCreate(naming.Tags{key: "owned"}, ec2types.ResourceTypeVpcEndpoint),
			}))
		}
		Eventually(func() string {
			report, _ := c.TearDownOnce()
			return account.Blockers(report)
		}).Should(ContainSubstring("which this cluster did not make"))
		Expect(endpoints()).To(ConsistOf(HaveField("Tags", ConsistOf(HaveField("Key", HaveValue(Equal("team")))))))
	})
})
