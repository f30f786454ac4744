package validation

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func signedBucket(name string) string {
	return "s3Bucket: {presignedURLDuration: 168h, name: " + name + "}"
}

var _ = DescribeTable("a cluster is accepted with",
	func(fields string) { Expect(admit(nil, cluster(fields))).To(BeEmpty()) },
	Entry("a bastion", "bastion: {enabled: true, allowedCIDRBlocks: [10.0.0.1/8]}"),
	Entry("a bastion closed after its default ranges were stored", `bastion: {disableIngressRules: true, allowedCIDRBlocks: [0.0.0.0/0, "::/0"]}`),
	Entry("a bucket read by profiles", "s3Bucket: {name: a.b-c, controlPlaneIAMInstanceProfile: cp.example, nodesIAMInstanceProfiles: [nodes]}"),
	Entry("a bucket read by presigned URLs", signedBucket("abc")),
)

var _ = DescribeTable("a cluster is refused with",
	func(fields, path, advice string) {
		expectOnly(refusalOf(nil, cluster(fields)), "spec."+path, advice)
	},
	Entry("a bastion both closed and open", "bastion: {disableIngressRules: true, allowedCIDRBlocks: [10.0.0.0/8]}", "bastion.allowedCIDRBlocks", "remove one"),
	Entry("a bastion range that is none", "bastion: {allowedCIDRBlocks: [10.0.0.1]}", "bastion.allowedCIDRBlocks[0]", "/32"),
	Entry("a bastion image by name", "bastion: {ami: ubuntu}", "bastion.ami", "ami-"),
	Entry("capitals in a bucket", signedBucket("Abc"), "s3Bucket.name", "lower-case"),
	Entry("an address as a bucket", signedBucket("10.0.0.1"), "s3Bucket.name", "different name"),
	Entry("two dots in a bucket", signedBucket("a..b"), "s3Bucket.name", "different name"),
	Entry("a signature for over a week", "s3Bucket: {name: abc, presignedURLDuration: 169h}", "s3Bucket.presignedURLDuration", "168h"),
	Entry("a bucket that workers cannot read", "s3Bucket: {name: abc, controlPlaneIAMInstanceProfile: cp}", "s3Bucket.nodesIAMInstanceProfiles", "presignedURLDuration"),
	Entry("a wildcard as a reader", `s3Bucket: {name: abc, controlPlaneIAMInstanceProfile: "*", nodesIAMInstanceProfiles: [a]}`, "s3Bucket.controlPlaneIAMInstanceProfile", "wildcard"),
	Entry("a broken image name", `imageLookupFormat: "{{.OS}}"`, "imageLookupFormat", ".BaseOS"),
)
