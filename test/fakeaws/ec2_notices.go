package fakeaws

import (
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

// spotNotice is how long a spot instance runs on once AWS has decided to take it back.
const spotNotice = 2 * time.Minute

// InterruptSpot gives an instance's spot request a status code, such as marked-for-termination, and ends the instance two minutes later.
func (s *Server) InterruptSpot(id, code string) error {
	return s.withInstance(id, func(r *region, i *instance) {
		i.spotCode = code
		s.after(spotNotice, func() { r.reclaim(i) })
	})
}

// ScheduleEvents replaces an instance's scheduled events. Nothing happens when their time comes.
func (s *Server) ScheduleEvents(id string, events ...types.InstanceStatusEvent) error {
	return s.withInstance(id, func(_ *region, i *instance) { i.events = events })
}

func (i *instance) eventCodes() []string {
	return convert(i.events, func(event types.InstanceStatusEvent) string { return string(event.Code) })
}

// spotStatus is empty for an instance that has no spot request.
func (i *instance) spotStatus() string {
	switch market := i.input.InstanceMarketOptions; {
	case market == nil || market.MarketType != types.MarketTypeSpot:
		return ""
	case i.spotCode != "":
		return i.spotCode
	case i.ending():
		return "instance-terminated-by-user"
	}
	return "fulfilled"
}

func (e ec2API) DescribeSpotInstanceRequests(in *ec2.DescribeSpotInstanceRequestsInput) (*ec2.DescribeSpotInstanceRequestsOutput, error) {
	known := fields[*instance]{"status-code": func(i *instance) []string { return one(i.spotStatus()) }}
	found, next, err := describe(e.request, e.instances, known, selection{nil, in.Filters, in.MaxResults, in.NextToken})
	out := &ec2.DescribeSpotInstanceRequestsOutput{NextToken: next}
	for _, i := range found {
		if code := i.spotStatus(); code != "" {
			out.SpotInstanceRequests = append(out.SpotInstanceRequests, types.SpotInstanceRequest{
				SpotInstanceRequestId: new("sir" + strings.TrimPrefix(i.id, "i")), InstanceId: &i.id, Status: &types.SpotInstanceStatus{Code: &code},
			})
		}
	}
	return out, err
}
