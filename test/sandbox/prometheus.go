package sandbox

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"

	"example.com/ballast/v3/test/sandbox/assets"
)

// Prometheus is a real one, run as a process.
type Prometheus struct{ url string }

// Series is one result of a query.
type Series struct {
	Labels map[string]string `json:"metric"`
}

// Alert is one that is pending or firing.
type Alert struct {
	Labels, Annotations map[string]string
	State, ActiveAt     string
}

// MetricsAddress returns where the manager serves its metrics, as host:port.
func (m *Manager) MetricsAddress() string { return address(m.metricsPort) }

// StartPrometheus runs Prometheus with a configuration until the sandbox ends.
func (s *Sandbox) StartPrometheus(ctx context.Context, config string) (*Prometheus, error) {
	program, err := assets.EnsurePrometheus(ctx, s.progress)
	if err != nil {
		return nil, err
	}
	var port int
	if err := freePorts(&port); err != nil {
		return nil, err
	}
	path := filepath.Join(s.Dir, "prometheus")
	if err := os.WriteFile(path+".yaml", []byte(config), 0o600); err != nil {
		return nil, err
	}
	process, err := s.run(exec.Command(program, "--config.file="+path+".yaml", "--storage.tsdb.path="+path, "--web.listen-address="+address(port)), path+".log")
	if err != nil {
		return nil, err
	}
	p := &Prometheus{url: "http://" + address(port)}
	return p, process.waitUntil(ctx, func(ctx context.Context) error {
		_, err := Get(ctx, http.DefaultClient, p.url+"/-/ready")
		return err
	})
}

// Query evaluates an expression for the present.
func (p *Prometheus) Query(ctx context.Context, expression string) ([]Series, error) {
	data, err := askPrometheus[struct{ Result []Series }](ctx, p.url+"/api/v1/query?query="+url.QueryEscape(expression))
	return data.Result, err
}

// Alerts lists those that are pending or firing.
func (p *Prometheus) Alerts(ctx context.Context) ([]Alert, error) {
	data, err := askPrometheus[struct{ Alerts []Alert }](ctx, p.url+"/api/v1/alerts")
	return data.Alerts, err
}

func askPrometheus[Data any](ctx context.Context, url string) (Data, error) {
	var answer struct{ Data Data }
	body, err := Get(ctx, http.DefaultClient, url)
	if err == nil {
		err = json.Unmarshal(body, &answer)
	}
	return answer.Data, err
}
