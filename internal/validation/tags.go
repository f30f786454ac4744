package validation

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/pkg/naming"
)

const (
	maxTagKeyLength   = 128
	maxTagValueLength = 256
	// maxUserTags is AWS's 50 a resource, less the most that Ballast adds.
	maxUserTags = 50 - 6
	// maxMachineTags is the same for an instance.
	maxMachineTags = 50 - 7
)

// ownTags are the keys, besides the owner tag, by which Ballast finds its resources.
var ownTags = []string{
	naming.RoleTag, naming.NamespaceTag, naming.LayoutZonesTag, naming.ZoneTag, naming.SubnetTag, naming.LoadBalancerTag, naming.LaunchTag,
}

// notInTag matches what load balancers and secret stores refuse in a tag. EC2 takes any character.
var notInTag = regexp.MustCompile(`[^\p{L}\p{Z}\p{N}_.:/=+\-@]`)

func validateTags(spec *infrav1.AWSClusterSpec, path location) {
	validateAdditionalTags(spec.AdditionalTags, maxUserTags, path.Child("additionalTags"))
	// CAPA copies observed tags into these two, so reserved keys are accepted there.
	validateTagLengths(spec.Network.VPC.Tags, path.Child("network", "vpc", "tags"))
	for i, subnet := range spec.Network.Subnets {
		at := path.Child("network", "subnets").Index(i).Child("tags")
		validateTagLengths(subnet.Tags, at)
		if spec.Network.VPC.ID == "" && len(subnet.Tags) > 0 {
			validateTagCount(at, maxUserTags, spec.AdditionalTags, subnet.Tags)
		}
	}
}

func validateMachineTags(tags infrav1.Tags, path location) {
	validateAdditionalTags(tags, maxMachineTags, path)
	if value, set := tags[naming.MachineNameTag]; set {
		path.Key(naming.MachineNameTag).invalid(value, "Ballast sets this tag to name the Machine; remove it")
	}
}

func validateAdditionalTags(tags infrav1.Tags, limit int, path location) {
	validateTagLengths(tags, path)
	validateTagCount(path, limit, tags)
	for _, key := range slices.Sorted(maps.Keys(tags)) {
		at, value := path.Key(key), tags[key]
		switch {
		case strings.HasPrefix(strings.ToLower(key), "aws:"):
			at.invalid(value, `AWS reserves keys that start with "aws:"; write a different key`)
		case strings.HasPrefix(key, naming.Prefix+"/cluster/"), slices.Contains(ownTags, key):
			at.invalid(value, "Ballast sets this tag to tell what it owns; remove it")
		}
		if bad := notInTag.FindString(key + value); bad != "" {
			at.invalid(value,
				"load balancers and secret stores do not allow %q in a tag; write only letters, digits, spaces and _.:/=+-@", bad)
		}
	}
}

func validateTagLengths(tags infrav1.Tags, path location) {
	for _, key := range slices.Sorted(maps.Keys(tags)) {
		if strings.TrimSpace(key) == "" || utf8.RuneCountInString(key) > maxTagKeyLength {
			path.Key(key).invalid(key, "AWS does not allow this key; write 1 to %d characters", maxTagKeyLength)
		}
		if utf8.RuneCountInString(tags[key]) > maxTagValueLength {
			path.Key(key).invalid(tags[key], "too long for AWS; write at most %d characters", maxTagValueLength)
		}
	}
}

// validateTagCount checks the sets of tags that go on one resource.
func validateTagCount(path location, limit int, sets ...infrav1.Tags) {
	all := infrav1.Tags{}
	for _, tags := range sets {
		maps.Copy(all, tags)
	}
	delete(all, naming.NameTag) // replaces Ballast's own
	if len(all) > limit {
		path.invalid(len(all), "too many tags for one resource, as AWS allows 50 and Ballast adds its own; keep at most %d", limit)
	}
}
