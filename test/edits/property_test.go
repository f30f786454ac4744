package edits_test

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"pgregory.net/rapid"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"example.com/ballast/v3/internal/lists"
	"example.com/ballast/v3/pkg/preview"
)

// The command line overrides these.
func init() {
	for name, value := range map[string]string{"rapid.seed": "7", "rapid.checks": "1", "rapid.shrinktime": "1s", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
}

const editsOfOneCluster = 5

// fields are a spec's, as YAML by their paths. "" leaves one out.
type fields map[string]string

func (f fields) text() string {
	spec := map[string]any{}
	for path, text := range f {
		var value any
		Expect(yaml.Unmarshal([]byte(text), &value)).To(Succeed())
		if text != "" {
			Expect(unstructured.SetNestedField(spec, value, strings.Split(path, ".")...)).To(Succeed())
		}
	}
	return asJSON(spec)
}

// choices has the values that each field can take.
type choices map[string][]string

func (c choices) draw(t *rapid.T, into fields, count int) {
	for range count {
		path := rapid.SampledFrom(slices.Sorted(maps.Keys(c))).Draw(t, "field")
		into[path] = rapid.SampledFrom(lists.Without(c[path], []string{into[path]})).Draw(t, path)
	}
}

const (
	office = `{description: office, protocol: tcp, fromPort: 6443, toPort: 6443, cidrBlocks: [192.0.2.0/24]}`
	own    = `{description: own, protocol: tcp, fromPort: 9000, toPort: 9000, natGatewaysIPsSource: true}`
)

var (
	clusterEdits = choices{
		"additionalTags.team": {"", "a", "b"}, "additionalTags.cost": {"", "a"}, "bastion.enabled": {"", "true", "false"},
		"network.additionalNodeIngressRules":              {"", "[" + office + "]", "[" + own + "]"},
		"controlPlaneLoadBalancer.ingressRules":           {"", "[" + office + "]", "[" + own + "]", "[" + office + "," + own + "]"},
		"controlPlaneLoadBalancer.additionalListeners":    {"", "[{port: 8132}]", "[{port: 9345}, {port: 8132}]"},
		"controlPlaneLoadBalancer.crossZoneLoadBalancing": {"", "true"}, "controlPlaneLoadBalancer.preserveClientIP": {"", "true"},
		"controlPlaneLoadBalancer.healthCheckProtocol": {"", "HTTPS", "tcp"},
	}
	// Whether one of these is refused depends on what is stored.
	riskyClusterEdits = choices{
		"region": {"us-east-1", "us-west-2", ""}, "network.vpc.cidrBlock": {"", "10.0.0.0/16", "10.1.0.0/16", "ten"},
		"network.vpc.availabilityZoneUsageLimit": {"", "1", "2", "0", "two"}, "regoin": {"", "x"},
		"controlPlaneLoadBalancer.scheme":                     {"", "internal", "internet-facing", "inner"},
		"controlPlaneLoadBalancer.loadBalancerType":           {"", "nlb", "classic"},
		"controlPlaneLoadBalancer.additionalListeners":        {"[{port: 70000}]", "[{port: 80}, {port: 80}]", "[{port: 6443}]"},
		"controlPlaneLoadBalancer.healthCheck.timeoutSeconds": {"", "1", "3"},
	}
	poolEdits = choices{
		"maxSize": {"5", "9"}, "awsLaunchTemplate.instanceType": {"t3.large", "m5.large"}, "additionalTags.pool": {"", "a"},
		"capacityRebalance": {"", "true"}, "awsLaunchTemplate.rootVolume.size": {"", "40"},
	}
	riskyPoolEdits = choices{"minSize": {"1", "20", "-1"}, "awsLaunchTemplate.rootVolume.size": {"1", "50"}}
)

// subject drops the detail, in which ids take the place of names, the target group, which may have no name yet, and the
// instance that stands for those of a pool.
func subject(change string) string {
	change, _, _ = strings.Cut(strings.ToLower(change), ": ")
	for _, kind := range []string{"created targets", "updated instances like"} {
		if strings.HasPrefix(change, kind) {
			return kind
		}
	}
	return change
}

// settle returns the manager's writes to AWS.
func (t *team) settle() []string {
	t.Log = nil
	t.Settle()
	return lists.SortedSet(lists.Map(t.Changes(), subject))
}

func subjects(changes []preview.Change) []string {
	return lists.SortedSet(lists.Map(changes, func(c preview.Change) string { return subject(fmt.Sprintf("%sd %s %s", c.Action, c.Kind, c.Name)) }))
}

func specOf(object *unstructured.Unstructured) string {
	stored := object.DeepCopy()
	Expect(admin.Get(context.Background(), client.ObjectKeyFromObject(object), stored)).To(Succeed())
	return asJSON(stored.Object["spec"])
}

// expectAgreement plans an edit and then makes it. It returns the objects that were refused.
func expectAgreement(g Gomega, t *team, manager, text string) (refused []string) {
	planned := t.planOne(text)
	var plannedRefusals, plannedWrites, written []string
	for _, r := range planned.Remarks {
		if r.Level == preview.Blocker {
			g.Expect(r.Reason).To(Equal(preview.RefusedReason), r.Message)
			plannedRefusals = append(plannedRefusals, r.Object)
		}
	}
	for _, write := range planned.Edit.Objects {
		plannedWrites = append(plannedWrites, write.Object)
	}
	for _, object := range t.parse(text)[1:] {
		title, before := object.GetKind()+" "+object.GetName(), specOf(object)
		warned = nil
		if err := t.try(manager, object); err != nil {
			GinkgoWriter.Println("refused:", err)
			refused = append(refused, title)
			continue
		}
		if specOf(object) != before {
			written = append(written, title)
		}
		for _, warning := range warned {
			g.Expect(planned.Remarks).To(remark(preview.Note, warning))
		}
	}
	// Cluster API's webhook, which gives a MachinePool defaults, is not running.
	ofBallast := func(title string) bool { return strings.HasPrefix(title, "AWS") }
	g.Expect(lists.SortedSet(plannedRefusals)).To(ConsistOf(refused), "the refusals")
	g.Expect(lists.Filter(plannedWrites, ofBallast)).To(ConsistOf(lists.Filter(written, ofBallast)), "the writes to Kubernetes")
	g.Expect(planned.Edit.Drift).To(BeEmpty())
	expected, done := subjects(planned.Changes), t.settle()
	// An instance that a refresh takes first gets no new tags.
	if slices.Contains(done, "created instance refresh of pool") && !slices.Contains(done, "updated instances like") {
		expected = lists.Without(expected, []string{"updated instances like"})
	}
	g.Expect(expected).To(ConsistOf(done), "the writes to AWS")
	g.Expect(t.planOne(text).Changes).To(BeEmpty())
	return refused
}

var _ = DescribeTable("The plan has the refusals and the writes that follow a random edit of a running cluster", func(managers ...string) {
	var edits, refusals int
	rapid.Check(GinkgoT(), func(r *rapid.T) {
		t, manager := newTeam(), rapid.SampledFrom(managers).Draw(r, "manager")
		cluster := fields{"region": "us-east-1", "sshKeyName": `""`, "network.vpc.availabilityZoneUsageLimit": "1"}
		pool, replicas := fields{"minSize": "1", "maxSize": "9", "awsLaunchTemplate.instanceType": "t3.large"}, 1
		clusterEdits.draw(r, cluster, 6)
		poolEdits.draw(r, pool, 2)
		t.apply(manager, clusterText+awsClusterText(cluster.text())+poolText(replicas, pool.text()))
		t.AddControlPlane(t.link(), "first")
		t.Settle()
		for i := range editsOfOneCluster {
			t.Clock.Step(time.Hour)
			nextCluster, nextPool := maps.Clone(cluster), maps.Clone(pool)
			clusterEdits.draw(r, nextCluster, rapid.IntRange(1, 3).Draw(r, "cluster edits"))
			poolEdits.draw(r, nextPool, rapid.IntRange(0, 1).Draw(r, "pool edits"))
			if replicas = rapid.IntRange(1, 2).Draw(r, "replicas"); i%2 == 1 {
				riskyClusterEdits.draw(r, nextCluster, rapid.IntRange(1, 2).Draw(r, "risky cluster edits"))
				riskyPoolEdits.draw(r, nextPool, rapid.IntRange(0, 1).Draw(r, "risky pool edits"))
			}
			text := clusterText + awsClusterText(nextCluster.text()) + poolText(replicas, nextPool.text())
			GinkgoWriter.Printf("%s applies %s and %s\n", manager, nextCluster.text(), nextPool.text())
			refused := expectAgreement(NewWithT(r), t, manager, text)
			if !slices.Contains(refused, "AWSCluster demo") {
				cluster = nextCluster
			}
			if !slices.Contains(refused, "AWSMachinePool pool") {
				pool = nextPool
			}
			edits, refusals = edits+1, refusals+min(len(refused), 1)
		}
	})
	AddReportEntry("edits", fmt.Sprintf("%d, of which %d had a refusal", edits, refusals))
	Expect(refusals).To(And(BeNumerically(">", 0), BeNumerically("<", edits)))
},
	Entry("applied server-side", "kustomize-controller", "kubectl", "argocd-controller"),
	Entry("applied client-side", clientSide),
)
