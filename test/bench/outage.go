package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/test/fakeaws"
	"example.com/ballast/v3/test/sandbox"
)

const (
	outagesOfAKind = 10
	// outageSpacing spreads the outages over more than one interval of the probes.
	outageSpacing = time.Second
	longestOutage = time.Minute
	outageTimeout = 5 * time.Minute
)

// outages are the longest times from a deleted listener to its repair, and from a stopped control plane to its report.
type outages struct{ repair, report time.Duration }

// timeOutages cuts some clusters off, in turn in either way.
func timeOutages(ctx context.Context, s *sandbox.Sandbox, fleet []member) (outages, error) {
	count := min(outagesOfAKind, len(fleet)/2)
	repairs, reports := make([]time.Duration, count), make([]time.Duration, count)
	group, ctx := errgroup.WithContext(ctx)
	for i, m := range fleet[:2*count] {
		group.Go(func() (err error) {
			key := client.ObjectKey{Namespace: m.machine.Namespace, Name: m.cluster}
			if err = sleepUntil(ctx, s, time.Now().Add(time.Duration(i)*outageSpacing)); err != nil {
				return err
			}
			if i%2 == 0 {
				repairs[i/2], err = timeOutage(ctx, s, key, deleteListener, func(c *infrav1.AWSCluster) bool {
					return s.AWS.Connect(c.Spec.ControlPlaneEndpoint.Host, c.Spec.ControlPlaneEndpoint.Port) == nil
				})
			} else {
				reports[i/2], err = timeOutage(ctx, s, key, stopControlPlane, func(c *infrav1.AWSCluster) bool {
					return meta.IsStatusConditionFalse(c.Status.Conditions, infrav1.EndpointReachableCondition) && c.Status.ControlPlaneTargets.Healthy == 0
				})
			}
			return err
		})
	}
	err := group.Wait()
	return outages{slices.Max(repairs), slices.Max(reports)}, err
}

func timeOutage(ctx context.Context, s *sandbox.Sandbox, key client.ObjectKey, cut func(context.Context, aws.Config, infrav1.LoadBalancerStatus) error,
	noticed func(*infrav1.AWSCluster) bool,
) (time.Duration, error) {
	c := &infrav1.AWSCluster{}
	if err := s.Management.Client.Get(ctx, key, c); err != nil {
		return 0, err
	}
	user := s.AWS.UserConfig(c.Spec.Region)
	user.Credentials = fakeaws.Credentials(c.Status.Account)
	start := time.Now()
	if err := cut(ctx, user, c.Status.NetworkStatus.APIServerELB); err != nil {
		return 0, fmt.Errorf("cutting %s off: %w", key, err)
	}
	err := wait.PollUntilContextTimeout(ctx, 500*time.Millisecond, outageTimeout, false, func(ctx context.Context) (bool, error) {
		now := &infrav1.AWSCluster{}
		err := s.Management.Client.Get(ctx, key, now)
		return err == nil && noticed(now), err
	})
	if err != nil {
		return 0, fmt.Errorf("waiting for the outage of %s to be noticed: %w", key, err)
	}
	return time.Since(start), nil
}

func deleteListener(ctx context.Context, user aws.Config, balancer infrav1.LoadBalancerStatus) error {
	elb := elbv2.NewFromConfig(user)
	listed, err := elb.DescribeListeners(ctx, &elbv2.DescribeListenersInput{LoadBalancerArn: &balancer.ARN})
	if err == nil {
		_, err = elb.DeleteListener(ctx, &elbv2.DeleteListenerInput{ListenerArn: listed.Listeners[0].ListenerArn})
	}
	return err
}

func stopControlPlane(ctx context.Context, user aws.Config, balancer infrav1.LoadBalancerStatus) error {
	listed, err := elbv2.NewFromConfig(user).DescribeTargetHealth(ctx, &elbv2.DescribeTargetHealthInput{TargetGroupArn: &balancer.TargetGroupARNs[0]})
	if err != nil {
		return err
	}
	input := &ec2.StopInstancesInput{}
	for _, target := range listed.TargetHealthDescriptions {
		input.InstanceIds = append(input.InstanceIds, *target.Target.Id)
	}
	_, err = ec2.NewFromConfig(user).StopInstances(ctx, input)
	return err
}
