// Package serving configures the manager's webhook and diagnostics servers with the flags that Cluster API's managers
// have. Cluster API's own package for them links an API server's libraries, which take much of a small manager's memory.
package serving

import (
	"crypto/tls"
	"fmt"
	"strings"

	"github.com/spf13/pflag"
	cliflag "k8s.io/component-base/cli/flag"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
)

// Flags are the values of the flags.
type Flags struct {
	minVersion string
	ciphers    []string
	curves     []int32
	address    string
	insecure   bool
}

// AddTo declares the flags.
func (f *Flags) AddTo(fs *pflag.FlagSet) {
	fs.StringVar(&f.minVersion, "tls-min-version", "VersionTLS12",
		"The oldest TLS that the webhooks and the diagnostics accept: "+strings.Join(cliflag.TLSPossibleVersions(), ", ")+".")
	fs.StringSliceVar(&f.ciphers, "tls-cipher-suites", nil,
		"The cipher suites of the webhooks and the diagnostics. Empty is Go's choice. The secure ones are "+strings.Join(cliflag.PreferredTLSCipherNames(), ", ")+".")
	fs.Int32SliceVar(&f.curves, "tls-curve-preferences", nil,
		"The key exchanges of the webhooks and the diagnostics, as numbers of Go's crypto/tls.CurveID. Empty is Go's choice.")
	fs.StringVar(&f.address, "diagnostics-address", ":8443",
		"The address of /metrics, /debug/pprof/ and /debug/flags/v, served over HTTPS to those whom Kubernetes authorizes. 0 is off.")
	fs.BoolVar(&f.insecure, "insecure-diagnostics", false, "Serve /metrics over HTTP to anyone, and nothing under /debug.")
}

// TLS returns the settings for both servers.
func (f *Flags) TLS() ([]func(*tls.Config), error) {
	version, err := cliflag.TLSVersion(f.minVersion)
	if err != nil {
		return nil, fmt.Errorf("--tls-min-version: %w: use one of %s", err, strings.Join(cliflag.TLSPossibleVersions(), ", "))
	}
	ciphers, err := cliflag.TLSCipherSuites(f.ciphers)
	if err != nil {
		return nil, fmt.Errorf("--tls-cipher-suites: %w: --help lists the names", err)
	}
	curves, err := cliflag.TLSCurvePreferences(f.curves)
	if err != nil {
		return nil, fmt.Errorf("--tls-curve-preferences: %w", err)
	}
	return []func(*tls.Config){func(config *tls.Config) {
		config.MinVersion, config.CipherSuites, config.CurvePreferences = version, ciphers, curves
	}}, nil
}

// ServesProfiles reports whether the server for metrics has /debug/pprof/.
func (f *Flags) ServesProfiles() bool { return !f.insecure && f.address != "0" }

// Diagnostics returns the options of the server for metrics.
func (f *Flags) Diagnostics(tlsOptions []func(*tls.Config)) metricsserver.Options {
	if f.insecure {
		return metricsserver.Options{BindAddress: f.address}
	}
	return metricsserver.Options{BindAddress: f.address, SecureServing: true, TLSOpts: tlsOptions, FilterProvider: onlyAuthorized, ExtraHandlers: debugHandlers()}
}
