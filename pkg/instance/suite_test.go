package instance_test

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/instance"
	"example.com/ballast/v3/pkg/naming"
	"example.com/ballast/v3/pkg/network"
	"example.com/ballast/v3/pkg/plan"
	"example.com/ballast/v3/test/account"
	"example.com/ballast/v3/test/fakeaws"
)

func TestInstance(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Instance")
}

var (
	ctx     = context.Background()
	owner   = naming.Owner{Namespace: "default", Cluster: "prod"}
	aws     *account.Account
	clients *cloud.Clients
	vpc     account.VPC
	aliases map[string]string

	// desired starts as a worker whose launch is recorded, and for which there is no instance yet.
	desired  instance.Desired
	userData instance.UserData
	// groups are security groups by alias. Their ids sort as their aliases do.
	groups map[string]string
)

var _ = BeforeEach(func() {
	aws = account.New()
	clients = cloud.NewClients(aws.Fake.InProcessConfig(fakeaws.DefaultRegion), nil)
	vpc = aws.NewVPC()
	aws.Fake.AddImage(fakeaws.Image{ID: "ami-1", Name: "plain"})
	aliases, groups = map[string]string{}, map[string]string{}
	ids := []string{aws.NewGroup(vpc.ID, "one"), aws.NewGroup(vpc.ID, "two"), aws.NewGroup(vpc.ID, "three")}
	slices.Sort(ids)
	for i, alias := range []string{"sg-extra", "sg-node", "sg-theirs"} {
		aliases[ids[i]], groups[alias] = alias, ids[i]
	}
	userData = instance.UserData{Encode: func(context.Context, *cloud.Clients) (string, error) { return "am9pbg==", nil }}
	desired = instance.Desired{
		Owner: owner, Name: "web", Spec: &infrav1.AWSMachineSpec{InstanceType: "m5.large", AMI: infrav1.AMIReference{ID: "ami-1"}},
		Tags:   owner.Tags("node", "web", nil).With(naming.Tags{naming.MachineNameTag: "default/web", naming.LaunchTag: "launch-1"}),
		Launch: instance.Launch{ID: "launch-1", SubnetID: vpc.Private[0]}, KubernetesVersion: "v1.34.3",
		VPCID: vpc.ID, RoleGroups: []string{groups["sg-node"]}, GroupsKnown: true,
		Subnets: []network.Subnet{
			{Name: "public-a", ID: vpc.Public[0], Zone: "us-east-1a", Public: true}, {Name: "private-a", ID: vpc.Private[0], Zone: "us-east-1a"},
			{Name: "public-b", ID: vpc.Public[1], Zone: "us-east-1b", Public: true}, {Name: "private-b", ID: vpc.Private[1], Zone: "us-east-1b"},
		},
	}
	for _, subnet := range desired.Subnets {
		aliases[subnet.ID] = subnet.Name
	}
})

func observe() *instance.Observed {
	return account.Must(instance.Observe(ctx, clients.Fresh(), desired))
}

func planMachine() plan.Plan { return instance.Plan(desired, observe(), userData) }

func describe(id string) types.Instance {
	return account.Must(aws.EC2.DescribeInstances(ctx, &ec2.DescribeInstancesInput{InstanceIds: []string{id}})).Reservations[0].Instances[0]
}

// launch makes the desired instance, which goes by the alias i-web, and records it in the spec.
func launch() (id string) {
	checker().Apply(planMachine())
	found := observe().Instance
	desired.Spec.ProviderID = found.ProviderID()
	shown := describe(found.ID)
	aliases[found.ID], aliases[*shown.BlockDeviceMappings[0].Ebs.VolumeId] = "i-web", "vol-web"
	if len(desired.Spec.NetworkInterfaces) == 0 {
		aliases[*shown.NetworkInterfaces[0].NetworkInterfaceId] = "eni-web"
	}
	return found.ID
}

// runByHand starts an instance as the user, a second after any earlier one.
func runByHand(alias string, tags naming.Tags, edits ...func(*ec2.RunInstancesInput)) (id string) {
	aws.Clock.Step(time.Second)
	input := &ec2.RunInstancesInput{
		MinCount: new(int32(1)), MaxCount: new(int32(1)), ImageId: new("ami-1"), InstanceType: "m5.large",
		SubnetId: &vpc.Private[0], SecurityGroupIds: desired.RoleGroups, TagSpecifications: cloud.EC2TagsOnCreate(tags, types.ResourceTypeInstance),
	}
	for _, edit := range edits {
		edit(input)
	}
	id = *account.Must(aws.EC2.RunInstances(ctx, input)).Instances[0].InstanceId
	aliases[id] = alias
	return id
}

func terminate(id string) {
	account.Must(aws.EC2.TerminateInstances(ctx, &ec2.TerminateInstancesInput{InstanceIds: []string{id}}))
}

// provideInterface adds an interface of the user's to the spec.
func provideInterface(alias string, groupIDs ...string) (id string) {
	id = aws.NewInterface(vpc.Private[0], alias, groupIDs...)
	aliases[id], desired.Spec.NetworkInterfaces = alias, append(desired.Spec.NetworkInterfaces, id)
	return id
}

func without(tags naming.Tags, keys ...string) naming.Tags {
	tags = tags.With(nil)
	for _, key := range keys {
		delete(tags, key)
	}
	return tags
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
