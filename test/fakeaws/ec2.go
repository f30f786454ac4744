package fakeaws

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/aws/aws-sdk-go-v2/aws"

	"example.com/ballast/v3/test/fakeaws/internal/wire"
)

// ec2API's exported methods are EC2's calls.
type ec2API struct{ *request }

var ec2Service = &service{
	name: "ec2", signingName: "ec2",
	bind:    func(r *request) any { return ec2API{r} },
	buckets: ec2Buckets, throttleCode: "RequestLimitExceeded",
	protocol: &wire.Query{
		EC2: true, Version: "2016-11-15", Namespace: "http://ec2.amazonaws.com/doc/2016-11-15/",
		Inputs: wire.Aliases{
			"InstanceNetworkInterfaceSpecification.Groups": "SecurityGroupId",
			"ModifyNetworkInterfaceAttributeInput.Groups":  "SecurityGroupId",
			"CreateNetworkInterfaceInput.Groups":           "SecurityGroupId",
			"CreateSecurityGroupInput.Description":         "GroupDescription",
			"Versions":                                     "LaunchTemplateVersion",
			"Resources":                                    "ResourceId",
			"UserIdGroupPairs":                             "Groups",
		},
		Outputs: wire.Aliases{
			"ResponseLaunchTemplateData.BlockDeviceMappings": "blockDeviceMappingSet",
			"ResponseLaunchTemplateData.SecurityGroupIds":    "securityGroupIdSet",
			"ResponseLaunchTemplateData.TagSpecifications":   "tagSpecificationSet",
			"LaunchTemplateVersions":                         "launchTemplateVersionSet",
			"UnsuccessfullyDeletedLaunchTemplateVersions":    "unsuccessfullyDeletedLaunchTemplateVersionSet",
			"AllocateHostsOutput.HostIds":                    "hostIdSet",
			"KeyPairs":                                       "keySet",
			"InstanceTypeOfferings":                          "instanceTypeOfferingSet",
			"PrefixLists":                                    "prefixListSet",
			"DescribeHostsOutput.Hosts":                      "hostSet",
			"InstanceStatus.Events":                          "eventsSet",
			"InstanceStatuses":                               "instanceStatusSet",
			"SpotInstanceRequests":                           "spotInstanceRequestSet",
			"Host.Instances":                                 "instances",
			"InstanceNetworkInterface.Ipv6Addresses":         "ipv6AddressesSet",
			"NetworkInterface.Ipv6Addresses":                 "ipv6AddressesSet",
			"ResponseLaunchTemplateData.NetworkInterfaces":   "networkInterfaceSet",

			"BlockDeviceMappings":       "blockDeviceMapping",
			"Image.OwnerId":             "imageOwnerId",
			"Image.Public":              "isPublic",
			"Image.State":               "imageState",
			"Images":                    "imagesSet",
			"Instance.PublicDnsName":    "dnsName",
			"Instance.PublicIpAddress":  "ipAddress",
			"Instance.SecurityGroups":   "groupSet",
			"Instance.State":            "instanceState",
			"InstanceTypes":             "instanceTypeSet",
			"Instances":                 "instancesSet",
			"PrivateIpAddresses":        "privateIpAddressesSet",
			"Reservations":              "reservationSet",
			"StoppingInstances":         "instancesSet",
			"TerminatingInstances":      "instancesSet",
			"Volume.State":              "status",
			"VolumeAttachment.State":    "status",
			"Volumes":                   "volumeSet",
			"Addresses":                 "addressesSet",
			"Associations":              "associationSet",
			"Attachments":               "attachmentSet",
			"AvailabilityZone.State":    "zoneState",
			"AvailabilityZones":         "availabilityZoneInfo",
			"Groups":                    "groupSet",
			"InternetGateways":          "internetGatewaySet",
			"NatGatewayAddresses":       "natGatewayAddressSet",
			"NatGateways":               "natGatewaySet",
			"NetworkInterfaces":         "networkInterfaceSet",
			"RouteTables":               "routeTableSet",
			"Routes":                    "routeSet",
			"SecurityGroup.Description": "groupDescription",
			"SecurityGroups":            "securityGroupInfo",
			"Subnets":                   "subnetSet",
			"Tags":                      "tagSet",
			"UserIdGroupPairs":          "groups",
			"VpcEndpoints":              "vpcEndpointSet",
			"RouteTableIds":             "routeTableIdSet",
			"Vpcs":                      "vpcSet",

			"CarrierGateways":                       "carrierGatewaySet",
			"DescribeDhcpOptionsOutput.DhcpOptions": "dhcpOptionsSet",
			"DhcpConfiguration.Values":              "valueSet",
			"DhcpConfigurations":                    "dhcpConfigurationSet",
			"EgressOnlyInternetGateways":            "egressOnlyInternetGatewaySet",
			"IpamPools":                             "ipamPoolSet",
			"PublicIpv4Pools":                       "publicIpv4PoolSet",
		},
	},
}

// ec2NotFound contains the error code for each id prefix.
var ec2NotFound = map[string]string{
	"vpc":      "InvalidVpcID.NotFound",
	"subnet":   "InvalidSubnetID.NotFound",
	"igw":      "InvalidInternetGatewayID.NotFound",
	"eipalloc": "InvalidAllocationID.NotFound",
	"nat":      "NatGatewayNotFound",
	"vpce":     "InvalidVpcEndpointId.NotFound",
	"rtb":      "InvalidRouteTableID.NotFound",
	"sg":       "InvalidGroup.NotFound",
	"i":        "InvalidInstanceID.NotFound",
	"h":        "InvalidHostID.NotFound",
	"lt":       "InvalidLaunchTemplateId.NotFound",
	"vol":      "InvalidVolume.NotFound",
	"eni":      "InvalidNetworkInterfaceID.NotFound",

	"eigw":         "InvalidGatewayID.NotFound",
	"cagw":         "InvalidCarrierGatewayID.NotFound",
	"ipam-pool":    "InvalidIpamPoolId.NotFound",
	"ipv4pool-ec2": "InvalidPublicIpv4PoolID.NotFound",
	"ipv6pool-ec2": "InvalidIpv6PoolID.NotFound",
}

func ec2Buckets(action string, input any) []bucket {
	switch action {
	case "CreateNatGateway", "DeleteNatGateway":
		return []bucket{{action, 10, 1}}
	case "RunInstances":
		return []bucket{{action, 5, 2}}
	case "CreateTags", "DeleteTags":
		return []bucket{{action, 100, 10}}
	case "DescribeInstances", "DescribeSecurityGroups", "DescribeNetworkInterfaces":
		if reflect.ValueOf(input).Elem().IsZero() {
			return []bucket{{action + "/unfiltered", 50, 10}}
		}
	}
	if strings.HasPrefix(action, "Describe") {
		return []bucket{{action, 100, 20}}
	}
	return []bucket{{action, 50, 5}}
}

// lagging reports whether a resource is too new for this caller to see.
func (r *request) lagging(m *meta) bool {
	now := r.srv.now
	return !r.user && now.Before(m.visibleAt) && now.Before(m.created.Add(r.srv.opts.ReadLag))
}

// get finds the EC2 resource that a write names.
func (t *table[T]) get(r *request, id *string) (T, error) {
	return t.find(r, aws.ToString(id), r.srv.opts.Quirks.LagWrites)
}

func (t *table[T]) find(r *request, id string, lag bool) (T, error) {
	item, ok := t.items[id]
	switch {
	case id == "":
		return item, fail("MissingParameter", "The request must contain the %s ID", t.kind)
	case !ok || lag && r.lagging(item.base()):
		return item, fail(ec2NotFound[t.kind], "The ID '%s' does not exist", id)
	}
	return item, nil
}

func inUse(id, by string) error {
	return fail("DependencyViolation", "The resource %s has a dependent object (%s) and cannot be deleted", id, by)
}

func unmodelled(what string) error {
	return fail("UnsupportedOperation", "The fake does not model %s", what)
}

// clientToken remembers a create, so that repeating it gives the same resource.
type clientToken struct {
	parameters string
	item       resource
	at         time.Time
}

// once runs create unless the token has already made a resource, which may since have been deleted.
func once[T resource](r *request, token *string, input any, create func() (T, error)) (T, error) {
	return onceIn(r, "", token, input, create)
}

// onceIn is once for a token that is valid in one zone only.
func onceIn[T resource](r *request, zone string, token *string, input any, create func() (T, error)) (T, error) {
	var none T
	if aws.ToString(token) == "" {
		return create()
	}
	if len(*token) > 64 || slices.ContainsFunc([]rune(*token), func(c rune) bool { return c > unicode.MaxASCII }) {
		return none, fail("InvalidParameterValue", "ClientToken must be at most 64 ASCII characters")
	}
	parameters, err := json.Marshal(input)
	if err != nil {
		return none, fmt.Errorf("recording the client token: %w", err)
	}
	key := fmt.Sprintf("%T/%s/%s", input, zone, *token)
	lifetime := r.srv.opts.Quirks.TokenLifetime
	if earlier, ok := r.tokens[key]; ok && (lifetime == 0 || r.srv.now.Sub(earlier.at) < lifetime) {
		if earlier.parameters != string(parameters) {
			return none, fail("IdempotentParameterMismatch", "The client token %s was used with other parameters", *token)
		}
		r.created = append(r.created, earlier.item.base().id)
		return earlier.item.(T), nil
	}
	item, err := create()
	if err == nil {
		r.tokens[key] = clientToken{string(parameters), item, r.srv.now}
	}
	return item, err
}
