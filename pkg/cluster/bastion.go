package cluster

import (
	"context"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/instance"
	"example.com/ballast/v3/pkg/network"
	"example.com/ballast/v3/pkg/plan"
	"example.com/ballast/v3/pkg/securitygroup"
)

func (d Desired) bastion(topology network.Topology, groups securitygroup.Groups) instance.Bastion {
	return instance.Bastion{Owner: d.Owner, Spec: d.Spec, Tags: d.tags(), Network: topology, Group: groups[infrav1.SecurityGroupBastion].ID}
}

func convergeBastion(ctx context.Context, applier *plan.Applier, aws cloud.Reader, desired instance.Bastion) *infrav1.BastionStatus {
	var status infrav1.BastionStatus
	// A bastion is launched only into its group, which AWS keeps while it is in use. Once there is an endpoint, it looks anyway.
	if spec := desired.Spec; !spec.Bastion.Enabled && desired.Group == "" && spec.ControlPlaneEndpoint.Host == "" &&
		spec.Network.SecurityGroupOverrides[infrav1.SecurityGroupBastion] == "" {
		applier.Report.Cover(instance.BastionPart)
		return &status
	}
	if !applier.Converge(ctx, []plan.Part{instance.BastionPart, plan.Tagging}, plan.Observing(aws, desired, instance.ObserveBastion, plan.Into(&status, instance.PlanBastion))) {
		return nil
	}
	return &status
}

func bastionTeardown(aws cloud.Reader, desired instance.Bastion) plan.Planner {
	desired.Spec = desired.Spec.DeepCopy()
	desired.Spec.Bastion.Enabled = false
	return plan.Observing(aws, desired, instance.ObserveBastion, plan.Into(&infrav1.BastionStatus{}, instance.PlanBastion))
}
