package account

import (
	"context"
	"fmt"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega"

	"example.com/ballast/v3/internal/lists"
	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/plan"
)

// Plans checks what a domain's planner returns.
type Plans struct {
	Account *Account
	Clients *cloud.Clients
	// Rename replaces the ids that the fake made up with the names that the specs know them by.
	Rename func(line string) string
}

// Summary words a plan, one line for each change and then one for each blocker.
func (c Plans) Summary(p plan.Plan) []string {
	var lines []string
	for _, change := range p.Changes {
		line := fmt.Sprintf("%s: %s", change.Part, change)
		if change.Needs != "" {
			line += " (needs " + change.Needs + ")"
		}
		lines = append(lines, line)
	}
	severities := map[plan.Severity]string{plan.Noted: "noted", plan.Dependent: "dependent", plan.Waiting: "waiting", plan.Blocked: "blocked", plan.Stalled: "stalled"}
	for _, blocker := range p.Holds {
		lines = append(lines, fmt.Sprintf("%s %s, %s: %s", blocker.Part, severities[blocker.Severity], blocker.Reason, blocker.Message))
	}
	return lists.Map(lines, c.Rename)
}

// Expect compares a plan with its summary. It then makes the changes that are ready, and expects that the next plan
// repeats none of them.
func (c Plans) Expect(planner func() plan.Plan, want []string) {
	ginkgo.GinkgoHelper()
	c.Account.Fake.ResetCalls()
	p := planner()
	gomega.Expect(c.Summary(p)).To(gomega.HaveExactElements(want))
	gomega.Expect(c.Account.Written()).To(gomega.BeEmpty(), "planning wrote to AWS")
	for _, made := range c.Apply(p) {
		gomega.Expect(planner().Changes).NotTo(gomega.ContainElement(gomega.WithTransform(plan.Change.String, gomega.Equal(made))))
	}
}

// Apply makes the changes that need nothing first, and returns them in words.
func (c Plans) Apply(p plan.Plan) (made []string) {
	ginkgo.GinkgoHelper()
	for _, change := range p.Changes {
		if change.Needs == "" {
			gomega.Expect(change.Do(context.Background(), plan.AWS{Clients: c.Clients})).To(gomega.Succeed(), "cannot %s", change)
			made = append(made, change.String())
		}
	}
	return made
}
