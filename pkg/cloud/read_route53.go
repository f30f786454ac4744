package cloud

import (
	"context"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/route53"
	route53types "github.com/aws/aws-sdk-go-v2/service/route53/types"
)

const (
	recordsPerPage = 300
	// largestSharedZone is how many records a zone may have for the periodic check to read all of it. In a larger one,
	// a call for each name is cheaper.
	largestSharedZone = 10 * recordsPerPage
)

// HostedZone is a zone of Route 53.
type HostedZone struct {
	ID, Name string
	Private  bool
	// VPCIDs are the VPCs in which a private zone answers.
	VPCIDs  []string
	records int64
}

// RecordSets are a zone's record sets by name.
type RecordSets map[string][]route53types.ResourceRecordSet

// DNSName returns a name in lower case and without a trailing dot.
func DNSName(name string) string {
	return strings.TrimSuffix(strings.ToLower(strings.TrimSpace(name)), ".")
}

// HostedZone returns the zone with that id, or nil.
func (r Reader) HostedZone(ctx context.Context, id string) (*HostedZone, error) {
	return cached(r, "hosted zone "+id, forManyPeriods, func() (*HostedZone, error) {
		out, err := r.clients.Route53.GetHostedZone(ctx, &route53.GetHostedZoneInput{Id: &id})
		if err != nil || out.HostedZone == nil {
			return nil, unlessNotFound(err)
		}
		found := out.HostedZone
		zone := &HostedZone{
			ID: id, Name: DNSName(aws.ToString(found.Name)),
			Private: found.Config != nil && found.Config.PrivateZone, records: aws.ToInt64(found.ResourceRecordSetCount),
		}
		for _, vpc := range out.VPCs {
			zone.VPCIDs = append(zone.VPCIDs, aws.ToString(vpc.VPCId))
		}
		return zone, nil
	})
}

// Records returns at least the record sets of a name and of one name beneath it, which mostly takes one call.
func (r Reader) Records(ctx context.Context, zone *HostedZone, name, beneath string) (RecordSets, error) {
	if r.shared && zone.records <= largestSharedZone {
		return cached(r, "records of "+zone.ID, forSyncPeriod, func() (RecordSets, error) {
			found, _, err := r.recordsFrom(ctx, route53.ListResourceRecordSetsInput{HostedZoneId: &zone.ID, MaxItems: aws.Int32(recordsPerPage)}, nil)
			return found, err
		})
	}
	return cached(r, "records of "+name+" in "+zone.ID, forSyncPeriod, func() (RecordSets, error) {
		input, names := route53.ListResourceRecordSetsInput{HostedZoneId: &zone.ID, StartRecordName: &name, MaxItems: aws.Int32(20)}, []string{name, beneath}
		found, toTheEnd, err := r.recordsFrom(ctx, input, names)
		if err != nil || toTheEnd || len(found[beneath]) > 0 {
			return found, err
		}
		input.StartRecordName = &beneath
		more, _, err := r.recordsFrom(ctx, input, names)
		found[beneath] = more[beneath]
		return found, err
	})
}

// recordsFrom reads pages for as long as the next starts with one of the names, or all of them if there are no names.
func (r Reader) recordsFrom(ctx context.Context, input route53.ListResourceRecordSetsInput, names []string) (found RecordSets, toTheEnd bool, err error) {
	found = RecordSets{}
	for pages := route53.NewListResourceRecordSetsPaginator(r.clients.Route53, &input); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, false, err
		}
		for _, set := range page.ResourceRecordSets {
			name := DNSName(aws.ToString(set.Name))
			found[name] = append(found[name], set)
		}
		if page.IsTruncated && names != nil && !slices.Contains(names, DNSName(aws.ToString(page.NextRecordName))) {
			return found, false, nil
		}
	}
	return found, true, nil
}

// ChangePending reports whether a change has yet to reach all of Route 53's name servers.
func (r Reader) ChangePending(ctx context.Context, id string) (bool, error) {
	out, err := r.clients.Route53.GetChange(ctx, &route53.GetChangeInput{Id: &id})
	if err != nil {
		return false, unlessNotFound(err)
	}
	return out.ChangeInfo != nil && out.ChangeInfo.Status == route53types.ChangeStatusPending, nil
}
