// Package bootstrap gets a machine's bootstrap data to its instance: it stores the data, writes the user data
// that fetches it, and removes it afterwards.
package bootstrap

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/base64"
	"fmt"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/naming"
	"example.com/ballast/v3/pkg/plan"
)

const (
	// Part is done when the data is where the instance will fetch it from.
	Part plan.Part = infrav1.BootstrapDataReadyCondition
	// RemovalPart is done when AWS no longer stores the data. It is an add-on.
	RemovalPart plan.Part = infrav1.BootstrapDataRemovedCondition
)

const (
	formatCloudConfig = "cloud-config"
	formatIgnition    = "ignition"

	notIgnition = "spec.ignition is set, but the bootstrap data's format is %.40q: remove it, or set the bootstrap config's format to ignition"

	// maxUserData is EC2's limit, before base64.
	maxUserData = 16 * 1024
)

// Machine is what decides where a machine's data is kept.
type Machine struct {
	Owner naming.Owner
	// Name is the AWSMachine's.
	Name              string
	ControlPlane      bool
	Region, Partition string
	// Tags are all tags, as the instance's.
	Tags naming.Tags
	// Spec is defaulted.
	Spec *infrav1.AWSMachineSpec
	// Bucket is the cluster's, or nil.
	Bucket *infrav1.S3Bucket
	// FormerBuckets may have the machine's data although the cluster's spec no longer names them.
	FormerBuckets []string
	// Seed gives the location of the chunks where the spec has lost it.
	Seed    string
	Deleted bool
	// Contested, if set, reports whether another machine leads to the same data without a mark. It is called only for such data.
	Contested func(context.Context) (bool, error)
}

// Data contains the two keys of the bootstrap Secret.
type Data struct {
	Format string
	Value  []byte
}

// Desired is one machine's data and how it is delivered. With neither chunks nor an object, the data is the user data.
type Desired struct {
	machine  Machine
	userData []byte
	// digest tells stored data from that of an earlier reconcile.
	digest string

	location location
	chunks   [][]byte

	object []byte
}

// Desire chooses the delivery. The location is derived from the seed, unless the spec has one. A blocker says why the data
// cannot be delivered.
func Desire(m Machine, data Data, seed string) (Desired, *plan.Blocker) {
	switch ignition := data.Format == formatIgnition || m.Spec.Ignition != nil; {
	case len(data.Value) == 0:
		return blocked(infrav1.InvalidBootstrapDataReason, "the bootstrap Secret's key \"value\" is empty: check the bootstrap provider")
	case ignition && m.ignitionInUserData():
		return plain(m, data.Value, "use spec.ignition.storageType: ClusterObjectStore")
	case ignition && data.Format != "" && data.Format != formatIgnition:
		return blocked(infrav1.InvalidSpecReason, notIgnition, data.Format)
	case ignition:
		return inBucket(m, data.Value)
	case m.Spec.CloudInit.InsecureSkipSecretsManager:
		return plain(m, m.packed(data.Value), "remove spec.cloudInit.insecureSkipSecretsManager, or compress the data with spec.uncompressedUserData: false")
	case data.Format != "" && data.Format != formatCloudConfig:
		return blocked(infrav1.InvalidBootstrapDataReason, "the bootstrap data's format is %.40q, not cloud-config or ignition: to pass it on as it is, set spec.cloudInit.insecureSkipSecretsManager", data.Format)
	default:
		return inChunks(m, data.Value, seed)
	}
}

func plain(m Machine, userData []byte, remedy string) (Desired, *plan.Blocker) {
	if len(userData) > maxUserData {
		return blocked(infrav1.BootstrapDataTooLargeReason, "the user data is %d bytes, and EC2's limit is %d: %s", len(userData), maxUserData, remedy)
	}
	return Desired{machine: m, userData: userData}, nil
}

func blocked(reason, format string, args ...any) (Desired, *plan.Blocker) {
	return Desired{}, &plan.Blocker{Part: Part, Severity: plan.Blocked, Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// Location returns the values for spec.cloudInit, which has to record them before anything is stored. They are
// empty if the data is not stored in chunks.
func (d Desired) Location() (prefix string, count int32) {
	return d.location.prefix, int32(len(d.chunks))
}

// UserData returns the instance's user data in base64. It is the same on every call, unless it contains a presigned URL.
func (d Desired) UserData(ctx context.Context, clients *cloud.Clients) (string, error) {
	if d.object == nil || d.machine.Bucket.PresignedURLDuration == nil {
		return base64.StdEncoding.EncodeToString(d.userData), nil
	}
	stub, err := presignedStub(ctx, clients.Presigner, d.machine)
	return base64.StdEncoding.EncodeToString(stub), err
}

// packed compresses user data for cloud-init if the spec asks for that.
func (m Machine) packed(userData []byte) []byte {
	if uncompressed := m.Spec.UncompressedUserData; uncompressed == nil || *uncompressed {
		return userData
	}
	return compress(userData)
}

func compress(data []byte) []byte {
	var out bytes.Buffer
	writer := gzip.NewWriter(&out)
	_, _ = writer.Write(data) // a buffer takes every write
	_ = writer.Close()
	return out.Bytes()
}

// UsesBucket reports that the data goes in the cluster's bucket.
func (d Desired) UsesBucket() bool { return d.object != nil }
