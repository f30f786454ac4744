package cloud

import (
	"context"
	"encoding/base64"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	secrettypes "github.com/aws/aws-sdk-go-v2/service/secretsmanager/types"
	"github.com/aws/aws-sdk-go-v2/service/ssm"
	ssmtypes "github.com/aws/aws-sdk-go-v2/service/ssm/types"

	"example.com/ballast/v3/internal/lists"
)

type secretLister interface {
	ListSecrets(context.Context, *secretsmanager.ListSecretsInput, ...func(*secretsmanager.Options)) (*secretsmanager.ListSecretsOutput, error)
}

type parameterLister interface {
	DescribeParameters(context.Context, *ssm.DescribeParametersInput, ...func(*ssm.Options)) (*ssm.DescribeParametersOutput, error)
}

// SecretNames lists the secrets with a prefix and, unless the key is empty, a tag. It may leave out those of the last five minutes.
func (r Reader) SecretNames(ctx context.Context, prefix, key, value string) ([]string, error) {
	filters := []secrettypes.Filter{{Key: secrettypes.FilterNameStringTypeName, Values: []string{prefix}}}
	if key != "" {
		filters = append(filters, secrettypes.Filter{Key: secrettypes.FilterNameStringTypeTagValue, Values: []string{value}})
	}
	pages := secretsmanager.NewListSecretsPaginator(r.clients.secretLister, &secretsmanager.ListSecretsInput{Filters: filters})
	return allPages(ctx, pages, func(page *secretsmanager.ListSecretsOutput) (names []string) {
		for _, secret := range page.SecretList {
			// The filter matches the start of any tag's value.
			if key == "" || slices.ContainsFunc(secret.Tags, func(tag secrettypes.Tag) bool {
				return aws.ToString(tag.Key) == key && aws.ToString(tag.Value) == value
			}) {
				names = append(names, aws.ToString(secret.Name))
			}
		}
		return names
	})
}

// ParameterNames lists the parameters with a prefix and, unless the key is empty, a tag.
func (r Reader) ParameterNames(ctx context.Context, prefix, key, value string) ([]string, error) {
	filters := []ssmtypes.ParameterStringFilter{{Key: new("Name"), Option: new("BeginsWith"), Values: []string{prefix}}}
	if key != "" {
		filters = append(filters, ssmtypes.ParameterStringFilter{Key: new("tag:" + key), Values: []string{value}})
	}
	pages := ssm.NewDescribeParametersPaginator(r.clients.parameterLister, &ssm.DescribeParametersInput{MaxResults: aws.Int32(50), ParameterFilters: filters})
	return allPages(ctx, pages, func(page *ssm.DescribeParametersOutput) []string {
		return lists.Map(page.Parameters, func(p ssmtypes.ParameterMetadata) string { return aws.ToString(p.Name) })
	})
}

// TemplateUserData returns the user data of each of a launch template's versions, decoded.
func (r Reader) TemplateUserData(ctx context.Context, id string) ([][]byte, error) {
	pages := ec2.NewDescribeLaunchTemplateVersionsPaginator(r.clients.EC2, &ec2.DescribeLaunchTemplateVersionsInput{LaunchTemplateId: &id, MaxResults: aws.Int32(templatesPerPage)})
	return allPages(ctx, pages, func(page *ec2.DescribeLaunchTemplateVersionsOutput) (all [][]byte) {
		for _, v := range page.LaunchTemplateVersions {
			if v.LaunchTemplateData != nil {
				decoded, _ := base64.StdEncoding.DecodeString(aws.ToString(v.LaunchTemplateData.UserData)) // EC2 stores nothing else
				all = append(all, decoded)
			}
		}
		return all
	})
}
