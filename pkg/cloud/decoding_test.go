package cloud

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"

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
	BeforeEach(func() {
		sent, cutShort, onRequest = make(chan struct{}, 10), false, func() {}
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
	AfterEach(func() { Expect(decoders).To(BeEmpty()) })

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
