package fakeaws

import (
	"encoding/base64"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ssm"
	"github.com/aws/aws-sdk-go-v2/service/ssm/types"

	"example.com/ballast/v3/test/fakeaws/internal/wire"
)

// ssmAPI's exported methods are Parameter Store's calls, for the standard tier.
type ssmAPI struct{ *request }

var ssmService = &service{
	name: "ssm", signingName: "ssm", protocol: wire.JSON{Target: "AmazonSSM"},
	bind:    func(r *request) any { return ssmAPI{r} },
	buckets: func(action string, _ any) []bucket { return []bucket{{action, 40, 40}} }, throttleCode: "ThrottlingException",
}

var (
	parameterName         = regexp.MustCompile(`^([\w.-]+|(/[\w.-]+){1,15})$`)
	reservedParameterName = regexp.MustCompile(`(?i)^/?(aws|ssm)`)
)

type parameter struct {
	value string
	kind  types.ParameterType
	tags  []types.Tag
}

func (s ssmAPI) PutParameter(in *ssm.PutParameterInput) (*ssm.PutParameterOutput, error) {
	name, value := aws.ToString(in.Name), aws.ToString(in.Value)
	switch {
	case !parameterName.MatchString(name), reservedParameterName.MatchString(name):
		return nil, fail("ValidationException", "The parameter name %s is not valid", name)
	case value == "", len(value) > 4096, strings.Contains(value, "{{") && strings.Contains(value, "}}"):
		return nil, fail("ValidationException", "A standard parameter's value has 1 to 4096 characters, and no {{}}")
	case aws.ToBool(in.Overwrite):
		return nil, unmodelled("overwriting a parameter")
	case len(in.Tags) > 50:
		return nil, fail("TooManyTagsError", "A parameter can have at most 50 tags")
	case s.parameters[name] != nil:
		return nil, fail("ParameterAlreadyExists", "The parameter already exists")
	}
	s.parameters[name] = &parameter{value, in.Type, in.Tags}
	s.created = append(s.created, name)
	return &ssm.PutParameterOutput{Version: 1, Tier: types.ParameterTierStandard}, nil
}

func (s ssmAPI) GetParameter(in *ssm.GetParameterInput) (*ssm.GetParameterOutput, error) {
	found := s.parameters[aws.ToString(in.Name)]
	if found == nil {
		return nil, fail("ParameterNotFound", "The parameter does not exist")
	}
	value := found.value
	if found.kind == types.ParameterTypeSecureString && !aws.ToBool(in.WithDecryption) {
		value = base64.StdEncoding.EncodeToString([]byte("ciphertext"))
	}
	return &ssm.GetParameterOutput{Parameter: &types.Parameter{Name: in.Name, Type: found.kind, Value: &value, Version: 1}}, nil
}

func (s ssmAPI) ListTagsForResource(in *ssm.ListTagsForResourceInput) (*ssm.ListTagsForResourceOutput, error) {
	found := s.parameters[aws.ToString(in.ResourceId)]
	if found == nil || in.ResourceType != types.ResourceTypeForTaggingParameter {
		return nil, fail("InvalidResourceId", "The resource ID is not valid")
	}
	return &ssm.ListTagsForResourceOutput{TagList: found.tags}, nil
}

func (s ssmAPI) DeleteParameter(in *ssm.DeleteParameterInput) (*ssm.DeleteParameterOutput, error) {
	if s.parameters[aws.ToString(in.Name)] == nil {
		return nil, fail("ParameterNotFound", "The parameter does not exist")
	}
	delete(s.parameters, *in.Name)
	return &ssm.DeleteParameterOutput{}, nil
}

func (s ssmAPI) DescribeParameters(in *ssm.DescribeParametersInput) (*ssm.DescribeParametersOutput, error) {
	byName := func(f types.ParameterStringFilter) bool {
		return *f.Key == "Name" && aws.ToString(f.Option) == "BeginsWith"
	}
	if slices.ContainsFunc(in.ParameterFilters, func(f types.ParameterStringFilter) bool {
		return len(f.Values) != 1 || !byName(f) && !strings.HasPrefix(*f.Key, "tag:")
	}) {
		return nil, unmodelled("filters other than one start of a name or one tag")
	}
	names, next, ok := s.page(slices.Sorted(maps.Keys(s.parameters)), in.NextToken, int(valueOr(in.MaxResults, 10)), func(name string) bool {
		return !slices.ContainsFunc(in.ParameterFilters, func(f types.ParameterStringFilter) bool {
			if byName(f) {
				return !strings.HasPrefix(name, f.Values[0])
			}
			return !slices.ContainsFunc(s.parameters[name].tags, func(tag types.Tag) bool { return "tag:"+*tag.Key == *f.Key && *tag.Value == f.Values[0] })
		})
	})
	if !ok {
		return nil, fail("InvalidNextToken", "The specified token isn't valid")
	}
	out := &ssm.DescribeParametersOutput{NextToken: next}
	for _, name := range names {
		out.Parameters = append(out.Parameters, types.ParameterMetadata{Name: &name, Type: s.parameters[name].kind})
	}
	return out, nil
}
