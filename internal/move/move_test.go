package move_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"
	"sigs.k8s.io/yaml"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	expv1 "example.com/ballast/v3/exp/api/v1beta2"
	"example.com/ballast/v3/internal/annotation"
	"example.com/ballast/v3/internal/move"
	"example.com/ballast/v3/pkg/takeover"
)

// What the target's schema and webhooks answer is tested end to end.

func TestMove(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Move")
}

const (
	aws, core = "apiVersion: infrastructure.cluster.x-k8s.io/v1beta2", "apiVersion: cluster.x-k8s.io/v1beta2"

	namespace  = `apiVersion: v1, kind: Namespace, metadata: {name: team, labels: {tier: gold}}`
	cluster    = core + `, kind: Cluster, metadata: {name: demo, namespace: team, uid: demo}`
	owned      = `namespace: team, ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, name: demo, uid: demo}]`
	awsCluster = aws + `, kind: AWSCluster, metadata: {name: demo, ` + owned + `},
		spec: {region: us-east-1, identityRef: {kind: AWSClusterRoleIdentity, name: admin}, controlPlaneLoadBalancer: {loadBalancerType: nlb}},
		status: {networkStatus: {subnets: [{id: a, resourceID: subnet-1, cidrBlock: 10.0.0.0/24, availabilityZone: us-east-1a}]}}`
	static = aws + `, kind: AWSClusterStaticIdentity, metadata: {name: key, uid: key}, spec: {secretRef: key, allowedNamespaces: {}}`
	secret = `apiVersion: v1, kind: Secret, metadata: {name: key, namespace: capa-system, ownerReferences: [{apiVersion: a/b, kind: c, name: key, uid: key}]}`
)

func role(name, allowed string) string {
	return aws + `, kind: AWSClusterRoleIdentity, metadata: {name: admin}, spec: {roleARN: "arn:aws:iam::123456789012:role/` + name + `",
		sourceIdentityRef: {kind: AWSClusterStaticIdentity, name: key}, allowedNamespaces: ` + allowed + `}`
}

func inventory(namespace, version string) string {
	return `apiVersion: clusterctl.cluster.x-k8s.io/v1alpha3, kind: Provider, metadata: {name: infrastructure-aws, namespace: ` + namespace + `},
		providerName: aws, type: InfrastructureProvider, version: ` + version
}

func parse(fields string) *unstructured.Unstructured {
	GinkgoHelper()
	object := &unstructured.Unstructured{}
	Expect(yaml.Unmarshal([]byte("{"+strings.ReplaceAll(fields, "\t", " ")+"}"), object)).To(Succeed())
	return object
}

var uids int

// otherInventory takes the place of the AWS provider's entry.
const otherInventory = `apiVersion: clusterctl.cluster.x-k8s.io/v1alpha3, kind: Provider, metadata: {name: cluster-api, namespace: capi-system}, type: CoreProvider`

// management has a provider's CRDs and the objects. Of two with one name, it has the later.
func management(provider takeover.Provider, objects ...string) client.WithWatch {
	GinkgoHelper()
	contract, version := "v1beta2", "v3.0.0"
	if provider == takeover.CAPA {
		contract, version = "v1beta1", "v2.9.0"
	}
	all := []string{inventory("capa-system", version)}
	for kind, plural := range map[string]string{
		"Cluster": "clusters", "ClusterClass": "clusterclasses", "AWSCluster": "awsclusters", "AWSMachine": "awsmachines", "AWSClusterTemplate": "awsclustertemplates",
	} {
		group := map[bool]string{true: "infrastructure."}[strings.HasPrefix(kind, "AWS")] + "cluster.x-k8s.io"
		all = append(all, fmt.Sprintf(`apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition,
			metadata: {name: %s.%s, labels: {clusterctl.cluster.x-k8s.io: "", cluster.x-k8s.io/%s: a}},
			spec: {group: %[2]s, scope: Namespaced, names: {kind: %[4]s}, versions: [{name: v1beta2, storage: true}]}`, plural, group, contract, kind))
	}
	byName := map[string]client.Object{}
	for _, fields := range append(all, objects...) {
		object := parse(fields)
		if uids++; object.GetUID() == "" {
			object.SetUID(types.UID(fmt.Sprint(uids)))
		}
		if object.GetKind() == "Provider" {
			byName["Provider"] = object
		} else {
			byName[object.GetKind()+client.ObjectKeyFromObject(object).String()] = object
		}
	}
	scheme, adders := runtime.NewScheme(), runtime.NewSchemeBuilder(clientgoscheme.AddToScheme, apiextensionsv1.AddToScheme, clusterv1.AddToScheme, expv1.AddToScheme)
	Expect(adders.AddToScheme(scheme)).To(Succeed())
	builder := fake.NewClientBuilder().WithScheme(scheme)
	for _, object := range byName {
		builder.WithObjects(object)
	}
	return builder.Build()
}

func source(provider takeover.Provider, more ...string) client.WithWatch {
	return management(provider, append([]string{namespace, cluster, awsCluster, role("admin", `{selector: {matchLabels: {tier: gold}}}`), static, secret}, more...)...)
}

func prepare(ctx context.Context, m move.Move) *move.Procedure {
	GinkgoHelper()
	m.Namespace = "team"
	p, err := m.Prepare(ctx)
	Expect(err).NotTo(HaveOccurred())
	return p
}

func carryOut(ctx context.Context, p *move.Procedure) {
	GinkgoHelper()
	Expect(p.Obstacles).To(BeEmpty())
	for _, step := range p.Steps {
		Expect(step.Do(ctx)).To(Succeed(), step.What)
	}
}

func finish(ctx context.Context, target client.Client) *move.Procedure {
	GinkgoHelper()
	p, err := move.Finish(ctx, target)
	Expect(err).NotTo(HaveOccurred())
	return p
}

func stored(ctx context.Context, c client.Client, fields string) *unstructured.Unstructured {
	GinkgoHelper()
	object := parse(fields)
	Expect(c.Get(ctx, client.ObjectKeyFromObject(object), object)).To(Succeed())
	return object
}

var _ = Describe("A move to Ballast", func() {
	It("creates the namespace with its labels and annotates the AWSClusters, once", func(ctx SpecContext) {
		m := move.Move{Source: source(takeover.CAPA), Target: management(takeover.Ballast), ObserveOnly: true}
		p := prepare(ctx, m)
		Expect(p.Warnings).To(BeEmpty())
		Expect(m.Target.Get(ctx, client.ObjectKey{Name: "team"}, &corev1.Namespace{})).To(MatchError(apierrors.IsNotFound, "IsNotFound"))
		carryOut(ctx, p)
		Expect(stored(ctx, m.Target, namespace).GetLabels()).To(HaveKeyWithValue("tier", "gold"))
		Expect(stored(ctx, m.Source, awsCluster).GetAnnotations()).To(HaveKey(infrav1.ObserveOnlyAnnotation))
		Expect(m.Target.Get(ctx, client.ObjectKeyFromObject(parse(cluster)), &clusterv1.Cluster{})).To(MatchError(apierrors.IsNotFound, "IsNotFound"))
		Expect(prepare(ctx, m).Steps).To(BeEmpty())
	})

	DescribeTable("is refused", func(ctx SpecContext, inSource, inTarget []string, obstacle string) {
		p := prepare(ctx, move.Move{Source: source(takeover.CAPA, inSource...), Target: management(takeover.Ballast, inTarget...)})
		Expect(p.Obstacles).To(ConsistOf(ContainSubstring(obstacle)))
	},
		Entry("if the target's namespace lacks the label that an identity selects", nil,
			[]string{`apiVersion: v1, kind: Namespace, metadata: {name: team}`}, "AWSClusterRoleIdentity admin would not allow namespace team"),
		Entry("if the target keeps an identity that allows other namespaces", nil, []string{role("admin", `{list: [other]}`)}, "admin would not allow"),
		Entry("if the target has a static identity without its Secret", nil, []string{static}, "without the Secret capa-system/key"),
		Entry("if its identity does not own the Secret", []string{`apiVersion: v1, kind: Secret, metadata: {name: key, namespace: capa-system}`}, nil, "without the Secret"),
		Entry("if the target's provider has another namespace", nil, []string{inventory("aws", "v3.0.0")}, "without the Secret aws/key"),
		Entry("if clusterctl did not install the source's provider", []string{otherInventory}, nil, "without the Secret capa-system/key"),
		Entry("if clusterctl did not install the target's provider", nil, []string{otherInventory}, "inventory lacks the AWS provider"),
		Entry("if the target runs a Cluster of that name", nil, []string{namespace, cluster}, "would overwrite"),
		Entry("while a Cluster is paused", []string{cluster + `, spec: {paused: true}`}, nil, "is paused"),
		Entry("while a machine is being deleted", []string{aws + `, kind: AWSMachine, metadata: {name: a, finalizers: [a/b], deletionTimestamp: "2030-01-01T00:00:00Z", ` + owned + `}`},
			nil, "AWSMachine team/a is being deleted"),
		Entry("if a pool's new instances would get no Machine", []string{aws + `, kind: AWSMachine, metadata: {name: a, labels: {cluster.x-k8s.io/pool-name: a}, ` + owned + `}`},
			[]string{`apiVersion: apps/v1, kind: Deployment, metadata: {name: a, namespace: capa-system, labels: {cluster.x-k8s.io/provider: infrastructure-aws}}`}, "MachinePoolMachines"),
	)

	DescribeTable("goes on", func(ctx SpecContext, inSource, inTarget []string, warnings OmegaMatcher) {
		p := prepare(ctx, move.Move{Source: source(takeover.CAPA, inSource...), Target: management(takeover.Ballast, inTarget...)})
		Expect(p.Obstacles).To(BeEmpty())
		Expect(p.Warnings).To(warnings)
	},
		Entry("if an earlier move brought the identities", nil, []string{role("admin", `{}`), static, secret}, BeEmpty()),
		Entry("if an interrupted move left a paused Cluster", nil, []string{namespace, cluster + `, spec: {paused: true}`}, BeEmpty()),
		Entry("and names an identity that the target has otherwise", nil, []string{role("other", `{}`)}, ConsistOf(ContainSubstring("keeps its own AWSClusterRoleIdentity admin"))),
		Entry("and names what stays behind", []string{aws + `, kind: AWSClusterTemplate, metadata: {name: spare, namespace: team}`}, nil,
			ConsistOf(ContainSubstring("AWSClusterTemplate team/spare"))),
	)

	It("fails, and takes nothing for admitted, if the target does not answer", func(ctx SpecContext) {
		target := interceptor.NewClient(management(takeover.Ballast), interceptor.Funcs{
			Create: func(context.Context, client.WithWatch, client.Object, ...client.CreateOption) error {
				return apierrors.NewServiceUnavailable("no webhook")
			},
		})
		Expect(move.Move{Source: source(takeover.CAPA), Target: target, Namespace: "team"}.Prepare(ctx)).Error().To(MatchError(ContainSubstring("no webhook")))
	})

	It("leaves Ballast's hooks alone if it is finished", func(ctx SpecContext) {
		Expect(finish(ctx, management(takeover.Ballast, hookedMachine)).Steps).To(BeEmpty())
	})
})

var hookedMachine = core + `, kind: Machine, metadata: {name: a, namespace: team, annotations: {` + annotation.DrainHook.Name + `: ballast}}`

var _ = Describe("A move to CAPA", func() {
	It("readies the specs, and raises CAPA's version until it is finished", func(ctx SpecContext) {
		const template = aws + `, kind: AWSClusterTemplate, spec: {template: {spec: {identityRef: {kind: AWSClusterRoleIdentity, name: admin}}}},
			metadata: {name: a, namespace: shared, ownerReferences: [{apiVersion: a/b, kind: ClusterClass, name: used, uid: used}]}`
		m := move.Move{Target: management(takeover.CAPA), Source: source(takeover.Ballast, template,
			`apiVersion: v1, kind: Namespace, metadata: {name: shared}`, core+`, kind: ClusterClass, metadata: {name: used, namespace: shared, uid: used}`,
			cluster+`, spec: {topology: {classRef: {name: used, namespace: shared}, version: v1.34.0}}`)}
		carryOut(ctx, prepare(ctx, m))
		Expect(prepare(ctx, m).Steps).To(BeEmpty())
		Expect(stored(ctx, m.Source, awsCluster).Object["spec"]).To(HaveKeyWithValue("network", HaveKeyWithValue("subnets", ConsistOf(HaveKeyWithValue("resourceID", "subnet-1")))))
		Expect(fmt.Sprint(stored(ctx, m.Source, template).Object["spec"])).To(ContainSubstring("loadBalancerType:nlb"))
		Expect(stored(ctx, m.Target, inventory("capa-system", "a")).Object["version"]).To(Equal("v3.0.0"))

		arrived := []*unstructured.Unstructured{parse(hookedMachine), parse(static), parse(secret)}
		for _, object := range arrived {
			if object.GetKind() != "Machine" {
				object.SetFinalizers([]string{infrav1.IdentityFinalizer})
			}
			Expect(m.Target.Create(ctx, object)).To(Succeed())
		}
		carryOut(ctx, finish(ctx, m.Target))
		Expect(finish(ctx, m.Target).Steps).To(BeEmpty())
		Expect(stored(ctx, m.Target, inventory("capa-system", "a")).Object["version"]).To(Equal("v2.9.0"))
		for _, fields := range []string{hookedMachine, static, secret} {
			Expect(stored(ctx, m.Target, fields)).To(And(HaveField("GetAnnotations()", BeEmpty()), HaveField("GetFinalizers()", BeEmpty())))
		}
	})

	It("names a field that CAPA lacks, and never removes it while Ballast would act on that", func(ctx SpecContext) {
		single := strings.Replace(awsCluster, "region: us-east-1", "region: us-east-1, network: {vpc: {natGateways: Single}}", 1)
		m := move.Move{Source: source(takeover.Ballast, single), Target: management(takeover.CAPA)}
		Expect(prepare(ctx, m).Obstacles).To(ConsistOf(And(ContainSubstring("spec.network.vpc.natGateways"), ContainSubstring("outgoing addresses"))))
		m.AllowPruning = true
		carryOut(ctx, prepare(ctx, m))
		Expect(fmt.Sprint(stored(ctx, m.Source, awsCluster).Object["spec"])).To(ContainSubstring("natGateways:Single"))
	})

	It("names a namesake", func(ctx SpecContext) {
		target := management(takeover.CAPA, core+`, kind: Cluster, metadata: {name: demo, namespace: other}`)
		Expect(prepare(ctx, move.Move{Source: source(takeover.Ballast), Target: target}).Warnings).To(ConsistOf(ContainSubstring("namespace other has a Cluster demo")))
	})
})

var _ = It("refuses the wrong management clusters and namespace, and names the flag", func(ctx SpecContext) {
	ballast := source(takeover.Ballast)
	for wanted, m := range map[string]move.Move{
		"check --kubeconfig and --to-kubeconfig": {Source: ballast, Target: ballast, Namespace: "team"},
		"install Ballast in the target":          {Source: source(takeover.CAPA), Target: management(takeover.CAPA), Namespace: "team"},
		"leave out --observe-only":               {Source: ballast, Target: management(takeover.CAPA), Namespace: "team", ObserveOnly: true},
		"check --namespace":                      {Source: ballast, Target: management(takeover.CAPA), Namespace: "tema"},
	} {
		Expect(m.Prepare(ctx)).Error().To(MatchError(ContainSubstring(wanted)))
	}
})
