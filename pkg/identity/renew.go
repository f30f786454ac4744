package identity

import (
	"context"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/smithy-go/middleware"
	"golang.org/x/time/rate"
	"k8s.io/utils/clock"

	"example.com/ballast/v3/pkg/cloud"
)

// renewalInterval spares STS when new credentials are rejected too, as in a region that the account has not enabled.
const renewalInterval = 30 * time.Second

// rejections are the codes with which AWS's services say that credentials are no longer good.
var rejections = []string{
	"AuthFailure", "ExpiredToken", "ExpiredTokenException", "InvalidAccessKeyId", "InvalidClientTokenId", "InvalidSignatureException",
	"InvalidToken", "RequestExpired", "SignatureDoesNotMatch", "TokenRefreshRequired", "UnrecognizedClientException",
}

// renewing returns a configuration that drops its cached credentials when AWS rejects them before their time.
func renewing(config aws.Config, clock clock.PassiveClock) aws.Config {
	cache, cached := config.Credentials.(*aws.CredentialsCache)
	if !cached {
		return config
	}
	renewals := rate.NewLimiter(rate.Every(renewalInterval), 1)
	renew := middleware.InitializeMiddlewareFunc("RenewCredentials",
		func(ctx context.Context, in middleware.InitializeInput, next middleware.InitializeHandler) (middleware.InitializeOutput, middleware.Metadata, error) {
			out, metadata, err := next.HandleInitialize(ctx, in)
			if slices.Contains(rejections, cloud.Code(err)) && renewals.AllowN(clock.Now(), 1) {
				cache.Invalidate()
			}
			return out, metadata, err
		})
	config.APIOptions = append(slices.Clip(config.APIOptions), func(stack *middleware.Stack) error { return stack.Initialize.Add(renew, middleware.Before) })
	return config
}
