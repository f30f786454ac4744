package loadbalancer_test

import (
	"context"
	"slices"
	"testing"

	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/loadbalancer"
	"example.com/ballast/v3/pkg/naming"
	"example.com/ballast/v3/pkg/plan"
	"example.com/ballast/v3/test/account"
	"example.com/ballast/v3/test/fakeaws"
)

func TestLoadBalancer(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Load balancer")
}

const defaultName = "default-prod-apiserver"

// Each spec starts with the cluster default/prod, not yet reconciled, in a VPC of the user's.
var (
	ctx  = context.Background()
	acct *account.Account
	user cloud.Reader
	vpc  account.VPC
	prod *account.Cluster
	spec *infrav1.LoadBalancerSpec
)

var _ = BeforeEach(func() {
	acct = account.New()
	user = (&cloud.Clients{EC2: acct.EC2, ELBv2: acct.ELBv2}).Fresh()
	vpc = acct.NewVPC()
	prod, spec = acct.Cluster("default", "prod", vpc.Spec()), &infrav1.LoadBalancerSpec{}
	prod.Spec.ControlPlaneLoadBalancer = spec
})

func must[T any](value T, err error) T {
	GinkgoHelper()
	return account.Must(value, err)
}

func useManagedVPC() { prod.Spec.Network = infrav1.NetworkSpec{} }

func listenOn(ports ...int32) {
	spec.AdditionalListeners = nil
	for _, port := range ports {
		spec.AdditionalListeners = append(spec.AdditionalListeners, infrav1.AdditionalListener{Port: port})
	}
}

// balancer returns the account's only load balancer.
func balancer() types.LoadBalancer {
	GinkgoHelper()
	all := must(acct.ELBv2.DescribeLoadBalancers(ctx, nil)).LoadBalancers
	Expect(all).To(HaveLen(1))
	return all[0]
}

func subnets() (ids []string) {
	for _, zone := range balancer().AvailabilityZones {
		ids = append(ids, *zone.SubnetId)
	}
	return ids
}

func listeners() map[int32]types.Listener {
	byPort := map[int32]types.Listener{}
	for _, l := range must(user.Listeners(ctx, *balancer().LoadBalancerArn)) {
		byPort[*l.Port] = l
	}
	return byPort
}

// groupBehind returns the only target group that a listener forwards to.
func groupBehind(port int32) types.TargetGroup {
	GinkgoHelper()
	all := listeners()
	Expect(all).To(HaveKey(port))
	forwards := all[port].DefaultActions[0].ForwardConfig.TargetGroups
	Expect(forwards).To(HaveLen(1))
	return must(acct.ELBv2.DescribeTargetGroups(ctx, &elbv2.DescribeTargetGroupsInput{TargetGroupArns: []string{*forwards[0].TargetGroupArn}})).TargetGroups[0]
}

func arnBehind(port int32) string { return *groupBehind(port).TargetGroupArn }

func groupARNs() (arns []string) {
	for _, g := range must(user.TargetGroups(ctx)) {
		arns = append(arns, *g.TargetGroupArn)
	}
	return arns
}

func tagsOf(arn string) naming.Tags { return must(user.ELBv2Tags(ctx, []string{arn}))[arn] }

func timingOf(g types.TargetGroup) []int32 {
	return []int32{*g.HealthCheckIntervalSeconds, *g.HealthCheckTimeoutSeconds, *g.HealthyThresholdCount, *g.UnhealthyThresholdCount}
}

// capaTags are those of CAPA's resources, which name no namespace.
func capaTags() naming.Tags {
	return naming.Tags{prod.Owner.Tag(): naming.Owned, naming.RoleTag: "apiserver", naming.NameTag: defaultName}
}

// newBalancer makes an internet-facing network load balancer as the user.
func newBalancer(name string, tags naming.Tags, edits ...func(*elbv2.CreateLoadBalancerInput)) types.LoadBalancer {
	input := &elbv2.CreateLoadBalancerInput{Name: &name, Type: types.LoadBalancerTypeEnumNetwork, Subnets: vpc.Public}
	if len(tags) > 0 {
		input.Tags = cloud.ELBv2Tags(tags)
	}
	for _, edit := range edits {
		edit(input)
	}
	return must(acct.ELBv2.CreateLoadBalancer(ctx, input)).LoadBalancers[0]
}

// newGroup makes a TCP target group as the user, with CAPA's older health check.
func newGroup(name string, port int32, tags naming.Tags) string {
	input := &elbv2.CreateTargetGroupInput{
		Name: &name, Port: &port, Protocol: types.ProtocolEnumTcp, VpcId: new(prod.Spec.Network.VPC.ID),
		HealthCheckIntervalSeconds: new(int32(10)), HealthCheckTimeoutSeconds: new(int32(5)),
		HealthyThresholdCount: new(int32(5)), UnhealthyThresholdCount: new(int32(3)),
	}
	if len(tags) > 0 {
		input.Tags = cloud.ELBv2Tags(tags)
	}
	return *must(acct.ELBv2.CreateTargetGroup(ctx, input)).TargetGroups[0].TargetGroupArn
}

func forwardTo(groups ...string) []types.Action {
	config := &types.ForwardActionConfig{}
	for _, arn := range groups {
		config.TargetGroups = append(config.TargetGroups, types.TargetGroupTuple{TargetGroupArn: &arn})
	}
	return []types.Action{{Type: types.ActionTypeEnumForward, ForwardConfig: config}}
}

func newListener(port int32, tags naming.Tags, groups ...string) {
	input := &elbv2.CreateListenerInput{
		LoadBalancerArn: balancer().LoadBalancerArn, Port: &port, Protocol: types.ProtocolEnumTcp, DefaultActions: forwardTo(groups...),
	}
	if len(tags) > 0 {
		input.Tags = cloud.ELBv2Tags(tags)
	}
	must(acct.ELBv2.CreateListener(ctx, input))
}

func repointAPI(groups ...string) {
	must(acct.ELBv2.ModifyListener(ctx, &elbv2.ModifyListenerInput{ListenerArn: listeners()[6443].ListenerArn, DefaultActions: forwardTo(groups...)}))
}

func deleteListener(port int32) {
	must(acct.ELBv2.DeleteListener(ctx, &elbv2.DeleteListenerInput{ListenerArn: listeners()[port].ListenerArn}))
}

func deleteBalancer(b types.LoadBalancer) {
	must(acct.ELBv2.DeleteLoadBalancer(ctx, &elbv2.DeleteLoadBalancerInput{LoadBalancerArn: b.LoadBalancerArn}))
}

// writesDuring returns the load balancing writes that Ballast tries.
func writesDuring(do func()) (actions []string) {
	acct.Fake.ResetCalls()
	do()
	for _, call := range slices.DeleteFunc(acct.Fake.Writes(), func(c fakeaws.Call) bool { return c.Service != "elbv2" }) {
		actions = append(actions, call.Action)
	}
	return actions
}

func settle() { GinkgoHelper(); prod.Settle() }

// expectBlocked runs a reconcile, which has to end with this reason and write nothing to load balancing.
func expectBlocked(reason, text string) {
	GinkgoHelper()
	var blocker plan.Blocker
	Expect(writesDuring(func() { blocker, _ = prod.Reconcile().BlockerOf(loadbalancer.Part) })).To(BeEmpty())
	Expect(blocker).To(And(HaveField("Severity", plan.Blocked), HaveField("Reason", reason), HaveField("Message", ContainSubstring(text))))
}

func expectCounts(balancers, groups, fronts int) {
	GinkgoHelper()
	Expect(acct.Fake.Inventory()).To(And(HaveField("LoadBalancers", balancers), HaveField("TargetGroups", groups), HaveField("Listeners", fronts)))
}
