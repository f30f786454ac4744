package bootstrap

import (
	"context"
	"encoding/base64"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	secrettypes "github.com/aws/aws-sdk-go-v2/service/secretsmanager/types"
	"github.com/aws/aws-sdk-go-v2/service/ssm"
	ssmtypes "github.com/aws/aws-sdk-go-v2/service/ssm/types"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/pkg/cloud"
	"example.com/ballast/v3/pkg/naming"
	"example.com/ballast/v3/pkg/plan"
)

// maxChunks keeps a boot short: the instance fetches them one by one.
const maxChunks = 100

// store is a service that keeps data in chunks. Users' IAM policies are scoped to the roots.
type store struct {
	kind            string
	root, separator string
	validPrefix     *regexp.Regexp
	// capacity is the compressed bytes in a chunk.
	capacity int

	read   func(cloud.Reader, context.Context, string) (*cloud.Stored, error)
	search func(r cloud.Reader, ctx context.Context, prefix, key, value string) ([]string, error)
	create func(name string, chunk []byte, tags naming.Tags) plan.Step
	remove func(name string) plan.Step
}

var secretStore = &store{
	kind: "secret", root: "aws.cluster.x-k8s.io/", separator: "-", capacity: 7000,
	validPrefix: regexp.MustCompile(`^[A-Za-z0-9/_+=.@-]{1,500}$`),
	read:        cloud.Reader.Secret,
	search:      cloud.Reader.SecretNames,
	create: func(name string, chunk []byte, tags naming.Tags) plan.Step {
		return plan.Secrets(cloud.Secrets.CreateSecret, &secretsmanager.CreateSecretInput{
			Name: &name, SecretBinary: chunk,
			Tags: cloud.TagList(tags, func(key, value *string) secrettypes.Tag { return secrettypes.Tag{Key: key, Value: value} }),
		})
	},
	remove: func(name string) plan.Step {
		return plan.Secrets(cloud.Secrets.DeleteSecret, &secretsmanager.DeleteSecretInput{SecretId: &name, ForceDeleteWithoutRecovery: new(true)})
	},
}

var parameterStore = &store{
	kind: "parameter", root: "/cluster.x-k8s.io/", separator: "/", capacity: 3000, // 4000 in base64
	validPrefix: regexp.MustCompile(`^(/[A-Za-z0-9_.-]+){1,14}$`),
	read:        cloud.Reader.Parameter,
	search:      cloud.Reader.ParameterNames,
	create: func(name string, chunk []byte, tags naming.Tags) plan.Step {
		return plan.Parameters(cloud.Parameters.PutParameter, &ssm.PutParameterInput{
			Name: &name, Type: ssmtypes.ParameterTypeSecureString, Value: new(base64.StdEncoding.EncodeToString(chunk)),
			Tags: cloud.TagList(tags, func(key, value *string) ssmtypes.Tag { return ssmtypes.Tag{Key: key, Value: value} }),
		})
	},
	remove: func(name string) plan.Step {
		return plan.Parameters(cloud.Parameters.DeleteParameter, &ssm.DeleteParameterInput{Name: &name})
	},
}

// location is where a machine's chunks are.
type location struct {
	*store
	prefix string
}

// location reads the spec. The backend can be edited after data was stored, so a prefix that shows its store wins.
func (m Machine) location() location {
	prefix := m.Spec.CloudInit.SecretPrefix
	wantsParameters := m.Spec.CloudInit.SecureSecretsBackend == infrav1.SecretBackendSSMParameterStore
	if strings.HasPrefix(prefix, parameterStore.root) || wantsParameters && !strings.HasPrefix(prefix, secretStore.root) {
		return location{parameterStore, prefix}
	}
	return location{secretStore, prefix}
}

// derivedLocation is where the data goes if the spec names no prefix.
func (m Machine) derivedLocation(seed string) location {
	in, id := secretStore, naming.Hash(m.Owner.Namespace, m.Name, seed)
	if m.Spec.CloudInit.SecureSecretsBackend == infrav1.SecretBackendSSMParameterStore {
		in = parameterStore
	}
	return location{in, fmt.Sprintf("%s%s-%s-%s-%s-%s", in.root, id[:8], id[8:12], id[12:16], id[16:20], id[20:32])}
}

func (l location) valid() bool { return l.validPrefix.MatchString(l.prefix) }

func (l location) name(index int) string { return l.prefix + l.separator + strconv.Itoa(index) }

func inChunks(m Machine, value []byte, seed string) (Desired, *plan.Blocker) {
	at := m.location()
	if at.prefix == "" {
		at = m.derivedLocation(seed)
	}
	if !at.valid() {
		return blocked(infrav1.InvalidSpecReason, "spec.cloudInit.secretPrefix does not match %s, so it cannot name a %s: remove it", at.validPrefix, at.kind)
	}
	compressed := compress(value)
	if limit := maxChunks * at.capacity; len(compressed) > limit {
		return blocked(infrav1.BootstrapDataTooLargeReason, "the bootstrap data is %d bytes when compressed, and the limit is %d (%d %ss): move large files into the image",
			len(compressed), limit, maxChunks, at.kind)
	}
	chunks := slices.Collect(slices.Chunk(compressed, at.capacity))
	return Desired{
		machine: m, location: at, chunks: chunks, digest: digestOf(compressed),
		userData: m.packed(cloudInitUserData(m.Region, at, len(chunks), handoverFor(value))),
	}, nil
}
