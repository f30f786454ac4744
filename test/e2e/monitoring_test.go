//go:build e2e

package e2e_test

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	authenticationv1 "k8s.io/api/authentication/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/transport"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/internal/lists"
	"example.com/ballast/v3/pkg/instance"
	"example.com/ballast/v3/test/fakeaws"
	"example.com/ballast/v3/test/sandbox"
)

type serviceMonitor struct {
	Selector  metav1.LabelSelector
	Endpoints []struct {
		Port, Scheme  string
		HonorLabels   bool
		Authorization struct{ Credentials corev1.SecretKeySelector }
		TLSConfig     struct{ InsecureSkipVerify bool }
	}
}

type dashboard struct {
	Templating struct {
		List []struct{ Type, Query string }
	}
	Panels []struct {
		Targets []struct{ Expr string }
	}
}

// queries returns those of the panels and of the variables, filled in as Grafana would for one cluster.
func (d dashboard) queries(cluster client.ObjectKey) (queries []string) {
	for _, variable := range d.Templating.List {
		if variable.Type == "query" { // label_values is Grafana's, and finds the series that have the label
			queries = append(queries, regexp.MustCompile(`^label_values\((.+), (\w+)\)$`).ReplaceAllString(variable.Query, `$1 unless on ($2) vector(0)`))
		}
	}
	for _, panel := range d.Panels {
		for _, target := range panel.Targets {
			queries = append(queries, target.Expr)
		}
	}
	return lists.Map(queries, strings.NewReplacer("$cluster_namespace", cluster.Namespace, "$cluster", cluster.Name, "$__rate_interval", "2m").Replace)
}

// monitored is a sandbox with config/prometheus. It stands in for the Prometheus Operator, and for the controller that
// fills in a token's Secret.
type monitored struct {
	*sandbox.Sandbox
	monitor   serviceMonitor
	dashboard dashboard
	rulesFile string
}

func kustomized(ctx context.Context, folder string) []*unstructured.Unstructured {
	GinkgoHelper()
	return orFail(sandbox.ParseManifest(orFail(exec.CommandContext(ctx, "../../bin/kustomize", "build", "../../config/"+folder).Output())))
}

func installMonitoring(ctx context.Context, own *sandbox.Sandbox) monitored {
	GinkgoHelper()
	m := monitored{Sandbox: own, rulesFile: filepath.Join(own.Dir, "rules.yaml")}
	for _, object := range kustomized(ctx, "prometheus") {
		switch spec := []byte(asJSON(object.Object["spec"])); object.GetKind() {
		case "ServiceMonitor":
			Expect(json.Unmarshal(spec, &m.monitor)).To(Succeed())
		case "PrometheusRule":
			Expect(os.WriteFile(m.rulesFile, spec, 0o600)).To(Succeed())
		default:
			Expect(own.Management.Client.Create(ctx, object)).To(Succeed())
		}
	}
	dashboards := &corev1.ConfigMapList{}
	Expect(own.Management.Client.List(ctx, dashboards, client.MatchingLabels{"grafana_dashboard": "1"})).To(Succeed())
	Expect(dashboards.Items).To(HaveLen(1))
	Expect(json.Unmarshal([]byte(dashboards.Items[0].Data["ballast.json"]), &m.dashboard)).To(Succeed())

	selected := lists.Filter(kustomized(ctx, "default"), func(o *unstructured.Unstructured) bool {
		return o.GetKind() == "Service" && orFail(metav1.LabelSelectorAsSelector(&m.monitor.Selector)).Matches(labels.Set(o.GetLabels()))
	})
	Expect(selected).To(ConsistOf(HaveField("Object", HaveKeyWithValue("spec",
		HaveKeyWithValue("ports", ConsistOf(HaveKeyWithValue("name", m.monitor.Endpoints[0].Port)))))))
	return m
}

func (m monitored) tokenOf(ctx context.Context, name string) string {
	GinkgoHelper()
	account, request := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: leaseKey.Namespace, Name: name}}, &authenticationv1.TokenRequest{}
	Expect(m.Management.Client.SubResource("token").Create(ctx, account, request)).To(Succeed())
	return request.Status.Token
}

// scrapersToken is that of the account whose Secret the ServiceMonitor names.
func (m monitored) scrapersToken(ctx context.Context) string {
	GinkgoHelper()
	secret, ref := &corev1.Secret{}, m.monitor.Endpoints[0].Authorization.Credentials
	Expect(m.Management.Client.Get(ctx, client.ObjectKey{Namespace: leaseKey.Namespace, Name: ref.Name}, secret)).To(Succeed())
	Expect(secret.Type).To(Equal(corev1.SecretTypeServiceAccountToken))
	Expect(ref.Key).To(Equal(corev1.ServiceAccountTokenKey))
	return m.tokenOf(ctx, secret.Annotations[corev1.ServiceAccountNameKey])
}

func (m monitored) get(ctx context.Context, path, token string) error {
	var trips http.RoundTripper = &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}, DisableKeepAlives: true}
	if token != "" {
		trips = transport.NewBearerAuthRoundTripper(token, trips)
	}
	_, err := sandbox.Get(ctx, &http.Client{Transport: trips}, "https://"+m.Manager.MetricsAddress()+path)
	return err
}

// scrape gives the targets the labels that the operator would.
func (m monitored) scrape(ctx context.Context, replica *sandbox.Manager) *sandbox.Prometheus {
	GinkgoHelper()
	endpoint := m.monitor.Endpoints[0]
	return orFail(m.StartPrometheus(ctx, fmt.Sprintf(`
global: {scrape_interval: 10s, evaluation_interval: 10s}
rule_files: [%q]
scrape_configs:
  - job_name: capa-metrics-service
    scheme: %s
    honor_labels: %t
    tls_config: {insecure_skip_verify: %t}
    authorization: {credentials: %q}
    static_configs:
      - targets: [%q, %q]
        labels: {namespace: capa-system, service: capa-metrics-service, endpoint: metrics, container: manager}
`, m.rulesFile, endpoint.Scheme, endpoint.HonorLabels, endpoint.TLSConfig.InsecureSkipVerify, m.scrapersToken(ctx), m.Manager.MetricsAddress(), replica.MetricsAddress())))
}

// addCluster creates the example with one control-plane machine, and with nothing that would replace it.
func (m monitored) addCluster(ctx context.Context, namespace string) client.ObjectKey {
	GinkgoHelper()
	Expect(m.Management.Client.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}})).To(Succeed())
	example := strings.Replace(string(orFail(os.ReadFile("../../examples/cluster.yaml"))), "replicas: 3", "replicas: 1", 1)
	for _, object := range orFail(sandbox.ParseManifest([]byte(example))) {
		if object.SetNamespace(namespace); object.GetKind() != "MachineDeployment" && object.GetKind() != "MachineHealthCheck" {
			Expect(m.Management.Client.Create(ctx, object)).To(Succeed())
		}
	}
	return client.ObjectKey{Namespace: namespace, Name: exampleKey.Name}
}

var _ = Describe("Prometheus", func() {
	It("scrapes two replicas through their authorisation, and alerts on the cluster whose control plane is terminated", func(ctx context.Context) {
		m := installMonitoring(ctx, startRealSandbox(ctx))
		management, compute := m.Management.Client, ec2.NewFromConfig(m.AWS.UserConfig(region))
		// The replica leads, so that the webhooks outlive it.
		flags := []string{
			"--insecure-diagnostics=false", "--sync-period=20s", "--leader-elect", "--leader-elect-lease-duration=45s", "--leader-elect-renew-deadline=40s",
		}
		leader := orFail(m.Manager.Replica())
		Expect(leader.Start(ctx, flags...)).To(Succeed())
		Eventually(ctx, func() error { return management.Get(ctx, leaseKey, &coordinationv1.Lease{}) }).Should(Succeed())
		Expect(m.Manager.Start(ctx, flags...)).To(Succeed())
		// Two namespaces have a cluster of one name.
		lost, healthy := m.addCluster(ctx, "lost"), m.addCluster(ctx, "healthy")

		By("serving the metrics, and only those, to the shipped account alone")
		Eventually(ctx, m.get).WithArguments("/metrics", m.scrapersToken(ctx)).Should(Succeed())
		Expect(m.get(ctx, "/debug/pprof/", m.scrapersToken(ctx))).To(MatchError(ContainSubstring("403")))
		Expect(m.get(ctx, "/metrics", "")).To(MatchError(ContainSubstring("401")))
		Expect(m.get(ctx, "/metrics", m.tokenOf(ctx, "capa-controller-manager"))).To(MatchError(ContainSubstring("403")))

		prometheus := m.scrape(ctx, leader)
		eventually := func(query string) AsyncAssertion {
			return Eventually(ctx, prometheus.Query).WithArguments(query).WithTimeout(longTimeout).WithPolling(2 * time.Second)
		}
		eventually(`ballast_cluster_info{state="Running"} and on (cluster_namespace) ballast_control_plane_healthy_targets == 1`).Should(HaveLen(2))
		eventually(`ballast_cluster_problems`).Should(BeEmpty())
		Expect(prometheus.Query(ctx, `ballast_leader == 0`)).To(HaveLen(1))
		Expect(prometheus.Query(ctx, `{exported_service!=""} or ballast_aws_calls_total{service="capa-metrics-service"}`)).To(BeEmpty())

		By("giving the dashboard a failed call and some drift to show")
		m.AWS.Inject(fakeaws.Fault{Action: "CreateTags", Times: 1})
		awsCluster := &infrav1.AWSCluster{}
		Expect(management.Get(ctx, lost, awsCluster)).To(Succeed())
		orFail(compute.DeleteTags(ctx, &ec2.DeleteTagsInput{Resources: []string{awsCluster.Spec.Network.VPC.ID}, Tags: []ec2types.Tag{{Key: new("Name")}}}))

		By("terminating the control plane")
		machine := orFail(m.Workload(lost).Machines(ctx))[0]
		orFail(compute.TerminateInstances(ctx, &ec2.TerminateInstancesInput{InstanceIds: []string{instance.IDOf(machine.Spec.ProviderID)}}))
		terminated := time.Now()
		eventually(`ALERTS{alertname="BallastEndpointDown", alertstate="firing"}`).ShouldNot(BeEmpty())
		AddReportEntry("From the termination to the alert", time.Since(terminated).Round(time.Second).String())
		firing := func() []sandbox.Alert {
			return lists.Filter(orFail(prometheus.Alerts(ctx)), func(a sandbox.Alert) bool { return a.State == "firing" })
		}
		alerts := firing()
		Expect(alerts).To(ConsistOf(And(
			HaveField("Labels", Equal(map[string]string{"alertname": "BallastEndpointDown", "severity": "critical", "cluster_namespace": "lost", "cluster": "demo"})),
			HaveField("Annotations", HaveKeyWithValue("reason", "InstanceTerminated on AWSMachine/"+machine.Spec.InfrastructureRef.Name+" (InstanceReady)")),
		)))
		Expect(prometheus.Query(ctx, `ALERTS{cluster_namespace="`+healthy.Namespace+`"}`)).To(BeEmpty())

		By("answering every query of the dashboard")
		Expect(m.dashboard.queries(lost)).NotTo(BeEmpty())
		for _, query := range m.dashboard.queries(lost) {
			Expect(prometheus.Query(ctx, query)).NotTo(BeEmpty(), query)
		}

		By("keeping the very same alert through a change of leader")
		leader.Kill()
		eventually(`ballast_cluster_problems{problem="EndpointDown", instance="` + m.Manager.MetricsAddress() + `"} offset 20s`).Should(HaveLen(1))
		Expect(firing()).To(Equal(alerts))

		By("dropping the series of a deleted cluster")
		eventually(`ballast_control_plane_targets`).Should(HaveLen(2))
		Expect(management.Delete(ctx, &clusterv1.Cluster{ObjectMeta: metav1.ObjectMeta{Namespace: lost.Namespace, Name: lost.Name}})).To(Succeed())
		eventually(`{cluster_namespace="lost"}`).Should(BeEmpty())
		Expect(prometheus.Query(ctx, `ballast_cluster_info`)).To(ConsistOf(HaveField("Labels", HaveKeyWithValue("cluster_namespace", healthy.Namespace))))
		eventually(`max(ballast_overdue_seconds) == 0`).Should(HaveLen(1))
		Expect(m.Exited()).NotTo(Receive())
		expectCleanLog(leader)
		expectCleanLog(m.Manager)
	})
})
