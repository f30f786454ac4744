package interruption

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"example.com/ballast/v3/pkg/cloud"
)

// spotCodes are those of a request whose instance AWS takes back. A request may say that its instance is terminated as soon as the
// notice is given, while the instance still has its two minutes.
var spotCodes = []string{
	"marked-for-termination", "marked-for-stop", "marked-for-stop-by-experiment", "instance-terminated-no-capacity", "instance-terminated-by-price",
	"instance-terminated-by-experiment", "instance-terminated-capacity-oversubscribed", "instance-terminated-launch-group-constraint",
}

// endingEvents leave an instance stopped or terminated. It comes back from a reboot or from maintenance by itself.
var endingEvents = []string{string(ec2types.EventCodeInstanceRetirement), string(ec2types.EventCodeInstanceStop)}

// readReclaimed returns the ids of the spot instances that have had their notice.
func readReclaimed(ctx context.Context, reader cloud.Reader) (map[string]bool, error) {
	requests, err := reader.SpotRequests(ctx, spotCodes...)
	ids := map[string]bool{}
	for _, request := range requests {
		ids[aws.ToString(request.InstanceId)] = true
	}
	return ids, err
}

// readRetirements returns, by id, the earliest time at which AWS may end each instance that it has scheduled.
func readRetirements(ctx context.Context, reader cloud.Reader) (map[string]time.Time, error) {
	statuses, err := reader.InstancesWithEvents(ctx, endingEvents...)
	if err != nil {
		return nil, err
	}
	times := map[string]time.Time{}
	for _, status := range statuses {
		id := aws.ToString(status.InstanceId)
		for _, event := range status.Events {
			known, scheduled := times[id]
			if at := aws.ToTime(event.NotBefore); isAhead(event) && (!scheduled || at.Before(known)) {
				times[id] = at
			}
		}
	}
	return times, nil
}

// isAhead leaves out the events that are over. AWS lists them for another week, and tells them only by their description.
func isAhead(event ec2types.InstanceStatusEvent) bool {
	description := aws.ToString(event.Description)
	return slices.Contains(endingEvents, string(event.Code)) && !strings.HasPrefix(description, "[Completed]") && !strings.HasPrefix(description, "[Cancel")
}
