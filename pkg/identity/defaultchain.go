package identity

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"

	"example.com/ballast/v3/pkg/naming"
)

// requestTimeout ends a request to an endpoint that hangs.
const requestTimeout = 30 * time.Second

// maxRegions is more than AWS has. It bounds what mistyped regions leave behind.
const maxRegions = 100

// Source returns the controller's own configuration, and a version that changes when its credentials do.
type Source func(ctx context.Context, region string) (config aws.Config, version string, err error)

// Fixed is a Source that never changes.
func Fixed(fixed aws.Config) Source {
	return func(context.Context, string) (aws.Config, string, error) { return fixed, "", nil }
}

// DefaultChain is the SDK's own search for credentials: the environment, IRSA, the shared file, Pod Identity,
// the instance role. It starts again when the shared file changes, as it does when its Secret is rotated. Each
// region has its own, since IRSA needs an STS endpoint in the cluster's partition.
func DefaultChain() Source {
	var mu sync.Mutex
	var version string
	loaded := map[string]aws.Config{}
	return func(ctx context.Context, region string) (aws.Config, string, error) {
		content, _ := os.ReadFile(cmp.Or(os.Getenv("AWS_SHARED_CREDENTIALS_FILE"), config.DefaultSharedCredentialsFilename())) // it need not exist
		mu.Lock()
		defer mu.Unlock()
		if current := naming.Hash(string(content)); current != version || len(loaded) > maxRegions {
			version = current
			clear(loaded)
		}
		if _, known := loaded[region]; !known {
			regional, err := config.LoadDefaultConfig(ctx, config.WithRegion(region), config.WithRetryer(newRetryer),
				config.WithHTTPClient(awshttp.NewBuildableClient().WithTimeout(requestTimeout)))
			if err != nil {
				return aws.Config{}, "", fmt.Errorf("loading the controller's AWS configuration: %w", err)
			}
			loaded[region] = regional
		}
		return loaded[region], version, nil
	}
}

func newRetryer() aws.Retryer {
	return retry.NewStandard(func(o *retry.StandardOptions) {
		o.MaxBackoff = time.Second     // anything longer is the work queue's job
		o.RateLimiter = ratelimit.None // a shared quota would let one failing cluster end the others' retries
	})
}
