package fakeaws

import (
	"cmp"
	"strconv"
	"strings"

	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"
)

const trafficPort = "traffic-port"

type healthCheck struct {
	protocol                              types.ProtocolEnum
	port, path, matcher                   string
	interval, timeout, healthy, unhealthy int32
}

func defaultCheck(traffic, protocol types.ProtocolEnum) healthCheck {
	check := healthCheck{protocol: cmp.Or(protocol, types.ProtocolEnumTcp), port: trafficPort, interval: 30, timeout: 10, healthy: 5, unhealthy: 2}
	if isHTTP(traffic) {
		check.protocol, check.timeout, check.matcher = cmp.Or(protocol, types.ProtocolEnumHttp), 5, "200"
	} else if protocol == types.ProtocolEnumHttp {
		check.timeout = 6
	}
	return check
}

// changeCheck returns a health check with the given fields replaced.
func (e elbAPI) changeCheck(tg *targetGroup, c healthCheck, in *elbv2.ModifyTargetGroupInput) (healthCheck, error) {
	quirks := e.srv.opts.Quirks
	c.protocol, c.port = cmp.Or(in.HealthCheckProtocol, c.protocol), valueOr(in.HealthCheckPort, c.port)
	c.interval, c.timeout = valueOr(in.HealthCheckIntervalSeconds, c.interval), valueOr(in.HealthCheckTimeoutSeconds, c.timeout)
	c.healthy, c.unhealthy = valueOr(in.HealthyThresholdCount, c.healthy), valueOr(in.UnhealthyThresholdCount, c.unhealthy)
	c.path = valueOr(in.HealthCheckPath, cmp.Or(c.path, "/"))
	c.matcher = valueOr(valueOr(in.Matcher, types.Matcher{}).HttpCode, cmp.Or(c.matcher, "200-399"))
	if !isHTTP(c.protocol) {
		c.path, c.matcher = "", ""
	}
	switch {
	case !valueOr(in.HealthCheckEnabled, true):
		return c, invalid("Health checks cannot be disabled for the target type '%s'", tg.targetType)
	case !isHTTP(c.protocol) && (c.protocol != types.ProtocolEnumTcp || isHTTP(tg.protocol)):
		return c, invalid("The health check protocol '%s' is not supported for %s target groups", c.protocol, tg.protocol)
	case !isHTTP(c.protocol) && (in.HealthCheckPath != nil || in.Matcher != nil) && !quirks.TCPCheckIgnoresPath:
		return c, invalid("Health check paths and matchers are not supported for TCP health checks")
	case c.timeout > c.interval, c.timeout == c.interval && !quirks.TimeoutMayEqualInterval:
		return c, invalid("Health check timeout '%d' must be smaller than the interval '%d'", c.timeout, c.interval)
	}
	return c, c.validate()
}

func (c healthCheck) validate() error {
	within := func(name string, value, least, most int32) error {
		if value < least || value > most {
			return invalid("%s '%d' must be between %d and %d", name, value, least, most)
		}
		return nil
	}
	_, matcherOK := c.accepts(0)
	switch {
	case c.port != trafficPort && !number(0, 1, 65535).accepts(c.port):
		return invalid("Health check port '%s' must be %s or between 1 and 65535", c.port, trafficPort)
	case isHTTP(c.protocol) && (!strings.HasPrefix(c.path, "/") || len(c.path) > 1024 || strings.ContainsAny(c.path, " \t\r\n")):
		return invalid("Health check path '%s' must begin with '/', contain no spaces and be at most 1024 characters", c.path)
	case isHTTP(c.protocol) && !matcherOK:
		return invalid("Health check matcher '%s' must list codes or ranges from 200 to 599", c.matcher)
	}
	return cmp.Or(
		within("HealthCheckIntervalSeconds", c.interval, 5, 300), within("HealthCheckTimeoutSeconds", c.timeout, 2, 120),
		within("HealthyThresholdCount", c.healthy, 2, 10), within("UnhealthyThresholdCount", c.unhealthy, 2, 10),
	)
}

// accepts matches an HTTP status against a matcher such as "200,300-399".
func (c healthCheck) accepts(status int) (match, wellFormed bool) {
	for part := range strings.SplitSeq(c.matcher, ",") {
		first, last, isRange := strings.Cut(part, "-")
		if !isRange {
			last = first
		}
		from, fromErr := strconv.Atoi(first)
		to, toErr := strconv.Atoi(last)
		if fromErr != nil || toErr != nil || from < 200 || to > 599 || from > to {
			return false, false
		}
		match = match || status >= from && status <= to
	}
	return match, true
}
