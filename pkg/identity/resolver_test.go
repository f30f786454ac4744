package identity_test

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clocktesting "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/identity"
	"example.com/ballast/v3/pkg/plan"
	"example.com/ballast/v3/test/fakeaws"
)

var _ = Describe("The resolver", func() {
	const otherAccount = "222222222222"
	var (
		server   *fakeaws.Server
		clock    *clocktesting.FakeClock
		resolver *identity.Resolver
		report   *plan.Report
		own      = infrav1.IdentityReference{Kind: infrav1.ControllerIdentityKind, Name: infrav1.ControllerIdentityName}
		role     = infrav1.IdentityReference{Kind: infrav1.RoleIdentityKind, Name: "team"}
	)
	BeforeEach(func() {
		var err error
		server, err = fakeaws.Start(fakeaws.Options{})
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(server.Close)
		scheme, team := runtime.NewScheme(), &infrav1.AWSClusterRoleIdentity{ObjectMeta: metav1.ObjectMeta{Name: role.Name}}
		Expect(infrav1.AddToScheme(scheme)).To(Succeed())
		team.Spec.RoleARN, team.Spec.AllowedNamespaces = "arn:aws:iam::"+otherAccount+":role/team", &infrav1.AllowedNamespaces{}
		kube := fake.NewClientBuilder().WithScheme(scheme).WithObjects(team).Build()
		clock = clocktesting.NewFakeClock(time.Unix(0, 0))
		resolver = &identity.Resolver{
			Client: kube, Live: kube, Own: identity.Fixed(server.Config(fakeaws.DefaultRegion)), CreateDefault: true,
			Clock: clock, SyncPeriod: time.Hour, Budgets: &cloud.Budgets{Rates: cloud.AWSRates(), Share: 1},
		}
	})
	resolve := func(ctx context.Context, ref infrav1.IdentityReference) *cloud.Clients {
		report = &plan.Report{}
		return resolver.Resolve(ctx, report, ref, "default", fakeaws.DefaultRegion)
	}
	provide := func(provider aws.CredentialsProviderFunc) {
		config := server.Config(fakeaws.DefaultRegion)
		config.Credentials = aws.NewCredentialsCache(provider)
		resolver.Own = identity.Fixed(config)
	}

	It("knows a role's account without a call, and asks once for any other", func(ctx context.Context) {
		for range 2 {
			Expect(resolve(ctx, role).Account(ctx)).To(Equal(otherAccount))
			Expect(resolve(ctx, own).Account(ctx)).To(Equal(fakeaws.DefaultAccount))
		}
		Expect(server.Calls()).To(HaveExactElements(HaveField("Action", "AssumeRole"), HaveField("Action", "GetCallerIdentity")))
	})

	It("lets periodic checks share a read of a Secret and a Namespace, which a full reconcile always repeats", func(ctx context.Context) {
		static := &infrav1.AWSClusterStaticIdentity{ObjectMeta: metav1.ObjectMeta{Name: "key"}}
		static.Spec.SecretRef, static.Spec.AllowedNamespaces = "key", &infrav1.AllowedNamespaces{}
		static.Spec.AllowedNamespaces.Selector.MatchLabels = map[string]string{"team": "blue"}
		namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "default", Labels: map[string]string{"team": "blue"}}}
		secret := &corev1.Secret{ObjectMeta: static.ObjectMeta, Data: map[string][]byte{"AccessKeyID": []byte(otherAccount), "SecretAccessKey": []byte("dummy")}}
		Expect(errors.Join(corev1.AddToScheme(resolver.Client.Scheme()),
			resolver.Client.Create(ctx, static), resolver.Client.Create(ctx, namespace), resolver.Client.Create(ctx, secret))).To(Succeed())
		ref, check := infrav1.IdentityReference{Kind: infrav1.StaticIdentityKind, Name: "key"}, cloud.WithUrgency(ctx, cloud.Background)
		resolver.ReadOnly = true

		Expect(resolve(check, ref)).NotTo(BeNil())
		Expect(resolver.Client.Delete(ctx, secret)).To(Succeed())
		Expect(resolve(check, ref)).NotTo(BeNil())
		Expect(resolve(ctx, ref)).To(BeNil())
		Expect(resolve(check, ref)).To(BeNil())

		secret.ResourceVersion, namespace.Labels = "", nil
		Expect(errors.Join(resolver.Client.Create(ctx, secret), resolver.Client.Update(ctx, namespace))).To(Succeed())
		Expect(resolve(check, ref)).NotTo(BeNil())
		clock.Step(time.Minute)
		Expect(resolve(check, ref)).To(BeNil())
	})

	It("asks again a while after a failure, and then uses the account's rate limits", func(ctx context.Context) {
		server.Inject(fakeaws.Fault{Code: "AccessDenied", Status: 403, Times: 1})
		for range 3 {
			Expect(resolve(ctx, own).Account(ctx)).Error().To(MatchError(ContainSubstring("AccessDenied")))
		}
		Expect(server.Calls()).To(HaveLen(1))
		clock.Step(time.Minute)
		Expect(resolver.LastAccount(own, fakeaws.DefaultRegion)).NotTo(Equal(fakeaws.DefaultAccount))
		Expect(resolve(ctx, own).Account(ctx)).To(Equal(fakeaws.DefaultAccount))
		Expect(resolver.LastAccount(own, fakeaws.DefaultRegion)).To(Equal(fakeaws.DefaultAccount))
	})

	It("renews rejected credentials, and notices that the new ones are another account's", func(ctx context.Context) {
		account := fakeaws.DefaultAccount
		provide(func(ctx context.Context) (aws.Credentials, error) { return fakeaws.Credentials(account).Retrieve(ctx) })
		clients := resolve(ctx, own)
		account = otherAccount
		server.Inject(fakeaws.Fault{Code: "AuthFailure", Status: 401, Times: 1})
		Expect(clients.Fresh().Zones(ctx)).Error().To(HaveOccurred())
		Expect(resolve(ctx, own).Account(ctx)).To(Equal(otherAccount))
	})

	DescribeTable("asks for a long session only where AWS allows one", func(ctx context.Context, token string, want int) {
		team := &infrav1.AWSClusterRoleIdentity{}
		Expect(resolver.Client.Get(ctx, client.ObjectKey{Name: role.Name}, team)).To(Succeed())
		team.Spec.DurationSeconds = 7200
		Expect(resolver.Client.Update(ctx, team)).To(Succeed())
		provide(credentials.NewStaticCredentialsProvider(fakeaws.DefaultAccount, "fake", token).Retrieve)
		Expect(resolve(ctx, role)).NotTo(BeNil())
		Expect(server.AssumedRoles()).To(ConsistOf(HaveField("DurationSeconds", HaveValue(BeEquivalentTo(want)))))
	}, Entry("with a user's key", "", 7200), Entry("with a role's session, as under IRSA or Pod Identity", "fake", 3600))

	It("does not assume a role again for every rejection", func(ctx context.Context) {
		server.Inject(fakeaws.Fault{Service: "ec2", Code: "ExpiredToken", Status: 400})
		for range 5 {
			Expect(resolve(ctx, role).Fresh().Zones(ctx)).Error().To(HaveOccurred())
		}
		Expect(server.AssumedRoles()).To(HaveLen(2))
	})

	It("reports a provider that hangs, asks it once, and uses its late answer", func(ctx context.Context) {
		var asked atomic.Int32
		answer := make(chan struct{})
		provide(func(ctx context.Context) (aws.Credentials, error) {
			asked.Add(1)
			<-answer
			return fakeaws.Credentials(otherAccount).Retrieve(ctx)
		})
		resolver.Patience = time.Millisecond
		for range 3 {
			Expect(resolve(ctx, role)).To(BeNil())
			blocker, _ := report.BlockerOf(identity.CredentialsPart)
			Expect(blocker).To(And(HaveField("Severity", plan.Blocked), HaveField("Message", ContainSubstring("has not answered"))))
		}
		close(answer)
		resolver.Patience = 0
		Expect(resolve(ctx, role)).NotTo(BeNil())
		Expect(asked.Load()).To(BeEquivalentTo(1))
	})

	It("drops only the credentials that are not used", func(ctx context.Context) {
		unused, used := resolve(ctx, role), resolve(ctx, own)
		for range 4 {
			clock.Step(resolver.SyncPeriod)
			resolver.DropUnused()
			Expect(resolve(ctx, own)).To(BeIdenticalTo(used))
		}
		Expect(resolve(ctx, role)).NotTo(BeIdenticalTo(unused))
	})
})
