// Package machinetags tells from a resource's tags which machine it belongs to.
package machinetags

import (
	"strings"

	"example.com/ballast/v3/pkg/naming"
)

// BastionRole is the role tag of a cluster's bastion.
const BastionRole = "bastion"

// Machine is what the tags of a machine's resources name.
type Machine struct {
	Owner naming.Owner
	// Name is the value of the MachineName tag, which users cannot set. AWSMachine is the default of the Name tag.
	Name, AWSMachine string
}

// InCluster reports whether the tags are the cluster's. CAPA's have no namespace tag, but MachineName has the namespace.
func (m Machine) InCluster(tags naming.Tags) bool {
	owner := m.Owner
	if namespace, _, named := strings.Cut(tags[naming.MachineNameTag], "/"); named {
		if namespace != owner.Namespace {
			return false
		}
		owner.Contested = false
	}
	return owner.Owns(tags)
}

// MayOwn reports whether the tags are those of one of the cluster's machines, and not of a pool or the bastion.
func (m Machine) MayOwn(tags naming.Tags) bool {
	return m.InCluster(tags) && tags[naming.PoolGroupTag] == "" && tags[naming.RoleTag] != BastionRole
}

// Owns goes by the Name tag only for an instance without MachineName, such as one from an early release of CAPA.
func (m Machine) Owns(tags naming.Tags) bool {
	if name := tags[naming.MachineNameTag]; name != "" {
		return m.MayOwn(tags) && name == m.Name
	}
	return m.MayOwn(tags) && tags[naming.NameTag] == m.AWSMachine
}

// Describe words whose a resource is. It returns "" for one that has no cluster's tag.
func Describe(tags naming.Tags) string {
	owner, owned := naming.OwnerOf(tags)
	switch {
	case !owned:
		return ""
	case tags[naming.PoolGroupTag] != "":
		return "the Auto Scaling group " + tags[naming.PoolGroupTag]
	case tags[naming.MachineNameTag] != "":
		return "the Machine " + tags[naming.MachineNameTag] + " of the cluster " + owner.Cluster
	}
	return "the cluster " + owner.Cluster + ", and not to this machine"
}
