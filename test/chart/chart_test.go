//go:build e2e

package chart_test

import (
	"context"
	"encoding/base64"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
)

const deploymentKey, role = "Deployment/capa-controller-manager", "arn:aws:iam::111122223333:role/ballast"

// components returns what clusterctl would install.
func components(ctx context.Context, namespace string, variables ...string) objects {
	GinkgoHelper()
	cmd := exec.CommandContext(ctx, "../../bin/clusterctl", "generate", "provider", "--infrastructure=aws:"+version,
		"--target-namespace="+namespace, "--config="+filepath.Join(release, "clusterctl.yaml"))
	cmd.Env = variables
	return parse(run(cmd))
}

func expectEqualButForHelmsLabels(rendered, wanted objects) {
	GinkgoHelper()
	Expect(slices.Sorted(maps.Keys(rendered))).To(Equal(slices.Sorted(maps.Keys(wanted))))
	for key, object := range rendered {
		for _, label := range []string{"name", "instance", "version", "managed-by"} {
			unstructured.RemoveNestedField(object.Object, "metadata", "labels", "app.kubernetes.io/"+label)
		}
		if object.GetKind() != "CustomResourceDefinition" { // clusterctl move needs it on these
			unstructured.RemoveNestedField(wanted[key].Object, "metadata", "labels", "clusterctl.cluster.x-k8s.io")
		}
		// clusterctl prints these although they are empty.
		delete(wanted[key].Object, "status")
		if strategy, _, _ := unstructured.NestedMap(wanted[key].Object, "spec", "strategy"); len(strategy) == 0 {
			unstructured.RemoveNestedField(wanted[key].Object, "spec", "strategy")
		}
		Expect(object.Object).To(BeComparableTo(wanted[key].Object), key)
	}
}

var _ = Describe("The chart", func() {
	DescribeTable("passes helm lint", func(ctx context.Context, values string) {
		Expect(run(exec.CommandContext(ctx, helm, "lint", "--strict", chart, "--set="+values))).Error().NotTo(HaveOccurred())
	},
		Entry("as it is", "replicas=1"),
		Entry("with its optional parts", "monitoring.enabled=true,shards[0].name=a,shards[0].namespace=a"),
	)

	DescribeTable("equals clusterctl's components but for labels and the Namespace", func(ctx context.Context, namespace, values string, variables []string) {
		wanted := components(ctx, namespace, variables...)
		delete(wanted, "Namespace/"+namespace)
		expectEqualButForHelmsLabels(parse(template(ctx, namespace, values)), wanted)
	},
		Entry("by default", "capa-system", "", nil),
		Entry("in a namespace that reads as a number", "123", "", nil),
		Entry("with the same settings", "infra", `{credentials: {roleARN: "`+role+`"}, featureGates: {MachinePool: true, ExternalResourceGC: false}}`,
			[]string{"AWS_CONTROLLER_IAM_ROLE=" + role, "EXP_MACHINE_POOL=true", "EXTERNAL_RESOURCE_GC=false"}),
	)

	It("has the release's monitoring objects, and each part can be left out", func(ctx context.Context) {
		added := func(namespace, values string) objects {
			with, without := parse(template(ctx, namespace, values)), parse(template(ctx, namespace, ""))
			maps.DeleteFunc(with, func(key string, _ *unstructured.Unstructured) bool { return without[key] != nil })
			return with
		}
		expectEqualButForHelmsLabels(added("capa-system", "monitoring: {enabled: true}"), parse(os.ReadFile(filepath.Join(release, "monitoring.yaml"))))

		rules := added("infra", "monitoring: {enabled: true, serviceMonitor: false, dashboard: false, labels: {release: mine}}")
		Expect(rules).To(ConsistOf(And(HaveField("GetKind()", "PrometheusRule"), HaveField("GetLabels()", HaveKeyWithValue("release", "mine")))))
		Expect(template(ctx, "infra", "monitoring: {enabled: true}")).NotTo(ContainSubstring("capa-system"))
	})

	It("puts each value into the Deployment, and leaves text as it is", func(ctx context.Context) {
		const text = "{{ fail 1 }} ${A:=b} capa-system: \"c\"\n---\nkind: Secret"
		quoted := `"` + strings.NewReplacer(`"`, `\"`, "\n", `\n`).Replace(text) + `"`
		all := parse(template(ctx, "infra", `
replicas: 2
image: {pullPolicy: Always}
imagePullSecrets: [{name: registry}]
flags: {v: 2, aws-rate-share: 0.5, awsmachine-concurrency: 10000000, service-endpoints: "$(HOME)", contention-profiling: false}
env: [{name: NOTE, value: `+quoted+`}]
resources: {limits: {memory: 1Gi}, requests: {cpu: 1}}
serviceAccount: {annotations: {note: `+quoted+`}}
podAnnotations: {note: `+quoted+`}
podLabels: {team: "1"}
priorityClassName: system-cluster-critical
nodeSelector: {pool: infra}
tolerations: [{key: infra, operator: Exists}]
affinity: {nodeAffinity: {}}
`))
		deployment := typed[appsv1.Deployment](all, deploymentKey)
		pod, manager := deployment.Spec.Template, deployment.Spec.Template.Spec.Containers[0]
		Expect(deployment.Spec.Replicas).To(HaveValue(BeEquivalentTo(2)))
		Expect(manager.Args).To(And(Not(ContainElement("--v=0")), ContainElements("--leader-elect", "--v=2", "--aws-rate-share=0.5",
			"--awsmachine-concurrency=10000000", "--service-endpoints=$$(HOME)", "--contention-profiling=false")))
		Expect(manager.Env).To(ContainElements(corev1.EnvVar{Name: "NOTE", Value: text},
			And(HaveField("Name", "CONTAINER_MEMORY_LIMIT"), HaveField("ValueFrom.ResourceFieldRef.Resource", "limits.memory"))))
		resources := manager.Resources
		Expect([]string{resources.Limits.Memory().String(), resources.Requests.Cpu().String(), resources.Requests.Memory().String()}).To(HaveExactElements("1Gi", "1", "128Mi"))
		Expect(manager.ImagePullPolicy).To(Equal(corev1.PullAlways))
		Expect([]map[string]string{pod.Annotations, all["ServiceAccount/capa-controller-manager"].GetAnnotations()}).To(HaveEach(HaveKeyWithValue("note", text)))
		Expect(pod.Labels).To(HaveKeyWithValue("team", "1"))
		Expect(pod.Spec).To(And(HaveField("ImagePullSecrets", HaveLen(1)), HaveField("PriorityClassName", "system-cluster-critical"),
			HaveField("NodeSelector", HaveKey("pool")), HaveField("Tolerations", HaveLen(2)),
			HaveField("Affinity.NodeAffinity", HaveValue(BeZero())), HaveField("Affinity.PodAntiAffinity", Not(BeNil()))))
	})

	digest := "sha256:" + strings.Repeat("a", 64)
	DescribeTable("names the image", func(ctx context.Context, values, wanted string) {
		Expect(typed[appsv1.Deployment](parse(template(ctx, "infra", "image: "+values)), deploymentKey).Spec.Template.Spec.Containers[0].Image).To(Equal(wanted))
	},
		Entry("in a mirror", "{repository: 'mirror.example.com:443/manager'}", "mirror.example.com:443/manager:"+version),
		Entry("by another tag", "{tag: '3.10'}", "localhost:5000/ballast/manager:3.10"),
		Entry("by digest", "{digest: '"+digest+"'}", "localhost:5000/ballast/manager@"+digest),
	)

	It("stores credentials or mounts the user's, and restarts the Pods when they change", func(ctx context.Context) {
		const secretKey = "Secret/capa-manager-bootstrap-credentials"
		var pods []corev1.PodTemplateSpec
		render := func(values string) objects {
			all := parse(template(ctx, "infra", values))
			pod := typed[appsv1.Deployment](all, deploymentKey).Spec.Template
			Expect(pods).NotTo(ContainElement(pod), values)
			pods = append(pods, pod)
			return all
		}
		render("")
		render(`credentials: {file: "[default]\na = 1"}`)
		render(`credentials: {roleARN: "` + role + `"}`)
		render(`serviceAccount: {annotations: {eks.amazonaws.com/role-arn: "` + role + `"}}`)
		Expect(render(`credentials: {file: "[default]\na = 2"}`)[secretKey].Object["data"]).To(
			HaveKeyWithValue("credentials", base64.StdEncoding.EncodeToString([]byte("[default]\na = 2"))))
		Expect(render("credentials: {existingSecret: mine}")).NotTo(HaveKey(secretKey))
		Expect(pods[len(pods)-1].Spec.Volumes).To(ContainElement(And(HaveField("Name", "credentials"), HaveField("Secret.SecretName", "mine"))))
	})

	It("gives each shard its own lease, Pods and budget, behind the same Services", func(ctx context.Context) {
		all := parse(template(ctx, "infra", `
replicas: 2
flags: {v: 1}
shards:
  - {name: a, namespace: team-a, replicas: 0, flags: {v: 3}, resources: {limits: {memory: 1Gi}}}
  - {name: "1", namespace: team-b, watchFilter: blue}`))
		Expect(all).NotTo(HaveKey(deploymentKey))
		a, b := typed[appsv1.Deployment](all, deploymentKey+"-a").Spec, typed[appsv1.Deployment](all, deploymentKey+"-1").Spec
		Expect([]int32{*a.Replicas, *b.Replicas}).To(Equal([]int32{0, 2}))
		Expect(a.Template.Spec.Containers[0]).To(And(HaveField("Resources.Limits", HaveLen(1)),
			HaveField("Args", ContainElements("--leader-elect-id=controller-leader-elect-capa-a", "--namespace=team-a", "--v=3"))))
		Expect(b.Template.Spec.Containers[0]).To(And(HaveField("Resources.Limits", BeEmpty()),
			HaveField("Args", ContainElements("--leader-elect-id=controller-leader-elect-capa-1", "--namespace=team-b", "--watch-filter=blue", "--v=1"))))

		selects := func(selector labels.Set) []bool {
			return []bool{selector.AsSelector().Matches(labels.Set(a.Template.Labels)), selector.AsSelector().Matches(labels.Set(b.Template.Labels))}
		}
		Expect([][]bool{
			selects(a.Selector.MatchLabels),
			selects(typed[policyv1.PodDisruptionBudget](all, "PodDisruptionBudget/capa-controller-manager-a").Spec.Selector.MatchLabels),
			selects(a.Template.Spec.TopologySpreadConstraints[0].LabelSelector.MatchLabels),
			selects(a.Template.Spec.Affinity.PodAntiAffinity.PreferredDuringSchedulingIgnoredDuringExecution[0].PodAffinityTerm.LabelSelector.MatchLabels),
		}).To(HaveEach([]bool{true, false}))
		for _, service := range []string{"Service/capa-webhook-service", "Service/capa-metrics-service"} {
			Expect(selects(typed[corev1.Service](all, service).Spec.Selector)).To(HaveEach(true))
		}
	})

	DescribeTable("refuses a slip, and names the value", func(ctx context.Context, values, message string) {
		Expect(template(ctx, "infra", values)).Error().To(MatchError(ContainSubstring(message)))
	},
		EntryDescription("%[1]s"),
		Entry(nil, "replicaCount: 2", "replicaCount"),
		Entry(nil, "image: {tag: 3.10}", "image/tag"),
		Entry(nil, "image: {repository: 'example.com/manager:v3'}", "image/repository"),
		Entry(nil, "resources: {limits: {memory: 512m}}", "limits/memory"),
		Entry(nil, "credentials: {roleARN: ballast}", "credentials/roleARN"),
		Entry(nil, "credentials: {file: '[default]', existingSecret: a}", "credentials: file and existingSecret"),
		Entry(nil, "credentials: {file: ~/.aws/credentials}", "--set-file credentials.file"),
		Entry(nil, "featureGates: {MachinePools: true}", "featureGates.MachinePools: there is no such gate"),
		Entry(nil, "flags: {--v: 2}", "flags.--v: write only"),
		Entry(nil, "flags: {leader-elect: false}", "flags.leader-elect: remove it"),
		Entry(nil, "{flags: {insecure-diagnostics: true}, monitoring: {enabled: true}}", "flags.insecure-diagnostics: remove it"),
		Entry(nil, "env: [{name: POD_NAMESPACE, value: a}]", "env: POD_NAMESPACE"),
		Entry(nil, "podLabels: {control-plane: a}", "podLabels.control-plane"),
		Entry(nil, "shards: [{name: a}]", "shards[0]: it would cover every object"),
		Entry(nil, "shards: [{name: a, namespace: a}, {name: a, namespace: b}]", "shards[1].name"),
		Entry(nil, "shards: [{name: a, namespace: a}, {name: b, watchFilter: b}]", "a and b could both act on one cluster"),
		Entry(nil, "shards: [{name: a, namespace: a, flags: {leader-elect-id: b}}]", "shards[0].flags.leader-elect-id"),
	)
})
