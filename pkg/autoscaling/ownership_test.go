package autoscaling_test

import (
	"time"

	asg "github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/ballast/v3/pkg/autoscaling"
	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/naming"
	"example.com/ballast/v3/test/account"
	"example.com/ballast/v3/test/fakeaws"
)

func newTemplate(name string, tags naming.Tags) {
	account.Must(aws.EC2.CreateLaunchTemplate(ctx, &ec2.CreateLaunchTemplateInput{
		LaunchTemplateName: &name, LaunchTemplateData: &ec2types.RequestLaunchTemplateData{ImageId: new("ami-1")},
		TagSpecifications: cloud.EC2TagsOnCreate(tags, ec2types.ResourceTypeLaunchTemplate),
	}))
}

// untagGroup builds the pool, and takes a tag off its group.
func untagGroup(key string) {
	build()
	account.Must(clients.AutoScaling.DeleteTags(ctx, &asg.DeleteTagsInput{
		Tags: []types.Tag{{ResourceType: new("auto-scaling-group"), ResourceId: new("web"), Key: &key}},
	}))
}

var _ = Describe("A pool", func() {
	const (
		createTemplate = "LaunchTemplateReady: create launch template web: m5.large from ami-1"
		createGroup    = "ASGReady: create Auto Scaling group web: 2 instances, from 1 to 4"
		laterGroup     = createGroup + " (needs the launch template)"
		secondTemplate = "LaunchTemplateReady: create launch template web-second: m5.large from ami-1"
		secondGroup    = "ASGReady: create Auto Scaling group web-second: 2 instances, from 1 to 4 (needs the launch template)"
		unrecorded     = " (needs the pool's second name to be stored)"
		awaitGroup     = " dependent, Waiting: waiting for the group"
	)
	theirs := naming.Owner{Namespace: "other", Cluster: "prod"}.Tags("node", "web", nil)

	DescribeTable("without a group of its own gets", func(arrange func(), want ...string) {
		plans(arrange, append(want, "LifecycleHookReady"+awaitGroup, "InstancesReady"+awaitGroup, "InstancesUpToDate"+awaitGroup)...)
	},
		Entry("a template first", func() {}, createTemplate, laterGroup),
		Entry("then the group", func() { checker().Apply(planPool()) }, createGroup),
		Entry("nothing before the cluster has its groups and subnets", func() { desired.GroupsKnown, desired.RoleGroups, desired.Network.Subnets = false, nil, nil },
			createTemplate+" (needs the cluster's security groups)", laterGroup),
		Entry("nothing before its bootstrap data", func() { desired.Bootstrap = autoscaling.Bootstrap{} },
			laterGroup, "LaunchTemplateReady dependent, Waiting: waiting for the MachinePool's bootstrap data"),
		Entry("no group without a subnet", func() { desired.Network.Subnets = nil },
			createTemplate, "ASGReady blocked, NotFound: the cluster has no subnet for the availabilityZoneSubnetType private"),
		Entry("its second name, once that is stored, if another namespace has the first", func() { newTemplate("web", theirs) }, secondTemplate+unrecorded, secondGroup),
		Entry("its stored second name, though the first is free again", func() { desired.SecondName = true }, secondTemplate, secondGroup),
		Entry("a blocker if both names are taken", func() { newTemplate("web", theirs); newTemplate(owner.PoolNames("web")[1], theirs) },
			"ASGReady blocked, Conflict: someone else has a group or a launch template named web and web-second: give the pool another name", "LaunchTemplateReady"+awaitGroup),
		Entry("a blocker if its recorded group has lost the owner tag", func() { untagGroup(owner.Tag()) },
			"ASGReady blocked, Conflict: group web of spec.providerID lacks this cluster's tags, so it is left alone: restore them, or delete the pool", "LaunchTemplateReady"+awaitGroup),
		Entry("no claim of CAPA's group if the spec does not lead to it", func() { untagGroup(naming.NamespaceTag); desired.Spec.ProviderID = "" },
			"ASGReady: create Auto Scaling group web-second: 2 instances, from 1 to 4"+unrecorded),
		Entry("a wait while a group that someone deleted is going", func() {
			build()
			aws.Fake.SetDelays(fakeaws.Delays{InstanceShutdown: time.Minute})
			account.Must(clients.AutoScaling.DeleteAutoScalingGroup(ctx, &asg.DeleteAutoScalingGroupInput{AutoScalingGroupName: new("web"), ForceDelete: new(true)}))
		}, "ASGReady waiting, Waiting: waiting for group web, which someone has deleted, to go"),
	)

	const claim = "TagsReady: update Auto Scaling group web: set tags " + naming.NamespaceTag
	DescribeTable("with a group gets", plans,
		Entry("the claim of CAPA's by spec.providerID", func() { untagGroup(naming.NamespaceTag) }, claim),
		Entry("the claim of CAPA's in the cluster's own VPC", func() { untagGroup(naming.NamespaceTag); desired.Spec.ProviderID, desired.Network.Managed = "", true }, claim),
		Entry("the deletion of its unused template under the other name", func() { build(); newTemplate(owner.PoolNames("web")[1], owner.Tags("node", "web", nil)) },
			"LeftoversRemoved: delete launch template web-second: an unused duplicate"),
		Entry("no deletion of someone else's template under that name", func() { build(); newTemplate(owner.PoolNames("web")[1], theirs) }),
	)

	DescribeTable("that is deleted gets", func(arrange func(), wantDone bool, want ...string) {
		arrange()
		applier, made := newApplier()
		Expect(autoscaling.TearDown(ctx, applier, clients.Fresh(), desired)).To(Equal(wantDone))
		Expect(checker().Summary(*made)).To(HaveExactElements(want))
	},
		Entry("nothing if it was never built", func() {}, true),
		Entry("its group deleted, and then its template", build, true, "ASGReady: delete Auto Scaling group web", "LaunchTemplateReady: delete launch template web"),
		Entry("its template kept until the instances have ended", func() { build(); aws.Fake.SetDelays(fakeaws.Delays{InstanceShutdown: time.Minute}) },
			false, "ASGReady: delete Auto Scaling group web"),
		Entry("no deletion of a group without the owner tag, or of its template", func() { untagGroup(owner.Tag()) }, true),
		Entry("no deletion of another namespace's pool", func() { build(); desired.Owner.Namespace, desired.Spec.ProviderID = "other", "" }, true),
		Entry("no deletion while its groups cannot be read", func() {
			build()
			aws.Fake.Inject(fakeaws.Fault{Action: "DescribeAutoScalingGroups", Code: "AccessDenied"})
		}, false),
	)
})
