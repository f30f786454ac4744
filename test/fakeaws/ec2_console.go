package fakeaws

import (
	"encoding/base64"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

// consoleSize is how much of a console EC2 keeps.
const consoleSize = 64 << 10

// Boot is what EC2 can tell of an instance's boot. The zero value is a silent console and status checks that pass.
type Boot struct {
	Console string
	// Impaired fails the instance's own status check, as a kernel that does not start would.
	Impaired bool
}

// SetBoot says how an instance's boot went.
func (s *Server) SetBoot(instanceID string, boot Boot) {
	s.locked(func() { s.boots[instanceID] = boot })
}

func (e ec2API) GetConsoleOutput(in *ec2.GetConsoleOutputInput) (*ec2.GetConsoleOutputOutput, error) {
	i, err := e.instances.get(e.request, in.InstanceId)
	if err != nil {
		return nil, err
	}
	family, _, _ := strings.Cut(string(i.input.InstanceType), ".")
	if aws.ToBool(in.Latest) && slices.Contains([]string{"t2", "m4", "c4", "r4"}, family) { // these run on Xen
		return nil, fail("UnsupportedOperation", "The instance type does not support the latest console output")
	}
	console := e.srv.boots[i.id].Console
	return &ec2.GetConsoleOutputOutput{
		InstanceId: &i.id, Output: new(base64.StdEncoding.EncodeToString([]byte(console[max(0, len(console)-consoleSize):]))),
	}, nil
}

func (e ec2API) DescribeInstanceStatus(in *ec2.DescribeInstanceStatusInput) (*ec2.DescribeInstanceStatusOutput, error) {
	known := fields[*instance]{"event.code": (*instance).eventCodes}
	found, next, err := describe(e.request, e.instances, known, selection{in.InstanceIds, in.Filters, in.MaxResults, in.NextToken})
	found = slices.DeleteFunc(found, func(i *instance) bool { return i.state != types.InstanceStateNameRunning })
	return &ec2.DescribeInstanceStatusOutput{NextToken: next, InstanceStatuses: convert(found, func(i *instance) types.InstanceStatus {
		own := types.SummaryStatusOk
		if e.srv.boots[i.id].Impaired {
			own = types.SummaryStatusImpaired
		}
		return types.InstanceStatus{
			InstanceId: &i.id, InstanceState: showState(i.state), Events: i.events,
			SystemStatus: &types.InstanceStatusSummary{Status: types.SummaryStatusOk}, InstanceStatus: &types.InstanceStatusSummary{Status: own},
		}
	})}, err
}
