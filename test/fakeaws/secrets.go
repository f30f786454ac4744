package fakeaws

import (
	"bytes"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager/types"

	"example.com/ballast/v3/test/fakeaws/internal/wire"
)

// secretsAPI's exported methods are Secrets Manager's calls.
type secretsAPI struct{ *request }

var secretsService = &service{
	name: "secretsmanager", signingName: "secretsmanager", protocol: wire.JSON{Target: "secretsmanager"},
	bind:    func(r *request) any { return secretsAPI{r} },
	buckets: func(action string, _ any) []bucket { return []bucket{{action, 50, 50}} }, throttleCode: "ThrottlingException",
}

var secretName = regexp.MustCompile(`^[A-Za-z0-9/_+=.@-]{1,512}$`)

type secret struct {
	arn, token string
	binary     []byte
	text       *string
	tags       []types.Tag
	deleted    *time.Time
}

func (s secretsAPI) find(id *string) (*secret, error) {
	if found := s.secrets[aws.ToString(id)]; found != nil {
		return found, nil
	}
	return nil, fail("ResourceNotFoundException", "Secrets Manager can't find the specified secret.")
}

func (s secretsAPI) CreateSecret(in *secretsmanager.CreateSecretInput) (*secretsmanager.CreateSecretOutput, error) {
	name, token := aws.ToString(in.Name), aws.ToString(in.ClientRequestToken)
	switch have := s.secrets[name]; {
	case !secretName.MatchString(name), len(token) < 32, len(token) > 64:
		return nil, fail("ValidationException", "Invalid name or client request token")
	case len(in.SecretBinary)+len(aws.ToString(in.SecretString)) > 65536:
		return nil, fail("ValidationException", "The value must have length less than or equal to 65536")
	case len(in.Tags) > 50:
		return nil, fail("InvalidParameterException", "A secret can have at most 50 tags")
	case have == nil:
		s.secrets[name] = &secret{
			arn: s.arn("secretsmanager", "secret:"+name+"-"+s.nextHex("secret")[:6]), token: token,
			binary: in.SecretBinary, text: in.SecretString, tags: in.Tags,
		}
	case have.deleted != nil:
		return nil, fail("InvalidRequestException", "A secret with this name is already scheduled for deletion")
	case have.token != token || !bytes.Equal(have.binary, in.SecretBinary) || aws.ToString(have.text) != aws.ToString(in.SecretString):
		return nil, fail("ResourceExistsException", "The secret %s already exists", name)
	}
	s.created = append(s.created, name)
	return &secretsmanager.CreateSecretOutput{Name: &name, ARN: &s.secrets[name].arn, VersionId: &token}, nil
}

func (s secretsAPI) DescribeSecret(in *secretsmanager.DescribeSecretInput) (*secretsmanager.DescribeSecretOutput, error) {
	found, err := s.find(in.SecretId)
	if err != nil {
		return nil, err
	}
	return &secretsmanager.DescribeSecretOutput{Name: in.SecretId, ARN: &found.arn, Tags: found.tags, DeletedDate: found.deleted}, nil
}

func (s secretsAPI) GetSecretValue(in *secretsmanager.GetSecretValueInput) (*secretsmanager.GetSecretValueOutput, error) {
	found, err := s.find(in.SecretId)
	if err != nil {
		return nil, err
	}
	if found.deleted != nil {
		return nil, fail("InvalidRequestException", "The secret was marked for deletion")
	}
	return &secretsmanager.GetSecretValueOutput{
		Name: in.SecretId, ARN: &found.arn, VersionId: &found.token, SecretBinary: found.binary, SecretString: found.text,
	}, nil
}

func (s secretsAPI) DeleteSecret(in *secretsmanager.DeleteSecretInput) (*secretsmanager.DeleteSecretOutput, error) {
	force := aws.ToBool(in.ForceDeleteWithoutRecovery)
	found, err := s.find(in.SecretId)
	if err != nil && !force {
		return nil, err
	}
	delay := time.Duration(valueOr(in.RecoveryWindowInDays, 30)) * 24 * time.Hour
	if force {
		delay = s.srv.opts.Delays.SecretDelete
	}
	if found != nil {
		found.deleted = new(s.srv.now)
		s.srv.after(delay, func() {
			if s.secrets[*in.SecretId] == found {
				delete(s.secrets, *in.SecretId)
			}
		})
	}
	return &secretsmanager.DeleteSecretOutput{Name: in.SecretId, DeletionDate: new(s.srv.now.Add(delay))}, nil
}

// ListSecrets matches by prefix, as AWS does.
func (s secretsAPI) ListSecrets(in *secretsmanager.ListSecretsInput) (*secretsmanager.ListSecretsOutput, error) {
	if slices.ContainsFunc(in.Filters, func(f types.Filter) bool { return len(f.Values) != 1 || f.Key != "name" && f.Key != "tag-value" }) {
		return nil, unmodelled("filters other than one name or tag-value")
	}
	names, next, ok := s.page(slices.Sorted(maps.Keys(s.secrets)), in.NextToken, int(valueOr(in.MaxResults, 100)), func(name string) bool {
		return s.secrets[name].deleted == nil && !slices.ContainsFunc(in.Filters, func(f types.Filter) bool {
			if f.Key == "name" {
				return !strings.HasPrefix(name, f.Values[0])
			}
			return !slices.ContainsFunc(s.secrets[name].tags, func(tag types.Tag) bool { return strings.HasPrefix(aws.ToString(tag.Value), f.Values[0]) })
		})
	})
	if !ok {
		return nil, fail("InvalidNextTokenException", "The NextToken value is invalid")
	}
	out := &secretsmanager.ListSecretsOutput{NextToken: next}
	for _, name := range names {
		out.SecretList = append(out.SecretList, types.SecretListEntry{Name: &name, ARN: &s.secrets[name].arn, Tags: s.secrets[name].tags})
	}
	return out, nil
}
