package controllers_test

import (
	"context"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	secrettypes "github.com/aws/aws-sdk-go-v2/service/secretsmanager/types"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	expv1 "example.com/ballast/v3/exp/api/v1beta2"
	"example.com/ballast/v3/internal/annotation"
	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/naming"
	"example.com/ballast/v3/test/account"
	"example.com/ballast/v3/test/fakeaws"
	"example.com/ballast/v3/test/world"
)

var _ = Describe("What a machine owns", func() {
	var (
		w          *world.World
		owner      *clusterv1.Cluster
		awsCluster *infrav1.AWSCluster
	)
	BeforeEach(func() {
		w = world.New()
		owner, awsCluster = w.AddCluster("default", "demo", infrav1.AWSClusterSpec{})
		w.Settle()
		w.Refresh(awsCluster)
	})
	running := func(cluster *clusterv1.Cluster, name string, spec infrav1.AWSMachineSpec) world.Machine {
		m := w.AddWorker(cluster, name, spec)
		w.Settle()
		w.Refresh(m.AWS)
		return m
	}
	victim := func() world.Machine { return running(owner, "victim", infrav1.AWSMachineSpec{}) }
	remove := func(m world.Machine) {
		GinkgoHelper()
		w.Delete(m.Core)
		w.Settle()
		Expect(w.Refresh(m.AWS)).To(BeFalse())
	}
	comesAndGoes := func(m world.Machine, reason string) {
		GinkgoHelper()
		w.AWS.ResetCalls()
		w.Run(5)
		Expect(w.Condition(m.AWS, infrav1.ReadyCondition)).To(HavePrefix("False " + reason))
		Expect(m.AWS.Status).To(And(HaveField("Ready", false), HaveField("InstanceState", BeEmpty())))
		remove(m)
		Expect(w.AWS.Writes()).To(BeEmpty())
	}
	inCluster := func(namespace, name string) func() string {
		return func() string {
			other, _ := w.AddCluster(namespace, name, infrav1.AWSClusterSpec{})
			return running(other, "victim", infrav1.AWSMachineSpec{}).AWS.Spec.InstanceID
		}
	}

	DescribeTable("is not an instance that its spec names, if that is", func(instanceID func() string) {
		id, tags := instanceID(), infrav1.Tags{naming.NameTag: "victim"}
		comesAndGoes(w.AddWorker(owner, "a", infrav1.AWSMachineSpec{ProviderID: "aws:///us-east-1a/" + id, AdditionalTags: tags}), "NotOwned")
		comesAndGoes(w.AddWorker(owner, "b", infrav1.AWSMachineSpec{InstanceID: id, AdditionalTags: tags}), "NotOwned")
	},
		Entry("another machine's", func() string { return victim().AWS.Spec.InstanceID }),
		Entry("another cluster's", inCluster("default", "other")),
		Entry("a namesake's", inCluster("other", "demo")),
		Entry("a namesake's that CAPA launched", func() string {
			other, _ := w.AddCluster("other", "demo", infrav1.AWSClusterSpec{})
			id := running(other, "a", infrav1.AWSMachineSpec{}).AWS.Spec.InstanceID
			w.Edit(other, func() { other.Spec.Paused = new(true) })
			account.Must(w.EC2.DeleteTags(context.Background(), &ec2.DeleteTagsInput{Resources: []string{id}, Tags: cloud.EC2Tags(naming.Tags{naming.NamespaceTag: "other"})}))
			return id
		}),
		Entry("a pool's", func() string {
			pool := w.AddPool(owner, "pool", 1, expv1.AWSMachinePoolSpec{AdditionalTags: infrav1.Tags{naming.NameTag: "a"}})
			w.Settle()
			w.Refresh(pool.AWS)
			return pool.AWS.Status.Instances[0].InstanceID
		}),
		Entry("the bastion", func() string {
			w.Edit(awsCluster, func() { awsCluster.Spec.Bastion.Enabled = true })
			w.Settle()
			w.Refresh(awsCluster)
			return awsCluster.Status.Bastion.ID
		}),
	)

	It("is not another's launch, secret or interface", func() {
		theirs := victim()
		copied := w.AddWorker(owner, "launch", infrav1.AWSMachineSpec{})
		w.Edit(copied.AWS, func() { annotation.Launch.Set(copied.AWS, annotation.Launch.Get(theirs.AWS)) })
		comesAndGoes(copied, "Conflict")
		comesAndGoes(w.AddWorker(owner, "secret", infrav1.AWSMachineSpec{CloudInit: theirs.AWS.Spec.CloudInit}), "Conflict")
		eni := describeInstance(w, theirs.AWS.Spec.InstanceID).NetworkInterfaces[0].NetworkInterfaceId
		comesAndGoes(w.AddWorker(owner, "interface", infrav1.AWSMachineSpec{NetworkInterfaces: []string{*eni}}), "InUse")
	})

	It("is not the secret that CAPA stored for a namesake's machine", func(ctx context.Context) {
		spec := infrav1.AWSMachineSpec{CloudInit: infrav1.CloudInit{SecretPrefix: "aws.cluster.x-k8s.io/old", SecretCount: 1}}
		account.Must(secretsmanager.NewFromConfig(w.AWS.UserConfig(world.Region)).CreateSecret(ctx, &secretsmanager.CreateSecretInput{
			Name: new("aws.cluster.x-k8s.io/old-0"), SecretBinary: []byte{1},
			Tags: []secrettypes.Tag{{Key: new(naming.Owner{Cluster: "demo"}.Tag()), Value: new(naming.Owned)}, {Key: new("Name"), Value: new("web")}},
		}))
		w.Create(&infrav1.AWSMachine{ObjectMeta: metav1.ObjectMeta{Namespace: "other", Name: "web"}, Spec: spec})
		comesAndGoes(w.AddWorker(owner, "web", spec), "Conflict")
	})

	It("is its own instance still, after its providerID was edited", func() {
		theirs, m := victim(), running(owner, "web", infrav1.AWSMachineSpec{})
		own := m.AWS.Spec.ProviderID
		w.Edit(m.AWS, func() { m.AWS.Spec.ProviderID = theirs.AWS.Spec.ProviderID })
		w.AWS.ResetCalls()
		w.Settle()
		Expect(w.Condition(m.AWS, infrav1.ReadyCondition)).To(And(HavePrefix("False NotOwned"), ContainSubstring(own)))
		Expect(w.AWS.Writes()).To(BeEmpty())
		remove(m)
		Expect(w.AWS.Inventory()).To(And(HaveField("Instances", 1), HaveField("Secrets", 1)))
		Expect(w.Condition(theirs.AWS, infrav1.ReadyCondition)).To(HavePrefix("True"))
	})

	It("is an instance of its own, although it has a pool's label", func() {
		m := w.AddWorker(owner, "web", infrav1.AWSMachineSpec{})
		w.Edit(m.AWS, func() { m.AWS.Labels[clusterv1.MachinePoolNameLabel] = "pool" })
		w.Settle()
		Expect(w.Condition(m.AWS, infrav1.ReadyCondition)).To(HavePrefix("True"))
		remove(m)
		Expect(w.AWS.Inventory().Instances).To(BeZero())
	})

	// forget leaves what a manifest has. A restore also gives the object another UID.
	forget := func(m *world.Machine, restore bool) {
		w.Edit(m.AWS, func() {
			m.AWS.Annotations, m.AWS.Spec.ProviderID, m.AWS.Spec.InstanceID = nil, "", ""
			m.AWS.Spec.CloudInit.SecretPrefix, m.AWS.Spec.CloudInit.SecretCount = "", 0
			m.AWS.Spec.AdditionalTags = infrav1.Tags{naming.NameTag: "renamed"}
		})
		w.EditStatus(m.AWS, func() { m.AWS.Status = infrav1.AWSMachineStatus{} })
		if restore {
			again := &infrav1.AWSMachine{Spec: m.AWS.Spec, ObjectMeta: metav1.ObjectMeta{
				Namespace: m.AWS.Namespace, Name: m.AWS.Name, Labels: m.AWS.Labels, OwnerReferences: m.AWS.OwnerReferences, Finalizers: m.AWS.Finalizers,
			}}
			removeByForce(w, m.AWS)
			w.Create(again)
			m.AWS = again
		}
		w.Restart()
	}
	inSSM := infrav1.AWSMachineSpec{CloudInit: infrav1.CloudInit{SecureSecretsBackend: infrav1.SecretBackendSSMParameterStore}}
	denySearch := func() {
		w.AWS.Inject(fakeaws.Fault{Action: "ListSecrets|DescribeParameters", Code: "AccessDeniedException", Status: 400})
	}

	DescribeTable("is not doubled, and goes with it, when its records are lost", func(spec infrav1.AWSMachineSpec, restore, reconciled bool) {
		running(owner, "web-2", spec)
		before := w.AWS.Inventory()
		m := running(owner, "web", spec)
		id := m.AWS.Spec.InstanceID
		if forget(&m, restore); !restore {
			denySearch()
		}
		if reconciled {
			w.Settle()
			Expect(w.InstanceID(m)).To(Equal(id))
		}
		w.Delete(m.AWS)
		remove(m)
		Expect(w.AWS.Inventory()).To(Equal(before))
	},
		Entry("by a replace", infrav1.AWSMachineSpec{}, false, true), Entry("by a replace, just before the deletion", inSSM, false, false),
		Entry("by a restore", inSSM, true, true), Entry("by a restore, just before the deletion", infrav1.AWSMachineSpec{}, true, false),
	)

	It("goes with it when its records are lost before AWS shows the instance", func() {
		before := w.AWS.Inventory()
		w.AWS.SetReadLag(10 * time.Second)
		m := w.AddWorker(owner, "web", infrav1.AWSMachineSpec{})
		for w.Count("RunInstances") == 0 {
			w.ReconcileAll()
		}
		forget(&m, false)
		w.Delete(m.AWS)
		remove(m)
		Expect(w.AWS.Inventory()).To(Equal(before))
	})

	It("goes with it but for the data, with the remedy, when the search for that is denied", func() {
		m := victim()
		forget(&m, true)
		denySearch()
		remove(m)
		Expect(w.AWS.Inventory()).To(And(HaveField("Instances", 0), HaveField("Secrets", 1)))
		Expect(strings.Join(w.Manager.Events, "\n")).To(ContainSubstring("ballast iam missing"))
	})

	It("includes its object, and a pool's, in a user's bucket that the cluster has forgotten", func(ctx context.Context) {
		user := cloud.NewS3(w.AWS.UserConfig(world.Region))
		account.Must(user.CreateBucket(ctx, &s3.CreateBucketInput{Bucket: new("theirs")}))
		account.Must(user.PutObject(ctx, &s3.PutObjectInput{Bucket: new("theirs"), Key: new("control-plane/web"), Body: strings.NewReader("theirs")}))
		w.Edit(awsCluster, func() {
			awsCluster.Spec.S3Bucket = &infrav1.S3Bucket{Name: "theirs", ControlPlaneIAMInstanceProfile: "cp", NodesIAMInstanceProfiles: []string{"nodes"}}
		})
		data, ignition := map[string][]byte{"format": []byte("ignition"), "value": []byte("{}")}, &infrav1.Ignition{Version: "3.4"}
		m, pool := w.AddWorker(owner, "web", infrav1.AWSMachineSpec{Ignition: ignition}), w.AddPool(owner, "pool", 1, expv1.AWSMachinePoolSpec{Ignition: ignition})
		w.Edit(m.Secret, func() { m.Secret.Data = data })
		w.Edit(pool.Secret, func() { pool.Secret.Data = data })
		w.Settle()
		Expect(w.AWS.Inventory().Objects).To(Equal(3))

		w.Edit(awsCluster, func() { awsCluster.Annotations, awsCluster.Spec.S3Bucket = nil, nil })
		w.Edit(pool.AWS, func() { pool.AWS.Annotations, pool.AWS.Spec.ProviderID = nil, "" })
		forget(&m, true)
		w.Delete(pool.Core)
		remove(m)
		Expect(w.AWS.Inventory()).To(And(HaveField("Objects", 1), HaveField("Instances", 0), HaveField("LaunchTemplates", 0)))
	})
})
