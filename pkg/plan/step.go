package plan

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing"
	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/aws-sdk-go-v2/service/ssm"

	"example.com/ballast/v3/pkg/cloud"
)

// AWS is what a step may use.
type AWS struct {
	*cloud.Clients
	// Attempt belongs in the client token of a guarded create. It changes only once the resource that an
	// earlier token made is known to be gone; the old token would return that resource for ever.
	Attempt string
}

// Step makes the call of a change.
type Step func(context.Context, AWS) error

// EC2 is the step that makes one EC2 call, as in EC2(cloud.EC2.DeleteVpc, input).
func EC2[In, Out any](call func(cloud.EC2, context.Context, In, ...func(*ec2.Options)) (Out, error), input In, options ...func(*ec2.Options)) Step {
	return func(ctx context.Context, aws AWS) error {
		_, err := call(aws.EC2, ctx, input, options...)
		return err
	}
}

// ELBv2 is the step that makes one ELBv2 call.
func ELBv2[In, Out any](call func(cloud.ELBv2, context.Context, In, ...func(*elbv2.Options)) (Out, error), input In) Step {
	return func(ctx context.Context, aws AWS) error {
		_, err := call(aws.ELBv2, ctx, input)
		return err
	}
}

// AutoScaling is the step that makes one Auto Scaling call.
func AutoScaling[In, Out any](call func(cloud.AutoScaling, context.Context, In, ...func(*autoscaling.Options)) (Out, error), input In) Step {
	return func(ctx context.Context, aws AWS) error {
		_, err := call(aws.AutoScaling, ctx, input)
		return err
	}
}

// ELB is the step that makes one call for a classic load balancer.
func ELB[In, Out any](call func(cloud.ELB, context.Context, In, ...func(*elb.Options)) (Out, error), input In) Step {
	return func(ctx context.Context, aws AWS) error {
		_, err := call(aws.ELB, ctx, input)
		return err
	}
}

// Secrets is the step that makes one Secrets Manager call.
func Secrets[In, Out any](call func(cloud.Secrets, context.Context, In, ...func(*secretsmanager.Options)) (Out, error), input In) Step {
	return func(ctx context.Context, aws AWS) error {
		_, err := call(aws.Secrets, ctx, input)
		return err
	}
}

// Parameters is the step that makes one SSM call.
func Parameters[In, Out any](call func(cloud.Parameters, context.Context, In, ...func(*ssm.Options)) (Out, error), input In) Step {
	return func(ctx context.Context, aws AWS) error {
		_, err := call(aws.Parameters, ctx, input)
		return err
	}
}

// S3 is the step that makes one S3 call.
func S3[In, Out any](call func(cloud.S3, context.Context, In, ...func(*s3.Options)) (Out, error), input In) Step {
	return func(ctx context.Context, aws AWS) error {
		_, err := call(aws.S3, ctx, input)
		return err
	}
}
