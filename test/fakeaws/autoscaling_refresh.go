package fakeaws

import (
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
)

// refreshPatience is how long a refresh may make no progress.
const refreshPatience = time.Hour

// refresh ends a batch of instances whenever the group is at rest. It models no warm-up, and never launches ahead.
type refresh struct {
	types.InstanceRefresh
	// remaining are the instances that it has yet to end.
	remaining []*member
}

func (g *scalingGroup) activeRefresh() *refresh {
	if len(g.refreshes) == 0 || g.refreshes[0].EndTime != nil {
		return nil
	}
	return g.refreshes[0]
}

func (r *region) endRefresh(f *refresh, status types.InstanceRefreshStatus) {
	f.Status, f.EndTime = status, new(r.srv.now.Truncate(time.Second))
}

func (r *region) advanceRefresh(g *scalingGroup) {
	f, capacity := g.activeRefresh(), int(*g.settings.DesiredCapacity)
	if f == nil || g.suspended["InstanceRefresh"] || len(g.members) != capacity ||
		slices.ContainsFunc(g.members, func(m *member) bool { return m.lifecycle != types.LifecycleStateInService }) {
		return
	}
	f.Status, f.remaining = types.InstanceRefreshStatusInProgress, slices.DeleteFunc(f.remaining, func(m *member) bool { return !slices.Contains(g.members, m) })
	if len(f.remaining) == 0 {
		r.endRefresh(f, types.InstanceRefreshStatusSuccessful)
		return
	}
	batch := min(len(f.remaining), max(1, capacity*int(100-valueOr(f.Preferences.MinHealthyPercentage, 90))/100))
	for _, m := range f.remaining[:batch] {
		r.startTransition(g, m, terminating)
	}
	f.remaining = f.remaining[batch:]
	r.watchRefresh(g, f)
}

func (r *region) watchRefresh(g *scalingGroup, f *refresh) {
	remaining := len(f.remaining)
	r.srv.after(refreshPatience, func() {
		if g.activeRefresh() == f && len(f.remaining) == remaining {
			f.StatusReason = new("The refresh made no progress for an hour")
			r.endRefresh(f, types.InstanceRefreshStatusFailed)
		}
	})
}

func (a scalingAPI) StartInstanceRefresh(in *autoscaling.StartInstanceRefreshInput) (*autoscaling.StartInstanceRefreshOutput, error) {
	out, preferences := &autoscaling.StartInstanceRefreshOutput{}, valueOr(in.Preferences, types.RefreshPreferences{})
	return out, a.change(in.AutoScalingGroupName, func(g *scalingGroup) error {
		switch {
		case g.activeRefresh() != nil:
			return fail("InstanceRefreshInProgress", "An Instance Refresh is already in progress")
		case in.DesiredConfiguration != nil || aws.ToBool(preferences.SkipMatching):
			return unmodelled("DesiredConfiguration or SkipMatching")
		case preferences.MaxHealthyPercentage != nil && *preferences.MaxHealthyPercentage-valueOr(preferences.MinHealthyPercentage, -1) > 100:
			return invalid("MaxHealthyPercentage needs a MinHealthyPercentage that is at most 100 below it")
		}
		out.InstanceRefreshId = new(a.nextHex("refresh"))
		g.refreshes = slices.Insert(g.refreshes, 0, &refresh{remaining: g.staying(), InstanceRefresh: types.InstanceRefresh{
			InstanceRefreshId: out.InstanceRefreshId, AutoScalingGroupName: &g.name, Preferences: &preferences,
			Status: types.InstanceRefreshStatusPending, StartTime: new(a.srv.now.Truncate(time.Second)),
		}})
		a.watchRefresh(g, g.refreshes[0])
		return nil
	})
}

func (a scalingAPI) CancelInstanceRefresh(in *autoscaling.CancelInstanceRefreshInput) (*autoscaling.CancelInstanceRefreshOutput, error) {
	return &autoscaling.CancelInstanceRefreshOutput{}, a.change(in.AutoScalingGroupName, func(g *scalingGroup) error {
		if g.activeRefresh() == nil {
			return fail("ActiveInstanceRefreshNotFound", "No in progress or pending Instance Refresh found")
		}
		a.endRefresh(g.activeRefresh(), types.InstanceRefreshStatusCancelled)
		return nil
	})
}

func (a scalingAPI) DescribeInstanceRefreshes(in *autoscaling.DescribeInstanceRefreshesInput) (*autoscaling.DescribeInstanceRefreshesOutput, error) {
	g, err := a.group(in.AutoScalingGroupName)
	if err != nil {
		return nil, err
	}
	newest := g.refreshes[:min(len(g.refreshes), int(valueOr(in.MaxRecords, 50)))]
	return &autoscaling.DescribeInstanceRefreshesOutput{InstanceRefreshes: convert(newest, func(f *refresh) types.InstanceRefresh { return f.InstanceRefresh })}, nil
}
