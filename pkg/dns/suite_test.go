package dns_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/dns"
	"example.com/ballast/v3/pkg/naming"
	"example.com/ballast/v3/pkg/plan"
	"example.com/ballast/v3/test/account"
	"example.com/ballast/v3/test/fakeaws"
)

func TestDNS(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "DNS")
}

const (
	name       = "api.example.com"
	markerName = "_ballast.api.example.com"
	ourMarker  = `"cluster=default/prod vpc=vpc-1"`
)

var (
	ctx     = context.Background()
	aws     *account.Account
	clients *cloud.Clients
	desired dns.Desired
)

var _ = BeforeEach(func() {
	aws = account.New()
	clients = cloud.NewClients(aws.Fake.InProcessConfig(fakeaws.DefaultRegion), nil)
	desired = dns.Desired{
		Place: dns.Place{ZoneID: aws.Fake.CreateHostedZone(fakeaws.DefaultAccount, "example.com", false), Name: name},
		Owner: naming.Owner{Namespace: "default", Cluster: "prod"}, VPCID: "vpc-1", TTL: 30,
	}
})

func observe() *dns.Observed { return account.Must(dns.Observe(ctx, clients.Fresh(), desired)) }

func withoutZoneID(line string) string { return strings.ReplaceAll(line, desired.ZoneID, "ZONE") }

// summary words a plan, one line for each change and then one for each blocker.
func summary(p plan.Plan) []string {
	lines := []string{}
	for _, change := range p.Changes {
		line := fmt.Sprintf("%s: %s", change.Part, change)
		if change.Needs != "" {
			line += " (needs " + change.Needs + ")"
		}
		lines = append(lines, line)
	}
	severities := map[plan.Severity]string{plan.Noted: "noted", plan.Dependent: "dependent", plan.Waiting: "waiting", plan.Blocked: "blocked", plan.Stalled: "stalled"}
	for _, blocker := range p.Holds {
		lines = append(lines, withoutZoneID(fmt.Sprintf("%s %s, %s: %s", blocker.Part, severities[blocker.Severity], blocker.Reason, blocker.Message)))
	}
	return lines
}

// expectPlan compares a plan with its summary. It then makes the changes that are ready, and expects that the next plan
// repeats none of them.
func expectPlan(planner func() plan.Plan, want []string) {
	GinkgoHelper()
	aws.Fake.ResetCalls()
	p := planner()
	Expect(summary(p)).To(HaveExactElements(want))
	Expect(aws.Written()).To(BeEmpty(), "planning wrote to AWS")
	for _, made := range apply(p) {
		Expect(planner().Changes).NotTo(ContainElement(WithTransform(plan.Change.String, Equal(made))))
	}
}

// apply makes the changes that need nothing first, and returns them in words.
func apply(p plan.Plan) (made []string) {
	GinkgoHelper()
	for _, change := range p.Changes {
		if change.Needs == "" {
			Expect(change.Do(ctx, plan.AWS{Clients: clients})).To(Succeed(), "cannot %s", change)
			made = append(made, change.String())
		}
	}
	return made
}
