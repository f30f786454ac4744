package controllers_test

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/test/account"
	"example.com/ballast/v3/test/fakeaws"
	"example.com/ballast/v3/test/world"
)

// natWatch is a running cluster with an allow-list, whose ways out are inspected after every write to AWS.
type natWatch struct {
	*world.World
	awsCluster *infrav1.AWSCluster
	private    []string
	group      string
	perZone    fakeaws.Inventory
	inspected  int
	faults     []string
}

func watchNATs(delays fakeaws.Delays) *natWatch {
	w := &natWatch{World: world.New()}
	_, w.awsCluster = w.AddCluster("default", "demo", infrav1.AWSClusterSpec{ControlPlaneLoadBalancer: &infrav1.LoadBalancerSpec{
		IngressRules: []infrav1.IngressRule{{Description: "office", Protocol: "tcp", FromPort: 6443, ToPort: 6443, CIDRBlocks: []string{"192.0.2.0/24"}}},
	}})
	w.Settle()
	w.Refresh(w.awsCluster)
	status := w.awsCluster.Status.NetworkStatus
	for _, s := range status.Subnets {
		if !s.IsPublic {
			w.private = append(w.private, s.ResourceID)
		}
	}
	Expect(w.private).To(HaveLen(3))
	w.group, w.perZone = status.SecurityGroups[infrav1.SecurityGroupAPIServerLB].ID, w.AWS.Inventory()
	w.AWS.SetDelays(delays)
	w.AWS.OnCall(func(call fakeaws.Call) {
		if call.Write {
			w.inspected++
			_, faults := w.inspect()
			for _, fault := range faults {
				w.faults = append(w.faults, "after "+call.Action+": "+fault)
			}
		}
	})
	return w
}

// inspect returns the gateways that the private subnets use, and what keeps any of them from the endpoint.
func (w *natWatch) inspect() (used, faults []string) {
	ctx := context.Background()
	var admitted []string
	for _, g := range account.Must(w.EC2.DescribeSecurityGroups(ctx, nil)).SecurityGroups {
		for _, permission := range g.IpPermissions {
			for _, r := range permission.IpRanges {
				if *g.GroupId == w.group {
					admitted = append(admitted, *r.CidrIp)
				}
			}
		}
	}
	if slices.Contains(admitted, "0.0.0.0/0") {
		faults = append(faults, "everyone is admitted")
	}
	nats := account.Must(w.EC2.DescribeNatGateways(ctx, nil)).NatGateways
	tables := account.Must(w.EC2.DescribeRouteTables(ctx, nil)).RouteTables
	for _, subnet := range w.private {
		exit := natExit(tables, subnet)
		i := slices.IndexFunc(nats, func(n ec2types.NatGateway) bool {
			return *n.NatGatewayId == exit && n.State == ec2types.NatGatewayStateAvailable
		})
		if i < 0 {
			faults = append(faults, subnet+" has no route to an available gateway")
		} else if ip := *nats[i].NatGatewayAddresses[0].PublicIp; !slices.Contains(admitted, ip+"/32") {
			faults = append(faults, subnet+" goes out from "+ip+", which is not admitted")
		}
		used = append(used, exit)
	}
	return slices.Compact(slices.Sorted(slices.Values(used))), faults
}

func natExit(tables []ec2types.RouteTable, subnet string) string {
	for _, table := range tables {
		if slices.ContainsFunc(table.Associations, func(a ec2types.RouteTableAssociation) bool { return aws.ToString(a.SubnetId) == subnet }) {
			for _, r := range table.Routes {
				if aws.ToString(r.DestinationCidrBlock) == "0.0.0.0/0" {
					return aws.ToString(r.NatGatewayId)
				}
			}
		}
	}
	return ""
}

func (w *natWatch) ask(mode infrav1.NATGatewayMode) {
	w.Edit(w.awsCluster, func() { w.awsCluster.Spec.Network.VPC.NATGateways = mode })
}

// expectGateways settles, and asserts that nothing went wrong on the way, is left over, or is written again.
func (w *natWatch) expectGateways(n int) {
	GinkgoHelper()
	w.Settle()
	used, faults := w.inspect()
	Expect(append(w.faults, faults...)).To(BeEmpty())
	Expect(used).To(HaveLen(n))
	Expect(w.AWS.Inventory()).To(And(HaveField("NATGateways", n), HaveField("Addresses", n)))
	for _, condition := range []string{"Ready", infrav1.LeftoversRemovedCondition} {
		Expect(w.Condition(w.awsCluster, condition)).To(HavePrefix("True"))
	}
	Expect(w.awsCluster.Status.NetworkStatus.NATGatewaysIPs).To(HaveLen(n))
	writes := len(w.AWS.Writes())
	w.ReconcileAll()
	Expect(w.AWS.Writes()).To(HaveLen(writes))
}

var _ = Describe("Going from a NAT gateway in each zone to one, and back", func() {
	slow := fakeaws.Delays{NATCreate: 40 * time.Second, NATDelete: 20 * time.Second}

	// The fault moves on by one call in each round, until it is past the end of both edits.
	DescribeTable("never cuts a subnet off", func(fault fakeaws.Fault, delays fakeaws.Delays, crash bool) {
		w := watchNATs(delays)
		for hits := 1; hits > 0; fault.Skip++ {
			By(fmt.Sprintf("failing call %d", fault.Skip))
			hits = 0
			for _, step := range []struct {
				mode     infrav1.NATGatewayMode
				gateways int
			}{{infrav1.NATGatewaysSingle, 1}, {infrav1.NATGatewaysPerZone, 3}} {
				injected := w.AWS.Inject(fault)
				w.ask(step.mode)
				for reconciles := 0; crash && reconciles < 6 && injected.Hits() == 0; reconciles++ {
					w.Run(1)
				}
				if crash {
					w.Restart()
					w.EditStatus(w.awsCluster, func() { w.awsCluster.Status = infrav1.AWSClusterStatus{} })
				}
				w.Settle()
				w.AWS.ClearFaults()
				w.expectGateways(step.gateways)
				hits += injected.Hits()
			}
			Expect(w.AWS.Inventory()).To(Equal(w.perZone))
		}
		Expect(fault.Skip).To(BeNumerically(">", 7))
		Expect(w.inspected).To(BeNumerically(">", 100))
	},
		Entry("when a write is refused", fakeaws.Fault{Action: natWrites, Code: "UnauthorizedOperation", Times: 1}, slow, false),
		Entry("when gateways come and go at once", fakeaws.Fault{Action: natWrites, Code: "UnauthorizedOperation", Times: 1}, fakeaws.Delays{}, false),
		Entry("when a reply is lost", fakeaws.Fault{Action: natWrites, Applied: true, Times: 3}, slow, false),
		Entry("when the manager then restarts with no status", fakeaws.Fault{Action: natWrites, Applied: true, Times: 3}, slow, true),
		Entry("when a read fails", fakeaws.Fault{Action: "DescribeRouteTables|DescribeNatGateways|DescribeAddresses", Code: "UnauthorizedOperation", Times: 1}, slow, false),
	)

	It("can be taken back after any write, while reads lag", func() {
		w := watchNATs(slow)
		w.AWS.SetReadLag(10 * time.Second)
		turnBack := func(there, back infrav1.NATGatewayMode, gateways int) {
			for writes := 1; writes <= 7; writes++ {
				w.AWS.Inject(fakeaws.Fault{Action: natWrites, Code: "UnauthorizedOperation", Skip: writes})
				w.ask(there)
				w.Run(writes)
				w.AWS.ClearFaults()
				w.ask(back)
				w.Settle()
				// An address that did not show yet is found by the next check.
				w.Clock.Step(time.Minute)
				w.expectGateways(gateways)
			}
		}
		turnBack(infrav1.NATGatewaysSingle, infrav1.NATGatewaysPerZone, 3)
		w.ask(infrav1.NATGatewaysSingle)
		w.expectGateways(1)
		kept, _ := w.inspect()
		turnBack(infrav1.NATGatewaysPerZone, infrav1.NATGatewaysSingle, 1)
		Expect(w.inspect()).To(Equal(kept))
	})

	It("stays on the one gateway while a new one fails", func() {
		w := watchNATs(slow)
		w.ask(infrav1.NATGatewaysSingle)
		w.expectGateways(1)
		w.AWS.FailNextNATGateway("InsufficientFreeAddressesInSubnet")
		w.ask(infrav1.NATGatewaysPerZone)
		w.expectGateways(3)
		Expect(w.Count("CreateNatGateway")).To(Equal(3 + 3))
	})
})

const natWrites = "(Allocate|Release|Create|Delete|Replace|Authorize|Revoke).*"
