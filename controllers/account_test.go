package controllers_test

import (
	"context"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	expv1 "example.com/ballast/v3/exp/api/v1beta2"
	"example.com/ballast/v3/internal/annotation"
	"example.com/ballast/v3/pkg/kube"
	"example.com/ballast/v3/pkg/naming"
	"example.com/ballast/v3/test/fakeaws"
	"example.com/ballast/v3/test/world"
)

var _ = Describe("A cluster's account", func() {
	const elsewhere = "222222222222"
	var (
		w          *world.World
		owner      *clusterv1.Cluster
		awsCluster *infrav1.AWSCluster
		role       *infrav1.AWSClusterRoleIdentity
		ref        *infrav1.IdentityReference
	)
	leadTo := func(account string) {
		w.Edit(role, func() { role.Spec.RoleARN = "arn:aws:iam::" + account + ":role/team" })
	}
	dropAnnotations := func() { w.Edit(awsCluster, func() { awsCluster.Annotations = nil }) }
	dropStatus := func() { w.EditStatus(awsCluster, func() { awsCluster.Status = infrav1.AWSClusterStatus{} }) }
	namesBoth := And(ContainSubstring("WrongAccount"), ContainSubstring(fakeaws.DefaultAccount), ContainSubstring(elsewhere))
	expectDeleted := func() {
		GinkgoHelper()
		w.Settle()
		Expect(w.Refresh(owner)).To(BeFalse())
		Expect(w.AWS.Inventory()).To(BeZero())
	}

	BeforeEach(func() {
		w = world.New()
		role, ref = &infrav1.AWSClusterRoleIdentity{ObjectMeta: metav1.ObjectMeta{Name: "team"}}, &infrav1.IdentityReference{Kind: infrav1.RoleIdentityKind, Name: "team"}
		role.Spec.AllowedNamespaces = &infrav1.AllowedNamespaces{}
		w.Create(role)
		leadTo(fakeaws.DefaultAccount)
		owner, awsCluster = w.AddCluster("default", "demo", infrav1.AWSClusterSpec{IdentityRef: ref})
	})

	DescribeTable("keeps everything from being written or forgotten while the credentials lead elsewhere", func(lose func()) {
		m, pool := w.AddControlPlane(owner, "cp"), w.AddPool(owner, "pool", 0, expv1.AWSMachinePoolSpec{})
		w.Settle()
		w.AWS.ResetCalls()
		lose()
		leadTo(elsewhere)
		w.Run(3)
		Expect(w.Condition(awsCluster, infrav1.ReadyCondition)).To(namesBoth)
		Expect(w.Condition(awsCluster, infrav1.TargetsRegisteredCondition)).To(namesBoth)

		w.Delete(owner)
		w.RunFor(15 * time.Minute)
		Expect(w.Condition(m.AWS, infrav1.PrincipalCredentialRetrievedCondition)).To(namesBoth)
		Expect(w.Condition(pool.AWS, infrav1.PrincipalCredentialRetrievedCondition)).To(namesBoth)
		Expect(w.AWS.Writes()).To(BeEmpty())

		leadTo(fakeaws.DefaultAccount)
		expectDeleted()
	}, Entry("with its record intact", func() {}), Entry("without its annotations", dropAnnotations), Entry("without its status", dropStatus))

	It("is recorded again, with no write to AWS, once the VPC has been seen", func() {
		w.Settle()
		w.AWS.ResetCalls()
		dropAnnotations()
		dropStatus()
		w.Settle()
		w.Refresh(awsCluster)
		Expect([]string{annotation.Account.Get(awsCluster), awsCluster.Status.Account}).To(HaveEach(fakeaws.DefaultAccount))
		Expect(w.AWS.Writes()).To(BeEmpty())
	})

	It("is not taken to be one in which the VPC does not show, when every record is lost", func() {
		w.Settle()
		dropAnnotations()
		dropStatus()
		leadTo(elsewhere)
		w.Run(3)
		w.Delete(owner)
		w.RunFor(10 * time.Minute)
		Expect(w.Condition(awsCluster, infrav1.ReadyCondition)).To(ContainSubstring("does not show in account " + elsewhere))
		Expect(annotation.Account.Get(awsCluster)).To(BeEmpty())

		leadTo(fakeaws.DefaultAccount)
		expectDeleted()
	})

	It("is stored on the machines of an externally managed cluster", func() {
		w.Settle()
		w.Edit(awsCluster, func() {
			awsCluster.Annotations = map[string]string{clusterv1.ManagedByAnnotation: "terraform"}
			for _, s := range awsCluster.Status.NetworkStatus.Subnets {
				awsCluster.Spec.Network.Subnets = append(awsCluster.Spec.Network.Subnets, infrav1.SubnetSpec{ID: s.ResourceID, AvailabilityZone: s.AvailabilityZone, IsPublic: s.IsPublic})
			}
		})
		dropStatus()
		m := w.AddWorker(owner, "worker", infrav1.AWSMachineSpec{})
		w.Settle()
		leadTo(elsewhere)
		w.Delete(m.Core)
		w.RunFor(5 * time.Minute)
		Expect(w.Condition(m.AWS, infrav1.PrincipalCredentialRetrievedCondition)).To(namesBoth)
	})

	It("may change while the first has refused to create the VPC", func() {
		w.AWS.Inject(fakeaws.Fault{Action: "CreateVpc", Code: "UnauthorizedOperation", Status: 403})
		w.Run(4)
		w.Manager.Writes = nil
		w.Run(3)
		Expect(w.Manager.Writes).To(BeEmpty())

		w.AWS.ClearFaults()
		leadTo(elsewhere)
		w.Settle()
		Expect(w.Condition(awsCluster, infrav1.ReadyCondition)).To(HavePrefix("True"))
		Expect(awsCluster.Status.Account).To(Equal(elsewhere))
	})

	It("does without STS in a closed network, where the VPC has to show", func() {
		w.AWS.Inject(fakeaws.Fault{Action: "GetCallerIdentity", Code: "AccessDenied", Status: 403})
		w.Edit(awsCluster, func() { awsCluster.Spec.IdentityRef = nil })
		w.AddControlPlane(owner, "cp")
		w.Settle()
		Expect(w.Condition(awsCluster, infrav1.ReadyCondition)).To(HavePrefix("True"))
		w.Delete(owner)
		expectDeleted()
	})

	DescribeTable("is not needed to delete a cluster whose identity was never usable", func(breakIt func(), storedByRelease bool) {
		breakIt()
		if storedByRelease {
			w.Edit(awsCluster, func() {
				awsCluster.Finalizers, awsCluster.Spec.Network.VPC.ID = []string{infrav1.ClusterFinalizer}, "vpc-0123456789abcdef0"
			})
			w.EditStatus(awsCluster, func() {
				kube.SetCondition(awsCluster, infrav1.VpcReadyCondition, false, infrav1.WaitingReason, "waiting for the finalizer to be stored")
			})
		}
		w.Run(3)
		Expect(w.Condition(awsCluster, infrav1.ReadyCondition)).To(HavePrefix("False"))
		w.Delete(owner)
		expectDeleted()
	},
		Entry("it does not exist", func() { w.Edit(awsCluster, func() { awsCluster.Spec.IdentityRef.Name = "typo" }) }, false),
		Entry("it leaves the namespace out", func() { w.Edit(role, func() { role.Spec.AllowedNamespaces = nil }) }, false),
		Entry("its role cannot be assumed", func() { w.AWS.Inject(fakeaws.Fault{Action: "AssumeRole", Code: "AccessDenied", Status: 403}) }, false),
		Entry("its role has no rights", func() {
			w.AWS.Inject(fakeaws.Fault{Action: "DescribeVpcs", Code: "UnauthorizedOperation", Status: 403})
		}, false),
		Entry("its role cannot be assumed, and the release added the finalizer", func() { w.AWS.Inject(fakeaws.Fault{Action: "AssumeRole", Code: "AccessDenied", Status: 403}) }, true),
		Entry("its VPC does not exist, and the release added the finalizer", func() {}, true),
	)
})

var _ = Describe("A namesake that names the VPC of a paused cluster with CAPA's tags", func() {
	It("claims nothing there, and leaves all as it was", func(ctx context.Context) {
		w := world.New()
		owner, host := w.AddCluster("default", "demo", infrav1.AWSClusterSpec{})
		w.Settle()
		w.Edit(owner, func() { owner.Spec.Paused = new(true) })
		w.EditStatus(host, func() { meta.RemoveStatusCondition(&host.Status.Conditions, infrav1.TagsReadyCondition) })
		spec := infrav1.AWSClusterSpec{Network: infrav1.NetworkSpec{VPC: infrav1.VPCSpec{ID: host.Spec.Network.VPC.ID}}}
		ids := []string{host.Spec.Network.VPC.ID}
		for _, s := range host.Status.NetworkStatus.Subnets {
			ids, spec.Network.Subnets = append(ids, s.ResourceID), append(spec.Network.Subnets, infrav1.SubnetSpec{ID: s.ResourceID})
		}
		for _, g := range host.Status.NetworkStatus.SecurityGroups {
			ids = append(ids, g.ID)
		}
		Expect(w.EC2.DeleteTags(ctx, &ec2.DeleteTagsInput{Resources: ids, Tags: []ec2types.Tag{{Key: new(naming.NamespaceTag)}}})).Error().To(Succeed())
		before := w.AWS.Resources()
		w.Clock.Step(time.Minute)

		guestOwner, guest := w.AddCluster("other", "demo", spec)
		w.Settle()
		Expect(w.Condition(guest, infrav1.ReadyCondition)).To(HavePrefix("True"))
		Expect(guest.Status.NetworkStatus.VPC.Managed).To(BeFalse())
		w.Delete(guestOwner)
		w.Settle()
		Expect(w.Refresh(guestOwner)).To(BeFalse())
		Expect(w.AWS.Resources()).To(Equal(before))
	})
})
