package cluster

import (
	"k8s.io/apimachinery/pkg/util/validation/field"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/internal/validation"
	"example.com/ballast/v3/pkg/network"
	"example.com/ballast/v3/pkg/plan"
)

// CheckSpecForTeardown reports whether the cluster's resources can be found. No fault in the spec prevents that.
func CheckSpecForTeardown(report *plan.Report, d Desired) bool {
	if d.Owner.Cluster == "" {
		report.Block(validation.SpecPart, infrav1.InvalidSpecReason, "the Cluster's name, by which resources are found, is lost: set the label "+clusterv1.ClusterNameLabel)
		return false
	}
	validation.NoteLeftBehind(report, validation.ClusterUses(d.Spec))
	return true
}

// nameHiddenBlockers explains AWS's refusal to delete the VPC, which names no resource, by those that Ballast does not read.
func nameHiddenBlockers(report *plan.Report, spec *infrav1.AWSClusterSpec) {
	advice := validation.LeftBehind(validation.ClusterUses(spec))
	if blocker, _ := report.HoldOn(network.VPCPart); blocker.Reason == "DependencyViolation" && advice != "" {
		report.Block(network.VPCPart, infrav1.InUseReason, "VPC "+spec.Network.VPC.ID+" is not empty. "+advice)
	}
}

// SpecPart reports whether a stored spec can be acted on.
//
// Deprecated: use validation.SpecPart.
const SpecPart = validation.SpecPart

// CheckSpec reports whether a reconcile can go on with a defaulted spec, and which parts it must leave as they are.
//
// Deprecated: use validation.CheckCluster.
func CheckSpec(report *plan.Report, spec *infrav1.AWSClusterSpec) (plan.Frozen, bool) {
	return validation.CheckCluster(report, spec)
}

// Freeze notes a running object's faults, and returns the parts that the unsupported fields govern.
//
// Deprecated: use validation.Freeze.
func Freeze(report *plan.Report, uses []validation.Use, invalid field.ErrorList) plan.Frozen {
	return validation.Freeze(report, uses, invalid)
}

// NoteRemains notes what a deletion leaves in AWS because it belongs to an unsupported field.
//
// Deprecated: use validation.NoteLeftBehind.
func NoteRemains(report *plan.Report, uses []validation.Use) {
	validation.NoteLeftBehind(report, uses)
}

// CheckFields blocks SpecPart if there are errors, and reports whether there are none.
//
// Deprecated: use validation.CheckFields.
func CheckFields(report *plan.Report, reason string, errs field.ErrorList) bool {
	return validation.CheckFields(report, reason, errs)
}

// CheckReadable blocks SpecPart unless all of an object's spec was decoded.
//
// Deprecated: use validation.CheckReadable.
func CheckReadable(report *plan.Report, kind string, unreadable infrav1.Unreadable) bool {
	return validation.CheckReadable(report, kind, unreadable)
}
