package reads

import (
	"cmp"
	"errors"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	elbv2types "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"
	"github.com/aws/smithy-go"
)

// WhileWaiting returns what the reconcile that follows a poll need not read again, unless it is to write:
//
//   - The details of a load balancer that is provisioning, and so serves nobody. They go when a read shows that to have ended.
//   - The VPC's DNS switches that are on, since no write can follow from those.
func (k *Kept) WhileWaiting() *Kept {
	if k == nil {
		return nil
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	provisioning, others := false, false
	for q, a := range k.answers {
		if q.kind == balancers && !a.noBalancer() {
			provisioning, others = provisioning || a.provisioning(), others || !a.provisioning()
		}
	}
	next := &Kept{}
	for q, a := range k.answers {
		switch {
		case a.switchedOn():
			a.age = ThisReconcile
			next.keep(q, a)
		case provisioning && !others && (q.kind&(balancerAttributes|listeners|groupAttributes|elbTags) != 0 || a.noBalancer()):
			a.age = LastReconcile
			next.keep(q, a)
		}
	}
	return next
}

func (a answer) switchedOn() bool {
	out, isSwitch := a.output.(*ec2.DescribeVpcAttributeOutput)
	if !isSwitch {
		return false
	}
	value := cmp.Or(out.EnableDnsSupport, out.EnableDnsHostnames)
	return value != nil && aws.ToBool(value.Value) && (out.EnableDnsSupport == nil || out.EnableDnsHostnames == nil)
}

func (a answer) noBalancer() bool {
	api, answered := errors.AsType[smithy.APIError](a.err)
	return answered && api.ErrorCode() == "LoadBalancerNotFound"
}

// provisioning is true of an answer that shows load balancers, and none in another state.
func (a answer) provisioning() bool {
	out, _ := a.output.(*elbv2.DescribeLoadBalancersOutput)
	return a.err == nil && out != nil && len(out.LoadBalancers) > 0 && !slices.ContainsFunc(out.LoadBalancers, func(b elbv2types.LoadBalancer) bool {
		return b.State == nil || b.State.Code != elbv2types.LoadBalancerStateEnumProvisioning
	})
}
