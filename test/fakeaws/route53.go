package fakeaws

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/route53"
	"github.com/aws/aws-sdk-go-v2/service/route53/types"

	"example.com/ballast/v3/test/fakeaws/internal/wire"
)

// route53API's exported methods are the calls of Route 53.
type route53API struct{ *request }

var route53Service = &service{
	name: "route53", signingName: "route53", global: true,
	bind:    func(r *request) any { return route53API{r} },
	buckets: func(string, any) []bucket { return []bucket{{"account", 50, 10}} }, throttleCode: "Throttling",
	protocol: wire.Route53{},
}

const (
	zonePrefix    = "/hostedzone/"
	maxRecordPage = 300
)

type recordSet = types.ResourceRecordSet

type hostedZone struct {
	id, account, name string
	private           bool
	vpcs              []types.VPC
	// records is what the API shows, and served what DNS answers. Both are sorted, and are replaced, never edited.
	records, served []recordSet
	// version counts the changes to records, and servedVersion is the one that served contains.
	version, servedVersion int
}

// CreateHostedZone gives an account an empty zone, and returns its id.
func (s *Server) CreateHostedZone(account, name string, private bool) (id string) {
	s.locked(func() {
		id = "Z0" + strings.ToUpper(s.region(scope{account, globalRegion}).nextHex("hostedzone"))
		z := &hostedZone{id: id, account: account, name: canonicalName(name), private: private}
		own := func(kind types.RRType, ttl int64, value string) recordSet {
			return recordSet{Name: &z.name, Type: kind, TTL: &ttl, ResourceRecords: []types.ResourceRecord{{Value: &value}}}
		}
		z.records = []recordSet{
			own(types.RRTypeNs, 172800, "ns.awsdns.test."),
			own(types.RRTypeSoa, 900, "ns.awsdns.test. hostmaster.awsdns.test. 1 7200 900 1209600 86400"),
		}
		s.hostedZones[id] = z
	})
	return id
}

// AssociateVPC adds a VPC to a private zone. The zone's private addresses then mean only instances in its VPCs.
func (s *Server) AssociateVPC(zoneID, region, vpcID string) (err error) {
	s.locked(func() {
		z := s.hostedZones[zoneID]
		if z == nil || !z.private {
			err = fmt.Errorf("fakeaws: there is no private hosted zone %s", zoneID)
			return
		}
		z.vpcs = append(z.vpcs, types.VPC{VPCId: &vpcID, VPCRegion: types.VPCRegion(region)})
	})
	return err
}

// Records returns a zone's record sets in Route 53's order, in sync or not, without the zone's own SOA and NS.
// It panics if there is no such zone, so that a wrong id cannot be taken for an empty zone.
func (s *Server) Records(zoneID string) (sets []types.ResourceRecordSet) {
	s.locked(func() {
		z := s.hostedZones[zoneID]
		if z == nil {
			panic("fakeaws: there is no hosted zone " + zoneID)
		}
		sets = convert(z.added(), detached)
	})
	return sets
}

func (z *hostedZone) added() []recordSet {
	return slices.DeleteFunc(slices.Clone(z.records), func(set recordSet) bool {
		return *set.Name == z.name && (set.Type == types.RRTypeNs || set.Type == types.RRTypeSoa)
	})
}

func (r route53API) hostedZone(id *string) (*hostedZone, error) {
	bare := strings.TrimPrefix(aws.ToString(id), zonePrefix)
	switch z := r.srv.hostedZones[bare]; {
	case z == nil:
		return nil, fail("NoSuchHostedZone", "No hosted zone found with ID: %s", bare)
	case z.account != r.account:
		return nil, fail("AccessDenied", "User: arn:aws:iam::%s:root is not authorized to access this resource", r.account)
	default:
		return z, nil
	}
}

func (r route53API) GetHostedZone(in *route53.GetHostedZoneInput) (*route53.GetHostedZoneOutput, error) {
	z, err := r.hostedZone(in.Id)
	if err != nil {
		return nil, err
	}
	return &route53.GetHostedZoneOutput{VPCs: z.vpcs, HostedZone: &types.HostedZone{
		Id: new(zonePrefix + z.id), Name: &z.name, CallerReference: &z.id,
		Config: &types.HostedZoneConfig{PrivateZone: z.private}, ResourceRecordSetCount: new(int64(len(z.records))),
	}}, nil
}

// ListResourceRecordSets starts at a name and goes on past it: the name is no filter.
func (r route53API) ListResourceRecordSets(in *route53.ListResourceRecordSetsInput) (*route53.ListResourceRecordSetsOutput, error) {
	z, err := r.hostedZone(in.HostedZoneId)
	if err != nil {
		return nil, err
	}
	asked := min(valueOr(in.MaxItems, maxRecordPage), maxRecordPage)
	if asked < 1 || in.StartRecordName == nil && in.StartRecordType != "" || in.StartRecordType == "" && in.StartRecordIdentifier != nil {
		return nil, fail("InvalidInput", "The input is not valid: maxitems must be positive, a type needs a name, and an identifier a type")
	}
	rest := z.records
	if in.StartRecordName != nil {
		start, _ := findSet(rest, recordSet{Name: new(canonicalName(*in.StartRecordName)), Type: in.StartRecordType, SetIdentifier: in.StartRecordIdentifier})
		rest = rest[start:]
	}
	size := int(asked)
	if forced := r.srv.opts.PageSize; forced > 0 && !r.user {
		size = min(size, forced)
	}
	out := &route53.ListResourceRecordSetsOutput{MaxItems: &asked, ResourceRecordSets: rest}
	if len(rest) > size {
		next := rest[size]
		out.ResourceRecordSets, out.IsTruncated = rest[:size], true
		out.NextRecordName, out.NextRecordType, out.NextRecordIdentifier = next.Name, next.Type, next.SetIdentifier
	}
	return out, nil
}

// findSet returns where the set with the same name, type and identifier is, or would be.
func findSet(sorted []recordSet, like recordSet) (int, bool) {
	return slices.BinarySearchFunc(sorted, like, func(a, b recordSet) int {
		return cmp.Or(
			cmp.Compare(reversedLabels(*a.Name), reversedLabels(*b.Name)), cmp.Compare(a.Type, b.Type),
			cmp.Compare(aws.ToString(a.SetIdentifier), aws.ToString(b.SetIdentifier)),
		)
	})
}
