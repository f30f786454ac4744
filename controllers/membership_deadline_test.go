package controllers_test

import (
	"context"
	"errors"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/controllers"
	"example.com/ballast/v3/test/world"
)

// unavailable is an API server that refuses patches and, if it is down, lists too.
type unavailable struct {
	client.Client
	down bool
}

var errUnavailable = errors.New("etcd has no leader")

func (unavailable) Patch(context.Context, client.Object, client.Patch, ...client.PatchOption) error {
	return errUnavailable
}

func (u unavailable) List(ctx context.Context, list client.ObjectList, options ...client.ListOption) error {
	if u.down {
		return errUnavailable
	}
	return u.Client.List(ctx, list, options...)
}

var _ = Describe("A drain's deadline", func() {
	var (
		w     *world.World
		owner *clusterv1.Cluster
	)
	BeforeEach(func() {
		w = world.New()
		owner, _ = w.AddCluster("default", "demo", infrav1.AWSClusterSpec{})
		leaving := w.AddControlPlane(owner, "cp")
		w.Settle()
		w.Delete(leaving.Core)
		w.RunFor(controllers.DefaultDrainDeadline - 30*time.Second)
		w.Restart()
	})

	It("limits how long a call to AWS may hang", func() {
		var allowed time.Duration
		w.Membership.Identities.Own = func(ctx context.Context, _ string) (aws.Config, string, error) {
			deadline, _ := ctx.Deadline()
			allowed = time.Until(deadline)
			return aws.Config{}, "", context.DeadlineExceeded
		}
		w.Reconcile(w.Membership, &clusterv1.ClusterList{})
		Expect(allowed).To(And(BeNumerically(">", 0), BeNumerically("<=", 30*time.Second)))
	})

	DescribeTable("limits the backoff of a manager that has just started", func(ctx context.Context, down bool) {
		w.Clock.Step(time.Minute)
		w.Membership.Store.Client = unavailable{w.Membership.Store.Client, down}
		request, limiter := ctrl.Request{NamespacedName: client.ObjectKeyFromObject(owner)}, w.Membership.Options(1).RateLimiter
		for range 20 {
			Expect(w.Membership.Reconcile(ctx, request)).Error().To(MatchError(errUnavailable))
			Expect(limiter.When(request)).To(BeNumerically("<=", 5*time.Second))
		}
	},
		Entry("when the machines cannot be read", true),
		Entry("when the hook cannot be removed", false),
	)
})
