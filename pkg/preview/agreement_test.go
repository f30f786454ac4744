package preview_test

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	expv1 "example.com/ballast/v3/exp/api/v1beta2"
	"example.com/ballast/v3/pkg/preview"
	"example.com/ballast/v3/test/world"
)

// The command line overrides these.
func init() {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "8", "rapid.shrinktime": "1s", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
}

func subset[T any](t *rapid.T, label string, values ...T) []T {
	return slices.DeleteFunc(values, func(T) bool { return rapid.Bool().Draw(t, label) })
}

func drawFixed(t *rapid.T) infrav1.AWSClusterSpec {
	spec := infrav1.AWSClusterSpec{SSHKeyName: new(""), ControlPlaneLoadBalancer: &infrav1.LoadBalancerSpec{
		Scheme: rapid.SampledFrom([]infrav1.Scheme{infrav1.SchemeInternetFacing, infrav1.SchemeInternal}).Draw(t, "scheme"),
	}}
	spec.Network.VPC.AvailabilityZoneUsageLimit = new(rapid.Int32Range(1, 2).Draw(t, "zones"))
	spec.Network.VPC.EmptyRoutesDefaultVPCSecurityGroup = rapid.Bool().Draw(t, "empty default group")
	return spec
}

func drawEditable(t *rapid.T, spec *infrav1.AWSClusterSpec) {
	rules := func() []infrav1.IngressRule {
		return subset(t, "rule",
			infrav1.IngressRule{Description: "office", Protocol: "tcp", FromPort: 6443, ToPort: 6443, CIDRBlocks: []string{"192.0.2.0/24"}},
			infrav1.IngressRule{Description: "own", Protocol: "tcp", FromPort: 9000, ToPort: 9000, NATGatewaysIPsSource: true})
	}
	lb := spec.ControlPlaneLoadBalancer
	lb.IngressRules, spec.Network.AdditionalNodeIngressRules = rules(), rules()
	lb.CrossZoneLoadBalancing, lb.PreserveClientIP = rapid.Bool().Draw(t, "cross-zone"), rapid.Bool().Draw(t, "client IP")
	lb.AdditionalListeners = subset(t, "listener", infrav1.AdditionalListener{Port: 8132}, infrav1.AdditionalListener{Port: 9345})
	spec.Bastion.Enabled = rapid.Bool().Draw(t, "bastion")
	spec.AdditionalTags = infrav1.Tags{}
	for _, key := range subset(t, "tag", "team", "cost") {
		spec.AdditionalTags[key] = "a"
	}
	if rapid.Bool().Draw(t, "bucket") {
		spec.S3Bucket = &infrav1.S3Bucket{Name: "cluster-api-provider-aws-demo", ControlPlaneIAMInstanceProfile: "cp", NodesIAMInstanceProfiles: []string{"nodes"}}
	}
}

// subject drops the detail, in which ids take the place of names, and the target group, which may have no name yet.
func subject(change string) string {
	change, _, _ = strings.Cut(strings.ToLower(change), ": ")
	if strings.HasPrefix(change, "created targets") {
		return "created targets"
	}
	return change
}

func expectAgreement(t *rapid.T, w *world.World) {
	g := NewWithT(t)
	result := planFor(w, fromManagement(w.Kube))
	g.Expect(result.Outcome).NotTo(Equal(preview.Blocked), "%+v", result.Clusters[0].Remarks)
	var planned, done []string
	for _, c := range result.Clusters[0].Changes {
		planned = append(planned, subject(fmt.Sprintf("%sd %s %s", c.Action, c.Kind, c.Name)))
	}

	w.Log = nil
	w.Settle()
	for _, change := range w.Changes() {
		done = append(done, subject(change))
	}
	g.Expect(slices.Compact(slices.Sorted(slices.Values(planned)))).To(ConsistOf(slices.Compact(slices.Sorted(slices.Values(done)))))
	after := planFor(w, fromManagement(w.Kube))
	g.Expect(after.Outcome).To(Equal(preview.NothingToDo), "%+v", after)
}

var _ = It("plans what the controllers then do, for a new cluster and for an edit of it", func() {
	rapid.Check(GinkgoT(), func(t *rapid.T) {
		w, spec := world.New(), drawFixed(t)
		drawEditable(t, &spec)
		cluster, awsCluster := w.AddCluster("team", "demo", spec)
		w.AddControlPlane(cluster, "first")
		pool := w.AddPool(cluster, "pool", 1, expv1.AWSMachinePoolSpec{})
		expectAgreement(t, w)

		w.Scale(pool, rapid.Int32Range(1, 3).Draw(t, "replicas"))
		w.Edit(awsCluster, func() { drawEditable(t, &awsCluster.Spec) })
		if rapid.Bool().Draw(t, "worker") {
			w.AddWorker(cluster, "worker", infrav1.AWSMachineSpec{})
		}
		w.Clock.Step(time.Hour)
		expectAgreement(t, w)
	})
})
