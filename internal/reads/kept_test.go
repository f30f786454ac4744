package reads_test

import (
	"context"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	elbv2types "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	clocktesting "k8s.io/utils/clock/testing"

	"example.com/ballast/v3/internal/lists"
	"example.com/ballast/v3/internal/reads"
	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/plan"
	"example.com/ballast/v3/test/fakeaws"
)

func TestReads(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Reads")
}

var _ = Describe("Kept reads", func() {
	var (
		clock   *clocktesting.FakeClock
		server  *fakeaws.Server
		clients *cloud.Clients
		ctx     context.Context
		vpc     string
	)
	BeforeEach(func() {
		clock = clocktesting.NewFakeClock(time.Now())
		var err error
		server, err = fakeaws.Start(fakeaws.Options{Clock: clock, Delays: fakeaws.Delays{LoadBalancer: time.Minute}})
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(server.Close)
		clients, ctx = cloud.NewClients(server.Config(fakeaws.DefaultRegion), cloud.Endpoints{}), reads.With(context.Background(), &reads.Kept{})
		created, err := clients.EC2.CreateVpc(ctx, &ec2.CreateVpcInput{CidrBlock: new("10.0.0.0/16")})
		Expect(err).NotTo(HaveOccurred())
		vpc = *created.Vpc.VpcId
	})
	callsOf := func(do func()) []string {
		server.ResetCalls()
		do()
		return lists.Map(server.Calls(), func(call fakeaws.Call) string { return call.Action })
	}
	read := func() {
		Expect(clients.Fresh().Subnets(ctx, cloud.InVPC(vpc))).Error().To(Succeed())
		Expect(clients.Fresh().RouteTables(ctx, cloud.InVPC(vpc))).Error().To(Succeed())
	}
	createSubnet := func(cidr string) (*ec2.CreateSubnetOutput, error) {
		return clients.EC2.CreateSubnet(ctx, &ec2.CreateSubnetInput{VpcId: &vpc, CidrBlock: &cidr, AvailabilityZone: new("us-east-1a")})
	}
	// converge has a change in each plan, and returns the calls before that is made.
	converge := func(action plan.Action, observe func()) (before []string) {
		applier := plan.Applier{Clients: clients, Ledger: plan.NewLedger(clock, 0), Report: &plan.Report{}, Applied: func(plan.Change) {}}
		server.ResetCalls()
		applier.Converge(ctx, nil, func(context.Context) (p plan.Plan, _ error) {
			observe()
			p.Add(plan.Change{Action: action, Do: func(context.Context, plan.AWS) error {
				before = lists.Map(server.Calls(), func(call fakeaws.Call) string { return call.Action })
				return nil
			}})
			return p, nil
		})
		Expect(applier.Report.Has(plan.Waiting)).To(BeTrue(), "the change was not made")
		return before
	}

	DescribeTable("are made again", func(between func(), again ...string) {
		read()
		between()
		Expect(callsOf(read)).To(HaveExactElements(again))
	},
		Entry("never without a write", func() {}),
		Entry("if a write changes them", func() { Expect(createSubnet("10.0.0.0/24")).Error().To(Succeed()) }, "DescribeSubnets"),
		Entry("after a write that fails", func() { Expect(createSubnet("10.1.0.0/24")).Error().To(HaveOccurred()) }, "DescribeSubnets", "DescribeRouteTables"),
		Entry("after any other write", func() {
			Expect(clients.EC2.DeleteVpc(ctx, &ec2.DeleteVpcInput{VpcId: &vpc})).Error().To(Succeed())
		}, "DescribeSubnets", "DescribeRouteTables"),
		Entry("for another question", func() { vpc = "vpc-0123" }, "DescribeSubnets", "DescribeRouteTables"),
		Entry("in the next reconcile", func() { ctx = reads.With(ctx, reads.Of(ctx).WhileWaiting()) }, "DescribeSubnets", "DescribeRouteTables"),
	)

	It("do not include one that failed", func() {
		server.Inject(fakeaws.Fault{Action: "DescribeSubnets", Code: "UnauthorizedOperation"})
		Expect(clients.Fresh().Subnets(ctx, cloud.InVPC(vpc))).Error().To(HaveOccurred())
		server.ClearFaults()
		Expect(callsOf(read)).To(ContainElement("DescribeSubnets"))
	})

	It("may lead to a create, but not to a deletion", func() {
		read()
		Expect(converge(plan.Create, read)).To(BeEmpty())
		Expect(converge(plan.Delete, read)).To(HaveLen(2))
	})

	Context("of a load balancer that is provisioning", func() {
		readBalancer := func() {
			found, err := clients.Fresh().LoadBalancer(ctx, "api")
			Expect(err).NotTo(HaveOccurred())
			Expect(clients.Fresh().Listeners(ctx, *found.LoadBalancerArn)).Error().To(Succeed())
		}
		BeforeEach(func() {
			subnet, err := createSubnet("10.0.0.0/24")
			Expect(err).NotTo(HaveOccurred())
			Expect(clients.ELBv2.CreateLoadBalancer(ctx, &elbv2.CreateLoadBalancerInput{
				Name: new("api"), Type: elbv2types.LoadBalancerTypeEnumNetwork, Scheme: elbv2types.LoadBalancerSchemeEnumInternal, Subnets: []string{*subnet.Subnet.SubnetId},
			})).Error().To(Succeed())
			readBalancer()
			ctx = reads.With(ctx, reads.Of(ctx).WhileWaiting())
		})

		It("serve the next reconcile", func() {
			Expect(callsOf(readBalancer)).To(HaveExactElements("DescribeLoadBalancers"))
		})

		It("lead to no write there", func() {
			Expect(converge(plan.Create, readBalancer)).To(HaveExactElements("DescribeLoadBalancers", "DescribeListeners"))
		})

		It("end when it is active", func() {
			clock.Step(time.Minute)
			Expect(callsOf(readBalancer)).To(ContainElement("DescribeListeners"))
			ctx = reads.With(ctx, reads.Of(ctx).WhileWaiting())
			Expect(callsOf(readBalancer)).To(ContainElement("DescribeListeners"))
		})
	})
})
