package network

import (
	"context"
	"slices"

	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"k8s.io/utils/ptr"

	"example.com/ballast/v3/internal/lists"
	"example.com/ballast/v3/internal/vpcusers"
	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/naming"
)

// Observe reads what Plan needs.
func Observe(ctx context.Context, aws cloud.Reader, d Desired) (*Observed, error) {
	r := reading{Observed: &Observed{}, aws: aws, d: d}
	return r.Observed, r.run(ctx, r.vpcs, r.pools, r.contents, r.natGateways, r.ownedResources, r.outlets, r.addressUsers, r.dnsAttributes,
		r.layoutZones, r.zonesAtEdge, r.usersOfWhatLeaves, r.admittingGroups)
}

// NewObserver returns Observe for the plans of one reconcile. It does not look into a VPC that has appeared since its
// first read: nothing is built there until the spec has the id.
func NewObserver() func(context.Context, cloud.Reader, Desired) (*Observed, error) {
	hadNone := false
	return func(ctx context.Context, aws cloud.Reader, d Desired) (*Observed, error) {
		if hadNone {
			r := reading{Observed: &Observed{}, aws: aws, d: d}
			if err := r.run(ctx, r.vpcs, r.pools, r.layoutZones, r.zonesAtEdge); err != nil || r.vpc == nil {
				return r.Observed, err
			}
			if !r.vpc.occupied {
				r.vpc.dnsSupport = true // as AWS makes it
				return r.Observed, nil
			}
		}
		o, err := Observe(ctx, aws, d)
		hadNone = err == nil && o.vpc == nil && d.VPCID == ""
		return o, err
	}
}

// ObserveForTeardown reads what PlanTeardown needs.
func ObserveForTeardown(ctx context.Context, aws cloud.Reader, d Desired) (*Observed, error) {
	r := reading{Observed: &Observed{}, aws: aws, d: d, teardown: true}
	return r.Observed, r.run(ctx, r.vpcs, r.contents, r.natGateways, r.ownedResources, r.outlets, r.usersForTeardown)
}

// FindVPC returns the id of the cluster's VPC, or "" if it has none, and whether the VPC is ours.
func FindVPC(ctx context.Context, aws cloud.Reader, d Desired) (id string, managed bool, err error) {
	r := reading{Observed: &Observed{}, aws: aws, d: d}
	if err := r.vpcs(ctx); err != nil || r.vpc == nil {
		return d.VPCID, false, err
	}
	return r.vpc.id, r.managed(), nil
}

type reading struct {
	*Observed
	aws      cloud.Reader
	d        Desired
	teardown bool
}

func (r reading) run(ctx context.Context, reads ...func(context.Context) error) error {
	for _, read := range reads {
		if err := read(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (r reading) managed() bool { return r.vpc != nil && r.d.Owner.Owns(r.vpc.tags) }

func (r reading) vpcs(ctx context.Context) error {
	list, err := r.aws.VPCs(ctx, cloud.TaggedFor(r.d.Owner))
	if err != nil {
		return err
	}
	named := func(v vpc) bool { return v.id == r.d.VPCID }
	if r.d.VPCID != "" && !slices.ContainsFunc(convert(list, newVPC), named) {
		provided, err := r.aws.VPCs(ctx, cloud.InVPC(r.d.VPCID))
		if err != nil {
			return err
		}
		list = append(list, provided...)
	}
	for _, v := range convert(list, newVPC) {
		if named(v) {
			r.vpc = &v
		} else if r.d.Owner.Claim(v.tags) == naming.Ours {
			r.duplicates = append(r.duplicates, v)
		}
	}
	return r.chooseAmongDuplicates(ctx)
}

// chooseAmongDuplicates chooses one VPC while the spec names none: the one in use, else the first with the
// spec's range, else the first.
func (r reading) chooseAmongDuplicates(ctx context.Context) error {
	for i := range r.duplicates {
		subnets, err := r.aws.Subnets(ctx, cloud.InVPC(r.duplicates[i].id))
		if err != nil {
			return err
		}
		r.duplicates[i].occupied = len(subnets) > 0
	}
	if r.d.VPCID == "" && len(r.duplicates) > 0 {
		i := slices.IndexFunc(r.duplicates, func(v vpc) bool { return v.occupied })
		if i < 0 {
			i = max(0, slices.IndexFunc(r.duplicates, func(v vpc) bool { return v.cidr == r.d.CIDR }))
		}
		r.vpc = new(r.duplicates[i])
		r.duplicates = slices.Delete(r.duplicates, i, i+1)
	}
	return nil
}

func (r reading) contents(ctx context.Context) error {
	if r.vpc == nil {
		return nil
	}
	inVPC := cloud.InVPC(r.vpc.id)
	subnets, err := r.aws.Subnets(ctx, inVPC)
	if r.subnets = convert(subnets, newSubnet); err != nil || r.teardown && !r.managed() {
		return err
	}
	tables, err := r.aws.RouteTables(ctx, inVPC)
	r.tables = convert(tables, newRouteTable)
	return err
}

// natGateways reads those of a VPC that is not ours only if a route leads to one, and needs them only if a rule does.
func (r reading) natGateways(ctx context.Context) error {
	if !r.managed() && !slices.ContainsFunc(r.tables, routeTable.usesNAT) {
		return nil
	}
	nats, err := r.aws.NATGateways(ctx, cloud.InVPC(r.vpc.id))
	if r.nats = convert(nats, newNATGateway); !r.managed() && !r.d.rulesNameNATs && cloud.IsUnavailable(err) {
		return nil
	}
	return err
}

// ownedResources reads the gateways and addresses, which exist outside a VPC and can outlive it.
func (r reading) ownedResources(ctx context.Context) error {
	if !r.teardown && !r.managed() {
		return nil
	}
	if r.vpc != nil && !r.managed() {
		return r.ownAddresses(ctx)
	}
	gateways, err := r.aws.InternetGateways(ctx, cloud.TaggedFor(r.d.Owner))
	if err != nil {
		return err
	}
	if r.vpc != nil && !slices.ContainsFunc(convert(gateways, newGateway), func(g gateway) bool { return g.vpcID == r.vpc.id }) {
		attached, err := r.aws.InternetGateways(ctx, cloud.AttachedTo(r.vpc.id))
		if err != nil {
			return err
		}
		gateways = append(gateways, attached...)
	}
	r.gateways = convert(gateways, newGateway)
	return r.ownAddresses(ctx)
}

// ownAddresses leaves those of load balancers and instances to their domains, until the teardown takes what these have left.
func (r reading) ownAddresses(ctx context.Context) error {
	addresses, err := r.aws.Addresses(ctx, cloud.TaggedFor(r.d.Owner))
	provided := r.vpc != nil && !r.managed()
	r.addresses = lists.Filter(convert(addresses, newAddress), func(a address) bool { return a.isForNAT() && !provided || !a.isForNAT() && r.teardown })
	if provided && r.d.AddressPool == nil && cloud.IsUnavailable(err) {
		return nil
	}
	return err
}

// addressUsers tells an address that someone has taken from one whose NAT gateway is too new to show.
func (r reading) addressUsers(ctx context.Context) error {
	for i, a := range r.addresses {
		if a.usedBy == "" || r.natUsing(a) != nil || r.d.Owner.Claim(a.tags) != naming.Ours {
			continue
		}
		users, err := r.aws.Interfaces(ctx, cloud.WithInterfaceID(a.usedBy))
		if err != nil {
			return err
		}
		r.addresses[i].taken = slices.ContainsFunc(users, func(eni ec2types.NetworkInterface) bool {
			return !cloud.IsNATInterface(eni) || ptr.Deref(eni.VpcId, "") != r.vpc.id
		})
	}
	return nil
}

func (r reading) dnsAttributes(ctx context.Context) (err error) {
	if !r.managed() {
		return nil
	}
	if r.vpc.dnsSupport, err = r.aws.VPCAttribute(ctx, r.vpc.id, ec2types.VpcAttributeNameEnableDnsSupport); err != nil {
		return err
	}
	r.vpc.dnsHostnames, err = r.aws.VPCAttribute(ctx, r.vpc.id, ec2types.VpcAttributeNameEnableDnsHostnames)
	return err
}

func (r reading) layoutZones(ctx context.Context) (err error) {
	if needsNewLayout(r.d, r.Observed) {
		r.zones, err = r.aws.Zones(ctx)
	}
	return err
}

func (r reading) usersOfWhatLeaves(ctx context.Context) error {
	if !r.managed() {
		return nil
	}
	if wanted, err := wantedSubnets(r.d, r.Observed); err == nil && len(droppedSubnets(r.d, r.Observed, wanted)) > 0 || routesThroughTooManyNATs(r.d, r.Observed) {
		return r.readUsers(ctx)
	}
	return nil
}

func (r reading) admittingGroups(ctx context.Context) error {
	if r.managed() && slices.ContainsFunc(r.nats, func(nat natGateway) bool { return mustBeAdmitted(r.d, r.Observed, nat) }) {
		return r.securityGroups(ctx)
	}
	return nil
}

func (r reading) usersForTeardown(ctx context.Context) error {
	if r.managed() {
		return r.readUsers(ctx)
	}
	return r.securityGroups(ctx)
}

func (r reading) readUsers(ctx context.Context) error {
	contents, err := vpcusers.Read(ctx, r.aws, r.vpc.id)
	r.users, r.groups = contents.Users(r.d.Owner), convert(contents.Groups, newSecurityGroup)
	for _, eni := range contents.Interfaces {
		if cloud.IsNATInterface(eni) {
			r.natSubnets = append(r.natSubnets, ptr.Deref(eni.SubnetId, ""))
		}
	}
	return err
}

func (r reading) securityGroups(ctx context.Context) error {
	if r.vpc == nil {
		return nil
	}
	groups, err := r.aws.SecurityGroups(ctx, cloud.InVPC(r.vpc.id))
	r.groups = convert(groups, newSecurityGroup)
	return err
}
