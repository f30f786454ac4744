package naming

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/crypto/blake2b"
)

// Prefixes of target group names.
const (
	APITargetGroupPrefix        = "apiserver-target-"
	AdditionalTargetGroupPrefix = "additional-listener-"
)

const maxELBName = 32

var elbName = regexp.MustCompile(`^[A-Za-z0-9]([A-Za-z0-9-]{0,30}[A-Za-z0-9])?$`)

// Hash returns 64 hex digits that depend on each part and on where it ends.
func Hash(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:])
}

// LoadBalancerNames returns the names to try, in order: CAPA's if AWS accepts it, then one that no
// other cluster can have.
func (o Owner) LoadBalancerNames() []string {
	return o.withSecondName(loadBalancerName(o.Namespace + "-" + o.Cluster))
}

// ClassicLoadBalancerNames is LoadBalancerNames for a classic one. CAPA's name for that has no namespace in it.
func (o Owner) ClassicLoadBalancerNames() []string {
	return o.withSecondName(loadBalancerName(o.Cluster))
}

func (o Owner) withSecondName(first string) []string {
	second := ("apiserver-" + Hash(o.Namespace, o.Cluster))[:maxELBName]
	if !elbName.MatchString(first) || strings.HasPrefix(first, "internal-") {
		return []string{second}
	}
	return []string{first, second}
}

func loadBalancerName(input string) string {
	if name := strings.ReplaceAll(input, ".", "-") + "-apiserver"; len(name) <= maxELBName {
		return name
	}
	const suffix, digits = "-k8s", "0123456789abcdefghijklmnopqrstuvwxyz"
	hash, _ := blake2b.New(maxELBName-len(suffix), nil) // fails only for a size above 64
	hash.Write([]byte(input))
	name := hash.Sum(nil)
	for i, b := range name {
		name[i] = digits[int(b)%len(digits)]
	}
	return string(name) + suffix
}

// TargetGroupName derives a name, so that a repeated create finds the same group.
func (o Owner) TargetGroupName(prefix, loadBalancer string, port int32, protocol string) string {
	return (prefix + Hash(o.Namespace, o.Cluster, loadBalancer, strconv.Itoa(int(port)), protocol))[:maxELBName]
}

// PoolNames returns the names of a pool's group and launch template, in order: CAPA's if AWS accepts it, then one that no
// other pool can have.
func (o Owner) PoolNames(pool string) []string {
	const shortest, longest, digits = 3, 128, 12
	second := pool[:min(len(pool), longest-digits-1)] + "-" + Hash(o.Namespace, o.Cluster, pool)[:digits]
	if len(pool) < shortest || len(pool) > longest {
		return []string{second}
	}
	return []string{pool, second}
}

// PoolGroupTag is put on each instance by Auto Scaling, and taken off one that is detached. Its value is the group's name.
const PoolGroupTag = "aws:autoscaling:groupName"

// PoolGroupName returns the name in a pool's provider ID, which is its group's ARN.
func PoolGroupName(providerID string) (name string, found bool) {
	_, name, found = strings.Cut(providerID, ":autoScalingGroupName/")
	return name, found
}

// SecurityGroupNames returns CAPA's name for a role's group, then the one for a VPC where that is taken.
func (o Owner) SecurityGroupNames(role string) []string {
	name := o.Name(role)
	if strings.HasPrefix(name, "sg-") { // AWS keeps this prefix for ids
		name = "@" + name
	}
	return []string{name, name + "-" + Hash(o.Namespace, o.Cluster)[:8]}
}
