package main

import (
	"encoding/json"

	"github.com/spf13/cobra"

	"example.com/ballast/v3/pkg/iam"
	"example.com/ballast/v3/pkg/identity"
)

// maxTemplateBody is the largest template that CloudFormation takes without a bucket.
const maxTemplateBody = 51200

func newStackCommand(options *iam.Options) *cobra.Command {
	var trust iam.Trust
	cmd := &cobra.Command{
		Use:   "stack",
		Short: "Print a CloudFormation template with all roles, policies and instance profiles",
		Example: `  ballast iam stack --scoped --cluster prod > ballast-iam.json
  aws cloudformation deploy --stack-name ballast --template-file ballast-iam.json --capabilities CAPABILITY_NAMED_IAM`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			template, err := iam.Stack(*options, trust)
			if err != nil {
				return err
			}
			if printed, _ := json.MarshalIndent(template, "", "  "); len(printed) >= maxTemplateBody { // printJSON reports a failure
				cmd.PrintErrf("The template has over %d bytes: give `aws cloudformation deploy` a bucket for it, with --s3-bucket.\n", maxTemplateBody)
			}
			return printJSON(cmd, template)
		},
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&trust.Principals, "trust-principal", nil, "`ARNs` of roles, users or account roots that may assume the controller's role")
	flags.StringSliceVar(&trust.OIDCProviders, "trust-oidc-provider", nil, "`ARNs` of OIDC providers through which the controller's ServiceAccount may assume it (IRSA)")
	flags.StringVar(&trust.Namespace, "controller-namespace", identity.DefaultNamespace, "`namespace` of that ServiceAccount")
	flags.BoolVar(&trust.PodIdentity, "trust-pod-identity", false, "let EKS Pod Identity assume it")
	flags.BoolVar(&trust.ControlPlane, "controller-on-control-plane", false, "also give the controller's policy to the control-plane role")
	return cmd
}
