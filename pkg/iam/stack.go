package iam

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"example.com/ballast/v3/pkg/identity"
)

const (
	controllerServiceAccount = "capa-controller-manager"

	// maxTrustSize is IAM's default limit for a trust policy.
	maxTrustSize = 2048
)

var (
	principalARN = regexp.MustCompile(`^arn:[a-z-]+:iam::\d{12}:(root|(role|user)/[\w+=,.@/-]{1,576})$`)
	providerARN  = regexp.MustCompile(`^arn:[a-z-]+:iam::\d{12}:oidc-provider/[\w./-]{1,255}$`)
)

// Trust says who runs the controller. With nothing set, that is an instance with the controller's profile.
type Trust struct {
	// Principals are the ARNs of accounts, roles or users that may assume the controller's role.
	Principals []string
	// OIDCProviders are the ARNs of providers that vouch for the controller's ServiceAccount (IRSA).
	OIDCProviders []string
	// Namespace is that ServiceAccount's. Empty is capa-system.
	Namespace string
	// PodIdentity trusts EKS Pod Identity.
	PodIdentity bool
	// ControlPlane also gives the controller's policy to the control-plane role, for clusters that manage themselves.
	ControlPlane bool
}

// Template is a CloudFormation template.
type Template struct {
	AWSTemplateFormatVersion string
	Description              string
	Resources                map[string]resource
	Outputs                  map[string]output
}

type resource struct {
	Type       string
	Properties properties
}

type properties struct {
	RoleName                 string    `json:",omitempty"`
	ManagedPolicyName        string    `json:",omitempty"`
	InstanceProfileName      string    `json:",omitempty"`
	AssumeRolePolicyDocument *Document `json:",omitempty"`
	PolicyDocument           *Document `json:",omitempty"`
	Roles                    []ref     `json:",omitempty"`
}

type ref struct{ Ref string }

type output struct{ Value attribute }

type attribute struct {
	Of [2]string `json:"Fn::GetAtt"`
}

// Stack makes a role, a managed policy and an instance profile each for the controller, the control plane and the nodes.
// The controller also gets the policies for pools and networks and, if the options are scoped, those for the clusters and for what the user provides.
func Stack(o Options, trust Trust) (Template, error) {
	controllerTrust, err := trust.policy(o)
	if err != nil {
		return Template{}, err
	}
	t := Template{
		AWSTemplateFormatVersion: "2010-09-09", Description: "IAM roles for Ballast and its clusters' instances",
		Resources: map[string]resource{}, Outputs: map[string]output{},
	}
	var controllerSharers []ref
	if trust.ControlPlane {
		controllerSharers = []ref{{"ControlPlaneRole"}}
	}
	for _, part := range []struct {
		id, name string
		policy   func(Options) (Document, error)
		trust    Document
		sharers  []ref
	}{
		{"Controller", controllerName, Controller, controllerTrust, controllerSharers},
		{"ControlPlane", controlPlaneName, ControlPlane, instanceTrust(o), nil},
		{"Nodes", nodesName, Nodes, instanceTrust(o), nil},
	} {
		policy, err := part.policy(o)
		if err != nil {
			return Template{}, err
		}
		name, role := o.name(part.name), part.id+"Role"
		t.Resources[role] = resource{"AWS::IAM::Role", properties{RoleName: name, AssumeRolePolicyDocument: &part.trust}}
		t.Resources[part.id+"Policy"] = resource{"AWS::IAM::ManagedPolicy", properties{
			ManagedPolicyName: name, PolicyDocument: &policy, Roles: append([]ref{{role}}, part.sharers...),
		}}
		t.Resources[part.id+"Profile"] = resource{"AWS::IAM::InstanceProfile", properties{InstanceProfileName: name, Roles: []ref{{role}}}}
		t.Outputs[role+"ARN"] = output{attribute{[2]string{role, "Arn"}}}
	}
	further, err := furtherPolicies(o)
	for _, policy := range further {
		t.Resources[policy.id+"Policy"] = resource{"AWS::IAM::ManagedPolicy", properties{
			ManagedPolicyName: o.name(policy.name), PolicyDocument: &policy.Document, Roles: t.Resources["ControllerPolicy"].Properties.Roles,
		}}
	}
	return t, err
}

func trusting(kind string, principals values, actions ...string) Statement {
	return Statement{Effect: allow, Principal: map[string]values{kind: principals}, Action: actions}
}

func instanceTrust(o Options) Document {
	return Document{Version: languageVersion, Statement: list[Statement]{trusting("Service", values{o.ec2Principal()}, "sts:AssumeRole")}}
}

func (t Trust) policy(o Options) (Document, error) {
	d := instanceTrust(o)
	var problems []error
	for _, principal := range t.Principals {
		problems = append(problems, o.checkARN("--trust-principal", principal, principalARN, "use the ARN of a role, a user or an account's root, without *"))
	}
	if len(t.Principals) > 0 {
		// A Pod Identity session passes its tags on, which takes TagSession.
		d.Statement = append(d.Statement, trusting("AWS", sorted(t.Principals), "sts:AssumeRole", "sts:TagSession"))
	}
	namespace := cmp.Or(strings.ToLower(strings.TrimSpace(t.Namespace)), identity.DefaultNamespace)
	if len(validation.IsDNS1123Label(namespace)) > 0 {
		problems = append(problems, fmt.Errorf("--controller-namespace: %q is not a namespace: use up to 63 letters, digits and hyphens", t.Namespace))
	}
	subject := "system:serviceaccount:" + namespace + ":" + controllerServiceAccount
	for _, provider := range sorted(t.OIDCProviders) {
		problems = append(problems, o.checkARN("--trust-oidc-provider", provider, providerARN, "use the ARN of an IAM OIDC provider"))
		_, issuer, _ := strings.Cut(provider, "/")
		s := trusting("Federated", values{provider}, "sts:AssumeRoleWithWebIdentity")
		s.Condition = condition{"StringEquals": {issuer + ":sub": {subject}, issuer + ":aud": {"sts.amazonaws.com"}}}
		d.Statement = append(d.Statement, s)
	}
	if t.PodIdentity {
		d.Statement = append(d.Statement, trusting("Service", values{"pods.eks.amazonaws.com"}, "sts:AssumeRole", "sts:TagSession"))
	}
	if size := d.size(); size > maxTrustSize {
		problems = append(problems, fmt.Errorf("the trust policy has %d characters and IAM allows %d: name fewer in --trust-principal and --trust-oidc-provider", size, maxTrustSize))
	}
	return d, errors.Join(problems...)
}
