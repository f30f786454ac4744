package bootstrap

import (
	"cmp"
	"regexp"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/pkg/naming"
	"example.com/ballast/v3/pkg/plan"
)

// joinToken matches a kubeadm token after its key or flag, also in the percent-encoding of Ignition's files.
var joinToken = regexp.MustCompile(`((?i:token)(?:%[0-9A-Fa-f]{2}|\W){1,8})[a-z0-9]{6}\.[a-z0-9]{16}`)

// Digest is the SHA-256 of the data, in hex.
func (d Data) Digest() string { return naming.Hash(string(d.Value)) }

// WithoutTokens returns what stays the same when the join token is rotated.
func (d Data) WithoutTokens() Data {
	return Data{Format: d.Format, Value: joinToken.ReplaceAll(d.Value, []byte("$1"))}
}

// PoolUsesBucket reports whether a pool's data goes in the cluster's bucket.
func PoolUsesBucket(ignition *infrav1.Ignition) bool {
	return ignition != nil && ignition.StorageType != infrav1.IgnitionStorageUnencryptedUserData
}

// PoolUserData returns a launch template's user data: the data itself, or a stub that fetches it from a key in the bucket.
// Instances start at any time, so no secret store, whose data the first would delete, can serve them.
func PoolUserData(data Data, ignition *infrav1.Ignition, bucket *infrav1.S3Bucket, key string) ([]byte, *plan.Blocker) {
	userData := data.Value
	var blocker *plan.Blocker
	switch {
	case ignition != nil && data.Format != "" && data.Format != formatIgnition:
		_, blocker = blocked(infrav1.InvalidSpecReason, notIgnition, data.Format)
	case !PoolUsesBucket(ignition):
		if len(userData) > maxUserData && cloudConfigHeader.Match(userData) {
			userData = compress(userData)
		}
	case bucket == nil || bucket.PresignedURLDuration != nil:
		_, blocker = blocked(infrav1.InvalidSpecReason, "Ignition data needs the AWSCluster's spec.s3Bucket, without a presignedURLDuration, which would expire: "+
			"set that, or spec.ignition.storageType: UnencryptedUserData")
	default:
		settings := *ignition
		settings.Version = cmp.Or(settings.Version, defaultIgnitionVersion)
		userData = ignitionStub(settings, "s3://"+bucket.Name+"/"+key)
	}
	if blocker == nil && len(userData) > maxUserData {
		_, blocker = blocked(infrav1.BootstrapDataTooLargeReason, "the user data is %d bytes, and EC2's limit is %d: move large files into the image", len(userData), maxUserData)
	}
	return userData, blocker
}
