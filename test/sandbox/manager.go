package sandbox

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"path/filepath"
	"regexp"
	"sync/atomic"
	"syscall"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Manager is a provider's controller manager, run as a process.
type Manager struct {
	// User is who the manager is to the API server.
	User string
	// Log is the path of its log, which restarts add to.
	Log string
	// Env overrides the sandbox's variables from the next Start.
	Env []string

	cluster     *Cluster
	provider    provider
	namespace   string
	kubeconfig  string
	webhookPort int
	healthPort  int
	metricsPort int
	process     atomic.Pointer[process]
}

// startProvider installs a provider and starts its manager.
func (c *Cluster) startProvider(ctx context.Context, p provider) (*Manager, error) {
	return c.startManager(ctx, p, func(webhookPort int) error { return c.install(ctx, p, webhookPort) })
}

// startManager starts a provider's manager, once prepare has sent the provider's webhooks to its port.
func (c *Cluster) startManager(ctx context.Context, p provider, prepare func(webhookPort int) error) (*Manager, error) {
	account, err := p.serviceAccount()
	if err != nil {
		return nil, err
	}
	name := filepath.Base(p.program)
	m := &Manager{
		User: "admin", Log: c.path(name + ".log"),
		cluster: c, provider: p, namespace: account.Namespace, kubeconfig: c.Kubeconfig,
	}
	if err := freePorts(&m.webhookPort, &m.healthPort, &m.metricsPort); err != nil {
		return nil, err
	}
	if err := prepare(m.webhookPort); err != nil {
		return nil, err
	}
	if p.ownRBAC {
		m.User = fmt.Sprintf("system:serviceaccount:%s:%s", account.Namespace, account.Name)
		m.kubeconfig = c.path(name + ".kubeconfig")
		if err := c.writeAccountKubeconfig(ctx, m.kubeconfig, account); err != nil {
			return nil, err
		}
	}
	return m, m.Start(ctx)
}

func (c *Cluster) writeAccountKubeconfig(ctx context.Context, path string, key client.ObjectKey) error {
	const lifetime = 365 * 24 * time.Hour
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name}}
	request := &authenticationv1.TokenRequest{}
	request.Spec.ExpirationSeconds = new(int64(lifetime.Seconds()))
	if err := c.Client.SubResource("token").Create(ctx, account, request); err != nil {
		return fmt.Errorf("getting a token for %s: %w", key, err)
	}
	return c.writeKubeconfig(path, request.Status.Token)
}

// Start runs the manager, with any further flags, and waits until it is ready or Kill is called. A manager that is
// running is killed first.
func (m *Manager) Start(ctx context.Context, flags ...string) error {
	m.Kill()
	cmd := exec.Command(m.provider.program, m.provider.args...)
	cmd.Args = append(cmd.Args, "--kubeconfig="+m.kubeconfig,
		fmt.Sprint("--webhook-port=", m.webhookPort), "--webhook-cert-dir="+m.cluster.dir,
		"--health-addr="+address(m.healthPort), "--diagnostics-address="+address(m.metricsPort), "--insecure-diagnostics")
	cmd.Args = append(append(cmd.Args, m.provider.flags...), flags...)
	cmd.Env = append([]string{"POD_NAMESPACE=" + m.namespace}, m.Env...)
	p, err := m.cluster.sandbox.run(cmd, m.Log)
	if err != nil {
		return err
	}
	m.process.Store(p)
	return p.waitUntil(ctx, func(ctx context.Context) error {
		_, err := Get(ctx, http.DefaultClient, "http://"+address(m.healthPort)+"/readyz")
		return err
	})
}

// Replica returns a second manager of the same Deployment, not yet started. Webhook requests still go to the first.
func (m *Manager) Replica() (*Manager, error) {
	replica := &Manager{
		User: m.User, Log: m.cluster.path(filepath.Base(m.provider.program) + "-replica.log"),
		cluster: m.cluster, provider: m.provider, namespace: m.namespace, kubeconfig: m.kubeconfig,
	}
	return replica, freePorts(&replica.webhookPort, &replica.healthPort, &replica.metricsPort)
}

// Kill ends the manager as a crash would, and returns once it is gone. It may be called from any goroutine.
func (m *Manager) Kill() {
	if p := m.process.Load(); p != nil {
		p.kill()
	}
}

// Stop ends the manager as the kubelet does, with SIGTERM, and fails unless it exits with status 0.
func (m *Manager) Stop() error {
	p := m.process.Load()
	p.killed.Store(true)
	if err := p.cmd.Process.Signal(syscall.SIGTERM); err != nil {
		return err
	}
	if <-p.done; !p.cmd.ProcessState.Success() {
		return p.err
	}
	return nil
}

// HandOver kills a manager that was started, and returns its command and the URL that says when it is ready, so that
// another program can run it.
func (m *Manager) HandOver() (cmd *exec.Cmd, readyURL string) {
	m.Kill()
	return m.process.Load().cmd, "http://" + address(m.healthPort) + "/readyz"
}

var busyMetric = regexp.MustCompile(`(?m)^(controller_runtime_active_workers|workqueue_depth)\{.*\} [1-9]`)

// busy reports whether a reconcile is running or due.
func (m *Manager) busy(ctx context.Context) (bool, error) {
	metrics, err := Get(ctx, http.DefaultClient, "http://"+address(m.metricsPort)+"/metrics")
	return busyMetric.Match(metrics), err
}

// Get returns the body at a URL, and fails for any status but 200.
func Get(ctx context.Context, httpClient *http.Client, url string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	return send(httpClient, request)
}

func send(httpClient *http.Client, request *http.Request) ([]byte, error) {
	response, err := httpClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s answered %s", request.URL, response.Status)
	}
	return io.ReadAll(response.Body)
}
