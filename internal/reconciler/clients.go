package reconciler

import (
	"context"

	"k8s.io/utils/ptr"

	infrav1 "example.com/ballast/v3/api/v1beta2"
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
	ref := ptr.Deref(awsCluster.Spec.IdentityRef, infrav1.IdentityReference{Kind: infrav1.ControllerIdentityKind, Name: infrav1.ControllerIdentityName})
	return s.Identities.Resolve(ctx, report, ref, awsCluster.Namespace, awsCluster.Spec.Region)
}

// ConnectPart is for a reconciler that has no conditions of its own for the identity. It returns nil after blocking the part.
func (s Shared) ConnectPart(ctx context.Context, awsCluster *infrav1.AWSCluster, report *plan.Report, part plan.Part) *Connection {
	access := &plan.Report{}
	clients := s.ClientsFor(ctx, access, awsCluster)
	if blocker, blocked := access.Worst(access.Parts()); blocked {
		report.Block(part, blocker.Reason, blocker.Message)
	}
	return s.connection(ctx, awsCluster, clients, report)
}

// Zones reaches Route 53 as a name's own identity or, if it has none, through the cluster's connection.
func (s Shared) Zones(ctx context.Context, awsCluster *infrav1.AWSCluster, own *Connection) cluster.Zones {
	return func(ref infrav1.IdentityReference, part plan.Part) (*plan.Applier, cloud.Reader) {
		zone := s.connection(ctx, awsCluster, own.Applier.Clients, own.Applier.Report)
		if ref != (infrav1.IdentityReference{}) {
			asZone := *awsCluster
			asZone.Spec.IdentityRef = &ref
			if zone = s.ConnectPart(ctx, &asZone, own.Applier.Report, part); zone == nil {
				return nil, cloud.Reader{}
			}
		}
		return zone.Applier, zone.Reader
	}
}

func (s Shared) connection(ctx context.Context, object kube.Object, clients *cloud.Clients, report *plan.Report) *Connection {
	if clients == nil {
		return nil
	}
	return &Connection{Applier: s.Applier(ctx, object, clients, report), Reader: s.Reader(clients)}
}
