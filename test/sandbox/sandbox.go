// Package sandbox runs Ballast without AWS or containers: real etcd, kube-apiserver and Cluster API as processes, a
// fake AWS in this process, and the unchanged manager binary between them.
package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"k8s.io/utils/clock"

	"example.com/ballast/v3/test/fakeaws"
	"example.com/ballast/v3/test/sandbox/assets"
)

// Options configure a sandbox.
type Options struct {
	// AWS configures the fake.
	AWS fakeaws.Options
	// RealInstances adds Cluster API's kubeadm managers, ClusterClass and Ignition, makes the load balancers forward, and boots
	// each instance from its user data. Without it an instance is only a record in the fake.
	RealInstances bool
	// OverIPv6 gives every client in the sandbox only AAAA records, so that the fake judges all connections as IPv6.
	OverIPv6 bool
	// BootElsewhere, if set, picks the instances that RealInstances leaves to the caller.
	BootElsewhere func(fakeaws.Instance) bool
	// Clusterctl, if set, installs each management cluster from a release, and not from config/default.
	Clusterctl *Clusterctl
	// Helm, if set, has the arguments with which `helm install` installs Ballast, in place of config/default.
	Helm []string
	// BallastTree, if set, is another source tree, whose config/default and bin/manager are used in place of this one's.
	BallastTree string
	// Bare installs Cluster API's kinds, but runs neither its managers nor Kubernetes' own controllers.
	Bare bool
	// WithoutManagement starts only the fake and its instances.
	WithoutManagement bool
	// Account, if set, has the variables that lead the programs to an AWS account outside the sandbox. There is then no
	// fake and no proxy, and Ballast keeps its own allowance for reads that lag.
	Account []string
	// Progress, if set, gets a line for each step of the start.
	Progress io.Writer
}

// Sandbox is a fake AWS account and a management cluster in which Ballast is installed.
type Sandbox struct {
	// Dir is a temporary folder with every program's log. Close leaves it in place.
	Dir string
	// AWS is the fake account.
	AWS *fakeaws.Server
	// Proxy reaches the names in the fake's DNS.
	Proxy *Proxy
	// Management is the management cluster.
	Management *Cluster
	// Manager is Ballast's manager.
	Manager *Manager

	root        string
	ballastTree string
	assets      string
	progress    io.Writer
	instances   *instances
	clusterctl  *Clusterctl
	helm        []string
	account     []string
	cleanups    []func()
	exits       chan error
}

// Start brings a sandbox up. It must run inside the repository, after `make sandbox-programs`. The context bounds only
// the start: the sandbox lives until Close, or until this process ends.
func Start(ctx context.Context, options Options) (*Sandbox, error) {
	s := &Sandbox{progress: options.Progress, clusterctl: options.Clusterctl, helm: options.Helm, account: options.Account, exits: make(chan error, 1)}
	if s.progress == nil {
		s.progress = io.Discard
	}
	if err := s.start(ctx, options); err != nil {
		s.Close()
		return nil, fmt.Errorf("starting the sandbox: %w", err)
	}
	return s, nil
}

func (s *Sandbox) start(ctx context.Context, options Options) (err error) {
	if s.root, err = repositoryRoot(); err != nil {
		return err
	}
	s.ballastTree = cmp.Or(options.BallastTree, s.root)
	if s.assets, err = assets.Ensure(ctx, s.progress); err != nil {
		return err
	}
	if s.Dir, err = os.MkdirTemp("", "ballast-sandbox-"); err != nil {
		return err
	}
	if s.account == nil {
		if err := s.startFake(options); err != nil {
			return err
		}
	}
	switch {
	case options.WithoutManagement:
	case options.Bare:
		err = s.startBareCluster(ctx)
	default:
		s.Management, s.Manager, err = s.StartManagementCluster(ctx, "management")
	}
	return err
}

func (s *Sandbox) startFake(options Options) (err error) {
	options.AWS.Forward = options.AWS.Forward || options.RealInstances
	if s.AWS, err = fakeaws.Start(options.AWS); err != nil {
		return fmt.Errorf("starting the fake AWS: %w", err)
	}
	s.onClose(s.AWS.Close)
	lookup := s.AWS.Lookup
	if options.OverIPv6 {
		lookup = s.AWS.LookupIPv6
	}
	if s.Proxy, err = startProxy(cachingResolver(lookup, clock.RealClock{})); err != nil {
		return err
	}
	s.onClose(s.Proxy.close)
	if options.RealInstances {
		s.makeInstancesReal(options.AWS.Delays.TargetGroupSecond, options.BootElsewhere)
	}
	s.report("Started a fake AWS at %s", s.AWS.URL())
	return nil
}

// StartManagementCluster starts a cluster with Cluster API and Ballast on the sandbox's AWS account. Its files go in
// the folder of that name under Dir.
func (s *Sandbox) StartManagementCluster(ctx context.Context, name string) (*Cluster, *Manager, error) {
	if s.clusterctl != nil {
		return s.startWithClusterctl(ctx, name)
	}
	upstream, err := s.clusterAPIProviders()
	if err != nil {
		return nil, nil, err
	}
	cluster, err := s.startCluster(ctx, name)
	if err != nil {
		return nil, nil, err
	}
	s.report("Started etcd and kube-apiserver at %s", cluster.Config.Host)

	for _, p := range upstream {
		if _, err := cluster.startProvider(ctx, p); err != nil {
			return nil, nil, err
		}
		s.report("Started %s", filepath.Base(p.program))
	}
	manager, err := cluster.startBallast(ctx)
	if err != nil {
		return nil, nil, err
	}
	s.report("Started Ballast as %s", manager.User)
	return cluster, manager, cluster.startControllerManager()
}

func (c *Cluster) startBallast(ctx context.Context) (*Manager, error) {
	if c.sandbox.helm != nil {
		return c.installWithHelm(ctx, c.sandbox.helm)
	}
	ballast, err := c.sandbox.ballastProvider(ctx)
	if err != nil {
		return nil, err
	}
	return c.startProvider(ctx, ballast)
}

// Exited delivers an error when one of the sandbox's programs ends by itself.
func (s *Sandbox) Exited() <-chan error { return s.exits }

// Close ends every program and server of the sandbox.
func (s *Sandbox) Close() {
	for _, cleanup := range slices.Backward(s.cleanups) {
		cleanup()
	}
	s.cleanups = nil
}

func (s *Sandbox) onClose(cleanup func()) { s.cleanups = append(s.cleanups, cleanup) }

func (s *Sandbox) report(format string, args ...any) {
	_, _ = fmt.Fprintf(s.progress, format+"\n", args...)
}

// environment is all that a program inherits, so that none can find the user's credentials or kubeconfig.
func (s *Sandbox) environment() []string {
	if s.account != nil {
		return append(slices.Clip(s.account), "HOME="+s.Dir)
	}
	return append(s.AWS.Env(), "HOME="+s.Dir, "HTTPS_PROXY="+s.Proxy.URL())
}

// Bin returns the folder in which make puts clusterctl and ballast.
func (s *Sandbox) Bin() string { return filepath.Join(s.root, "bin") }

// built returns the path of a file that make puts in bin/.
func (s *Sandbox) built(name string) (string, error) { return builtIn(s.root, name) }

func builtIn(tree, name string) (string, error) {
	path := filepath.Join(tree, "bin", name)
	if _, err := os.Stat(path); err != nil {
		return "", fmt.Errorf("run `make sandbox-programs` first: %w", err)
	}
	return path, nil
}

func repositoryRoot() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "config", "default")); err == nil {
			return dir, nil
		}
	}
	return "", errors.New("config/default not found: run this inside the repository")
}
