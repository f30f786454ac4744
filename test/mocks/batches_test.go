package mocks_test

import (
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	elbv2types "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"
	"github.com/aws/smithy-go"
	"github.com/golang/mock/gomock"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/pkg/autoscaling"
	"example.com/ballast/v3/pkg/bucket"
	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/plan"
	"example.com/ballast/v3/test/account"
	"example.com/ballast/v3/test/mocks"
)

var _ = Describe("A batch that partly fails", func() {
	type failure = ec2types.DeleteLaunchTemplateVersionsResponseErrorItem
	failed := func(version int64, code ec2types.LaunchTemplateErrorCode) failure {
		return failure{VersionNumber: &version, ResponseError: &ec2types.ResponseError{Code: code, Message: new("why")}}
	}
	const absent, unexpected = ec2types.LaunchTemplateErrorCodeLaunchTemplateVersionDoesNotExist, ec2types.LaunchTemplateErrorCodeUnexpectedError

	DescribeTable("to delete launch template versions", func(failures []failure, wantMade int, want OmegaMatcher) {
		pool := build(infrav1.LoadBalancerTypeNLB).pool
		settle, _ := newApplier(plain)
		for token := 1; token <= 8; token++ {
			pool.Bootstrap.Data = joinData(token)
			autoscaling.Converge(ctx, settle, plain.Fresh(), pool)
		}

		// The eleventh version is one too many.
		pool.Bootstrap.Data = joinData(9)
		clients := answering(read.send)
		expect := clients.EC2.(*mocks.MockEC2).EXPECT()
		expect.CreateLaunchTemplateVersion(gomock.Any(), gomock.Any()).DoAndReturn(plain.EC2.CreateLaunchTemplateVersion)
		expect.DeleteLaunchTemplateVersions(gomock.Any(), gomock.Any()).DoAndReturn(
			func(ctx context.Context, input *ec2.DeleteLaunchTemplateVersionsInput, _ ...func(*ec2.Options)) (*ec2.DeleteLaunchTemplateVersionsOutput, error) {
				Expect(input.Versions).To(ConsistOf("3", "4", "5", "6"))
				account.Must(plain.EC2.DeleteLaunchTemplateVersions(ctx, &ec2.DeleteLaunchTemplateVersionsInput{LaunchTemplateId: input.LaunchTemplateId, Versions: []string{"3", "4"}}))
				return &ec2.DeleteLaunchTemplateVersionsOutput{UnsuccessfullyDeletedLaunchTemplateVersions: failures}, nil
			})
		applier, made := newApplier(clients)
		autoscaling.Converge(ctx, applier, clients.Fresh(), pool)
		Expect(made.Changes).To(HaveLen(wantMade))
		blocker, _ := applier.Report.BlockerOf(plan.Leftovers)
		Expect(blocker).To(want)
		Expect(applier.Report.Done(autoscaling.TemplatePart, autoscaling.GroupPart)).To(BeTrue())
	},
		Entry("is reported with AWS's code, and not as a deletion", []failure{failed(6, absent), failed(5, unexpected)}, 1,
			And(HaveField("Severity", plan.Blocked), HaveField("Reason", "unexpectedError"), HaveField("Message", HaveSuffix("version 5: why")))),
		Entry("succeeds if those versions were gone already", []failure{failed(6, absent), failed(5, absent)}, 2, BeZero()),
		Entry("is left to the next read if AWS gives no cause", []failure{{}}, 2, BeZero()),
	)

	DescribeTable("to delete a VPC endpoint", func(cause *ec2types.UnsuccessfulItemError, severity plan.Severity, reason string) {
		desired := build(infrav1.LoadBalancerTypeNLB).bucket()
		clients := answering(read.send)
		clients.EC2.(*mocks.MockEC2).EXPECT().DeleteVpcEndpoints(gomock.Any(), gomock.Any()).
			Return(&ec2.DeleteVpcEndpointsOutput{Unsuccessful: []ec2types.UnsuccessfulItem{{Error: cause}}}, nil)
		applier, _ := newApplier(clients)
		applier.Converge(ctx, []plan.Part{bucket.EndpointPart}, func(context.Context) (plan.Plan, error) {
			return planning(desired, bucket.ObserveEndpoints, bucket.PlanEndpointTeardown)(clients)
		})
		blocker, _ := applier.Report.BlockerOf(bucket.EndpointPart)
		Expect(blocker).To(And(HaveField("Severity", severity), HaveField("Reason", reason)))
	},
		Entry("is reported with AWS's code", &ec2types.UnsuccessfulItemError{Code: new("InvalidState"), Message: new("why")}, plan.Blocked, "InvalidState"),
		Entry("is a wait if AWS gives no cause", nil, plan.Waiting, infrav1.WaitingReason),
	)

	It("to read tags returns none, since a resource without them would look like another owner's", func() {
		var arns []string
		for i := range 21 {
			arns = append(arns, fmt.Sprint("arn-", i))
		}
		api, throttled := mocks.NewMockELBv2(ctrl), &smithy.GenericAPIError{Code: "Throttling"}
		gomock.InOrder(
			api.EXPECT().DescribeTags(gomock.Any(), &elbv2.DescribeTagsInput{ResourceArns: arns[:20]}).
				Return(&elbv2.DescribeTagsOutput{TagDescriptions: []elbv2types.TagDescription{{ResourceArn: &arns[0]}}}, nil),
			api.EXPECT().DescribeTags(gomock.Any(), &elbv2.DescribeTagsInput{ResourceArns: arns[20:]}).Return(nil, throttled),
		)
		Expect((&cloud.Clients{ELBv2: api}).Fresh().ELBv2Tags(ctx, arns)).Error().To(MatchError(throttled))
	})
})
