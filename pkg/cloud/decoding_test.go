package cloud

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("A long answer", func() {
	const count = 5000
	var (
		reader    Reader
		sent      chan struct{}
		cutShort  bool
		onRequest func()
	)
	listInstances := func(ctx context.Context) error {
		_, err := reader.Instances(WithUrgency(ctx, Background), wholeRegion)
		return err
	}
	BeforeEach(func() {
		sent, cutShort, onRequest = make(chan struct{}, cap(decoders)+10), false, func() {}
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			if onRequest(); cutShort {
				w.Header().Set("Content-Length", "9999999")
			}
			_, _ = io.WriteString(w, "<DescribeVpcsResponse><vpcSet>"+strings.Repeat("<item><vpcId>vpc-1</vpcId></item>", count)+"</vpcSet></DescribeVpcsResponse>")
			sent <- struct{}{}
		}))
		DeferCleanup(server.Close)
		config := aws.Config{Region: "us-east-1", BaseEndpoint: &server.URL, Credentials: credentials.NewStaticCredentialsProvider("dummy", "dummy", ""), RetryMaxAttempts: 1}
		reader = NewClients(Metered(config, (&Budgets{Rates: AWSRates(), Share: 1}).For("a", config.Region)), nil).Fresh()
	})
	AfterEach(func() { Eventually(decoders).Should(BeEmpty()) })

	It("waits for a core in a periodic check, and not in a full reconcile", func(ctx context.Context) {
		for range cap(decoders) {
			decoders <- struct{}{}
		}
		decoded := make(chan int, 1)
		go func() {
			vpcs, _ := reader.VPCs(WithUrgency(ctx, Background), InVPC("vpc-1"))
			decoded <- len(vpcs)
		}()
		<-sent
		Expect(reader.VPCs(ctx, InVPC("vpc-1"))).To(HaveLen(count))
		Consistently(decoded).ShouldNot(Receive())
		for range cap(decoders) {
			<-decoders
		}
		Expect(<-decoded).To(Equal(count))
	})

	It("is not asked for until a core is free, if it lists all instances", func(ctx context.Context) {
		for range cap(decoders) {
			decoders <- struct{}{}
		}
		listed := make(chan error, 1)
		go func() { listed <- listInstances(ctx) }()
		Consistently(sent).ShouldNot(Receive())
		for range cap(decoders) {
			<-decoders
		}
		Expect(<-listed).To(Succeed())
	})

	It("keeps no core from others while it fails to come", func(ctx context.Context) {
		count := cap(decoders) + 1
		asked, answer, listed := make(chan struct{}, count), make(chan struct{}), make(chan error, count)
		onRequest = func() {
			asked <- struct{}{}
			<-answer
		}
		for range count {
			go func() { listed <- listInstances(ctx) }()
		}
		Eventually(asked, time.Minute).Should(HaveLen(count))
		close(answer)
		for range count {
			Expect(<-listed).To(Succeed())
		}
	})

	It("is read to its end for a periodic check whose time runs out meanwhile", func(ctx context.Context) {
		ctx, onRequest = context.WithCancel(WithUrgency(ctx, Background))
		Expect(reader.VPCs(ctx, InVPC("vpc-1"))).To(HaveLen(count))
		Expect(reader.VPCs(ctx, InVPC("vpc-1"))).Error().To(MatchError(context.Canceled))
	})

	It("is an error if it breaks off", func(ctx context.Context) {
		cutShort = true
		Expect(reader.VPCs(WithUrgency(ctx, Background), InVPC("vpc-1"))).Error().To(MatchError(io.ErrUnexpectedEOF))
	})
})
