package machine

import (
	"cmp"
	"fmt"
	"regexp"

	"sigs.k8s.io/yaml"
)

const (
	initPath = "/run/kubeadm/kubeadm.yaml"
	joinPath = "/run/kubeadm/kubeadm-join-config.yaml"
	// ignitionPath serves both init and join.
	ignitionPath = "/etc/kubeadm.yml"
)

// bootstrap is what a machine takes from its bootstrap data. Commands are never run.
type bootstrap struct {
	files map[string]string
	// clusterConfiguration is kubeadm's document, which only a cluster's first machine is given.
	clusterConfiguration string
	init                 initConfiguration
	join                 *joinConfiguration
	timeouts             timeouts
}

type initConfiguration struct {
	LocalAPIEndpoint struct{ BindPort uint16 }
}

type joinConfiguration struct {
	ControlPlane *initConfiguration
	Discovery    struct {
		BootstrapToken struct {
			APIServerEndpoint, Token string
			CACertHashes             []string
		}
	}
}

type clusterConfiguration struct {
	ControlPlaneEndpoint, KubernetesVersion string
	APIServer                               struct {
		CertSANs  []string
		ExtraArgs []struct{ Name, Value string }
	}
}

var documentSeparator = regexp.MustCompile(`(?m)^---$`)

func parseBootstrap(bootstrapData []byte) (*bootstrap, error) {
	files, err := filesIn(bootstrapData)
	if err != nil {
		return nil, err
	}
	b := &bootstrap{files: files, timeouts: defaultTimeouts()}
	for _, document := range documentSeparator.Split(cmp.Or(b.files[initPath], b.files[joinPath], b.files[ignitionPath]), -1) {
		if err := b.addDocument(document); err != nil {
			return nil, fmt.Errorf("kubeadm's configuration: %w", err)
		}
	}
	if b.join == nil && b.clusterConfiguration == "" {
		return nil, fmt.Errorf("it writes none of %s, %s and %s", initPath, joinPath, ignitionPath)
	}
	return b, nil
}

func (b *bootstrap) addDocument(document string) error {
	header := struct {
		Kind     string
		Timeouts *timeouts
	}{Timeouts: &b.timeouts}
	if err := yaml.Unmarshal([]byte(document), &header); err != nil {
		return err
	}
	switch header.Kind {
	case "ClusterConfiguration":
		b.clusterConfiguration = document
	case "InitConfiguration":
		return yaml.Unmarshal([]byte(document), &b.init)
	case "JoinConfiguration":
		return yaml.Unmarshal([]byte(document), &b.join)
	}
	return nil
}

func (b *bootstrap) isWorker() bool { return b.join != nil && b.join.ControlPlane == nil }

func (b *bootstrap) apiPort() uint16 {
	local := &b.init
	if b.join != nil {
		local = b.join.ControlPlane
	}
	return cmp.Or(local.LocalAPIEndpoint.BindPort, 6443)
}
