package membership_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/membership"
	"example.com/ballast/v3/pkg/plan"
	"example.com/ballast/v3/test/account"
	"example.com/ballast/v3/test/fakeaws"
)

func TestMembership(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Membership")
}

var (
	ctx     = context.Background()
	aws     *account.Account
	clients *cloud.Clients
	vpc     account.VPC
	aliases map[string]string
	desired membership.Desired
	// a, b and c are running instances with public addresses, in the order of their ids.
	a, b, c string
)

var _ = BeforeEach(func() {
	aws = account.New()
	clients = cloud.NewClients(aws.Fake.InProcessConfig(fakeaws.DefaultRegion), nil)
	vpc = aws.NewVPC()
	ids := []string{run(true), run(true), run(true)}
	slices.Sort(ids)
	a, b, c = ids[0], ids[1], ids[2]
	aliases = map[string]string{a: "a", b: "b", c: "c", vpc.ID: "vpc-1"}
	desired = membership.Desired{VPCID: vpc.ID, Now: aws.Clock.Now}
})

func run(publicIP bool) (id string) {
	return *account.Must(aws.EC2.RunInstances(ctx, &ec2.RunInstancesInput{
		MinCount: new(int32(1)), MaxCount: new(int32(1)), ImageId: new(aws.Fake.AddImage(fakeaws.Image{Name: "node"})), InstanceType: "m5.large",
		NetworkInterfaces: []types.InstanceNetworkInterfaceSpecification{{DeviceIndex: new(int32(0)), SubnetId: &vpc.Public[0], AssociatePublicIpAddress: &publicIP}},
	})).Instances[0].InstanceId
}

func stop(id string) {
	account.Must(aws.EC2.StopInstances(ctx, &ec2.StopInstancesInput{InstanceIds: []string{id}}))
}

// members adds machines in one phase, and returns the last for further edits.
func members(phase membership.Phase, ids ...string) *membership.Member {
	for _, id := range ids {
		desired.Members = append(desired.Members, membership.Member{InstanceID: id, Phase: phase})
	}
	return &desired.Members[len(desired.Members)-1]
}

func serving(ids ...string) *membership.Member { return members(membership.Serving, ids...) }
func leaving(ids ...string) *membership.Member { return members(membership.Leaving, ids...) }
func gone(ids ...string)                       { members(membership.Gone, ids...) }

func newApplier() *plan.Applier {
	return &plan.Applier{Clients: clients, Ledger: plan.NewLedger(aws.Clock, plan.DefaultReadLag), Report: &plan.Report{}, Applied: func(plan.Change) {}}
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
