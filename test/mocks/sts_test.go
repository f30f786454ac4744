package mocks_test

import (
	"time"

	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/aws-sdk-go-v2/service/sts/types"
	"github.com/aws/smithy-go"
	"github.com/golang/mock/gomock"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/identity"
	"example.com/ballast/v3/pkg/orphans"
	"example.com/ballast/v3/pkg/plan"
	"example.com/ballast/v3/test/account"
	"example.com/ballast/v3/test/fakeaws"
	"example.com/ballast/v3/test/mocks"
)

var _ = Describe("STS failing once", func() {
	var (
		api         *mocks.MockSTS
		resolver    *identity.Resolver
		unavailable = &smithy.GenericAPIError{Code: "ServiceUnavailable"}
	)
	BeforeEach(func() {
		role := &infrav1.AWSClusterRoleIdentity{ObjectMeta: metav1.ObjectMeta{Name: "payments"}}
		role.Spec.RoleARN, role.Spec.AllowedNamespaces = "arn:aws:iam::111122223333:role/ballast", &infrav1.AllowedNamespaces{}
		api = mocks.NewMockSTS(ctrl)
		clients := answering(read.send)
		clients.STS = api
		resolver = resolverFor(clients, role)
		resolver.Budgets = &cloud.Budgets{Rates: cloud.AWSRates(), Share: 1}
	})
	resolve := func(ref infrav1.IdentityReference) (*cloud.Clients, string) {
		report := &plan.Report{}
		clients := resolver.Resolve(ctx, report, ref, "default", fakeaws.DefaultRegion)
		return clients, account.Blockers(report)
	}

	It("costs a role one reconcile, and the session that follows is kept", func() {
		session := &types.Credentials{AccessKeyId: new("dummy"), SecretAccessKey: new("dummy"), SessionToken: new("dummy"), Expiration: new(time.Now().Add(time.Hour))}
		gomock.InOrder(
			api.EXPECT().AssumeRole(gomock.Any(), gomock.Any()).Return(nil, unavailable),
			api.EXPECT().AssumeRole(gomock.Any(), gomock.Any()).Return(&sts.AssumeRoleOutput{Credentials: session}, nil),
		)
		ref := infrav1.IdentityReference{Kind: infrav1.RoleIdentityKind, Name: "payments"}
		clients, blockers := resolve(ref)
		Expect(clients).To(BeNil())
		Expect(blockers).To(HavePrefix("PrincipalCredentialRetrieved: ServiceUnavailable: "))

		clients, blockers = resolve(ref)
		Expect(clients).NotTo(BeNil())
		Expect(blockers).To(BeEmpty())
		again, _ := resolve(ref)
		Expect(again).To(BeIdenticalTo(clients))
	})

	It("does not stop the manager's own credentials, which need STS only to share a rate limit", func() {
		api.EXPECT().GetCallerIdentity(gomock.Any(), gomock.Any()).Return(nil, unavailable)
		clients, blockers := resolve(infrav1.IdentityReference{Kind: infrav1.ControllerIdentityKind, Name: infrav1.ControllerIdentityName})
		Expect(blockers).To(BeEmpty())
		Expect(clients.Fresh().Zones(ctx)).To(ContainElement("us-east-1a"))
	})

	It("ends a search for orphans, which has to know the account, and the next search works", func() {
		gomock.InOrder(
			api.EXPECT().GetCallerIdentity(gomock.Any(), gomock.Any()).Return(nil, unavailable),
			api.EXPECT().GetCallerIdentity(gomock.Any(), gomock.Any()).Return(&sts.GetCallerIdentityOutput{Account: new("111122223333")}, nil),
		)
		regions := []string{fakeaws.DefaultRegion}
		Expect(orphans.NewFinder(ctx, resolver, regions)).Error().To(MatchError(unavailable))
		Expect(orphans.NewFinder(ctx, resolver, regions)).To(HaveField("Places", ConsistOf(orphans.Place{Account: "111122223333", Region: fakeaws.DefaultRegion})))
	})
})
