package dns_test

import (
	"context"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/dns"
	"example.com/ballast/v3/pkg/naming"
	"example.com/ballast/v3/test/account"
	"example.com/ballast/v3/test/fakeaws"
)

func TestDNS(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "DNS")
}

const (
	name       = "api.example.com"
	markerName = "_ballast.api.example.com"
	ourMarker  = `"cluster=default/prod vpc=vpc-1"`
)

var (
	ctx     = context.Background()
	aws     *account.Account
	clients *cloud.Clients
	desired dns.Desired
)

var _ = BeforeEach(func() {
	aws = account.New()
	clients = cloud.NewClients(aws.Fake.InProcessConfig(fakeaws.DefaultRegion), nil)
	desired = dns.Desired{
		Place: dns.Place{ZoneID: aws.Fake.CreateHostedZone(fakeaws.DefaultAccount, "example.com", false), Name: name},
		Owner: naming.Owner{Namespace: "default", Cluster: "prod"}, VPCID: "vpc-1", TTL: 30,
	}
})

func observe() *dns.Observed { return account.Must(dns.Observe(ctx, clients.Fresh(), desired)) }

func withoutZoneID(line string) string { return strings.ReplaceAll(line, desired.ZoneID, "ZONE") }

func checker() account.Plans {
	return account.Plans{Account: aws, Clients: clients, Rename: withoutZoneID}
}
