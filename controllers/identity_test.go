package controllers_test

import (
	"fmt"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/test/fakeaws"
	"example.com/ballast/v3/test/world"
)

var _ = Describe("An identity", func() {
	const keyAccount, hubAccount, spokeAccount = "111111111111", "222222222222", "333333333333"
	var (
		w      *world.World
		secret *corev1.Secret
	)
	everybody := &infrav1.AllowedNamespaces{}
	key := infrav1.IdentityReference{Kind: infrav1.StaticIdentityKind, Name: "key"}
	addRole := func(name, account string, source *infrav1.IdentityReference, allowed *infrav1.AllowedNamespaces) *infrav1.IdentityReference {
		w.Create(&infrav1.AWSClusterRoleIdentity{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: infrav1.AWSClusterRoleIdentitySpec{
			RoleARN: "arn:aws:iam::" + account + ":role/" + name, SourceIdentityRef: source, AllowedNamespaces: allowed,
			DurationSeconds: 7200, ExternalID: "id-" + name,
		}})
		return &infrav1.IdentityReference{Kind: infrav1.RoleIdentityKind, Name: name}
	}
	accountsOf := func(service string) (accounts []string) {
		for _, call := range w.AWS.Calls() {
			if call.Service == service && call.Action != "GetCallerIdentity" {
				accounts = append(accounts, call.Account)
			}
		}
		return slices.Compact(accounts)
	}
	BeforeEach(func() {
		w = world.New()
		secret = &corev1.Secret{
			ObjectMeta: metav1.ObjectMeta{Namespace: world.ControllerNamespace, Name: "key"},
			Data:       map[string][]byte{"AccessKeyID": []byte(keyAccount + "\n"), "SecretAccessKey": []byte("hush")},
		}
		w.Create(secret)
		w.Create(&infrav1.AWSClusterStaticIdentity{
			ObjectMeta: metav1.ObjectMeta{Name: "key"}, Spec: infrav1.AWSClusterStaticIdentitySpec{SecretRef: "key", AllowedNamespaces: everybody},
		})
	})

	It("owns its Secret, and has every controller use a rotated key on its next reconcile", func() {
		owner, awsCluster := w.AddCluster("default", "demo", infrav1.AWSClusterSpec{IdentityRef: &key})
		m := w.AddControlPlane(owner, "cp")
		w.Settle()
		Expect(accountsOf("ec2")).To(Equal([]string{keyAccount}))
		Expect(w.Refresh(secret)).To(BeTrue())
		Expect(secret.OwnerReferences).To(ConsistOf(HaveField("Name", "key")))

		w.Edit(secret, func() { secret.Data["AccessKeyID"] = []byte("rotated") })
		w.AWS.ResetCalls()
		w.ReconcileAll()
		usesNewKey := ContainSubstring("its credentials lead to account " + fakeaws.DefaultAccount) // the fake has one key an account
		Expect(w.Condition(awsCluster, infrav1.ReadyCondition)).To(usesNewKey)
		Expect(w.Condition(awsCluster, infrav1.TargetsRegisteredCondition)).To(usesNewKey)
		Expect(w.Condition(m.AWS, infrav1.ReadyCondition)).To(usesNewKey)
		Expect(accountsOf("ec2")).To(BeEmpty())
	})

	It("assumes each role of a chain once, in order, within AWS's limit for chains", func() {
		spoke := addRole("spoke", spokeAccount, addRole("hub", hubAccount, &key, everybody), everybody)
		w.AddCluster("default", "demo", infrav1.AWSClusterSpec{IdentityRef: spoke})
		w.Settle()
		Expect(accountsOf("sts")).To(Equal([]string{keyAccount, hubAccount}))
		Expect(accountsOf("ec2")).To(Equal([]string{spokeAccount}))
		Expect(w.AWS.AssumedRoles()).To(HaveExactElements(
			SatisfyAll(HaveField("DurationSeconds", HaveValue(BeEquivalentTo(7200))), HaveField("ExternalId", HaveValue(Equal("id-hub")))),
			HaveField("DurationSeconds", HaveValue(BeEquivalentTo(3600)))))
	})

	It("causes no call for a namespace that any link leaves out, even with a session at hand", func() {
		spoke := addRole("spoke", spokeAccount, addRole("hub", hubAccount, &key, &infrav1.AllowedNamespaces{List: []string{"a"}}), everybody)
		_, allowed := w.AddCluster("a", "demo", infrav1.AWSClusterSpec{IdentityRef: spoke})
		w.Settle()
		w.Edit(allowed, func() { allowed.Annotations = map[string]string{"cluster.x-k8s.io/paused": ""} })
		w.AWS.ResetCalls()
		_, refused := w.AddCluster("b", "demo", infrav1.AWSClusterSpec{IdentityRef: spoke})
		w.Run(4)
		Expect(w.Condition(refused, infrav1.PrincipalUsageAllowedCondition)).To(
			Equal("False NamespaceNotAllowed: namespace b is not in spec.allowedNamespaces of AWSClusterRoleIdentity hub"))
		Expect(w.AWS.Calls()).To(BeEmpty())
	})

	It("refuses a chain of more than ten, with no call", func() {
		ref := &key
		for i := range 10 {
			ref = addRole(fmt.Sprint("hop-", i), hubAccount, ref, everybody)
		}
		_, awsCluster := w.AddCluster("default", "demo", infrav1.AWSClusterSpec{IdentityRef: ref})
		w.Run(2)
		Expect(w.Condition(awsCluster, infrav1.ReadyCondition)).To(ContainSubstring("hop-9 leads through more than 10 identities"))
		Expect(w.AWS.Calls()).To(BeEmpty())
	})

	It("reports a circle", func() {
		first := addRole("first", hubAccount, &infrav1.IdentityReference{Kind: infrav1.RoleIdentityKind, Name: "second"}, everybody)
		_, awsCluster := w.AddCluster("default", "demo", infrav1.AWSClusterSpec{IdentityRef: addRole("second", hubAccount, first, everybody)})
		w.Run(2)
		Expect(w.Condition(awsCluster, infrav1.ReadyCondition)).To(ContainSubstring("circle"))
	})

	It("reports a refused role with AWS's code, and no secret", func() {
		w.AWS.Inject(fakeaws.Fault{Action: "AssumeRole", Code: "AccessDenied", Status: 403})
		_, awsCluster := w.AddCluster("default", "demo", infrav1.AWSClusterSpec{IdentityRef: addRole("hub", hubAccount, &key, everybody)})
		w.Run(2)
		Expect(w.Condition(awsCluster, infrav1.PrincipalCredentialRetrievedCondition)).To(SatisfyAll(HavePrefix("False AccessDenied"), Not(ContainSubstring("hush"))))
		Expect(accountsOf("ec2")).To(BeEmpty())
	})

	DescribeTable("builds a cluster in another partition", func(region string) {
		_, awsCluster := w.AddCluster("default", "demo", infrav1.AWSClusterSpec{Region: region, IdentityRef: &key, Bastion: infrav1.Bastion{Enabled: true}})
		w.Run(6)
		Expect(w.Condition(awsCluster, infrav1.ReadyCondition)).To(HavePrefix("True"))
		Expect(w.AWS.Calls()).To(HaveEach(HaveField("Region", region)))
	}, Entry("China", "cn-north-1"), Entry("GovCloud", "us-gov-west-1"))
})
