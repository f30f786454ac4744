// Package bucket keeps the S3 bucket that stores a cluster's Ignition data, and the gateway endpoint through which
// instances reach it. Both are add-ons.
package bucket

import (
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/pkg/naming"
	"example.com/ballast/v3/pkg/network"
	"example.com/ballast/v3/pkg/plan"
)

const (
	// Part is the bucket with its policy.
	Part plan.Part = infrav1.S3BucketCreatedCondition
	// EndpointPart is the gateway endpoint.
	EndpointPart plan.Part = infrav1.VpcEndpointsReadyCondition
)

// Desired is what is asked of the bucket and the endpoint.
type Desired struct {
	Owner             naming.Owner
	Region, Partition string
	// Spec is nil if the cluster wants no bucket.
	Spec *infrav1.S3Bucket
	// Former are the buckets that the spec has named before.
	Former  []string
	Tags    naming.UserTags
	Network network.Topology
}

// Usable reports, from an AWSCluster's conditions, that machines may put data in its bucket. Until then the name
// may be another account's. An externally managed cluster has no such condition.
func Usable(conditions []metav1.Condition) bool {
	condition := meta.FindStatusCondition(conditions, string(Part))
	return condition != nil && (condition.Status == metav1.ConditionTrue || condition.Reason == infrav1.NotOwnedReason)
}

// tags have no Name unless the user gives one, as CAPA's have none.
func (d Desired) tags(role string) naming.Tags {
	tags := d.Owner.Tags(role, "", d.Tags.Wanted)
	if tags[naming.NameTag] == "" {
		delete(tags, naming.NameTag)
	}
	return tags
}
