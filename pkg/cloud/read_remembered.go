package cloud

import (
	"context"

	elbv2types "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"
)

// RememberedTargetGroupAttributes gives a periodic check what was last read of a group of the user's, however long ago.
func (r Reader) RememberedTargetGroupAttributes(ctx context.Context, arn string) (Attributes, error) {
	return cached(r, "remembered attributes of "+arn, whileUsed, func() (Attributes, error) { return r.TargetGroupAttributes(ctx, arn) })
}

// RecentTargetGroupAttributes is for a group that the user has been asked to change. A periodic check reads it sooner than others.
func (r Reader) RecentTargetGroupAttributes(ctx context.Context, arn string) (Attributes, error) {
	return cached(r, "recent attributes of "+arn, forManyPeriods, func() (Attributes, error) { return r.clients.Fresh().TargetGroupAttributes(ctx, arn) })
}

// RememberedLoadBalancer gives a periodic check what was last read of a load balancer of the user's, however long ago.
func (r Reader) RememberedLoadBalancer(ctx context.Context, name string) (*elbv2types.LoadBalancer, error) {
	return cached(r, "remembered load balancer "+name, whileUsed, func() (*elbv2types.LoadBalancer, error) { return r.LoadBalancer(ctx, name) })
}
