package sandbox

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	expv1 "example.com/ballast/v3/exp/api/v1beta2"
)

// auditPolicy records the writes of service accounts, apart from leader election. Only Ballast runs as one.
const auditPolicy = `apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules:
- level: None
  resources: [{group: coordination.k8s.io}]
- level: Metadata
  userGroups: ["system:serviceaccounts"]
  verbs: [create, update, patch, delete, deletecollection]
`

// Cluster is a Kubernetes control plane with no nodes.
type Cluster struct {
	// Kubeconfig is the path of an administrator's kubeconfig.
	Kubeconfig string
	// Config is the same administrator's.
	Config *rest.Config
	// Client is an administrator's uncached client, which knows Cluster API's kinds and Ballast's.
	Client client.WithWatch

	sandbox *Sandbox
	dir     string
	etcdURL string
	// certificate is the one loopback certificate that the API server and every webhook serve.
	certificate []byte
	// webhooks is in use only if Helm installed Ballast.
	webhooks webhookService
}

func (s *Sandbox) startCluster(ctx context.Context, name string) (*Cluster, error) {
	var etcdPort, peerPort, apiPort int
	if err := freePorts(&etcdPort, &peerPort, &apiPort); err != nil {
		return nil, err
	}
	c := &Cluster{sandbox: s, dir: filepath.Join(s.Dir, name)}
	if err := c.writeFiles(apiPort); err != nil {
		return nil, err
	}
	if err := c.connect(); err != nil {
		return nil, err
	}

	c.etcdURL = "http://" + address(etcdPort)
	s.onClose(func() { _ = os.RemoveAll(c.path("etcd")) })
	if _, err := c.runAsset("etcd", "--data-dir="+c.path("etcd"), "--listen-client-urls="+c.etcdURL,
		"--advertise-client-urls="+c.etcdURL, "--listen-peer-urls=http://"+address(peerPort), "--quota-backend-bytes=8000000000"); err != nil {
		return nil, err
	}
	apiServer, err := c.runAsset("kube-apiserver", "--etcd-servers="+c.etcdURL, fmt.Sprint("--secure-port=", apiPort),
		"--bind-address="+loopback, "--advertise-address="+loopback, "--endpoint-reconciler-type=none",
		"--service-cluster-ip-range=10.96.0.0/24", "--cert-dir="+c.dir,
		"--tls-cert-file="+c.path("tls.crt"), "--tls-private-key-file="+c.path("tls.key"),
		"--authorization-mode=RBAC", "--token-auth-file="+c.path("tokens.csv"),
		"--enable-admission-plugins=OwnerReferencesPermissionEnforcement", "--service-account-issuer=sandbox",
		"--service-account-key-file="+c.path("tls.key"), "--service-account-signing-key-file="+c.path("tls.key"),
		"--audit-policy-file="+c.path("audit-policy.yaml"), "--audit-log-path="+c.path("audit.log"))
	if err != nil {
		return nil, err
	}
	return c, apiServer.waitUntil(ctx, c.ready)
}

// writeFiles writes the certificate, the administrator's token and kubeconfig, and the audit policy.
func (c *Cluster) writeFiles(apiPort int) error {
	certificate, key, err := cert.GenerateSelfSignedCertKey(loopback, nil, nil)
	if err != nil {
		return fmt.Errorf("making a certificate: %w", err)
	}
	c.certificate = certificate
	c.Kubeconfig = c.path("admin.kubeconfig")
	c.Config = &rest.Config{
		Host:            "https://" + address(apiPort),
		BearerToken:     rand.Text(),
		TLSClientConfig: rest.TLSClientConfig{CAData: certificate},
		WarningHandler:  rest.NoWarnings{},
		QPS:             -1,
	}
	return errors.Join(
		os.Mkdir(c.dir, 0o700),
		os.WriteFile(c.path("tls.crt"), certificate, 0o600),
		os.WriteFile(c.path("tls.key"), key, 0o600),
		os.WriteFile(c.path("tokens.csv"), []byte(c.Config.BearerToken+",admin,admin,system:masters\n"), 0o600),
		os.WriteFile(c.path("audit-policy.yaml"), []byte(auditPolicy), 0o600),
		c.writeKubeconfig(c.Kubeconfig, c.Config.BearerToken),
	)
}

func (c *Cluster) writeKubeconfig(path, token string) error {
	const name = "sandbox"
	return clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{name: {Server: c.Config.Host, CertificateAuthorityData: c.certificate}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: {Token: token}},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name}},
		CurrentContext: name,
	}, path)
}

func (c *Cluster) connect() (err error) {
	scheme := runtime.NewScheme()
	if err := errors.Join(clientgoscheme.AddToScheme(scheme), clusterv1.AddToScheme(scheme), expv1.AddToScheme(scheme)); err != nil {
		return err
	}
	c.Client, err = client.NewWithWatch(c.Config, client.Options{Scheme: scheme})
	return err
}

func (c *Cluster) ready(ctx context.Context) error {
	httpClient, err := rest.HTTPClientFor(c.Config)
	if err != nil {
		return err
	}
	if _, err := Get(ctx, httpClient, c.Config.Host+"/readyz"); err != nil {
		return err
	}
	return c.Client.Get(ctx, client.ObjectKey{Name: corev1.NamespaceDefault}, &corev1.Namespace{})
}

// startControllerManager makes garbage collection and the deletion of namespaces work. Envtest's archives lack the
// program, so nothing in the tests or the demo may rely on it.
func (c *Cluster) startControllerManager() error {
	const name = "kube-controller-manager"
	if _, err := os.Stat(filepath.Join(c.sandbox.assets, name)); errors.Is(err, os.ErrNotExist) {
		c.sandbox.report("No %s in %s: namespaces cannot be deleted, and no garbage is collected", name, c.sandbox.assets)
		return nil
	}
	_, err := c.runAsset(name, "--kubeconfig="+c.Kubeconfig, "--secure-port=0", "--leader-elect=false",
		"--controllers=namespace,garbagecollector,clusterrole-aggregation")
	return err
}

// ManagerWrites counts the write requests, events included, that Ballast has sent to this cluster's API server.
func (c *Cluster) ManagerWrites() (int, error) {
	log, err := c.AuditLog()
	return bytes.Count(log, []byte("\n")), err
}

// AuditLog has a line for each of those requests.
func (c *Cluster) AuditLog() ([]byte, error) { return os.ReadFile(c.path("audit.log")) }

func (c *Cluster) runAsset(name string, args ...string) (*process, error) {
	return c.sandbox.run(exec.Command(filepath.Join(c.sandbox.assets, name), args...), c.path(name+".log"))
}

func (c *Cluster) path(name string) string { return filepath.Join(c.dir, name) }

// Kubectl returns the path of a kubectl that matches the API server.
func (s *Sandbox) Kubectl() string { return filepath.Join(s.assets, "kubectl") }
