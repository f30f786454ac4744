package reconciler

import (
	"context"

	"k8s.io/utils/ptr"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/internal/progress"
	"example.com/ballast/v3/internal/validation"
	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/cluster"
	"example.com/ballast/v3/pkg/kube"
	"example.com/ballast/v3/pkg/plan"
)

// Connection is how a reconcile reads and writes AWS.
type Connection struct {
	Applier *plan.Applier
	Reader  cloud.Reader
}

// ClientsFor returns the clients of a cluster's identity and region, or nil with the reason in the report.
func (s Shared) ClientsFor(ctx context.Context, report *plan.Report, awsCluster *infrav1.AWSCluster) *cloud.Clients {
	if !validation.CheckReadable(report, "AWSCluster", awsCluster.Unreadable) {
		return nil
	}
	progress.Report(ctx, 0) // from here on it may wait for others' reads
	ref := ptr.Deref(awsCluster.Spec.IdentityRef, validation.DefaultIdentity)
	return s.Identities.Resolve(ctx, report, ref, awsCluster.Namespace, awsCluster.Spec.Region)
}

// ConnectPart is for a reconciler that has no conditions of its own for the identity. It returns nil after blocking the part.
func (s Shared) ConnectPart(ctx context.Context, awsCluster *infrav1.AWSCluster, report *plan.Report, part plan.Part) *Connection {
	clients := s.clientsForPart(ctx, awsCluster, report, part)
	if clients == nil {
		return nil
	}
	if actual, _ := clients.Account(ctx); !sameAccount(report, part, recordedAccount(awsCluster), actual) {
		return nil
	}
	return s.connection(ctx, awsCluster, clients, report)
}

func (s Shared) clientsForPart(ctx context.Context, awsCluster *infrav1.AWSCluster, report *plan.Report, part plan.Part) *cloud.Clients {
	access := &plan.Report{}
	clients := s.ClientsFor(ctx, access, awsCluster)
	if blocker, blocked := access.Worst(access.Parts()); blocked {
		blocker.Part, blocker.Severity = part, max(blocker.Severity, plan.Waiting) // no other part would ask for a retry
		report.AddBlocker(blocker)
	}
	return clients
}

// Zones reaches Route 53 as a name's own identity or, if it has none, through the cluster's connection.
func (s Shared) Zones(ctx context.Context, awsCluster *infrav1.AWSCluster, own *Connection) cluster.Zones {
	return func(ref infrav1.IdentityReference, part plan.Part) (*plan.Applier, cloud.Reader) {
		clients := own.Applier.Clients
		if ref != (infrav1.IdentityReference{}) {
			asZone := *awsCluster
			asZone.Spec.IdentityRef = &ref
			if clients = s.clientsForPart(ctx, &asZone, own.Applier.Report, part); clients == nil {
				return nil, cloud.Reader{}
			}
		}
		return s.Applier(ctx, awsCluster, clients, own.Applier.Report), s.Reader(clients)
	}
}

func (s Shared) connection(ctx context.Context, object kube.Object, clients *cloud.Clients, report *plan.Report) *Connection {
	return &Connection{Applier: s.Applier(ctx, object, clients, report), Reader: s.Reader(clients)}
}
