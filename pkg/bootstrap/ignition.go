package bootstrap

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"k8s.io/utils/ptr"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/plan"
)

// The folders of the bucket. Its policy lets each role read its own.
const (
	ControlPlaneFolder = "control-plane"
	NodeFolder         = "node"
	PoolFolder         = "machine-pool"
)

const (
	defaultIgnitionVersion = "2.3"
	longestPresignedURL    = 7 * 24 * time.Hour
	// signatureRoom is kept free in the user data for a signature with a session token.
	signatureRoom = 3000
)

func (m Machine) ignition() infrav1.Ignition {
	ignition := ptr.Deref(m.Spec.Ignition, infrav1.Ignition{})
	ignition.Version = cmp.Or(ignition.Version, defaultIgnitionVersion)
	return ignition
}

func (m Machine) ignitionInUserData() bool {
	return m.ignition().StorageType == infrav1.IgnitionStorageUnencryptedUserData
}

func (m Machine) objectKey() string {
	if m.ControlPlane {
		return ControlPlaneFolder + "/" + m.Name
	}
	return NodeFolder + "/" + m.Name
}

func (m Machine) objectURL() string { return "s3://" + m.Bucket.Name + "/" + m.objectKey() }

func inBucket(m Machine, value []byte) (Desired, *plan.Blocker) {
	if m.Bucket == nil {
		return blocked(infrav1.InvalidSpecReason, "Ignition data needs a bucket: set the AWSCluster's spec.s3Bucket, or spec.ignition.storageType: UnencryptedUserData")
	}
	if ignition := m.ignition(); ignition.Proxy != nil && (ignition.Version == "2.3" || ignition.Version == "3.0") {
		return blocked(infrav1.InvalidSpecReason, "spec.ignition.proxy needs spec.ignition.version 3.1 or later")
	}
	stub := ignitionStub(m.ignition(), m.objectURL())
	size := len(stub)
	if lasts := m.Bucket.PresignedURLDuration; lasts != nil {
		if lasts.Duration < time.Second || lasts.Duration > longestPresignedURL {
			return blocked(infrav1.InvalidSpecReason, "the AWSCluster's spec.s3Bucket.presignedURLDuration must be between 1s and %s", longestPresignedURL)
		}
		size += signatureRoom
	}
	if size > maxUserData {
		return blocked(infrav1.BootstrapDataTooLargeReason, "the user data is %d bytes, and EC2's limit is %d: shorten spec.ignition.tls or spec.ignition.proxy", size, maxUserData)
	}
	return Desired{machine: m, userData: stub, object: value, digest: digestOf(value)}, nil
}

func presignedStub(ctx context.Context, signer cloud.Presigner, m Machine) ([]byte, error) {
	request, err := signer.PresignGetObject(ctx, &s3.GetObjectInput{Bucket: &m.Bucket.Name, Key: new(m.objectKey())},
		s3.WithPresignExpires(m.Bucket.PresignedURLDuration.Duration))
	if err != nil {
		return nil, fmt.Errorf("cannot sign a URL for %s: %w", m.objectURL(), err)
	}
	return ignitionStub(m.ignition(), request.URL), nil
}

type resource struct {
	Source string `json:"source"`
}

// stub is the part of Ignition's configuration that points at the rest.
type stub struct {
	Ignition struct {
		Version string `json:"version"`
		Config  struct {
			Append []resource `json:"append,omitempty"`
			Merge  []resource `json:"merge,omitempty"`
		} `json:"config"`
		Proxy struct {
			HTTP    string   `json:"httpProxy,omitempty"`
			HTTPS   string   `json:"httpsProxy,omitempty"`
			NoProxy []string `json:"noProxy,omitempty"`
		} `json:"proxy,omitzero"`
		Security struct {
			TLS struct {
				Authorities []resource `json:"certificateAuthorities"`
			} `json:"tls"`
		} `json:"security,omitzero"`
	} `json:"ignition"`
}

func ignitionStub(spec infrav1.Ignition, source string) []byte {
	var s stub
	out := &s.Ignition
	out.Version = spec.Version + ".0"
	if strings.HasPrefix(out.Version, "2.") {
		out.Config.Append = []resource{{source}}
	} else {
		out.Config.Merge = []resource{{source}}
	}
	if proxy := spec.Proxy; proxy != nil {
		out.Proxy.HTTP, out.Proxy.HTTPS, out.Proxy.NoProxy = proxy.HTTPProxy, proxy.HTTPSProxy, distinct(proxy.NoProxy)
	}
	if spec.TLS != nil {
		for _, authority := range distinct(spec.TLS.CertificateAuthorities) {
			out.Security.TLS.Authorities = append(out.Security.TLS.Authorities, resource{authority})
		}
	}
	encoded, _ := json.Marshal(s) // strings always encode
	return encoded
}

// distinct drops repeats, for which Ignition refuses a whole configuration.
func distinct(list []string) (kept []string) {
	seen := map[string]bool{}
	for _, item := range list {
		if !seen[item] {
			seen[item], kept = true, append(kept, item)
		}
	}
	return kept
}
