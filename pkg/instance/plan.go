package instance

import (
	"cmp"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/ec2"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/internal/lists"
	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/plan"
)

// Plan returns the changes that lead to the desired instance. One that has been recorded is never replaced.
func Plan(d Desired, o *Observed, userData UserData) plan.Plan {
	var p plan.Plan
	switch i := o.Instance; {
	case o.foreign != nil:
		planForeign(&p, d, o)
	case i == nil && d.instanceID() != "":
		p.Block(Part, infrav1.InstanceNotFoundReason, "instance %s does not show in this account and region. No other is launched in its place: delete the Machine", d.instanceID())
	case i == nil:
		planLaunch(&p, d, o, userData)
	case i.Ended():
		p.Stall(Part, infrav1.InstanceTerminatedReason, "instance %s has ended (%s). No other is launched in its place: delete the Machine", i.ID, cmp.Or(i.StateReason, "AWS gives no reason"))
	default:
		planState(&p, Part, i)
		planUpdates(&p, d, o)
		planElasticIP(&p, d, o)
		planHostTags(&p, d, o)
	}
	for _, duplicate := range o.duplicates(d) {
		planTermination(&p, plan.Leftovers, &duplicate)
	}
	return p
}

func planState(p *plan.Plan, part plan.Part, i *Instance) {
	if i.State == infrav1.InstanceStatePending {
		p.WaitWhile(part, i.unchanged(), "instance %s to start", i.ID)
	} else if i.State != infrav1.InstanceStateRunning {
		p.Stall(part, infrav1.InstanceStoppedReason, "instance %s is %s (%s): start it, or replace it", i.ID, i.State, cmp.Or(i.StateReason, "AWS gives no reason"))
	}
}

func planLaunch(p *plan.Plan, d Desired, o *Observed, userData UserData) {
	blocker := cmp.Or(o.launchBlocker, o.groupsBlocker)
	if blocker == nil {
		blocker = CheckRootVolume(d.Spec.RootVolume, o.image)
	}
	if blocker != nil {
		p.Holds = append(p.Holds, *blocker)
		return
	}
	l := launch{
		token: d.Launch.token(), spec: d.Spec.DeepCopy(), image: o.image, subnet: o.subnet, tags: d.Tags, userData: userData.Encode,
		groups: lists.SortedSet(slices.Concat(d.RoleGroups, o.AdditionalGroups)),
		ipv6:   d.Spec.AssignPrimaryIPv6 == infrav1.ToggleEnabled || d.Spec.AssignPrimaryIPv6 == "" && d.IPv6 && o.subnet.IPv6,
	}
	if o.subnet.Public && d.subnetReference() == nil { // where the cluster has no other subnet, this is the only way out
		l.spec.PublicIP = cmp.Or(l.spec.PublicIP, new(true))
	}
	needs := cmp.Or(plan.Unless(d.GroupsKnown, "the cluster's security groups"), plan.Unless(d.Launch.ID != "", "the launch to be recorded"), userData.Needs)
	if d.Spec.DynamicHostAllocation != nil {
		l.spec.HostID, l.spec.HostAffinity = provideHost(p, d, o, needs), infrav1.HostAffinityHost
		l.spec.PlacementGroupName, l.spec.PlacementGroupPartition = "", 0
		needs = cmp.Or(needs, plan.Unless(l.spec.HostID != "", "the Dedicated Host"))
	}
	p.Add(plan.Change{
		Part: Part, Action: plan.Create, Risk: plan.Harmless, Kind: kind, Name: d.Name, Guarded: true, TokenStored: true, Needs: needs, Do: o.notingRefusal(d, l.run),
		Detail: d.Spec.InstanceType + " from " + DescribeImage(o.image, d.Now),
	})
	if wantsElasticIP(d.Spec) {
		planNewElasticIP(p, d, o, "the instance")
	}
}

// planTermination also waits for the end, since the instance's interface keeps its subnet and groups in use.
func planTermination(p *plan.Plan, part plan.Part, i *Instance) {
	if i.State == infrav1.InstanceStateShuttingDown {
		p.WaitWhile(part, i.unchanged(), "instance %s to terminate", i.ID)
	} else if !i.Ended() {
		p.Add(plan.Change{
			Part: part, Action: plan.Delete, Risk: plan.Destroys, Kind: kind, Name: i.ID,
			Do: plan.EC2(cloud.EC2.TerminateInstances, &ec2.TerminateInstancesInput{InstanceIds: []string{i.ID}}),
		})
	}
}
