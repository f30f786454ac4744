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

// WhileNATGateway is true while a gateway is pending or deleting.
func WhileNATGateway(id string, state ec2types.NatGatewayState) Probe {
	return func(ctx context.Context, clients *Clients) bool {
		changing, err := cached(clients.Shared(), "changing NAT gateways", forPoll, func() ([]ec2types.NatGateway, error) {
			return clients.Fresh().NATGateways(ctx, Where{"state", []string{"pending", "deleting"}})
		})
		return err == nil && slices.ContainsFunc(changing, func(n ec2types.NatGateway) bool { return aws.ToString(n.NatGatewayId) == id && n.State == state })
	}
}

// WhileInstance is true while an instance is pending or shutting down.
func WhileInstance(id string, state ec2types.InstanceStateName) Probe {
	return func(ctx context.Context, clients *Clients) bool {
		changing, err := cached(clients.Shared(), "changing instances", forPoll, func() ([]ec2types.Instance, error) {
			return clients.Fresh().Instances(ctx, Where{"instance-state-name", []string{"pending", "shutting-down"}})
		})
		return err == nil && slices.ContainsFunc(changing, func(i ec2types.Instance) bool {
			return aws.ToString(i.InstanceId) == id && i.State != nil && i.State.Name == state
		})
	}
}

// WhileProvisioning is true while a load balancer is being provisioned.
func WhileProvisioning(arn string) Probe {
	return func(ctx context.Context, clients *Clients) bool {
		all, err := clients.Shared().allLoadBalancers(ctx, "changing load balancers", forPoll)
		return err == nil && slices.ContainsFunc(all, func(b elbv2types.LoadBalancer) bool {
			return aws.ToString(b.LoadBalancerArn) == arn && b.State != nil && b.State.Code == elbv2types.LoadBalancerStateEnumProvisioning
		})
	}
}
