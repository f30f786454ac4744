package fakeaws

import (
	"cmp"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
)

const (
	launching   = "autoscaling:EC2_INSTANCE_LAUNCHING"
	terminating = "autoscaling:EC2_INSTANCE_TERMINATING"
)

// startTransition starts a transition, which each of its hooks blocks until the hook is completed or times out.
func (r *region) startTransition(g *scalingGroup, m *member, transition string) {
	pending := map[string]bool{}
	if m.lifecycle, m.pendingHooks = types.LifecycleStatePendingWait, pending; transition == terminating {
		m.lifecycle = types.LifecycleStateTerminatingWait
	}
	for _, name := range sortedKeys(g.hooks) {
		if hook := g.hooks[name]; *hook.LifecycleTransition == transition {
			pending[name] = true
			r.srv.after(time.Duration(*hook.HeartbeatTimeout)*time.Second, func() {
				if pending[name] && m.pendingHooks[name] {
					r.complete(m, name, *hook.DefaultResult)
				}
			})
		}
	}
	r.scheduleBalance(g)
}

func (r *region) complete(m *member, hook, result string) {
	delete(m.pendingHooks, hook)
	if r.scheduleBalance(m.group); result != "ABANDON" {
		return
	}
	if clear(m.pendingHooks); m.stays() {
		r.startTransition(m.group, m, terminating)
	}
}

// WaitsForHook reports whether a lifecycle hook still holds an instance, which AWS's own reads do not tell.
func (s *Server) WaitsForHook(instanceID, hook string) (waits bool) {
	s.locked(func() {
		for _, r := range s.regions {
			if i := r.instances.items[instanceID]; i != nil && i.group != nil {
				waits = slices.ContainsFunc(i.group.members, func(m *member) bool { return m.instance == i && m.pendingHooks[hook] })
			}
		}
	})
	return waits
}

// putHook keeps the settings of an existing hook that it is not given.
func (g *scalingGroup) putHook(hook types.LifecycleHook) error {
	old := g.hooks[aws.ToString(hook.LifecycleHookName)]
	hook.AutoScalingGroupName, hook.LifecycleTransition = &g.name, cmp.Or(hook.LifecycleTransition, old.LifecycleTransition)
	hook.HeartbeatTimeout, hook.DefaultResult = cmp.Or(hook.HeartbeatTimeout, old.HeartbeatTimeout, aws.Int32(3600)), cmp.Or(hook.DefaultResult, old.DefaultResult, new("ABANDON"))
	hook.NotificationTargetARN, hook.RoleARN = cmp.Or(hook.NotificationTargetARN, old.NotificationTargetARN), cmp.Or(hook.RoleARN, old.RoleARN)
	hook.NotificationMetadata = cmp.Or(hook.NotificationMetadata, old.NotificationMetadata)
	if transition := aws.ToString(hook.LifecycleTransition); transition != launching && transition != terminating || *hook.HeartbeatTimeout < 30 || *hook.HeartbeatTimeout > 7200 {
		return invalid("A lifecycle hook needs a transition, and a heartbeat timeout from 30 to 7200")
	}
	g.hooks[*hook.LifecycleHookName] = hook
	return nil
}

func (a scalingAPI) PutLifecycleHook(in *autoscaling.PutLifecycleHookInput) (*autoscaling.PutLifecycleHookOutput, error) {
	return &autoscaling.PutLifecycleHookOutput{}, a.change(in.AutoScalingGroupName, func(g *scalingGroup) error { return g.putHook(*recast[types.LifecycleHook](in)) })
}

func (a scalingAPI) DescribeLifecycleHooks(in *autoscaling.DescribeLifecycleHooksInput) (*autoscaling.DescribeLifecycleHooksOutput, error) {
	g, err := a.group(in.AutoScalingGroupName)
	if err != nil {
		return nil, err
	}
	return &autoscaling.DescribeLifecycleHooksOutput{LifecycleHooks: convert(sortedKeys(g.hooks), func(name string) types.LifecycleHook { return g.hooks[name] })}, nil
}

// DeleteLifecycleHook abandons the launches that the hook blocks, and lets the terminations go on.
func (a scalingAPI) DeleteLifecycleHook(in *autoscaling.DeleteLifecycleHookInput) (*autoscaling.DeleteLifecycleHookOutput, error) {
	name := aws.ToString(in.LifecycleHookName)
	return &autoscaling.DeleteLifecycleHookOutput{}, a.change(in.AutoScalingGroupName, func(g *scalingGroup) error {
		if _, exists := g.hooks[name]; !exists {
			return invalid("No Lifecycle Hook found with name %s", name)
		}
		delete(g.hooks, name)
		for _, m := range g.members {
			if m.pendingHooks[name] {
				a.complete(m, name, map[bool]string{true: "ABANDON", false: "CONTINUE"}[m.stays()])
			}
		}
		return nil
	})
}

func (a scalingAPI) CompleteLifecycleAction(in *autoscaling.CompleteLifecycleActionInput) (*autoscaling.CompleteLifecycleActionOutput, error) {
	m, err := a.member(in.InstanceId)
	if err != nil || m.group.name != aws.ToString(in.AutoScalingGroupName) || !m.pendingHooks[aws.ToString(in.LifecycleHookName)] {
		return nil, invalid("No active Lifecycle Action found with instance ID %s", aws.ToString(in.InstanceId))
	}
	a.complete(m, *in.LifecycleHookName, aws.ToString(in.LifecycleActionResult))
	return &autoscaling.CompleteLifecycleActionOutput{}, nil
}
