package cloud

import (
	"context"
	"maps"
	"os"
	"runtime"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("A budget", func() {
	const elb = "Elastic Load Balancing v2"
	var (
		budgets *Budgets
		budget  *Budget
		now     time.Time
	)
	BeforeEach(func() {
		budgets = &Budgets{Rates: AWSRates(), Share: 0.8}
		budget, now = budgets.For("a", "us-east-1"), time.Now()
	})
	// atOnce makes calls, each in a reconcile of its own, until one would have to wait.
	atOnce := func(b *Budget, operation string, urgency Urgency) (calls int) {
		for ; ; calls++ {
			if wait, err := b.reserve(now, &reconcile{urgency: urgency}, elb, operation); wait > 0 || err != nil {
				return calls
			}
		}
	}

	It("leaves room in the general buckets, and none in CreateLoadBalancer's", func() {
		Expect(atOnce(budget, "DescribeListeners", Normal)).To(Equal(32))
		Expect(atOnce(budgets.For("b", "us-east-1"), "CreateLoadBalancer", Normal)).To(Equal(10))
	})

	It("is one for an account and region, and apart from any other's", func() {
		atOnce(budget, "DescribeListeners", Normal)
		Expect(atOnce(budgets.For("a", "us-east-1"), "DescribeTags", Normal)).To(BeZero())
		Expect(atOnce(budgets.For("a", "eu-west-1"), "DescribeTags", Normal)).To(Equal(32))
	})

	It("keeps three quarters of a bucket from the periodic checks", func() {
		Expect(atOnce(budget, "DescribeListeners", Background)).To(Equal(8))
		Expect(atOnce(budget, "DeregisterTargets", Urgent)).To(Equal(16))
	})

	It("gives each call that it postpones a turn of its own", func() {
		atOnce(budget, "CreateLoadBalancer", Normal)
		turn := func() time.Time {
			_, err := budget.reserve(now, &reconcile{}, elb, "CreateLoadBalancer")
			Expect(WasRefused(err)).To(BeTrue())
			until, _ := PostponedUntil(err)
			return until
		}
		first := turn()
		Expect(turn().Sub(first)).To(BeNumerically("~", 5*time.Second, 200*time.Millisecond))
	})

	It("keeps the queue of checks when one of them gets through", func() {
		atOnce(budget, "DescribeListeners", Background)
		turn := func() time.Time {
			_, err := budget.reserve(now, &reconcile{urgency: Background}, elb, "DescribeListeners")
			until, _ := PostponedUntil(err)
			return until
		}
		var last time.Time
		for range 100 {
			last = turn()
		}
		now = now.Add(time.Second / 2)
		Expect(budget.reserve(now, &reconcile{urgency: Background}, elb, "DescribeListeners")).To(BeZero())
		atOnce(budget, "DescribeListeners", Background)
		Expect(turn()).To(BeTemporally(">", last))
	})

	It("lets a check that has begun go on, in that bucket alone", func() {
		check := &reconcile{urgency: Background}
		Expect(budget.reserve(now, check, "EC2", "DescribeVpcs")).To(BeZero())
		atOnce(budget, "DescribeListeners", Background)
		Expect(budget.reserve(now, check, elb, "DescribeListeners")).Error().To(BeAssignableToTypeOf(&PostponedError{}))
		now = now.Add(time.Second / 8)
		for range 3 {
			Expect(budget.reserve(now, check, elb, "DescribeListeners")).To(BeZero())
		}
	})

	DescribeTable("lets reconciles that start again when postponed finish, with no read made twice", func(urgency Urgency, perSecond float64, reconciles, reads int) {
		type run struct {
			*reconcile
			at   time.Time
			read int
		}
		budgets.Rates["elb"] = Rate{Burst: 40, PerSecond: perSecond}
		atOnce(budget, "DescribeListeners", Normal)
		var runs []run
		for range reconciles {
			runs = append(runs, run{reconcile: &reconcile{urgency: urgency}, at: now})
		}
		for sent := 0; len(runs) > 0; {
			slices.SortStableFunc(runs, func(a, b run) int { return a.at.Compare(b.at) })
			next := &runs[0]
			wait, err := budget.reserve(next.at, next.reconcile, elb, "DescribeTargetHealth")
			if until, postponed := PostponedUntil(err); postponed {
				*next = run{reconcile: &reconcile{urgency: urgency}, at: until.Add(time.Millisecond)}
				continue
			}
			sent++
			Expect(sent).To(BeNumerically("<=", reconciles*reads))
			if next.at, next.read = next.at.Add(wait+time.Millisecond), next.read+1; next.read == reads {
				runs = runs[1:]
			}
		}
	},
		Entry("a check of two target groups", Background, 10.0, 1, 2),
		Entry("a hundred such checks", Background, 10.0, 100, 2),
		Entry("a check with more pages to read than the bucket has tokens", Background, 10.0, 1, 50),
		Entry("checks at a rate below one call in their longest wait", Background, 0.1, 5, 50),
		Entry("full reconciles at that rate", Normal, 0.1, 5, 7),
		Entry("changes of membership at that rate", Urgent, 0.1, 5, 7),
	)

	It("slows down when throttled, and recovers", func() {
		reads := bucketsOf(elb, "DescribeListeners")
		budget.adapt(now, reads, true)
		now = now.Add(2 * time.Second)
		Expect(atOnce(budget, "DescribeListeners", Normal)).To(Equal(8))
		for range 8 {
			budget.adapt(now, reads, false)
		}
		Expect(budget.bucket(reads[0]).Limit()).To(BeEquivalentTo(8))
	})

	Describe("whose request has timed out", func() {
		hanging := call{"EC2", "CreateVpc"}

		It("lets one request a second through to that call, until one is answered", func(ctx context.Context) {
			budget.noteResult(ctx, now, hanging, os.ErrDeadlineExceeded)
			now = now.Add(time.Second)
			Expect(budget.admit(now, hanging)).To(Succeed())
			Expect(budget.admit(now, hanging)).To(MatchError(ContainSubstring("not answering")))
			Expect(budget.admit(now, call{"EC2", "DescribeVpcs"})).To(Succeed())
			Expect(budgets.For("b", "us-east-1").admit(now, hanging)).To(Succeed())
			budget.noteResult(ctx, now, hanging, nil)
			Expect(budget.admit(now, hanging)).To(Succeed())
		})

		It("does not take our own deadline for an outage, nor for the end of one", func(ctx context.Context) {
			ended, cancel := context.WithDeadline(ctx, now)
			defer cancel()
			budget.noteResult(ended, now, hanging, context.DeadlineExceeded)
			Expect(budget.admit(now, hanging)).To(Succeed())
			budget.noteResult(ctx, now, hanging, os.ErrDeadlineExceeded)
			budget.noteResult(ended, now, hanging, context.Canceled)
			Expect(budget.admit(now, hanging)).NotTo(Succeed())
		})
	})

	It("is dropped once nothing uses it, and no sooner", func() {
		budgets.For("gone", "us-east-1")
		Eventually(func() [][2]string {
			runtime.GC()
			budgets.mu.Lock()
			defer budgets.mu.Unlock()
			return slices.Collect(maps.Keys(budgets.budgets))
		}).WithTimeout(time.Minute).Should(ConsistOf([2]string{"a", "us-east-1"}, [2]string{"a", ""}))
		Expect(budgets.For("a", "us-east-1")).To(BeIdenticalTo(budget))
	})

	It("takes raised quotas, and refuses what it cannot read", func() {
		rates := AWSRates()
		Expect(rates.Override("ELB=80/20, ec2-run=10/0.5")).To(Succeed())
		Expect(rates).To(SatisfyAll(HaveKeyWithValue("elb", Rate{80, 20}), HaveKeyWithValue("ec2-run", Rate{10, 0.5})))
		Expect(rates.Override("elb=80")).To(MatchError(ContainSubstring("burst/rate")))
		Expect(rates.Override("alb=1/1")).To(MatchError(ContainSubstring("elb-write")))
	})
})
