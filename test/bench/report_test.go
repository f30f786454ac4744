package main

import (
	"slices"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/ballast/v3/test/fakeaws"
)

func TestBench(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Bench")
}

func passing(clusters int) result {
	quick := func() rollout { return rollout{latencies: slices.Repeat([]time.Duration{time.Second}, 100), checks: 1} }
	return result{
		clusters: clusters, calls: map[string]float64{"DescribeListeners": float64(clusters)},
		quiet: usage{cpu: time.Duration(clusters) * time.Millisecond}, end: usage{peakMiB: 100},
		rollouts: [...]rollout{quick(), quick(), quick()},
	}
}

var _ = Describe("The comparison with the targets", func() {
	It("passes fleets that meet every target", func() {
		Expect(missedTargets([]result{passing(100), passing(1000)})).To(Succeed())
	})

	DescribeTable("names a missed target", func(spoil func(*result), want string) {
		large := passing(1000)
		spoil(&large)
		Expect(missedTargets([]result{passing(100), large})).To(MatchError(ContainSubstring(want)))
	},
		Entry("calls", func(r *result) { r.calls["DescribeTags"] = 2001 }, "AWS calls"),
		Entry("memory", func(r *result) { r.end.peakMiB = 1537 }, "peak memory"),
		Entry("latency", func(r *result) { r.rollouts[duringCheck].latencies[98] = time.Minute }, "deleted during a periodic check"),
		Entry("latency after a restart", func(r *result) { r.rollouts[afterRestart].latencies[98] = time.Minute }, "deleted just after the restart"),
		Entry("work left undone", func(r *result) { r.behind = everyClusterChecked(nil, 1) }, "fell behind"),
		Entry("an outage", func(r *result) { r.outages.report = 61 * time.Second }, "report an outage"),
		Entry("throttling", func(r *result) { r.throttled = 1 }, "throttled"),
		Entry("growth of calls", func(r *result) { r.calls["DescribeTags"] = 1 }, "calls a cluster, against"),
		Entry("growth of CPU", func(r *result) { r.quiet.cpu *= 2 }, "CPU a cluster"),
		Entry("growth of memory", func(r *result) { r.end.peakMiB *= 11 }, "memory a cluster"),
		Entry("writes", func(r *result) { r.kubeWrites = 1 }, "writes"),
		Entry("deletions outside a check", func(r *result) { r.rollouts[duringCheck].checks = 0 }, "no check"),
	)

	It("counts the share of what is read rarely", func() {
		listeners, attributes := fakeaws.Call{Action: "DescribeListeners"}, fakeaws.Call{Action: "DescribeVpcAttribute"}
		Expect(callsPerPeriod([]fakeaws.Call{listeners, attributes, attributes, {Action: "DescribeDhcpOptions"}}, []fakeaws.Call{listeners})).
			To(Equal(map[string]float64{"DescribeListeners": 1, "DescribeVpcAttribute": 0.05, "DescribeDhcpOptions": 0.125}))
	})

	It("refuses a period in which a cluster was not checked", func() {
		calls := []fakeaws.Call{{Action: "DescribeListeners", Resources: []string{"a"}}, {Action: "DescribeTargetHealth", Resources: []string{"b"}}}
		Expect(everyClusterChecked(calls, 1)).To(Succeed())
		Expect(everyClusterChecked(slices.Concat(calls, calls), 2)).To(MatchError(ContainSubstring("only 1 of 2")))
	})
})
