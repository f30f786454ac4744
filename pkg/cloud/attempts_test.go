package cloud_test

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/test/fakeaws"
)

var _ = Describe("A write that the SDK tries again", func() {
	var (
		fake      *fakeaws.Server
		lost      = fakeaws.Fault{Applied: true, Times: 1}
		throttled = fakeaws.Fault{Code: "RequestLimitExceeded", Status: 400}
	)
	BeforeEach(func() {
		var err error
		fake, err = fakeaws.Start(fakeaws.Options{})
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(fake.Close)
	})
	create := func(ctx context.Context, config aws.Config, faults ...fakeaws.Fault) error {
		for _, fault := range faults {
			fake.Inject(fault)
		}
		_, err := cloud.NewClients(config, nil).EC2.CreateInternetGateway(ctx, &ec2.CreateInternetGatewayInput{})
		return err
	}

	DescribeTable("was refused only if every attempt was", func(ctx context.Context, refused bool, faults ...fakeaws.Fault) {
		for _, config := range []aws.Config{fake.Config(fakeaws.DefaultRegion), fake.InProcessConfig(fakeaws.DefaultRegion)} {
			fake.ClearFaults()
			err := create(ctx, config, faults...)
			Expect(cloud.Code(err)).To(Equal(faults[len(faults)-1].Code))
			Expect(cloud.WasRefused(err)).To(Equal(refused))
		}
	},
		Entry("throttled each time", true, throttled),
		Entry("throttled after a lost reply", false, lost, throttled),
		Entry("over the quota after a lost reply", false, lost, fakeaws.Fault{Code: "InternetGatewayLimitExceeded", Status: 400}),
	)

	It("may have taken effect if it is postponed after a lost reply", func(ctx context.Context) {
		budgets := &cloud.Budgets{Rates: cloud.Rates{"ec2-write": {Burst: 1, PerSecond: 0.001}}, Share: 1}
		err := create(ctx, cloud.Metered(fake.Config(fakeaws.DefaultRegion), budgets.For("a", fakeaws.DefaultRegion)), lost)
		_, postponed := cloud.PostponedUntil(err)
		Expect(postponed).To(BeTrue())
		Expect(cloud.WasRefused(err)).To(BeFalse())
	})
})
