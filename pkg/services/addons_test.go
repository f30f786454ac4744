package services_test

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/naming"
	"example.com/ballast/v3/pkg/services"
	"example.com/ballast/v3/test/account"
	"example.com/ballast/v3/test/fakeaws"
)

var _ = Describe("Deleting a cluster with add-ons", func() {
	var (
		ctx           = context.Background()
		a             *account.Account
		c             *account.Cluster
		vpcID, subnet string
	)
	BeforeEach(func() { a = account.New() })
	start := func(spec infrav1.AWSClusterSpec) {
		c = a.Cluster("default", "prod", spec)
		c.Settle()
		vpcID, subnet = c.Spec.Network.VPC.ID, c.Found.Network.Usable(false)[0].ID
	}
	nodeGroup := func() string { return c.Found.Groups[infrav1.SecurityGroupNode].ID }
	leaveInterface := func(cluster string, groups ...string) string {
		id := a.NewInterface(subnet, "aws-K8S-i-0123456789abcdef0", groups...)
		if cluster != "" {
			a.Tag(naming.Tags{"cluster.k8s.amazonaws.com/name": cluster}, id)
		}
		return id
	}
	leaveIngress := func(cluster string) {
		name, tags := "k8s-"+cluster, naming.Tags{"elbv2.k8s.aws/cluster": cluster}
		group := a.NewGroup(vpcID, name)
		a.Tag(tags, group)
		account.Must(a.ELBv2.CreateLoadBalancer(ctx, &elbv2.CreateLoadBalancerInput{
			Name: &name, Type: "network", Scheme: "internal", Subnets: []string{subnet}, SecurityGroups: []string{group}, Tags: cloud.ELBv2Tags(tags),
		}))
		account.Must(a.ELBv2.CreateTargetGroup(ctx, &elbv2.CreateTargetGroupInput{Name: &name, VpcId: &vpcID, Port: new(int32(80)), Protocol: "TCP", Tags: cloud.ELBv2Tags(tags)}))
	}
	addGuardDuty := func() {
		group, tags := a.NewGroup(vpcID, "GuardDutyManagedSecurityGroup-"+vpcID), naming.Tags{"GuardDutyManaged": "true"}
		a.Tag(tags, group)
		account.Must(a.EC2.CreateVpcEndpoint(ctx, &ec2.CreateVpcEndpointInput{
			VpcId: &vpcID, VpcEndpointType: "Interface", ServiceName: new("com.amazonaws.us-east-1.guardduty-data"),
			SubnetIds: []string{subnet}, SecurityGroupIds: []string{group}, TagSpecifications: cloud.EC2TagsOnCreate(tags, "vpc-endpoint"),
		}))
	}
	detached := func() (ids []string) {
		for _, eni := range account.Must(a.EC2.DescribeNetworkInterfaces(ctx, nil)).NetworkInterfaces {
			if eni.Status == "available" {
				ids = append(ids, *eni.NetworkInterfaceId)
			}
		}
		return ids
	}
	endpoints := func() int { return len(account.Must(a.EC2.DescribeVpcEndpoints(ctx, nil)).VpcEndpoints) }
	blockers := func() string {
		c.TearDownOnce()
		report, _ := c.TearDownOnce()
		return account.Blockers(report)
	}

	It("leaves nothing of its own VPC", func() {
		start(infrav1.AWSClusterSpec{})
		leaveInterface("prod")
		leaveInterface("", nodeGroup())
		leaveIngress("prod")
		addGuardDuty()
		c.Delete()
		Expect(a.Fake.Inventory()).To(BeZero())
	})

	It("keeps what is another cluster's, and GuardDuty's, in the user's VPC", func() {
		start(a.NewVPC().Spec())
		kept := []string{leaveInterface("staging"), leaveInterface("")}
		leaveInterface("prod")
		leaveIngress("prod")
		leaveIngress("staging")
		addGuardDuty()
		c.Delete()
		Expect(detached()).To(ConsistOf(kept))
		Expect(endpoints()).To(Equal(1))
		Expect(a.Fake.Inventory()).To(And(HaveField("LoadBalancers", 1), HaveField("TargetGroups", 1), HaveField("SecurityGroups", 2)))
	})

	It("takes only the interfaces with its own groups while a cluster of the same name shares the VPC", func() {
		spec := a.NewVPC().Spec()
		start(spec)
		a.Cluster("other", "prod", spec).Settle()
		kept := leaveInterface("prod")
		leaveInterface("prod", nodeGroup())
		leaveIngress("prod")
		c.Delete()
		Expect(detached()).To(ConsistOf(kept))
		Expect(a.Fake.Inventory()).To(And(HaveField("LoadBalancers", 2), HaveField("TargetGroups", 2)))
	})

	It("keeps the endpoints of its VPC while another cluster runs there", func() {
		start(infrav1.AWSClusterSpec{S3Bucket: &infrav1.S3Bucket{Name: "cluster-api-provider-aws-prod"}})
		addGuardDuty()
		guest := a.Cluster("default", "guest", account.VPC{ID: vpcID, Public: []string{c.Found.Network.Usable(true)[0].ID}, Private: []string{subnet}}.Spec())
		guest.Settle()
		Expect(blockers()).To(MatchRegexp("VpcReady: InUse: .* used by cluster default/guest"))
		Expect(endpoints()).To(Equal(2))
		guest.Delete()
		c.Delete()
		Expect(a.Fake.Inventory()).To(BeZero())
	})

	DescribeTable("follows the switches", func(policy services.Policy) {
		start(infrav1.AWSClusterSpec{})
		eni := leaveInterface("prod")
		addGuardDuty()
		c.Services = policy
		Expect(blockers()).To(ContainSubstring("the subnets are used by cluster prod (" + eni))
		Expect(endpoints()).To(Equal(1))
	},
		Entry("the gate", services.Policy{GateOff: true}),
		Entry("the annotation", services.Policy{Enabled: "false"}),
		Entry("the tasks", services.Policy{Tasks: "load-balancer,target-group"}),
	)

	It("ends, and gives the remedy, when it may not delete an interface that is not in the way", func() {
		start(a.NewVPC().Spec())
		eni := leaveInterface("prod")
		a.Fake.Inject(fakeaws.Fault{Action: "DeleteNetworkInterface", Code: "UnauthorizedOperation"})
		Expect(blockers()).To(MatchRegexp("LeftBehind: cannot delete network interface %s.*ballast iam missing", eni))
		c.Delete()
		Expect(detached()).To(ConsistOf(eni))
	})
})
