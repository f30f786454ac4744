package validation

import (
	"regexp"
	"strings"

	infrav1 "example.com/ballast/v3/api/v1beta2"
)

var targetGroupARN = regexp.MustCompile(`^arn:[a-z-]+:elasticloadbalancing:([a-z0-9-]+):\d{12}:targetgroup/[A-Za-z0-9-]+/[0-9a-f]+$`)

func validateTargetGroupARNs(region string, lb *infrav1.LoadBalancerSpec, path location) {
	if lb == nil {
		return
	}
	for i, arn := range lb.TargetGroupARNs {
		switch match, at := targetGroupARN.FindStringSubmatch(strings.TrimSpace(arn)), path.Child("targetGroupARNs").Index(i); {
		case match == nil:
			at.invalid(arn, "not a target group's ARN; write arn:aws:elasticloadbalancing:REGION:ACCOUNT:targetgroup/NAME/ID")
		case region != "" && match[1] != region:
			at.invalid(arn, "a target group takes only instances of its own region; write one in %s", region)
		}
	}
}
