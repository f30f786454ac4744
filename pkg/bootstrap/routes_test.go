package bootstrap_test

import (
	"bytes"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/pkg/bootstrap"
	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/plan"
	"example.com/ballast/v3/test/account"
	"example.com/ballast/v3/test/fakeaws"
)

var unencrypted = spec{Ignition: &infrav1.Ignition{StorageType: infrav1.IgnitionStorageUnencryptedUserData}, UncompressedUserData: new(false)}

var _ = DescribeTable("Plain user data needs no AWS call", func(route spec, data bootstrap.Data, asIs bool) {
	m := aws.MachineData("a", route, data)
	store(m)
	Expect(bytes.Equal(m.UserData(), data.Value)).To(Equal(asIs))
	expectToBoot(m)
	Expect(account.Blockers(m.Remove())).To(BeEmpty())
	Expect(aws.Fake.Calls()).To(BeEmpty())
	Expect(m.Spec.CloudInit.SecretPrefix).To(BeEmpty())
},
	Entry("at the limit, in any format", insecure, bootstrap.Data{Format: "toml", Value: make([]byte, 16384)}, true),
	Entry("compressed on request", spec{CloudInit: insecure.CloudInit, UncompressedUserData: new(false)}, account.CloudConfig(1, 14000), false),
	Entry("never compressed for Ignition", unencrypted, ignition, true),
)

var _ = DescribeTable("Data that cannot be delivered", func(route spec, data bootstrap.Data, reason, message string) {
	m := aws.MachineData("a", route, data)
	if route.Ignition != nil {
		m.Bucket = &infrav1.S3Bucket{Name: "data"}
	}
	_, blocker := bootstrap.Desire(m.Machine, data, "seed")
	Expect(blocker).To(And(HaveField("Severity", plan.Blocked), HaveField("Reason", reason), HaveField("Message", MatchRegexp(message))))
},
	Entry("too large for user data", insecure, bootstrap.Data{Value: make([]byte, 16385)}, infrav1.BootstrapDataTooLargeReason, "16385.*16384"),
	Entry("too large for Ignition's", unencrypted, bootstrap.Data{Value: make([]byte, 16385)}, infrav1.BootstrapDataTooLargeReason, "16385.*16384"),
	Entry("too large for SSM", inSSM, account.CloudConfig(1, 300001), infrav1.BootstrapDataTooLargeReason, `\d+ bytes.*300000`),
	Entry("too many authorities", spec{Ignition: &infrav1.Ignition{TLS: &infrav1.IgnitionTLS{CertificateAuthorities: []string{strings.Repeat("a", 17000)}}}},
		ignition, infrav1.BootstrapDataTooLargeReason, "spec.ignition.tls"),
	Entry("empty", spec{}, bootstrap.Data{}, infrav1.InvalidBootstrapDataReason, "empty"),
	Entry("in an unknown format", spec{}, bootstrap.Data{Format: "toml", Value: []byte("a")}, infrav1.InvalidBootstrapDataReason, "toml"),
	Entry("Ignition without a bucket", spec{}, ignition, infrav1.InvalidSpecReason, "spec.s3Bucket"),
	Entry("cloud-config for Ignition", spec{Ignition: &infrav1.Ignition{}}, account.CloudConfig(1, 1), infrav1.InvalidSpecReason, "spec.ignition"),
	Entry("a proxy before Ignition 3.1", spec{Ignition: &infrav1.Ignition{Proxy: &infrav1.IgnitionProxy{}}}, ignition, infrav1.InvalidSpecReason, "3.1"),
	Entry("a prefix that is no name", spec{CloudInit: infrav1.CloudInit{SecretPrefix: "a b"}}, account.CloudConfig(1, 1), infrav1.InvalidSpecReason, "secretPrefix"),
)

var _ = Describe("Ignition data in the bucket", func() {
	var m *account.MachineData
	BeforeEach(func() { m = withBucket(aws.MachineData("a", spec{}, ignition)) })

	It("is appended by a version 2 stub, follows the Secret, and is removed", func() {
		store(m)
		Expect(m.UserData()).To(MatchJSON(`{"ignition":{"version":"2.3.0","config":{"append":[{"source":"s3://data/node/a"}]}}}`))
		m.Data.Value = []byte(`{"storage":{}}`)
		store(m)
		expectToBoot(m)
		Expect(account.Blockers(m.Remove())).To(BeEmpty())
		Expect(aws.Fake.Inventory().Objects).To(BeZero())
		Expect(account.Blockers(m.Remove())).To(BeEmpty())
	})

	It("is merged by a version 3 stub with the proxy and authorities", func() {
		m.ControlPlane, m.Spec.Ignition = true, &infrav1.Ignition{
			Version: "3.4", TLS: &infrav1.IgnitionTLS{CertificateAuthorities: []string{"data:,a", "data:,a"}},
			Proxy: &infrav1.IgnitionProxy{HTTPSProxy: "http://proxy.example", NoProxy: []string{".example"}},
		}
		store(m)
		Expect(m.UserData()).To(MatchJSON(`{"ignition":{"version":"3.4.0","config":{"merge":[{"source":"s3://data/control-plane/a"}]},
			"proxy":{"httpsProxy":"http://proxy.example","noProxy":[".example"]},
			"security":{"tls":{"certificateAuthorities":[{"source":"data:,a"}]}}}}`))
		expectToBoot(m)
	})

	It("is fetched through a presigned URL", func() {
		m.Bucket.PresignedURLDuration = &metav1.Duration{Duration: time.Hour}
		store(m)
		Expect(string(m.UserData())).To(ContainSubstring("X-Amz-Expires=3600"))
		expectToBoot(m)
	})

	It("is safe from a machine of the same name in another cluster", func() {
		store(m)
		other := withBucket(aws.MachineData("a", spec{}, bootstrap.Data{Format: "ignition", Value: []byte("{}")}))
		other.Owner.Namespace = "other"
		Expect(account.Blockers(other.Store())).To(ContainSubstring(infrav1.ConflictReason))
		Expect(account.Blockers(other.Remove())).To(BeEmpty())
		expectToBoot(m)
	})

	It("is removed if CAPA stored it, and counts as removed without the bucket", func() {
		account.Must(cloud.NewS3(user).PutObject(ctx, &s3.PutObjectInput{Bucket: new("data"), Key: new("node/a"), Body: strings.NewReader("{}")}))
		Expect(account.Blockers(m.Remove())).To(BeEmpty())
		account.Must(cloud.NewS3(user).DeleteBucket(ctx, &s3.DeleteBucketInput{Bucket: new("data")}))
		Expect(account.Blockers(m.Remove())).To(BeEmpty())
	})

	DescribeTable("may stay after a refusal only with bestEffortDeleteObjects", func(action string) {
		store(m)
		aws.Fake.Inject(fakeaws.Fault{Action: action, Code: "AccessDenied"})
		Expect(m.Remove().Done(bootstrap.RemovalPart)).To(BeFalse())
		m.Bucket.BestEffortDeleteObjects = true
		report := m.Remove()
		Expect(report.Done(bootstrap.RemovalPart)).To(BeTrue())
		Expect(account.Blockers(report)).To(ContainSubstring(infrav1.LeftBehindReason))
	}, Entry("of the read", "HeadObject"), Entry("of the deletion", "DeleteObject"))
})
