package securitygroup

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	elbv2types "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/internal/lists"
	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/naming"
)

const preserveClientIP = "preserve_client_ip.enabled"

// Paths are the ways from the cluster's machines through its load balancers to the control plane.
type Paths struct {
	Desired
	groups    Groups
	balancers []balancer
	// listedGroups are the ARNs of targetGroupARNs.
	listedGroups []string
	// partial is true if a load balancer of the spec is not known, so that no rule may be revoked.
	partial bool
}

// balancer is a load balancer as AWS shows it.
type balancer struct {
	infrav1.LoadBalancerStatus
	// spec is nil for one that the spec names only through targetGroupARNs.
	spec     *infrav1.LoadBalancerSpec
	forwards []forward
}

func (b balancer) public() bool { return b.Scheme != infrav1.SchemeInternal }

// mustNotPreserve reports that a machine would be sent its own request from its own address, and the spec does not accept that.
func (b balancer) mustNotPreserve() bool { return !b.public() && !b.spec.PreserveClientIP }

// forward is one listener's way to one target group.
type forward struct {
	listener, target, health int32
	preservesClientIP, ipv6  bool
	// group is the target group's name, if it is the user's.
	group string
}

// ObservedPaths are the groups, and the load balancers with their ports.
type ObservedPaths struct {
	*Observed
	balancers []balancer
}

// DesirePaths takes the groups and the load balancers that a reconcile has found. Either of those is nil if it is unknown.
func DesirePaths(d Desired, groups Groups, primary, secondary *infrav1.LoadBalancerStatus, listedGroups []string) Paths {
	paths := Paths{Desired: d, groups: groups, listedGroups: listedGroups}
	add := func(spec *infrav1.LoadBalancerSpec, found *infrav1.LoadBalancerStatus) {
		switch {
		case spec == nil, spec.LoadBalancerType == infrav1.LoadBalancerTypeDisabled:
		case found == nil, found.Name == "":
			paths.partial = true
		default:
			paths.balancers = append(paths.balancers, balancer{LoadBalancerStatus: *found, spec: spec})
		}
	}
	add(d.spec.ControlPlaneLoadBalancer, primary)
	add(d.spec.SecondaryControlPlaneLoadBalancer, secondary)
	return paths
}

// hasOwnGroup reports that a load balancer has the group that the spec's ingressRules are for.
func (d Paths) hasOwnGroup(b balancer) bool {
	return slices.Contains(b.SecurityGroupIDs, d.groups[balancerRole].ID)
}

// ObservePaths reads what PlanPaths needs, and the groups too if they are nil. It makes no further call for a load balancer
// that is as Ballast builds it.
func ObservePaths(ctx context.Context, reader cloud.Reader, d Paths, groups *Observed) (_ *ObservedPaths, err error) {
	if groups == nil {
		if groups, err = Observe(ctx, reader, d.VPCID); err != nil {
			return nil, err
		}
	}
	o := &ObservedPaths{Observed: groups}
	for _, b := range d.balancers {
		if b.forwards, err = readForwards(ctx, reader, d, b); err != nil {
			return nil, err
		}
		if !d.hasOwnGroup(b) || d.Overrides[balancerRole] != "" {
			if err = o.readMachines(ctx, reader, d.Desired); err != nil {
				return nil, err
			}
		}
		o.balancers = append(o.balancers, b)
	}
	return o, o.readListed(ctx, reader, d)
}

func readForwards(ctx context.Context, reader cloud.Reader, d Paths, b balancer) ([]forward, error) {
	forwards := []forward{{listener: d.apiPort, target: infrav1.APIServerPort, health: infrav1.APIServerPort}}
	if b.spec.LoadBalancerType == infrav1.LoadBalancerTypeClassic {
		if d.hasOwnGroup(b) {
			return forwards, nil
		}
		return readClassicForwards(ctx, reader, b.Name, d.apiPort)
	}
	for _, l := range b.spec.AdditionalListeners {
		forwards = append(forwards, forward{listener: l.Port, target: l.Port, health: healthPort(l)})
	}
	for i := range forwards {
		forwards[i].preservesClientIP = b.spec.PreserveClientIP
	}
	if d.hasOwnGroup(b) && all(b.TargetGroupARNs, hasOurPrefix) {
		return forwards, nil
	}
	return readTargetGroups(ctx, reader, b, lists.Map(forwards, func(f forward) int32 { return f.listener }))
}

func hasOurPrefix(arn string) bool {
	return strings.Contains(arn, "/"+naming.APITargetGroupPrefix) || strings.Contains(arn, "/"+naming.AdditionalTargetGroupPrefix)
}

func readClassicForwards(ctx context.Context, reader cloud.Reader, name string, apiPort int32) (forwards []forward, _ error) {
	found, err := reader.ClassicLoadBalancer(ctx, name)
	if found == nil || found.HealthCheck == nil {
		return nil, err
	}
	_, check, _ := strings.Cut(aws.ToString(found.HealthCheck.Target), ":") // as in HTTPS:6443/readyz
	check, _, _ = strings.Cut(check, "/")
	for _, described := range found.ListenerDescriptions {
		if l := described.Listener; l != nil && l.LoadBalancerPort == apiPort {
			port := aws.ToInt32(l.InstancePort)
			forwards = append(forwards, forward{listener: apiPort, target: port, health: portOr(check, port)})
		}
	}
	return forwards, nil
}

func readTargetGroups(ctx context.Context, reader cloud.Reader, b balancer, ports []int32) (forwards []forward, _ error) {
	listeners, err := reader.Listeners(ctx, b.ARN)
	if err != nil {
		return nil, err
	}
	groups, err := reader.TargetGroups(ctx)
	if err != nil {
		return nil, err
	}
	for _, port := range ports {
		l := lists.First(listeners, func(l elbv2types.Listener) bool { return aws.ToInt32(l.Port) == port })
		for _, arn := range b.TargetGroupARNs {
			if g := withARN(groups, arn); g != nil && l != nil && forwardsTo(*l, arn) {
				f, err := readForward(ctx, reader, b, port, *g)
				if err != nil {
					return nil, err
				}
				forwards = append(forwards, f)
			}
		}
	}
	return forwards, nil
}

func withARN(groups []elbv2types.TargetGroup, arn string) *elbv2types.TargetGroup {
	return lists.First(groups, func(g elbv2types.TargetGroup) bool { return aws.ToString(g.TargetGroupArn) == arn })
}

func forwardsTo(l elbv2types.Listener, arn string) bool {
	return slices.ContainsFunc(l.DefaultActions, func(action elbv2types.Action) bool {
		return aws.ToString(action.TargetGroupArn) == arn || action.ForwardConfig != nil &&
			slices.ContainsFunc(action.ForwardConfig.TargetGroups, func(g elbv2types.TargetGroupTuple) bool { return aws.ToString(g.TargetGroupArn) == arn })
	})
}

func readForward(ctx context.Context, reader cloud.Reader, b balancer, listener int32, g elbv2types.TargetGroup) (forward, error) {
	attributes, err := reader.RememberedTargetGroupAttributes(ctx, aws.ToString(g.TargetGroupArn))
	if attributes[preserveClientIP] == "true" && b.mustNotPreserve() { // the user is asked to change it
		attributes, err = reader.RecentTargetGroupAttributes(ctx, aws.ToString(g.TargetGroupArn))
	}
	port := aws.ToInt32(g.Port)
	return forward{
		listener: listener, target: port, health: portOr(aws.ToString(g.HealthCheckPort), port),
		preservesClientIP: attributes[preserveClientIP] == "true", group: aws.ToString(g.TargetGroupName),
		ipv6: g.IpAddressType == elbv2types.TargetGroupIpAddressTypeEnumIpv6,
	}, err
}

// readListed adds the load balancers of targetGroupARNs. The membership controller reports a group that cannot be used.
func (o *ObservedPaths) readListed(ctx context.Context, reader cloud.Reader, d Paths) error {
	if len(d.listedGroups) == 0 || d.VPCID == "" {
		return nil
	}
	groups, err := reader.TargetGroups(ctx)
	if err != nil {
		return err
	}
	for _, arn := range d.listedGroups {
		g := withARN(groups, arn)
		if g == nil || aws.ToString(g.VpcId) != d.VPCID || g.Protocol == elbv2types.ProtocolEnumUdp || len(g.LoadBalancerArns) == 0 {
			continue
		}
		if err := o.readBalancerOf(ctx, reader, *g); err != nil {
			return err
		}
	}
	return o.readMachines(ctx, reader, d.Desired)
}

func (o *ObservedPaths) readBalancerOf(ctx context.Context, reader cloud.Reader, g elbv2types.TargetGroup) error {
	name := path.Base(path.Dir(g.LoadBalancerArns[0])) // the ARN ends in /name/id
	found, err := reader.RememberedLoadBalancer(ctx, name)
	if found == nil {
		return err
	}
	f, err := readForward(ctx, reader, balancer{}, 0, g)
	o.balancers = append(o.balancers, balancer{forwards: []forward{f}, LoadBalancerStatus: infrav1.LoadBalancerStatus{
		Name: name, Scheme: infrav1.Scheme(found.Scheme), SecurityGroupIDs: lists.SortedSet(found.SecurityGroups),
		SubnetIDs: lists.SortedSet(lists.Map(found.AvailabilityZones, func(z elbv2types.AvailabilityZone) string { return aws.ToString(z.SubnetId) })),
	}})
	return err
}
