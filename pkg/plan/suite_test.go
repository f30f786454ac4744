package plan_test

import (
	"context"
	"net/http"
	"testing"
	"time"

	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	clocktesting "k8s.io/utils/clock/testing"

	"example.com/ballast/v3/pkg/plan"
)

func TestPlan(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Plan")
}

const first, second plan.Part = "First", "Second"

// bench reconciles changes that only record that they were made.
type bench struct {
	clock         *clocktesting.FakeClock
	ledger        *plan.Ledger
	object        string
	calls, events []string
	attempts      []string
}

func newBench() *bench {
	clock := clocktesting.NewFakeClock(time.Unix(0, 0))
	return &bench{clock: clock, ledger: plan.NewLedger(clock, plan.DefaultReadLag), object: "default/prod"}
}

func (b *bench) change(part plan.Part, action plan.Action, name string, result error) plan.Change {
	return plan.Change{Part: part, Action: action, Kind: "thing", Name: name, Do: func(_ context.Context, aws plan.AWS) error {
		b.calls, b.attempts = append(b.calls, name), append(b.attempts, aws.Attempt)
		return result
	}}
}

func (b *bench) converge(parts []plan.Part, planner plan.Planner) (*plan.Report, bool) {
	applier := plan.Applier{
		Ledger: b.ledger, Object: b.object, Report: &plan.Report{},
		Applied: func(c plan.Change) { b.events = append(b.events, c.Name) },
	}
	return applier.Report, applier.Converge(context.Background(), parts, planner)
}

// reconcile plans these lists, one a round, and repeats the last.
func (b *bench) reconcile(rounds ...[]plan.Change) *plan.Report {
	report, _ := b.converge([]plan.Part{first, second}, func(context.Context) (plan.Plan, error) {
		p := plan.Plan{Changes: rounds[0]}
		if len(rounds) > 1 {
			rounds = rounds[1:]
		}
		return p, nil
	})
	return report
}

func round(changes ...plan.Change) []plan.Change { return changes }

func blockerOfFirst(report *plan.Report) plan.Blocker {
	blocker, _ := report.BlockerOf(first)
	return blocker
}

func awsError(status int, code string) error {
	return &awshttp.ResponseError{ResponseError: &smithyhttp.ResponseError{
		Response: &smithyhttp.Response{Response: &http.Response{StatusCode: status}}, Err: &smithy.GenericAPIError{Code: code},
	}}
}
