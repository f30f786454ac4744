package machine_test

import (
	"context"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/pkg/bootstrap"
	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/machine"
	"example.com/ballast/v3/pkg/naming"
	"example.com/ballast/v3/pkg/plan"
	"example.com/ballast/v3/test/account"
	"example.com/ballast/v3/test/fakeaws"
)

var _ = Describe("A machine", func() {
	const (
		createSecret   = "CreateSecret"
		createInstance = "RunInstances"
		deleteSecret   = "DeleteSecret"
		terminate      = "TerminateInstances"
		awaitRecord    = "InstanceReady: Waiting: waiting for the launch to be recorded"
	)
	var (
		ctx     = context.Background()
		aws     *account.Account
		clients *cloud.Clients
		data    *bootstrap.Data
		report  *plan.Report
	)
	BeforeEach(func() {
		aws = account.New()
		clients = cloud.NewClients(aws.Fake.InProcessConfig(fakeaws.DefaultRegion), nil)
		aws.Fake.AddImage(fakeaws.Image{ID: "ami-1", Name: "plain"})
		vpc, status := aws.NewVPC(), &awsCluster.Status.NetworkStatus
		awsCluster.Spec.Network.VPC.ID, status.Subnets[0].ResourceID, status.Subnets[1].ResourceID = vpc.ID, vpc.Private[0], vpc.Private[1]
		for role := range status.SecurityGroups {
			status.SecurityGroups[role] = infrav1.SecurityGroupStatus{ID: aws.NewGroup(vpc.ID, string(role))}
		}
		data = new(account.CloudConfig(1, 100))
	})
	newApplier := func() *plan.Applier {
		aws.Fake.ResetCalls()
		report = &plan.Report{}
		return &plan.Applier{Clients: clients, Ledger: plan.NewLedger(aws.Clock, plan.DefaultReadLag), Report: report, Applied: func(plan.Change) {}}
	}
	converge := func() machine.Found {
		desired := desire()
		desired.Data = data
		return machine.Converge(ctx, newApplier(), clients.Fresh(), desired)
	}
	// reconcile also stores what the controller would.
	reconcile := func() machine.Found {
		found := converge()
		found.Record.StoreIn(awsMachine)
		awsMachine.Spec.CloudInit = found.CloudInit
		if found.Instance != nil {
			awsMachine.Spec.ProviderID = found.Instance.ProviderID()
		}
		return found
	}
	launch := func() string { reconcile(); return reconcile().Instance.ID }
	join := func() { coreMachine.Status.NodeRef.Name = "node" }
	refuse := func(action string) { aws.Fake.Inject(fakeaws.Fault{Action: action, Code: "AccessDenied"}) }

	DescribeTable("is converged with", func(arrange func(), writes []string, blockers ...OmegaMatcher) {
		arrange()
		converge()
		Expect(aws.Written()).To(HaveExactElements(writes))
		Expect(strings.FieldsFunc(account.Blockers(report), func(r rune) bool { return r == '\n' })).To(HaveExactElements(blockers))
	},
		Entry("no write until its launch is recorded", func() {}, nil,
			Equal(awaitRecord), Equal("BootstrapDataReady: Waiting: waiting for the launch to be recorded")),
		Entry("no write while the data's location is not recorded", func() { reconcile(); awsMachine.Spec.CloudInit = infrav1.CloudInit{} }, nil,
			Equal("InstanceReady: Waiting: waiting for the bootstrap data to be stored"), Equal("BootstrapDataReady: Waiting: waiting for the launch to be recorded")),
		Entry("its data and then its instance", func() { reconcile() }, []string{createSecret, createInstance}),
		Entry("its instance alone if the data goes in the user data", func() { awsMachine.Spec.CloudInit.InsecureSkipSecretsManager = true; reconcile() }, []string{createInstance}),
		Entry("no instance if the data cannot be stored", func() { reconcile(); refuse(createSecret) }, []string{createSecret},
			Equal("InstanceReady: Waiting: waiting for the bootstrap data to be stored"), HavePrefix("BootstrapDataReady: AccessDenied: cannot create")),
		Entry("no data if the instance cannot be launched", func() { reconcile(); awsMachine.Spec.AMI.ID = "ami-2" }, nil,
			HavePrefix("InstanceReady: ImageNotFound"), Equal("BootstrapDataReady: Waiting: waiting for an instance that can be launched")),
		Entry("no write without data", func() { data = nil; reconcile() }, nil, Equal(awaitRecord)),
		Entry("no write for empty data", func() { data.Value = nil; reconcile() }, nil, Equal(awaitRecord), HavePrefix("BootstrapDataReady: InvalidBootstrapData")),
		Entry("no write to a bucket that may be another account's", func() {
			awsCluster.Spec.S3Bucket, awsMachine.Spec.Ignition, data = &infrav1.S3Bucket{Name: "data"}, &infrav1.Ignition{}, &bootstrap.Data{Format: "ignition", Value: []byte("{}")}
			reconcile()
		}, nil, Equal(awaitRecord), Equal("BootstrapDataReady: Waiting: waiting for the AWSCluster's condition S3BucketCreated")),
		Entry("no second instance if the first was not recorded", func() { reconcile(); converge() }, nil),
		Entry("no write while it boots", func() { launch() }, nil),
		Entry("the removal of its data once its node has joined", func() { launch(); join() }, []string{deleteSecret}),
		Entry("no write after that", func() { launch(); join(); reconcile() }, nil),
		Entry("the removal of its data, and no new instance, once the instance has ended", func() { Expect(aws.Fake.ReclaimInstance(launch())).To(Succeed()) },
			[]string{deleteSecret}, HavePrefix("InstanceReady: InstanceTerminated")),
	)

	It("keeps its launch and its subnet, whatever changes before the instance exists", func() {
		recorded := reconcile().Record.Launch
		Expect(recorded.SubnetID).To(Equal(awsCluster.Status.NetworkStatus.Subnets[0].ResourceID))
		awsMachine.UID, coreMachine.Spec.FailureDomain = "restored", "us-east-1b"
		found := reconcile()
		Expect(found.Record.Launch).To(Equal(recorded))
		Expect(found.Instance.Zone).To(Equal("us-east-1a"))
	})

	It("forgets the data's location only once the data is gone", func() {
		launch()
		join()
		refuse(deleteSecret)
		Expect(reconcile().CloudInit.SecretCount).To(BeEquivalentTo(1))
		aws.Fake.ClearFaults()
		Expect(reconcile().CloudInit).To(And(HaveField("SecretPrefix", ""), HaveField("SecretCount", BeZero())))
		Expect(aws.Fake.Inventory().Secrets).To(BeZero())
	})

	It("forgets a tag and a group only once they are off the instance", func() {
		extra := aws.NewGroup(awsCluster.Spec.Network.VPC.ID, "extra")
		awsMachine.Spec.AdditionalTags, awsMachine.Spec.AdditionalSecurityGroups = infrav1.Tags{"team": "a"}, []infrav1.ResourceReference{{ID: extra}}
		launch()
		awsMachine.Spec.AdditionalTags, awsMachine.Spec.AdditionalSecurityGroups = nil, nil
		refuse("DeleteTags|ModifyNetworkInterfaceAttribute")
		Expect(reconcile().Record).To(And(HaveField("Tags", naming.Tags{"team": "a"}), HaveField("Groups", ConsistOf(extra))))
		aws.Fake.ClearFaults()
		found := reconcile()
		Expect(found.Record).To(And(HaveField("Tags", BeEmpty()), HaveField("Groups", BeEmpty())))
		Expect(found.Instance.Tags()).NotTo(HaveKey("team"))
	})

	DescribeTable("is deleted with", func(arrange func(), wantDone bool, writes ...string) {
		arrange()
		_, done := machine.TearDown(ctx, newApplier(), clients.Fresh(), desire())
		Expect(aws.Written()).To(HaveExactElements(writes))
		Expect(done).To(Equal(wantDone))
	},
		Entry("no write if nothing was made", func() {}, true),
		Entry("its instance and its data", func() { launch() }, true, terminate, deleteSecret),
		Entry("both if the instance was never recorded", func() { reconcile(); converge() }, true, terminate, deleteSecret),
		Entry("its data if the launch failed", func() { reconcile(); refuse(createInstance); reconcile() }, true, deleteSecret),
		Entry("a wait while the instance shuts down", func() { launch(); aws.Fake.SetDelays(fakeaws.Delays{InstanceShutdown: time.Minute}) }, false, terminate, deleteSecret),
		Entry("its instance even if the data cannot be read", func() { launch(); refuse("DescribeSecret") }, false, terminate),
		Entry("no end while the instance cannot be read", func() { launch(); refuse("DescribeInstances") }, false, deleteSecret),
	)
})
