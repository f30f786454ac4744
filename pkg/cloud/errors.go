package cloud

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	route53types "github.com/aws/aws-sdk-go-v2/service/route53/types"
	"github.com/aws/smithy-go"
)

// Code returns AWS's error code, or "" if the error has none.
func Code(err error) string {
	if api, ok := errors.AsType[smithy.APIError](err); ok {
		return api.ErrorCode()
	}
	return ""
}

// IsNotFound reports that the resource is gone, or too new for AWS to show.
func IsNotFound(err error) bool {
	code := Code(err)
	return strings.HasSuffix(code, "NotFound") || strings.HasSuffix(code, ".NotFoundException") ||
		code == "ValidationError" && autoScalingMiss.MatchString(messageOf(err)) ||
		slices.Contains([]string{"Gateway.NotAttached", "ResourceNotFoundException", "InvalidResourceId", "NoSuchBucket", "NoSuchKey", "NoSuchHostedZone", "NoSuchChange"}, code)
}

func unlessNotFound(err error) error {
	if IsNotFound(err) {
		return nil
	}
	return err
}

// autoScalingMiss is how Auto Scaling, which has no code for it, says that something is not there.
var autoScalingMiss = regexp.MustCompile(`(?i)(group.*|instance id) not found|no (active )?lifecycle (hook|action) found`)

// IsDuplicate reports that what the call would make is there already, whoever made it.
func IsDuplicate(err error) bool {
	code := Code(err)
	return strings.Contains(code, "Duplicate") || strings.Contains(code, "Already") || code == "InvalidChangeBatch" && staleBatch.MatchString(messageOf(err)) ||
		slices.Contains([]string{"InvalidSubnet.Conflict", "IdempotentParameterMismatch", "ResourceExistsException"}, code)
}

// staleBatch matches Route 53's refusal of a batch that was planned before the records changed, as after a lost reply.
var staleBatch = regexp.MustCompile(`already exists|was not found|do not match`)

func messageOf(err error) string {
	if batch, ok := errors.AsType[*route53types.InvalidChangeBatch](err); ok && len(batch.Messages) > 0 {
		return strings.Join(batch.Messages, "; ")
	}
	if api, ok := errors.AsType[smithy.APIError](err); ok {
		return api.ErrorMessage()
	}
	return ""
}

// IsInUse reports that the call cannot succeed until something else is deleted or has finished.
func IsInUse(err error) bool {
	code := Code(err)
	return code == "DependencyViolation" || code == "BucketNotEmpty" || strings.HasSuffix(code, "InUse") || strings.HasSuffix(code, "InProgress")
}

// IsHeldByAWS reports that EC2 refused because one of AWS's services still has the resource, as a NAT gateway has its
// address. Only the message tells that from rejected credentials.
func IsHeldByAWS(err error) bool {
	return Code(err) == "AuthFailure" && strings.Contains(messageOf(err), "do not have permission to access")
}

// WasRefused reports that AWS did nothing, in any of the SDK's attempts. After any other error the call may have taken effect.
func WasRefused(err error) bool {
	if errors.As(err, &uncertainError{}) {
		return false
	}
	if _, postponed := PostponedUntil(err); postponed {
		return true
	}
	response, ok := errors.AsType[*awshttp.ResponseError](err)
	return ok && (response.HTTPStatusCode()/100 == 4 || lacksCapacity(err))
}

// isUnsent reports that the rate limits put a call off, and no earlier attempt can have taken effect.
func isUnsent(err error) bool {
	_, postponed := PostponedUntil(err)
	return postponed && WasRefused(err)
}

// lacksCapacity picks the refusals that EC2 sends as server errors.
func lacksCapacity(err error) bool {
	code := Code(err)
	return strings.HasPrefix(code, "Insufficient") && strings.Contains(code, "Capacity")
}

// IsUnavailable reports that the policy denies an EC2 call, as older ones do the newer calls, or that the region lacks it.
func IsUnavailable(err error) bool {
	return slices.Contains([]string{"UnauthorizedOperation", "UnsupportedOperation", "InvalidAction"}, Code(err))
}

// These parts of a message differ on every call, and would rewrite a condition on every reconcile.
var changingText = regexp.MustCompile(`\s*Encoded authorization failure message: \S+|,? ?(RequestID|HostID): [^,]*|\b(?P<network>tcp|udp)[46]? \S+:\d+`)

// Explain describes an error for a condition: the call, AWS's code and its message. The text is the same on every
// attempt.
func Explain(err error) string {
	text := err.Error()
	operation, called := errors.AsType[*smithy.OperationError](err)
	if api, answered := errors.AsType[smithy.APIError](err); called && answered {
		short := fmt.Sprintf("%s: %s: %s", operation.Operation(), api.ErrorCode(), messageOf(err))
		text = strings.Replace(text, operation.Error(), short, 1)
	}
	return changingText.ReplaceAllString(text, "${network}")
}
