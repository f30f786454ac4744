package machine_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/pkg/instance"
	"example.com/ballast/v3/pkg/machine"
	"example.com/ballast/v3/pkg/naming"
)

// The stored forms are written out, since running machines have them.
const (
	launchKey = "sigs.k8s.io/cluster-api-provider-aws-launch"
	tagsKey   = "sigs.k8s.io/cluster-api-provider-aws-last-applied-tags"
	groupsKey = "sigs.k8s.io/cluster-api-provider-aws-last-applied-security-groups"
)

func controlPlane() { coreMachine.Labels = map[string]string{clusterv1.MachineControlPlaneLabel: ""} }

func externallyManaged() {
	awsCluster.Annotations = map[string]string{clusterv1.ManagedByAnnotation: ""}
}

var _ = DescribeTable("Desire gives", func(arrange func(), field string, want OmegaMatcher) {
	arrange()
	stored := awsMachine.DeepCopy()
	Expect(desire()).To(HaveField(field, want))
	Expect(awsMachine).To(Equal(stored), "Desire changed the AWSMachine")
},
	Entry("the machine's tags over the cluster's, and neither over those of ownership", func() {
		awsCluster.Spec.AdditionalTags = infrav1.Tags{"team": "cluster", "cost": "1", naming.NamespaceTag: "other"}
		awsMachine.Spec.AdditionalTags = infrav1.Tags{"team": "machine", naming.MachineNameTag: "default/other", naming.LaunchTag: "other"}
	}, "Instance.Tags", Equal(naming.Tags{
		"Name": "web", "team": "machine", "cost": "1", "MachineName": "default/web-machine", "kubernetes.io/cluster/prod": "owned",
		naming.Prefix + "/cluster/prod": "owned", naming.NamespaceTag: "default", naming.RoleTag: "node",
	})),
	Entry("the recorded launch as a tag", func() { awsMachine.Annotations = map[string]string{launchKey: `{"id":"launch-1"}`} },
		"Instance.Tags", HaveKeyWithValue(naming.LaunchTag, "launch-1")),
	Entry("the AWSMachine's name once the Machine has gone", func() { coreMachine = nil }, "Instance.Tags", HaveKeyWithValue("MachineName", "default/web")),
	Entry("the control plane's role", controlPlane, "Instance.Tags", HaveKeyWithValue(naming.RoleTag, "control-plane")),
	Entry("a worker's groups", func() {}, "Instance.RoleGroups", ConsistOf("sg-node", "sg-lb")),
	Entry("the control plane's groups", controlPlane, "Instance.RoleGroups", ConsistOf("sg-node", "sg-lb", "sg-controlplane")),
	Entry("a group that the machine overrides", func() {
		awsMachine.Spec.SecurityGroupOverrides = map[infrav1.SecurityGroupRole]string{infrav1.SecurityGroupNode: "sg-own"}
	}, "Instance.RoleGroups", ConsistOf("sg-own", "sg-lb")),
	Entry("unknown groups while the cluster's status is lost", func() { awsCluster.Status = infrav1.AWSClusterStatus{} }, "Instance.GroupsKnown", BeFalse()),
	Entry("the default key pair", func() {}, "Instance.Spec.SSHKeyName", HaveValue(Equal("default"))),
	Entry("the cluster's key pair", func() { awsCluster.Spec.SSHKeyName = new("ops") }, "Instance.Spec.SSHKeyName", HaveValue(Equal("ops"))),
	Entry("no key pair if the machine's is empty", func() { awsCluster.Spec.SSHKeyName, awsMachine.Spec.SSHKeyName = new("ops"), new("") },
		"Instance.Spec.SSHKeyName", HaveValue(BeEmpty())),
	Entry("no default key pair in an externally managed cluster", externallyManaged, "Instance.Spec.SSHKeyName", BeNil()),
	Entry("the cluster's image lookup where the machine has none", func() {
		awsCluster.Spec.ImageLookupOrg, awsCluster.Spec.ImageLookupFormat, awsCluster.Spec.ImageLookupBaseOS = "org", "format", "os"
		awsMachine.Spec.ImageLookupBaseOS = "own"
	}, "Instance.Spec", And(HaveField("ImageLookupOrg", "org"), HaveField("ImageLookupFormat", "format"), HaveField("ImageLookupBaseOS", "own"))),
	Entry("no metadata options that the spec does not state", func() {}, "Instance.Spec.InstanceMetadataOptions", BeNil()),
	Entry("the load balancer's zones first to the control plane", func() {
		controlPlane()
		awsCluster.Status.NetworkStatus.APIServerELB.AvailabilityZones = []string{"us-east-1b"}
	}, "Instance.Subnets", HaveExactElements(HaveField("ID", "subnet-b"), HaveField("ID", "subnet-a"))),
	Entry("the cluster's order of subnets to a worker", func() { awsCluster.Status.NetworkStatus.APIServerELB.AvailabilityZones = []string{"us-east-1b"} },
		"Instance.Subnets", HaveExactElements(HaveField("ID", "subnet-a"), HaveField("ID", "subnet-b"))),
	Entry("an unchecked bucket until the cluster reports it", func() { awsCluster.Spec.S3Bucket = &infrav1.S3Bucket{Name: "data"} }, "BucketUnchecked", BeTrue()),
	Entry("a checked bucket from then on", func() {
		awsCluster.Spec.S3Bucket = &infrav1.S3Bucket{Name: "data"}
		awsCluster.Status.Conditions = []metav1.Condition{{Type: infrav1.S3BucketCreatedCondition, Status: metav1.ConditionTrue}}
	}, "BucketUnchecked", BeFalse()),
)

var _ = Describe("A record", func() {
	DescribeTable("is read from", func(annotations map[string]string, want machine.Record) {
		awsMachine.Annotations = annotations
		got := desire().Instance
		Expect(machine.Record{Launch: got.Launch, Tags: got.AppliedTags, Groups: got.AppliedGroups}).To(Equal(want))
	},
		Entry("no annotations", nil, machine.Record{}),
		Entry("the stored forms", map[string]string{launchKey: `{"id":"l","subnet":"s"}`, tagsKey: `{"team":"a"}`, groupsKey: `{"sg-2":{},"sg-1":{}}`},
			machine.Record{Launch: instance.Launch{ID: "l", SubnetID: "s"}, Tags: naming.Tags{"team": "a"}, Groups: []string{"sg-1", "sg-2"}}),
		Entry("garbage, as nothing applied", map[string]string{launchKey: "{", tagsKey: "[]", groupsKey: "sg-1"}, machine.Record{}),
	)

	It("is stored with all that a reconcile may apply, on top of what was applied before", func() {
		desire().Intent().StoreIn(awsMachine)
		Expect(awsMachine.Annotations).To(BeEmpty())

		awsMachine.Annotations = map[string]string{launchKey: `{"id":"l","subnet":"s"}`, tagsKey: `{"old":"1"}`, groupsKey: `{"sg-old":{}}`}
		awsMachine.Spec.AdditionalTags, awsMachine.Spec.AdditionalSecurityGroups = infrav1.Tags{"new": "2"}, []infrav1.ResourceReference{{ID: "sg-new"}}
		desire().Intent().StoreIn(awsMachine)
		Expect(awsMachine.Annotations).To(Equal(map[string]string{
			launchKey: `{"id":"l","subnet":"s"}`, tagsKey: `{"new":"2","old":"1"}`, groupsKey: `{"sg-new":{},"sg-old":{}}`,
		}))
	})
})
