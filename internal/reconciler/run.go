package reconciler

import (
	"context"
	"errors"
	"maps"
	"time"

	corev1 "k8s.io/api/core/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/internal/reads"
	"example.com/ballast/v3/pkg/bootstrap"
	"example.com/ballast/v3/pkg/kube"
	"example.com/ballast/v3/pkg/naming"
	"example.com/ballast/v3/pkg/plan"
)

// Run is one reconcile of one object. A kind's steps work on it, and its methods are the steps that kinds share.
type Run[T kube.Object, Owner interface {
	client.Object
	comparable
}] struct {
	Shared
	// Object is changed in place, and committed at the end.
	Object T
	// Owner and Cluster can be nil in a TearDown, and AWSCluster at any time.
	Owner       Owner
	ClusterName string
	// ResourceOwner is whose tags the resources in AWS have.
	ResourceOwner naming.Owner
	Cluster       *clusterv1.Cluster
	AWSCluster    *infrav1.AWSCluster
	Report        *plan.Report
	// Frozen are the parts that must be left as they are. It has to be set before Connect.
	Frozen plan.Frozen
	// AWS is set by Connect.
	AWS *Connection
	// CheckAt, if set, brings the next periodic check forward.
	CheckAt time.Time

	kind          Kind[T, Owner]
	before        T
	required      []plan.Part
	readsCaughtUp bool
	missingSecret string
	reads         *reads.Kept
	err           error
}

func (r *Run[T, Owner]) deleting() bool { return !r.Object.GetDeletionTimestamp().IsZero() }

func (r *Run[T, Owner]) owned() bool { return r.Owner != *new(Owner) }

// Succeeded reports whether a call to Kubernetes worked. If not, the reconcile still commits, and is then retried.
func (r *Run[T, Owner]) Succeeded(err error) bool {
	r.err = errors.Join(r.err, err)
	return err == nil
}

// SaveIntent adds the finalizer, and ends the reconcile if that or the annotations have changed. So what deletion and
// later removals rely on is stored before AWS is touched. That write wakes the object again.
func (r *Run[T, Owner]) SaveIntent(context.Context) bool {
	r.dropIntent()
	controllerutil.AddFinalizer(r.Object, r.kind.Finalizer)
	added := !controllerutil.ContainsFinalizer(r.before, r.kind.Finalizer)
	if added && !provisioned(r.Object) {
		r.noteNew(r.Object)
		r.Report.Depend(readyPart, "the finalizer to be stored")
	}
	return !added && maps.Equal(r.before.GetAnnotations(), r.Object.GetAnnotations())
}

// Connect gets the credentials of the cluster's identity, and checks that they lead to its account. It proceeds only
// once that account and the finalizer are stored.
func (r *Run[T, Owner]) Connect(ctx context.Context) bool {
	clients := r.ClientsFor(ctx, r.Report, r.AWSCluster)
	if clients == nil || !r.verifyAccount(ctx, clients) || !r.SaveIntent(ctx) {
		return false
	}
	r.AWS = r.connection(ctx, r.Object, clients, r.Report)
	r.AWS.Applier.Frozen, r.AWS.Applier.InService = r.Frozen, r.inService(r.required)
	return true
}

// WaitForCluster reports whether instances can be launched in the cluster.
func (r *Run[T, Owner]) WaitForCluster(part plan.Part) bool {
	ready := r.AWSCluster != nil && ClusterProvisioned(r.Cluster, r.AWSCluster)
	if !ready {
		r.Report.Depend(part, "the cluster's infrastructure")
	}
	return ready
}

// RequireAWSCluster blocks a deletion that has no region and no identity. The remedy says what to delete by hand.
func (r *Run[T, Owner]) RequireAWSCluster(part plan.Part, remedy string) bool {
	if r.AWSCluster == nil {
		r.Report.Block(part, infrav1.NotFoundReason, "the AWSCluster, which has the region and the identity, is gone: restore it, or "+remedy+" and remove the finalizer by hand")
	}
	return r.AWSCluster != nil
}

// WaitForReads delays the end of a deletion until reads would have shown what was created just before it.
func (r *Run[T, Owner]) WaitForReads(part plan.Part) bool {
	if !r.readsCaughtUp {
		r.Report.Wait(part, "AWS to show anything that was created just before the deletion")
	}
	return r.readsCaughtUp
}

// BootstrapData reads a bootstrap Secret. The data is nil while that is missing, and its arrival then wakes the object.
// Assumed data is a dry run's placeholder.
func (r *Run[T, Owner]) BootstrapData(ctx context.Context, secret string) (data *bootstrap.Data, assumed bool, err error) {
	if data, err = readBootstrapData(ctx, r.Store.Live, client.ObjectKey{Namespace: r.Object.GetNamespace(), Name: secret}); data == nil && err == nil {
		r.missingSecret = secret
	}
	return data, r.mode().assumeBootstrapData, err
}

func readBootstrapData(ctx context.Context, reader client.Reader, key client.ObjectKey) (*bootstrap.Data, error) {
	secret, err := Get[*corev1.Secret](ctx, reader, key)
	if secret == nil || len(secret.Data["value"]) == 0 {
		return nil, err
	}
	return &bootstrap.Data{Format: string(secret.Data["format"]), Value: secret.Data["value"]}, nil
}
