package autoscaling

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	asg "github.com/aws/aws-sdk-go-v2/service/autoscaling"
	asgtypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"k8s.io/utils/ptr"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	expv1 "example.com/ballast/v3/exp/api/v1beta2"
	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/plan"
)

const refreshKind = "instance refresh"

func (d Desired) refreshDisabled() bool {
	return d.Spec.RefreshPreferences != nil && d.Spec.RefreshPreferences.Disable
}

// outdated counts the instances that stay, and were launched before the version that introduced the last real change.
func (o *Observed) outdated(since int64) (count int) {
	for _, i := range o.group.Instances {
		launched := ptr.Deref(i.LaunchTemplate, asgtypes.LaunchTemplateSpecification{})
		version, _ := strconv.ParseInt(aws.ToString(launched.Version), 10, 64)
		if since > 0 && stays(i) && (version < since || aws.ToString(launched.LaunchTemplateId) != o.templateID()) {
			count++
		}
	}
	return count
}

// changedAt returns AWS's time of a real change, which compares with its time of a refresh.
func (o *Observed) changedAt(since int64) (at time.Time) {
	for _, v := range o.versions {
		if v.Number >= since {
			at = v.Created
		}
	}
	return at
}

// planRefresh starts one refresh for each real change. Whether there was one is read from AWS, so neither a crash nor a
// lost reply starts a second, and one that has failed or was cancelled is not started again.
func (p *planner) planRefresh() {
	if p.since == nil {
		if p.o.outdated(p.pendingSince) > 0 && !p.d.refreshDisabled() {
			p.startRefresh("the launch template version")
		}
		p.Depend(RefreshPart, "the launch template")
		return
	}
	if p.o.outdated(*p.since) == 0 || p.o.failed(RefreshPart) {
		return
	}
	last, changed := ptr.Deref(p.o.refresh, asgtypes.InstanceRefresh{}), p.o.changedAt(*p.since)
	started := aws.ToTime(last.StartTime)
	earlier := last.StartTime != nil && started.Before(changed)
	switch status := last.Status; {
	case p.d.refreshDisabled() || p.o.suspended("InstanceRefresh"):
		p.Note(RefreshPart, infrav1.OutdatedReason, "instances date from before the last change, and refreshes are disabled or suspended")
	case earlier && (status == asgtypes.InstanceRefreshStatusPending || status == asgtypes.InstanceRefreshStatusInProgress):
		// It may be stuck on the very fault that the change fixes.
		p.Add(plan.Change{
			Part: RefreshPart, Action: plan.Delete, Kind: refreshKind, Name: aws.ToString(last.InstanceRefreshId), Detail: "a newer change takes its place",
			Do: plan.AutoScaling(cloud.AutoScaling.CancelInstanceRefresh, &asg.CancelInstanceRefreshInput{AutoScalingGroupName: &p.o.groupName}),
		})
	case status == asgtypes.InstanceRefreshStatusCancelling:
		p.Wait(RefreshPart, "the last instance refresh to be cancelled")
	case status != "" && last.EndTime == nil:
		p.WaitWhile(RefreshPart, p.o.unchanged(), "instance refresh %s", aws.ToString(last.InstanceRefreshId))
	case status == "" || earlier || status == asgtypes.InstanceRefreshStatusSuccessful && started.Equal(changed): // AWS's times are whole seconds
		p.startRefresh(cmp.Or(plan.Unless(p.canDrain(), "the lifecycle hook that drains nodes"), plan.Unless(p.followsTemplate(), "the group to use the launch template")))
	default:
		p.Note(RefreshPart, infrav1.OutdatedReason, "instance refresh %s has ended (%s) and left instances from before the last change: "+
			"correct the spec, or start another refresh in AWS", aws.ToString(last.InstanceRefreshId), strings.TrimSuffix(string(status)+": "+aws.ToString(last.StatusReason), ": "))
	}
}

// startRefresh does not skip instances that match, since a rotated token would soon make none match.
func (p *planner) startRefresh(needs string) {
	spec := ptr.Deref(p.d.Spec.RefreshPreferences, expv1.RefreshPreferences{})
	preferences := &asgtypes.RefreshPreferences{InstanceWarmup: spec.InstanceWarmup, MinHealthyPercentage: spec.MinHealthyPercentage, MaxHealthyPercentage: spec.MaxHealthyPercentage}
	if spec.MaxHealthyPercentage != nil && spec.MinHealthyPercentage == nil { // AWS takes the one only with the other
		preferences.MinHealthyPercentage = new(max(90, *spec.MaxHealthyPercentage-100))
	}
	p.Add(plan.Change{
		Part: RefreshPart, Action: plan.Create, Kind: refreshKind, Name: "of " + p.o.groupName, Detail: "replaces every instance", Needs: needs,
		Do: plan.AutoScaling(cloud.AutoScaling.StartInstanceRefresh, &asg.StartInstanceRefreshInput{
			AutoScalingGroupName: &p.o.groupName, Strategy: asgtypes.RefreshStrategyRolling, Preferences: preferences,
		}),
	})
}
