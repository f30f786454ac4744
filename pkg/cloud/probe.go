package cloud

import (
	"context"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	elbv2types "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"
)

// Probe reports whether something that is waited for is unchanged. It costs far less than a reconcile: most probes share
// one list with all others of their identity and region. After an error it returns false.
type Probe func(ctx context.Context, clients *Clients) bool

// Before is true until the given time.
func Before(until time.Time) Probe {
	return func(context.Context, *Clients) bool { return time.Now().Before(until) }
}

// whileListed is true while a list has a matching item. All probes with the same key share one read of it.
func whileListed[T any](key string, list func(Reader, context.Context) ([]T, error), matches func(T) bool) Probe {
	return func(ctx context.Context, clients *Clients) bool {
		all, err := cached(clients.Shared(), key, forPoll, func() ([]T, error) { return list(clients.Fresh(), ctx) })
		return err == nil && slices.ContainsFunc(all, matches)
	}
}

// WhileInstance is true while an instance is pending or shutting down.
func WhileInstance(id string, state ec2types.InstanceStateName) Probe {
	return whileListed("changing instances", func(r Reader, ctx context.Context) ([]ec2types.Instance, error) {
		return r.Instances(ctx, Where{"instance-state-name", []string{"pending", "shutting-down"}})
	}, func(i ec2types.Instance) bool {
		return aws.ToString(i.InstanceId) == id && i.State != nil && i.State.Name == state
	})
}

// WhileProvisioning is true while a load balancer is being provisioned.
func WhileProvisioning(arn string) Probe {
	return whileListed("changing load balancers", Reader.allLoadBalancers, func(b elbv2types.LoadBalancer) bool {
		return aws.ToString(b.LoadBalancerArn) == arn && b.State != nil && b.State.Code == elbv2types.LoadBalancerStateEnumProvisioning
	})
}
