package kube_test

import (
	"strings"
	"time"

	"github.com/aws/smithy-go"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/kube"
	"example.com/ballast/v3/pkg/plan"
)

func postponed(r *plan.Report) { r.Fail("A", &cloud.PostponedError{Until: time.Unix(1, 0)}) }

func deleting() *machine {
	m := newMachine()
	m.DeletionTimestamp = new(metav1.Unix(1, 0))
	return m
}

var _ = DescribeTable("SetConditions gives", func(m *machine, edit func(*plan.Report), want ...string) {
	kube.SetConditions(m, reportOf(edit))
	Expect(conditions(m)).To(HaveExactElements(want))
},
	Entry("true to parts that are done", newMachine(), allDone, `A=True Ready "" at 1`, `B=True Ready "" at 1`),
	Entry("AWS's code to a part that failed", newMachine(), func(r *plan.Report) {
		r.Fail("B", &smithy.GenericAPIError{Code: "InvalidVpcID.NotFound", Message: "gone"})
	},
		`A=True Ready "" at 1`, `B=False InvalidVpcIDNotFound "api error InvalidVpcID.NotFound: gone" at 1`),
	Entry("false to a part with only a note", newMachine(), withSeverity(plan.Noted), `A=False Why "what" at 1`, `B=True Ready "" at 1`),
	Entry("nothing after a read that the rate limits put off", newMachine(), postponed),
	Entry("Deleted to a deleted object's parts, except its identity and its spec", deleting(), func(r *plan.Report) {
		r.Wait("B", "it to go")
		r.Cover(infrav1.PrincipalUsageAllowedCondition, infrav1.SpecSupportedCondition)
	}, `A=False Deleted "" at 1`, `B=False Waiting "waiting for it to go" at 1`, `PrincipalUsageAllowed=True Ready "" at 1`, `SpecSupported=True Ready "" at 1`),
)

var _ = DescribeTable("SetReady", func(m *machine, edit func(*plan.Report), required []plan.Part, wantReady bool, want string) {
	kube.SetCondition(m, infrav1.ReadyCondition, true, "Earlier", "")
	Expect(kube.SetReady(m, reportOf(edit), required)).To(Equal(wantReady))
	Expect(conditions(m)).To(HaveExactElements(want))
},
	Entry("is true when the required parts are done", newMachine(), allDone, []plan.Part{"A", "B"}, true, `Ready=True Ready "" at 1`),
	Entry("ignores a failing add-on", newMachine(), withSeverity(plan.Blocked), []plan.Part{"B"}, true, `Ready=True Ready "" at 1`),
	Entry("ignores a note", newMachine(), withSeverity(plan.Noted), []plan.Part{"A"}, true, `Ready=True Ready "" at 1`),
	Entry("names the most severe blocker", newMachine(), func(r *plan.Report) { r.Wait("A", "it"); r.Block("B", "Conflict", "taken") },
		[]plan.Part{"A", "B"}, false, `Ready=False Conflict "B: taken" at 1`),
	Entry("names the first of two equal ones", newMachine(), func(r *plan.Report) { r.Wait("B", "two"); r.Wait("A", "one") },
		[]plan.Part{"A", "B"}, false, `Ready=False Waiting "A: waiting for one" at 1`),
	Entry("stays as it was if a required part was not read", newMachine(), allDone, []plan.Part{"A", "C"}, false, `Ready=True Earlier "" at 1`),
	Entry("stays as it was after a read that the rate limits put off", newMachine(), postponed, []plan.Part{"A"}, false, `Ready=True Earlier "" at 1`),
	Entry("says what a deletion waits for", deleting(), withSeverity(plan.Waiting), []plan.Part{"A"}, false, `Ready=False Deleting "what" at 1`),
)

var _ = DescribeTable("SetPaused", func(annotations map[string]string, cluster *clusterv1.Cluster, wantPaused bool, want string) {
	m := newMachine()
	m.Annotations = annotations
	Expect(kube.SetPaused(m, cluster)).To(Equal(wantPaused))
	Expect(conditions(m)).To(HaveExactElements(want))
},
	Entry("is false without a Cluster", nil, nil, false, `Paused=False NotPaused "" at 1`),
	Entry("is false in a Cluster that runs", nil, &clusterv1.Cluster{}, false, `Paused=False NotPaused "" at 1`),
	Entry("follows the Cluster", nil, &clusterv1.Cluster{Spec: clusterv1.ClusterSpec{Paused: new(true)}}, true, `Paused=True Paused "the Cluster has spec.paused" at 1`),
	Entry("follows the annotation", map[string]string{clusterv1.PausedAnnotation: ""}, nil, true, `Paused=True Paused "the object has the annotation cluster.x-k8s.io/paused" at 1`),
)

var _ = DescribeTable("SetCondition bounds a message", func(message, want string) {
	m := newMachine()
	kube.SetCondition(m, "A", false, "Why", message)
	Expect(m.Status.Conditions[0].Message).To(Equal(want))
},
	Entry("that just fits", strings.Repeat("a", 1000), strings.Repeat("a", 1000)),
	Entry("that is too long", strings.Repeat("a", 1001), strings.Repeat("a", 1000)+"…"),
	Entry("without cutting a character in two", strings.Repeat("a", 999)+"é", strings.Repeat("a", 999)+"…"),
)

var _ = DescribeTable("RepairConditions", func(stored []metav1.Condition, want ...string) {
	m := newMachine()
	m.Status.Conditions = stored
	kube.RepairConditions(m, "Obsolete")
	Expect(conditions(m)).To(HaveExactElements(want))
	Expect(m.Status.Conditions).NotTo(ContainElement(HaveField("LastTransitionTime", BeZero())))
},
	Entry("keeps a valid one", []metav1.Condition{{Type: "A", Status: "False", Reason: "Why", Message: "what"}}, `A=False Why "what" at 0`),
	Entry("fills in a missing reason", []metav1.Condition{{Type: "A", Status: "True"}}, `A=True NoReasonReported "" at 0`),
	Entry("replaces an invalid reason and status", []metav1.Condition{{Type: "A", Status: "yes", Reason: "two words"}}, `A=Unknown NoReasonReported "" at 0`),
	Entry("keeps the first of a type", []metav1.Condition{{Type: "A", Status: "True", Reason: "First"}, {Type: "A", Status: "False"}}, `A=True First "" at 0`),
	Entry("drops obsolete ones and those without a type", []metav1.Condition{{Type: "Obsolete", Status: "True"}, {Status: "True"}}),
)
