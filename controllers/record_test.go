package controllers_test

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/pkg/naming"
	"example.com/ballast/v3/test/account"
	"example.com/ballast/v3/test/fakeaws"
	"example.com/ballast/v3/test/world"
)

var _ = Describe("The record in AWS", func() {
	const zoneAccount, thirdAccount = "210987654321", "333333333333"
	var (
		w          *world.World
		zone       string
		spec       infrav1.AWSClusterSpec
		owner      *clusterv1.Cluster
		awsCluster *infrav1.AWSCluster
		// usersOwn is what has to be left in the end.
		usersOwn fakeaws.Inventory
	)
	BeforeEach(func() {
		w, usersOwn = world.New(), fakeaws.Inventory{}
		zone = w.AWS.CreateHostedZone(fakeaws.DefaultAccount, "example.com", false)
		spec = infrav1.AWSClusterSpec{
			SecondaryControlPlaneLoadBalancer: &infrav1.LoadBalancerSpec{Name: "inside", Scheme: infrav1.SchemeInternal},
			S3Bucket:                          &infrav1.S3Bucket{Name: "data", PresignedURLDuration: &metav1.Duration{Duration: time.Hour}},
			ControlPlaneDNS:                   &infrav1.ControlPlaneDNS{HostedZoneID: zone, Name: ownName},
			ControlPlaneLoadBalancer:          &infrav1.LoadBalancerSpec{LoadBalancerType: infrav1.LoadBalancerTypeDisabled},
			ControlPlaneEndpoint:              infrav1.APIEndpoint{Host: "other.example.org", Port: 6443},
		}
	})
	build := func() {
		GinkgoHelper()
		owner, awsCluster = w.AddCluster("default", "demo", spec)
		w.Settle()
		Expect(w.AWS.Inventory()).To(And(HaveField("LoadBalancers", 1), HaveField("Buckets", 1)))
		Expect(w.AWS.Records(zone)).NotTo(BeEmpty())
	}
	replace := func() {
		w.Edit(awsCluster, func() {
			awsCluster.Annotations = nil
			awsCluster.Spec.SecondaryControlPlaneLoadBalancer, awsCluster.Spec.S3Bucket, awsCluster.Spec.ControlPlaneDNS = nil, nil, nil
		})
		w.EditStatus(awsCluster, func() { awsCluster.Status = infrav1.AWSClusterStatus{} })
		w.Restart()
	}
	expectDeleted := func() {
		GinkgoHelper()
		w.Settle()
		Expect(w.Refresh(awsCluster)).To(BeFalse())
		Expect(w.AWS.Records(zone)).To(BeEmpty())
		Expect(w.AWS.Inventory()).To(Equal(usersOwn))
	}
	records := func() (texts []string) {
		for _, r := range w.AWS.Resources() {
			if text := r.Tags[naming.RecordTag] + r.Tags[naming.RecordContinuedTag]; text != "" {
				texts = append(texts, text)
			}
		}
		return texts
	}
	role := func(name, account string) *infrav1.AWSClusterRoleIdentity {
		role := &infrav1.AWSClusterRoleIdentity{ObjectMeta: metav1.ObjectMeta{Name: name}}
		role.Spec.RoleARN, role.Spec.AllowedNamespaces = "arn:aws:iam::"+account+":role/dns", &infrav1.AllowedNamespaces{}
		role.Spec.SourceIdentityRef = &infrav1.IdentityReference{Kind: infrav1.ControllerIdentityKind, Name: infrav1.ControllerIdentityName}
		w.Create(role)
		return role
	}
	inOtherAccount := func() *infrav1.AWSClusterRoleIdentity {
		zone = w.AWS.CreateHostedZone(zoneAccount, "example.com", false)
		spec.ControlPlaneDNS.HostedZoneID = zone
		spec.ControlPlaneDNS.IdentityRef = &infrav1.IdentityReference{Kind: infrav1.RoleIdentityKind, Name: "dns"}
		return role("dns", zoneAccount)
	}
	inUsersVPC := func(overridden ...infrav1.SecurityGroupRole) {
		user := &account.Account{Fake: w.AWS, EC2: w.EC2}
		vpc := user.NewVPC()
		spec.Network = vpc.Spec().Network
		spec.Network.SecurityGroupOverrides = map[infrav1.SecurityGroupRole]string{}
		for _, role := range overridden {
			spec.Network.SecurityGroupOverrides[role] = user.NewGroup(vpc.ID, "my-"+string(role))
		}
		usersOwn = w.AWS.Inventory()
	}
	allRoles := []infrav1.SecurityGroupRole{infrav1.SecurityGroupControlPlane, infrav1.SecurityGroupNode, infrav1.SecurityGroupAPIServerLB, infrav1.SecurityGroupLB}

	DescribeTableSubtree("finds what an edit dropped together with the annotations and the status", func(prepare func()) {
		BeforeEach(func() {
			prepare()
			build()
			expectSilence(w)
			replace()
		})
		It("at once", func() {
			w.Settle()
			Expect(w.AWS.Records(zone)).To(BeEmpty())
			Expect(w.AWS.Inventory()).To(And(HaveField("LoadBalancers", 0), HaveField("TargetGroups", 0)))
			Expect(w.Condition(awsCluster, infrav1.LeftoversRemovedCondition)).To(ContainSubstring("bucket " + spec.S3Bucket.Name + " has left"))
			Expect(records()).To(ConsistOf("bucket:" + spec.S3Bucket.Name))
			expectSilence(w)
			w.Delete(owner)
			expectDeleted()
		})
		It("when the cluster is deleted in the same moment", func() {
			w.Delete(owner)
			expectDeleted()
		})
	},
		Entry("in the cluster's own VPC", func() {}),
		Entry("in a user-provided VPC", func() { inUsersVPC() }),
		Entry("when every security group is the user's", func() { inUsersVPC(allRoles...) }),
		Entry("with the longest names, an identity and the most tags", func() {
			inOtherAccount()
			spec.ControlPlaneDNS.Name = strings.Repeat(strings.Repeat("a", 57)+".", 4) + "example.com"
			spec.S3Bucket.Name, spec.SecondaryControlPlaneLoadBalancer.Name = strings.Repeat("b", 63), strings.Repeat("c", 32)
			spec.AdditionalTags = infrav1.Tags{}
			for i := range 44 {
				spec.AdditionalTags[fmt.Sprint("key", i)] = "value"
			}
		}),
	)

	It("is written before each create, which waits while the write fails", func() {
		inOtherAccount()
		w.AWS.Inject(fakeaws.Fault{Action: "CreateTags"})
		owner, awsCluster = w.AddCluster("default", "demo", spec)
		w.Run(20)
		Expect(w.Condition(awsCluster, infrav1.ReadyCondition)).To(HavePrefix("True"))
		Expect([]int{w.Count("CreateLoadBalancer"), w.Count("CreateBucket"), w.Count("ChangeResourceRecordSets")}).To(HaveEach(0))
		w.AWS.ClearFaults()
		w.Settle()
		Expect(records()).To(ConsistOf("bucket:data,dns:" + zone + ":api.example.com:AWSClusterRoleIdentity:dns:" + zoneAccount + ",load-balancer:inside"))
		Expect(w.AWS.Records(zone)).NotTo(BeEmpty())
	})

	It("has a group of its own only if all others are the user's, which the status shows", func() {
		inUsersVPC(allRoles...)
		build()
		w.Refresh(awsCluster)
		Expect(w.AWS.Inventory().SecurityGroups).To(Equal(usersOwn.SecurityGroups + 1))
		Expect(w.AWS.Resources(awsCluster.Status.NetworkStatus.SecurityGroups["record"].ID)).To(ConsistOf(HaveField("Tags", HaveKey(naming.RecordTag))))
	})

	It("blocks nothing when its group is denied, and the load balancer is still found by its tags", func() {
		inUsersVPC(allRoles...)
		w.AWS.Inject(fakeaws.Fault{Action: "CreateSecurityGroup", Code: "UnauthorizedOperation"})
		owner, awsCluster = w.AddCluster("default", "demo", spec)
		w.Run(20)
		Expect(w.Condition(awsCluster, infrav1.TagsReadyCondition)).To(HavePrefix("False UnauthorizedOperation"))
		for _, condition := range []string{infrav1.SecondaryLoadBalancerReadyCondition, infrav1.S3BucketCreatedCondition, infrav1.DNSReadyCondition} {
			Expect(w.Condition(awsCluster, condition)).To(HavePrefix("True"))
		}
		w.Edit(awsCluster, func() { awsCluster.Annotations, awsCluster.Spec.SecondaryControlPlaneLoadBalancer = nil, nil })
		w.Delete(owner)
		expectDeleted()
	})

	It("is given to a cluster that has only the annotations, in one write", func(ctx SpecContext) {
		build()
		before := records()
		group := w.AWS.Resources()[slices.IndexFunc(w.AWS.Resources(), func(r fakeaws.Resource) bool { return r.Tags[naming.RecordTag] != "" })]
		Expect(w.EC2.DeleteTags(ctx, &ec2.DeleteTagsInput{Resources: []string{group.ID}, Tags: []ec2types.Tag{{Key: new(naming.RecordTag)}}})).Error().To(Succeed())
		w.AWS.ResetCalls()
		w.Settle()
		Expect(w.AWS.Writes()).To(ConsistOf(HaveField("Action", "CreateTags")))
		Expect(records()).To(Equal(before))
	})

	It("can be neither forged nor removed through additionalTags", func() {
		build()
		before := records()
		w.Edit(awsCluster, func() {
			awsCluster.Spec.AdditionalTags = infrav1.Tags{naming.RecordTag: "bucket:forged", naming.RecordContinuedTag: "x"}
		})
		w.Run(3)
		Expect(records()).To(Equal(before))
		w.Edit(awsCluster, func() { awsCluster.Spec.AdditionalTags = nil })
		w.Settle()
		Expect(records()).To(Equal(before))
	})

	DescribeTable("outlasts what cannot be deleted yet", func(service string) {
		build()
		replace()
		w.AWS.Inject(fakeaws.Fault{Service: service})
		w.Delete(owner)
		w.Run(20)
		Expect(records()).To(HaveLen(1))
		w.AWS.ClearFaults()
		expectDeleted()
	}, Entry("a DNS name", "route53"), Entry("a bucket", "s3"), Entry("a load balancer", "elbv2"))

	It("finds the DNS name of a cluster whose spec has lost the VPC's id", func() {
		build()
		replace()
		w.Edit(awsCluster, func() { awsCluster.Spec.Network.VPC.ID = "" })
		w.Delete(owner)
		expectDeleted()
	})

	Describe("of a name with an identity of its own", func() {
		var identity *infrav1.AWSClusterRoleIdentity
		BeforeEach(func() {
			identity = inOtherAccount()
			build()
		})
		hideZoneFrom := func(account string) {
			w.AWS.ChooseFaults(func(call fakeaws.Call) *fakeaws.Fault {
				if call.Service == "route53" && call.Account == account {
					return &fakeaws.Fault{Code: "NoSuchHostedZone", Status: 404}
				}
				return nil
			})
		}

		DescribeTable("keeps the cluster while the identity leads to another account", func(edit func()) {
			hideZoneFrom(thirdAccount)
			w.Edit(identity, func() { identity.Spec.RoleARN = "arn:aws:iam::" + thirdAccount + ":role/dns" })
			edit()
			w.Run(3)
			w.Delete(owner)
			w.Run(20)
			Expect(w.Condition(awsCluster, infrav1.DNSReadyCondition)).To(And(HavePrefix("False WrongAccount"), ContainSubstring(zoneAccount), ContainSubstring(thirdAccount)))
			w.Edit(identity, func() { identity.Spec.RoleARN = "arn:aws:iam::" + zoneAccount + ":role/dns" })
			expectDeleted()
		}, Entry("in the spec", func() {}), Entry("after it left the spec", func() { replace() }))

		It("has the identity that wrote the name, when the spec has lost it", func() {
			hideZoneFrom(fakeaws.DefaultAccount)
			w.Edit(awsCluster, func() { awsCluster.Annotations, awsCluster.Spec.ControlPlaneDNS.IdentityRef = nil, nil })
			w.Delete(owner)
			expectDeleted()
		})

		It("gives way to an identity that replaces it during the deletion", func() {
			role("next", zoneAccount)
			w.Edit(identity, func() { identity.Spec.AllowedNamespaces = nil })
			w.Delete(owner)
			w.Run(10)
			w.Edit(awsCluster, func() { awsCluster.Spec.ControlPlaneDNS.IdentityRef.Name = "next" })
			expectDeleted()
		})

		It("lets the cluster go if the zone is missing from its own account", func() {
			hideZoneFrom(zoneAccount)
			w.Delete(owner)
			w.Settle()
			Expect(w.Refresh(awsCluster)).To(BeFalse())
		})
	})
})
