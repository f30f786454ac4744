package status

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	expv1 "example.com/ballast/v3/exp/api/v1beta2"
	"example.com/ballast/v3/internal/reconciler"
)

// judgePools takes the machines by the name of their AWSMachinePool, and counts the pools' instances among the workers.
func (s subject) judgePools(machines map[string][]machine, workers *Count) (parts []Part) {
	owners := map[*expv1.AWSMachinePool]*clusterv1.MachinePool{}
	for _, owner := range s.pools.byCluster[s.key] {
		ref := owner.Spec.Template.Spec.InfrastructureRef
		if !reconciler.IsAWS(ref, "AWSMachinePool") {
			continue
		}
		if pool := s.awsPools.byName[referenced(owner, ref)]; pool != nil {
			owners[pool] = owner
		} else if s.awsPools.err == nil && owner.DeletionTimestamp.IsZero() {
			p := Part{Kind: "Pool", Name: owner.Name}
			p.report(s.wait("the AWSMachinePool "+ref.Name+" to exist", owner.CreationTimestamp.Time))
			parts = append(parts, p)
		}
	}
	for _, pool := range s.awsPools.byCluster[s.key] {
		if owners[pool] == nil { // its conditions say that no MachinePool names it
			owners[pool] = nil
		}
	}
	for pool, owner := range owners {
		parts = append(parts, s.pool(pool, owner, machines[pool.Name], workers))
	}
	if len(parts) == 0 {
		return nil
	}
	all := Part{Kind: "Pools"}
	all.addMembers(parts)
	return []Part{all}
}

func (s subject) pool(pool *expv1.AWSMachinePool, owner *clusterv1.MachinePool, machines []machine, workers *Count) Part {
	p := Part{Kind: "Pool", Name: pool.Name}
	readConditions(pool, s.paused(), s.now).finish(&p)

	var members []Part
	var count Count
	shown := map[string]bool{}
	for _, m := range machines {
		member, id := s.machine(m), cmp.Or(m.aws.Spec.InstanceID, path.Base(m.aws.Spec.ProviderID))
		if !slices.Contains(member.Details, id) {
			member.Details = slices.Insert(member.Details, 0, id)
		}
		members, shown[id] = append(members, member), true
		count.include(m)
	}
	for _, instance := range pool.Status.Instances {
		if !shown[instance.InstanceID] {
			members, count.Total = append(members, Part{Kind: "Instance", Name: instance.InstanceID}), count.Total+1
		}
	}
	if owner != nil {
		if len(machines) == 0 { // without the gate MachinePoolMachines, only the MachinePool knows of Nodes
			count.Ready = ptr.Deref(owner.Status.ReadyReplicas, 0)
		}
		count.Total = max(count.Total, ptr.Deref(owner.Spec.Replicas, 0))
	}
	p.describe(count.String()+" ready", pool.Spec.AWSLaunchTemplate.InstanceType, labelled("launch template version", pool.Status.LaunchTemplateVersion))
	if p.addMembers(members); p.Health == Healthy && count.Ready < count.Total {
		p.report(Finding{Health: Unknown, Reason: "NodesNotReady", Message: fmt.Sprintf("Cluster API knows of a ready Node for only %d of %d instances", count.Ready, count.Total)})
	}
	workers.Ready, workers.Total = workers.Ready+count.Ready, workers.Total+count.Total
	return p
}
