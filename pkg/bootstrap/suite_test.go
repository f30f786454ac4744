package bootstrap_test

import (
	"context"
	"testing"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/pkg/bootstrap"
	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/test/account"
	"example.com/ballast/v3/test/fakeaws"
	"example.com/ballast/v3/test/userdata"
)

func TestBootstrap(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Bootstrap")
}

type spec = infrav1.AWSMachineSpec

var (
	ctx  = context.Background()
	aws  *account.Account
	user sdk.Config

	inSSM    = spec{CloudInit: infrav1.CloudInit{SecureSecretsBackend: infrav1.SecretBackendSSMParameterStore}}
	insecure = spec{CloudInit: infrav1.CloudInit{InsecureSkipSecretsManager: true}}
	ignition = bootstrap.Data{Format: "ignition", Value: []byte(`{"ignition":{"version":"2.3.0"},"passwd":{}}`)}
)

var _ = BeforeEach(func() {
	aws = account.New()
	user = aws.Fake.UserConfig(fakeaws.DefaultRegion)
})

func withBucket(m *account.MachineData) *account.MachineData {
	account.Must(cloud.NewS3(user).CreateBucket(ctx, &s3.CreateBucketInput{Bucket: new("data")}))
	m.Bucket = &infrav1.S3Bucket{Name: "data"}
	return m
}

// store asserts that one reconcile stores the data, and that the next writes nothing.
func store(m *account.MachineData) {
	GinkgoHelper()
	Expect(account.Blockers(m.Store())).To(BeEmpty())
	written := len(aws.Written())
	Expect(account.Blockers(m.Store())).To(BeEmpty())
	Expect(aws.Written()).To(HaveLen(written))
}

func expectToBoot(m *account.MachineData) {
	GinkgoHelper()
	Expect(userdata.Resolve(ctx, aws.Fake.Config(fakeaws.DefaultRegion), m.UserData())).To(Equal(m.Data.Value))
}
