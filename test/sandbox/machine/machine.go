// Package machine does, with processes on one loopback address, what cloud-init, kubeadm and the kubelet do on an
// instance. A control-plane machine runs a real etcd member and kube-apiserver; every machine becomes a Node.
package machine

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"path/filepath"
	"sync"
	"time"
)

// Machine is an instance that is about to boot.
type Machine struct {
	// Name is the name of its Node and of its etcd member.
	Name       string
	ProviderID string
	// Address is a loopback address that it has to itself.
	Address netip.Addr
	// Dir is an existing folder for its files.
	Dir string
	// Run starts etcd or kube-apiserver, and ends it when the machine ends.
	Run func(program string, args ...string) error
	// Dial reaches the cluster's endpoint.
	Dial func(ctx context.Context, network, address string) (net.Conn, error)
	// Second, if set, is how long a second of kubeadm's wait for the endpoint lasts.
	Second time.Duration

	mu      sync.Mutex
	kubelet Kubelet
}

// Boot acts on kubeadm's cloud-config or Ignition configuration, and returns once the Node exists. The machine lives until the context ends.
func (m *Machine) Boot(ctx context.Context, bootstrapData []byte) error {
	if !m.Address.IsLoopback() {
		return fmt.Errorf("the address %s is not on loopback", m.Address)
	}
	data, err := parseBootstrap(bootstrapData)
	if err != nil {
		return fmt.Errorf("reading the bootstrap data: %w", err)
	}
	if data.isWorker() {
		return m.joinAsWorker(ctx, data)
	}
	return m.runControlPlane(ctx, data)
}

func (m *Machine) path(name string) string { return filepath.Join(m.Dir, name) }

func (m *Machine) at(port uint16) string { return netip.AddrPortFrom(m.Address, port).String() }
