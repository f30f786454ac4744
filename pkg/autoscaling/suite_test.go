package autoscaling_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	asg "github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	expv1 "example.com/ballast/v3/exp/api/v1beta2"
	"example.com/ballast/v3/pkg/autoscaling"
	"example.com/ballast/v3/pkg/bootstrap"
	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/naming"
	"example.com/ballast/v3/pkg/network"
	"example.com/ballast/v3/pkg/plan"
	"example.com/ballast/v3/test/account"
	"example.com/ballast/v3/test/fakeaws"
)

func TestAutoScaling(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Auto Scaling")
}

var (
	ctx     = context.Background()
	owner   = naming.Owner{Namespace: "default", Cluster: "prod"}
	aws     *account.Account
	clients *cloud.Clients
	vpc     account.VPC
	aliases map[string]string

	// desired starts as a pool of two instances, of which nothing exists yet.
	desired autoscaling.Desired
	// first and second are the instances of a pool that was built, the older first.
	first, second string
)

var _ = BeforeEach(func() {
	aws = account.New()
	clients = cloud.NewClients(aws.Fake.InProcessConfig(fakeaws.DefaultRegion), nil)
	vpc = aws.NewVPC()
	aws.Fake.AddImage(fakeaws.Image{ID: "ami-1", Name: "plain"})
	desired = autoscaling.Desired{
		Owner: owner, Name: "web", Replicas: 2, DrainTimeout: 900, Bootstrap: autoscaling.Bootstrap{Secret: "web-data", Data: joinData(0, "join")},
		Spec: &expv1.AWSMachinePoolSpec{
			MinSize: 1, MaxSize: 4, AWSLaunchTemplate: expv1.AWSLaunchTemplate{InstanceType: "m5.large", AMI: infrav1.AMIReference{ID: "ami-1"}},
		},
		RoleGroups: []string{aws.NewGroup(vpc.ID, "node")}, GroupsKnown: true,
		Network: network.Topology{VPCID: vpc.ID, Subnets: []network.Subnet{
			{Name: "public-a", ID: vpc.Public[0], Zone: "us-east-1a", Public: true}, {Name: "private-a", ID: vpc.Private[0], Zone: "us-east-1a"},
			{Name: "public-b", ID: vpc.Public[1], Zone: "us-east-1b", Public: true}, {Name: "private-b", ID: vpc.Private[1], Zone: "us-east-1b"},
		}},
	}
	aliases = map[string]string{owner.PoolNames("web")[1]: "web-second"}
	for _, subnet := range desired.Network.Subnets {
		aliases[subnet.ID] = subnet.Name
	}
})

func joinData(token int, command string) *bootstrap.Data {
	return &bootstrap.Data{Format: "cloud-config", Value: fmt.Appendf(nil, "#cloud-config\ntoken: abcdef.%016d\nruncmd: [%s]\n", token, command)}
}

func planPool() plan.Plan {
	inputs := account.Must(autoscaling.Resolve(ctx, clients.Fresh(), desired))
	return autoscaling.Plan(desired, inputs, account.Must(autoscaling.Observe(ctx, clients.Fresh(), desired)))
}

// plans is the body of the tables.
func plans(arrange func(), want ...string) {
	arrange()
	checker().Expect(planPool, want)
}

// newApplier also returns the list to which it adds each change that it makes.
func newApplier() (*plan.Applier, *plan.Plan) {
	made := &plan.Plan{}
	return &plan.Applier{Clients: clients, Ledger: plan.NewLedger(aws.Clock, plan.DefaultReadLag), Report: &plan.Report{}, Applied: made.Add}, made
}

// converge reconciles once, a second after whatever came before, and returns the changes that it made.
func converge() (*autoscaling.Found, []string) {
	aws.Clock.Step(time.Second)
	applier, made := newApplier()
	found := autoscaling.Converge(ctx, applier, clients.Fresh(), desired)
	aws.Clock.Step(time.Second)
	return found, checker().Summary(*made)
}

func group() types.AutoScalingGroup {
	return account.Must(clients.AutoScaling.DescribeAutoScalingGroups(ctx, &asg.DescribeAutoScalingGroupsInput{})).AutoScalingGroups[0]
}

// build makes the desired pool, and records it in the spec.
func build() {
	GinkgoHelper()
	found, _ := converge()
	Expect(checker().Summary(planPool())).To(BeEmpty())
	first, second = *group().Instances[0].InstanceId, *group().Instances[1].InstanceId
	desired.Spec.ProviderID, aliases[found.TemplateID], aliases[first], aliases[second] = found.GroupARN, "lt-web", "i-first", "i-second"
}

// withAliases replaces the ids that the fake made up with the names that the specs know them by.
func withAliases(line string) string {
	for id, alias := range aliases {
		line = strings.ReplaceAll(line, id, alias)
	}
	return line
}

func checker() account.Plans {
	return account.Plans{Account: aws, Clients: clients, Rename: withAliases}
}
