package instance

import (
	"cmp"
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"k8s.io/utils/ptr"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/network"
	"example.com/ballast/v3/pkg/plan"
)

// chooseSubnet takes the spec's subnet, else the cluster's first of the right kind, within the failure domain.
func chooseSubnet(ctx context.Context, reader cloud.Reader, d Desired) (string, *plan.Blocker, error) {
	if len(d.Spec.NetworkInterfaces) > 0 {
		return "", nil, nil
	}
	public := ptr.Deref(d.Spec.PublicIP, false)
	candidates, what := network.Topology{Subnets: d.Subnets}.Usable(public), "the cluster has no private subnet"
	if public {
		what = "publicIP needs a public subnet, and the cluster has none"
	}
	if reference := ptr.Deref(d.Spec.Subnet, infrav1.ResourceReference{}); reference.ID != "" || len(reference.Filters) > 0 {
		var err error
		if candidates, err = ResolveSubnets(ctx, reader, d.VPCID, d.Subnets, reference); err != nil {
			return "", nil, err
		}
		what = "spec.subnet matches no subnet of the cluster's VPC"
		if public {
			what += " that is public"
			candidates = slices.DeleteFunc(candidates, func(s network.Subnet) bool {
				return slices.ContainsFunc(d.Subnets, func(known network.Subnet) bool { return known.ID == s.ID && !known.Public })
			})
		}
	}
	for _, s := range candidates {
		if d.FailureDomain == "" || s.Zone == d.FailureDomain {
			return s.ID, nil, nil
		}
	}
	if d.FailureDomain != "" {
		what += " in the Machine's failure domain " + d.FailureDomain
	}
	return "", blocked(infrav1.NotFoundReason, "%s", what), nil
}

// ResolveSubnets returns the subnets that a reference means, by zone. An id may also be a subnet's id in the
// cluster's spec.
func ResolveSubnets(ctx context.Context, reader cloud.Reader, vpcID string, known []network.Subnet, reference infrav1.ResourceReference) ([]network.Subnet, error) {
	if s, found := (network.Topology{Subnets: known}).Find(reference.ID); found && reference.ID != "" {
		return []network.Subnet{s}, nil
	}
	filters := Filters(vpcID, reference.Filters)
	if reference.ID != "" {
		filters = append(filters, ec2types.Filter{Name: new("subnet-id"), Values: []string{cloud.Literal(reference.ID)}})
	}
	matching, err := reader.SubnetsMatching(ctx, filters)
	subnets := make([]network.Subnet, len(matching))
	for i, s := range matching {
		subnets[i] = network.Subnet{ID: aws.ToString(s.SubnetId), Zone: aws.ToString(s.AvailabilityZone)}
	}
	slices.SortFunc(subnets, func(a, b network.Subnet) int { return cmp.Or(cmp.Compare(a.Zone, b.Zone), cmp.Compare(a.ID, b.ID)) })
	return subnets, err
}
