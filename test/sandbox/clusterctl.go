package sandbox

import (
	"context"
	"debug/buildinfo"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"sigs.k8s.io/yaml"
)

// Clusterctl says what the real clusterctl installs.
type Clusterctl struct {
	// Release is a folder that `make release` wrote, and Version the version in it.
	Release, Version string
	// Variables are NAME=value pairs for the components and templates.
	Variables []string
	// Init, if set, runs in place of `clusterctl init`. It gets the release's configuration, with the local copies added.
	Init func(ctx context.Context, cluster *Cluster, config []byte) error
}

// BuildRelease writes this tree's manifests to the folder Release, under Version.
func (c *Clusterctl) BuildRelease(ctx context.Context) error {
	root, err := repositoryRoot()
	if err != nil {
		return err
	}
	script := filepath.Join(root, "hack", "release-manifests.sh")
	if output, err := exec.CommandContext(ctx, script, c.Release, c.Version, "example.com/ballast/manager:"+c.Version).CombinedOutput(); err != nil {
		return fmt.Errorf("building a release: %w: %s", err, output)
	}
	return nil
}

// Flavors lists the release's templates. The default's flavor is empty.
func (c *Clusterctl) Flavors() (flavors []string, _ error) {
	files, err := os.ReadDir(filepath.Join(c.Release, "infrastructure-aws", c.Version))
	for _, file := range files {
		if flavor, isTemplate := strings.CutPrefix(strings.TrimSuffix(file.Name(), ".yaml"), "cluster-template"); isTemplate {
			flavors = append(flavors, strings.TrimPrefix(flavor, "-"))
		}
	}
	return flavors, err
}

// upstreamProvider is one of Cluster API's own providers.
type upstreamProvider struct {
	// program is its name in bin/; the rest is how clusterctl knows it.
	program, name, kind, label, flag string
}

var upstreamProviders = []upstreamProvider{
	{"cluster-api-core", "cluster-api", "CoreProvider", "cluster-api", "--core"},
	{"cluster-api-bootstrap", "kubeadm", "BootstrapProvider", "bootstrap-kubeadm", "--bootstrap"},
	{"cluster-api-control-plane", "kubeadm", "ControlPlaneProvider", "control-plane-kubeadm", "--control-plane"},
}

const upstreamMetadata = `apiVersion: clusterctl.cluster.x-k8s.io/v1alpha3
kind: Metadata
releaseSeries: [{major: %s, minor: %s, contract: v1beta2}]
`

// certManagerKind is all that clusterctl needs of cert-manager: a kind that accepts its objects.
const certManagerKind = `---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[2]s.cert-manager.io}
spec:
  group: cert-manager.io
  scope: Namespaced
  names: {kind: %[1]s, plural: %[2]s}
  versions:
  - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
`

var certManagerKinds = fmt.Sprintf(certManagerKind, "Issuer", "issuers") + fmt.Sprintf(certManagerKind, "Certificate", "certificates")

type clusterctlConfig struct {
	Providers   []clusterctlSource `json:"providers"`
	CertManager clusterctlSource   `json:"cert-manager"`
}

type clusterctlSource struct {
	Name    string `json:"name,omitempty"`
	Type    string `json:"type,omitempty"`
	URL     string `json:"url"`
	Version string `json:"version,omitempty"`
}

// Clusterctl runs clusterctl against the cluster, away from the repository, and returns its standard output.
func (c *Cluster) Clusterctl(ctx context.Context, args ...string) (string, error) {
	s := c.sandbox
	if s.clusterctl == nil {
		return "", errors.New("the sandbox was started without Options.Clusterctl")
	}
	program, err := s.built("clusterctl")
	if err != nil {
		return "", err
	}
	cmd := exec.CommandContext(ctx, program, append(args, "--config="+c.path("clusterctl.yaml"))...)
	cmd.Env = append([]string{"CLUSTERCTL_DISABLE_VERSIONCHECK=true", "GOPROXY=off", "BALLAST_RELEASE=" + s.clusterctl.Release}, s.clusterctl.Variables...)
	return c.output(cmd)
}

// Kubectl runs kubectl against the cluster with the given standard input, and returns its standard output.
func (c *Cluster) Kubectl(ctx context.Context, input string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, c.sandbox.Kubectl(), args...)
	cmd.Stdin = strings.NewReader(input)
	return c.output(cmd)
}

// Ballast runs bin/ballast against the cluster, and returns its standard output.
func (c *Cluster) Ballast(ctx context.Context, args ...string) (string, error) {
	program, err := c.sandbox.built("ballast")
	if err != nil {
		return "", err
	}
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // A Ctrl-C must not cut a deletion short.
	return c.output(cmd)
}

func (c *Cluster) output(cmd *exec.Cmd) (string, error) {
	var stderr strings.Builder
	cmd.Dir, cmd.Stderr = c.dir, &stderr
	cmd.Env = slices.Concat(c.sandbox.environment(), []string{"KUBECONFIG=" + c.Kubeconfig}, cmd.Env)
	output, err := cmd.Output()
	if err != nil {
		return string(output), fmt.Errorf("%s: %w: %s", cmd, err, &stderr)
	}
	return string(output), nil
}

// clusterctlInit installs the release. Its own configuration gains local copies of what clusterctl would download.
func (c *Cluster) clusterctlInit(ctx context.Context) error {
	release := c.sandbox.clusterctl
	text, err := os.ReadFile(filepath.Join(release.Release, "clusterctl.yaml"))
	if err != nil {
		return err
	}
	var config clusterctlConfig
	if err := yaml.UnmarshalStrict(text, &config); err != nil {
		return fmt.Errorf("reading the release's clusterctl.yaml: %w", err)
	}
	args := []string{"init", "--infrastructure=aws:" + release.Version}
	for _, p := range upstreamProviders {
		url, version, err := c.writeRepository(p)
		if err != nil {
			return err
		}
		config.Providers = append(config.Providers, clusterctlSource{Name: p.name, Type: p.kind, URL: url})
		args = append(args, p.flag+"="+p.name+":"+version)
	}
	config.CertManager = clusterctlSource{URL: c.path("repository/cert-manager/v1.0.0/cert-manager.yaml"), Version: "v1.0.0"}
	text, err = yaml.Marshal(config)
	if err := errors.Join(err, writeFile(config.CertManager.URL, []byte(certManagerKinds)), writeFile(c.path("clusterctl.yaml"), text)); err != nil {
		return err
	}
	if release.Init != nil {
		return release.Init(ctx, c, text)
	}
	_, err = c.Clusterctl(ctx, args...)
	return err
}

// writeRepository lays a provider's components out for clusterctl, under the version that its program was built from.
func (c *Cluster) writeRepository(p upstreamProvider) (url, version string, err error) {
	program, err := c.sandbox.built(p.program)
	if err != nil {
		return "", "", err
	}
	info, err := buildinfo.ReadFile(program)
	if err != nil {
		return "", "", err
	}
	version = info.Main.Version
	numbers := strings.Split(strings.TrimPrefix(version, "v"), ".")
	if len(numbers) < 3 {
		return "", "", fmt.Errorf("%s has the version %q: pin a release of Cluster API", program, version)
	}
	components, err := os.ReadFile(program + ".yaml")
	dir := c.path(filepath.Join("repository", p.label, version))
	url = filepath.Join(dir, "components.yaml")
	return url, version, errors.Join(err, writeFile(url, components),
		writeFile(filepath.Join(dir, "metadata.yaml"), fmt.Appendf(nil, upstreamMetadata, numbers[0], numbers[1])))
}

func writeFile(path string, content []byte) error {
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, content, 0o600))
}
