package faults_test

import (
	"fmt"
	"slices"
	"strings"

	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	route53types "github.com/aws/aws-sdk-go-v2/service/route53/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/dns"
	"example.com/ballast/v3/test/fakeaws"
)

const (
	zoneName = "example.com"
	// lentPrefix starts the names of the user's groups for targetGroupARNs, in which only targets may change.
	lentPrefix = "lent-"
)

func (r *run) nameFor(key client.ObjectKey, label string) *infrav1.ControlPlaneDNS {
	name := &infrav1.ControlPlaneDNS{HostedZoneID: r.zone, Name: strings.Join([]string{label, key.Name, key.Namespace, zoneName}, ".")}
	if r.slips != nil && r.slips.tenants[key.Namespace].account == otherAccount {
		name.IdentityRef = new(controllerIdentity) // which leads to the zone's account
	}
	return name
}

func hasBalancer(spec *infrav1.AWSClusterSpec) bool {
	return spec.ControlPlaneLoadBalancer.LoadBalancerType != infrav1.LoadBalancerTypeDisabled
}

func hasOwnEndpoint(spec *infrav1.AWSClusterSpec) bool {
	return spec.ControlPlaneDNS != nil && strings.HasPrefix(spec.ControlPlaneDNS.Name, "api.")
}

// addressRecord returns a name's A record, or nil.
func (r *run) addressRecord(name string) *route53types.ResourceRecordSet {
	for _, set := range r.AWS.Records(r.zone) {
		if cloud.DNSName(*set.Name) == name && set.Type == route53types.RRTypeA {
			return &set
		}
	}
	return nil
}

func valuesOf(set *route53types.ResourceRecordSet) (values []string) {
	if set == nil {
		return nil
	}
	if set.AliasTarget != nil {
		values = append(values, cloud.DNSName(*set.AliasTarget.DNSName))
	}
	for _, record := range set.ResourceRecords {
		values = append(values, strings.Trim(*record.Value, `"`))
	}
	return values
}

// describeNames words the zone's records that are not foreign. labels has one for each id and each load balancer's name.
func (r *run) describeNames(labels map[string]string) (lines []string) {
	var deserted []string // these keep the last address of a control plane that has lost every machine
	for _, c := range r.clusters {
		if c.deserted() && !hasBalancer(&c.aws.Spec) {
			deserted = append(deserted, c.aws.Spec.ControlPlaneDNS.Name)
		}
		for _, m := range c.machines {
			r.Refresh(m.AWS)
			for _, address := range m.AWS.Status.Addresses {
				labels[address.Address] = m.AWS.Name
			}
		}
	}
	for _, set := range r.AWS.Records(r.zone) {
		name := cloud.DNSName(*set.Name)
		if set.Type == route53types.RRTypeTxt && !strings.HasPrefix(name, dns.MarkerPrefix) || slices.Contains(deserted, name) {
			continue
		}
		for _, value := range valuesOf(&set) {
			lines = append(lines, fmt.Sprint("record ", name, " ", set.Type, " ", relabel(strings.ReplaceAll(value, "=", " "), labels)))
		}
	}
	return lines
}

// checkForeignRecords is part of checkForeign.
func (r *run) checkForeignRecords() {
	for _, name := range r.foreignRecords {
		if !slices.ContainsFunc(r.AWS.Records(r.zone), func(set route53types.ResourceRecordSet) bool {
			return cloud.DNSName(*set.Name) == name && slices.Equal(valuesOf(&set), []string{foreignTag})
		}) {
			r.failf("the foreign record of %s changed", name)
		}
	}
}

func textRecord(name string) route53types.ResourceRecordSet {
	return route53types.ResourceRecordSet{
		Name: &name, Type: route53types.RRTypeTxt, TTL: new(int64(60)), ResourceRecords: []route53types.ResourceRecord{{Value: new(`"` + foreignTag + `"`)}},
	}
}

// onRecord does something to the cluster's A record, if it has one yet.
func onRecord(do func(h *history, set route53types.ResourceRecordSet) error) event {
	return func(h *history, c *cluster) {
		if h.Refresh(c.aws); c.aws.Spec.ControlPlaneDNS == nil {
			return
		}
		if set := h.addressRecord(c.aws.Spec.ControlPlaneDNS.Name); set != nil {
			must(0, do(h, *set))
		}
	}
}

// lendGroup makes a target group of the user's.
func (r *run) lendGroup(key client.ObjectKey, vpcID string) (arn string) {
	r.asOtherOwner(func() {
		arn = *must(r.ELBv2.CreateTargetGroup(ctx, &elbv2.CreateTargetGroupInput{
			Name: new(lentPrefix + key.Namespace + "-" + key.Name), VpcId: &vpcID, Port: new(int32(8443)), Protocol: "TCP",
		})).TargetGroups[0].TargetGroupArn
	})
	return arn
}

// splitLent returns a foreign resource without the targets that Ballast may add to it, and those that are registered.
func splitLent(resource fakeaws.Resource) (rest fakeaws.Resource, targets []string) {
	if resource.Kind == "targetgroup" && strings.Contains(resource.ID, "/"+lentPrefix) {
		targets = slices.DeleteFunc(slices.Clone(resource.Facts[1:]), func(fact string) bool { return strings.HasSuffix(fact, "draining true") })
		resource.Facts = resource.Facts[:1]
	}
	return resource, targets
}
