package cloud

import (
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing"
	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/route53"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/logging"
	"k8s.io/klog/v2"
	"k8s.io/utils/clock"

	"example.com/ballast/v3/internal/awsapi"
	"example.com/ballast/v3/internal/reads"
)

// Clients reach AWS as one identity in one region.
type Clients struct {
	EC2         EC2
	ELB         ELB
	ELBv2       ELBv2
	Route53     Route53
	AutoScaling AutoScaling
	STS         STS
	Storage
	NetworkInterfaces awsapi.NetworkInterfaces
	Boots             awsapi.Boots
	Networks          awsapi.Networks
	Hosts             awsapi.Hosts
	Spots             awsapi.Spots

	view    *view
	account *AccountLookup // a pointer, so that Clients stays comparable
	origin  *origin
}

// origin is what the clients were built from.
type origin struct {
	config    aws.Config
	endpoints Endpoints
}

// Config returns the configuration for a further client of a service, with the same credentials, endpoints and guards. It
// is for calls that the manager never makes, and needs Clients from NewClients.
func (c *Clients) Config(service string) aws.Config {
	return c.origin.endpoints.configFor(service, c.origin.config)
}

// errNoClient answers for Clients that a caller has put together from the fields of the first release. To that caller, the
// later calls are like those that a region lacks.
var errNoClient = &smithy.GenericAPIError{Code: "UnsupportedOperation", Message: "no client makes this call: use NewClients"}

// NewClients builds the clients for a configuration.
func NewClients(config aws.Config, endpoints Endpoints) *Clients {
	config.Logger, config.APIOptions = sdkLogger, append(slices.Clip(config.APIOptions), markUncertain, refuseWrites, reads.Middleware(isRead, isUnsent))
	ec2Calls := newNarrowEC2(ec2.NewFromConfig(endpoints.configFor("ec2", config)))
	clients := &Clients{
		EC2:         ec2Calls,
		ELB:         elb.NewFromConfig(endpoints.configFor("elasticloadbalancing", config)),
		ELBv2:       elbv2.NewFromConfig(endpoints.configFor("elasticloadbalancing", config)),
		Route53:     newNarrowRoute53(route53.NewFromConfig(endpoints.configFor("route53", config))),
		AutoScaling: newNarrowAutoScaling(autoscaling.NewFromConfig(endpoints.configFor("autoscaling", config))),
		STS:         newSTS(config, endpoints),
		Storage:     newStorage(config, endpoints),

		NetworkInterfaces: ec2Calls,
		Boots:             ec2Calls,
		Networks:          ec2Calls,
		Hosts:             ec2Calls,
		Spots:             ec2Calls,

		origin: &origin{config, endpoints},
	}
	return clients.WithAccount((&callerAccount{sts: clients.STS, credentials: config.Credentials, clock: clock.RealClock{}}).get)
}

// sdkLogger takes the SDK's own notices, such as of a closed connection, which would go straight to standard error.
var sdkLogger = logging.LoggerFunc(func(_ logging.Classification, format string, args ...any) { klog.V(2).Infof(format, args...) })

func newSTS(config aws.Config, endpoints Endpoints) STS {
	config.Logger = sdkLogger
	return sts.NewFromConfig(endpoints.configFor("sts", config))
}

// NoRetry is for creates that have neither a name nor a token: after a lost reply the SDK would make a duplicate.
func NoRetry(options *ec2.Options) {
	options.Retryer = aws.NopRetryer{}
	options.RetryMaxAttempts = 0
}

// Optional leaves a zero value out of a request.
func Optional[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}
