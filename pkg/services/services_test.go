package services_test

import (
	"context"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing"
	elbtypes "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing/types"
	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	elbv2types "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/naming"
	"example.com/ballast/v3/pkg/services"
	"example.com/ballast/v3/test/account"
	"example.com/ballast/v3/test/fakeaws"
)

func TestServices(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Services")
}

var _ = Describe("Deleting a cluster with Services", func() {
	var (
		ctx     = context.Background()
		marked  = naming.Tags{"kubernetes.io/cluster/prod": "owned"}
		service = marked.With(naming.Tags{"kubernetes.io/service-name": "default/web"})
		a       *account.Account
		c       *account.Cluster
		vpc     account.VPC
	)
	BeforeEach(func() {
		a = account.New()
		vpc = a.NewVPC()
		c = a.Cluster("default", "prod", vpc.Spec())
	})
	addNLB := func(name, vpcID, subnet string, tags naming.Tags) {
		b := account.Must(a.ELBv2.CreateLoadBalancer(ctx, &elbv2.CreateLoadBalancerInput{
			Name: &name, Type: elbv2types.LoadBalancerTypeEnumNetwork, Subnets: []string{subnet}, Tags: cloud.ELBv2Tags(tags),
		})).LoadBalancers[0]
		g := account.Must(a.ELBv2.CreateTargetGroup(ctx, &elbv2.CreateTargetGroupInput{
			Name: &name, VpcId: &vpcID, Port: new(int32(6443)), Protocol: "TCP", Tags: cloud.ELBv2Tags(service),
		})).TargetGroups[0]
		account.Must(a.ELBv2.CreateListener(ctx, &elbv2.CreateListenerInput{
			LoadBalancerArn: b.LoadBalancerArn, Port: g.Port, Protocol: "TCP", DefaultActions: []elbv2types.Action{{Type: "forward", TargetGroupArn: g.TargetGroupArn}},
		}))
	}
	admit := func(group, from string) {
		account.Must(a.EC2.AuthorizeSecurityGroupIngress(ctx, &ec2.AuthorizeSecurityGroupIngressInput{
			GroupId: &group, IpPermissions: []ec2types.IpPermission{{IpProtocol: new("-1"), UserIdGroupPairs: []ec2types.UserIdGroupPair{{GroupId: &from}}}},
		}))
	}
	// addServices leaves what the cloud controller manager does for two Services, and returns the classic one's group.
	addServices := func() string {
		c.Settle()
		vpcID, subnet := c.Spec.Network.VPC.ID, c.Found.Network.Usable(true)[0].ID
		addNLB("web", vpcID, subnet, service)
		group := a.NewGroup(vpcID, "k8s-elb-shop")
		a.Tag(marked, group)
		admit(c.Found.Groups[infrav1.SecurityGroupLB].ID, group)
		account.Must(elb.NewFromConfig(a.Fake.UserConfig(fakeaws.DefaultRegion)).CreateLoadBalancer(ctx, &elb.CreateLoadBalancerInput{
			LoadBalancerName: new("shop"), Subnets: []string{subnet}, SecurityGroups: []string{group},
			Listeners: []elbtypes.Listener{{Protocol: new("TCP"), LoadBalancerPort: 80, InstancePort: new(int32(30080))}},
			Tags:      cloud.TagList(service, func(key, value *string) elbtypes.Tag { return elbtypes.Tag{Key: key, Value: value} }),
		}))
		return group
	}
	// left counts the load balancers, the classic ones, the target groups and the security groups.
	leftovers := func() [4]int {
		i := a.Fake.Inventory()
		return [4]int{i.LoadBalancers, i.ClassicLoadBalancers, i.TargetGroups, i.SecurityGroups}
	}
	blocker := func() string {
		GinkgoHelper()
		c.TearDownOnce()
		report, gone := c.TearDownOnce()
		Expect(gone).To(BeFalse())
		return account.Blockers(report)
	}

	It("waits for their interfaces, and leaves nothing of its own VPC", func() {
		c = a.Cluster("default", "prod", infrav1.AWSClusterSpec{})
		before := a.Fake.Inventory()
		addServices()
		a.Fake.SetDelays(fakeaws.Delays{InterfaceRelease: 3 * time.Minute})
		Expect(blocker()).To(ContainSubstring("(ELB shop) to leave the security groups of Services"))
		c.Delete()
		Expect(a.Fake.Inventory()).To(Equal(before))
	})

	It("keeps what is in another VPC, another cluster's, or not a Service's", func() {
		addServices()
		other := a.NewVPC()
		addNLB("elsewhere", other.ID, other.Public[0], service)
		addNLB("by-hand", vpc.ID, vpc.Public[0], marked)
		addNLB("staging", vpc.ID, vpc.Public[0], naming.Tags{"kubernetes.io/cluster/staging": "owned", "kubernetes.io/service-name": "default/web"})
		c.Delete()
		Expect(leftovers()).To(Equal([4]int{3, 0, 3, 0}))
	})

	It("keeps the user's own load balancer and groups, whatever their tags", func() {
		addNLB("mine", vpc.ID, vpc.Public[0], service)
		group := a.NewGroup(vpc.ID, "mine")
		a.Tag(marked, group)
		c.Spec.ControlPlaneLoadBalancer = &infrav1.LoadBalancerSpec{Name: "mine"}
		c.Spec.Network.SecurityGroupOverrides = map[infrav1.SecurityGroupRole]string{infrav1.SecurityGroupNode: group}
		addServices()
		c.Delete()
		Expect(leftovers()).To(Equal([4]int{1, 0, 1, 1}))
	})

	It("keeps and reports everything while a cluster of the same name shares the VPC", func() {
		addServices()
		sameName := a.Cluster("other", "prod", vpc.Spec())
		sameName.Settle()
		c.Delete()
		report, _ := c.TearDownOnce()
		Expect(account.Blockers(report)).To(MatchRegexp("another cluster named prod .* kept: load balancer shop, load balancer web"))
		Expect(leftovers()).To(Equal([4]int{2, 1, 2, 5}))
		sameName.Delete()
		Expect(leftovers()).To(BeZero())
	})

	It("names a foreign interface or rule that is in the way", func() {
		group := addServices()
		eni := a.NewInterface(vpc.Private[0], "database", group)
		Expect(blocker()).To(ContainSubstring("used by " + eni + " (database)"))
		account.Must(a.EC2.DeleteNetworkInterface(ctx, &ec2.DeleteNetworkInterfaceInput{NetworkInterfaceId: &eni}))
		foreign := a.NewGroup(vpc.ID, "foreign")
		admit(foreign, group)
		Expect(blocker()).To(ContainSubstring("a rule of security group " + foreign))
		account.Must(a.EC2.DeleteSecurityGroup(ctx, &ec2.DeleteSecurityGroupInput{GroupId: &foreign}))
		c.Delete()
		Expect(leftovers()).To(BeZero())
	})

	It("deletes none of it while an annotation is not understood, or a read fails", func() {
		addServices()
		c.Services = services.Policy{Enabled: "no"}
		Expect(blocker()).To(ContainSubstring(services.EnabledAnnotation))
		c.Services = services.Policy{Tasks: "loadbalancer"}
		Expect(blocker()).To(ContainSubstring(services.TasksAnnotation))
		c.Services = services.Policy{}
		a.Fake.Inject(fakeaws.Fault{Action: "DescribeInstances", Code: "UnauthorizedOperation"})
		Expect(blocker()).To(ContainSubstring("UnauthorizedOperation"))
		Expect(leftovers()).To(Equal([4]int{1, 1, 1, 5}))
	})

	DescribeTable("follows the switches", func(policy services.Policy, kept [4]int) {
		addServices()
		c.Services = policy
		c.Delete()
		Expect(leftovers()).To(Equal(kept))
	},
		Entry("the gate", services.Policy{GateOff: true}, [4]int{1, 0, 1, 1}),
		Entry("the annotation", services.Policy{Enabled: "False"}, [4]int{1, 0, 1, 1}),
		Entry("some tasks", services.Policy{Tasks: "load-balancer, security-group"}, [4]int{0, 0, 1, 0}),
		Entry("target groups that are still in use", services.Policy{Tasks: "target-group"}, [4]int{1, 0, 1, 1}),
	)
})
