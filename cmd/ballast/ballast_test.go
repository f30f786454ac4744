package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func TestBallast(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "ballast")
}

type result struct {
	code           int
	stdout, stderr string
}

func ballast(stdin string, args ...string) result {
	var stdout, stderr strings.Builder
	code := run(args, strings.NewReader(stdin), &stdout, &stderr)
	return result{code, stdout.String(), stderr.String()}
}

func output(args ...string) string {
	GinkgoHelper()
	r := ballast("", args...)
	Expect(r.stderr).To(BeEmpty())
	Expect(r.code).To(BeZero())
	return r.stdout
}

var _ = Describe("ballast", func() {
	It("prints the version", func() {
		Expect(output("version")).To(MatchRegexp(`^ballast version v3\.\d+\.\d+\S*\n$`))
		Expect(output("--version")).To(Equal(output("version")))
	})

	It("completes commands and roles", func() {
		Expect(output("completion", "bash")).To(ContainSubstring("__start_ballast"))
		Expect(ballast("", "__complete", "iam", "policy", "no").stdout).To(HavePrefix("nodes\n"))
	})

	It("takes what people type like the clean form", func() {
		Expect(output("iam", "policy", "Controller", "--partition=AWS-CN", "--account=1234-5678-9012", "--assume-role=b,a,b")).To(
			Equal(output("iam", "policy", "controller", "--partition=aws-cn", "--account=123456789012", "--assume-role=a", "--assume-role=b")))
	})

	It("prints a stack under the user's names, with the same policies", func() {
		var stack struct {
			Resources map[string]struct{ Properties map[string]json.RawMessage }
		}
		Expect(json.Unmarshal([]byte(output("iam", "stack", "--prefix=acme-")), &stack)).To(Succeed())
		Expect(stack.Resources).To(HaveLen(11))
		for id, role := range map[string]string{"ControllerPolicy": "controller", "ControlPlanePolicy": "control-plane", "NodesPolicy": "nodes"} {
			Expect(stack.Resources[id].Properties["PolicyDocument"]).To(MatchJSON(output("iam", "policy", role, "--prefix=acme-")))
		}
		Expect(stack.Resources["NodesProfile"].Properties["InstanceProfileName"]).To(MatchJSON(`"acme-nodes.cluster-api-provider-aws.sigs.k8s.io"`))
	})

	It("prints an addition after which nothing is missing", func() {
		const present = `{"PolicyVersion": {"VersionId": "v1", "Document": {"Statement": {"Effect": "Allow", "Action": "ec2:*", "Resource": "*"}}}}`
		first := ballast(present, "iam", "missing", "-")
		Expect(first.code).To(BeZero())
		Expect(first.stdout).To(And(ContainSubstring("ModifyListener"), Not(ContainSubstring(`"ec2:`))))
		addition := filepath.Join(GinkgoT().TempDir(), "addition.json")
		Expect(os.WriteFile(addition, []byte(first.stdout), 0o600)).To(Succeed())
		Expect(ballast(present, "iam", "missing", "-", addition)).To(Equal(result{stderr: "Nothing needs to be added.\n"}))
	})

	DescribeTable("fails with a reason on standard error alone",
		func(stdin, args, reason string) {
			r := ballast(stdin, strings.Fields(args)...)
			Expect(r.code).To(Equal(1))
			Expect(r.stdout).To(BeEmpty())
			Expect(r.stderr).To(ContainSubstring(reason))
		},
		Entry("unknown command", "", "aim", "unknown command"),
		Entry("unknown subcommand", "", "iam stak", "unknown command"),
		Entry("unknown flag", "", "iam stack --region x", "ballast iam stack --help"),
		Entry("no role", "", "iam policy", "cluster, control-plane, controller, networks, nodes"),
		Entry("unknown role", "", "iam policy bastion", "cluster, control-plane, controller, networks, nodes"),
		Entry("wildcard prefix", "", "iam stack --prefix *", "--prefix"),
		Entry("variable in a suffix", "", "iam stack --suffix ${AWS::Region}", "--suffix"),
		Entry("long prefix", "", "iam stack --prefix fifteen-letters", "shorten --prefix or --suffix"),
		Entry("region for a partition", "", "iam stack --partition eu-west-1", "--partition"),
		Entry("short account", "", "iam stack --account 123", "12 digits"),
		Entry("wildcard bucket", "", "iam stack --bucket-prefix a*", "--bucket-prefix"),
		Entry("name for a zone", "", "iam stack --hosted-zone example.com", "--hosted-zone"),
		Entry("user for a role", "", "iam stack --pass-role arn:aws:iam::123456789012:user/a", "--pass-role"),
		Entry("role in another partition", "", "iam stack --assume-role arn:aws-cn:iam::123456789012:role/a", "set --partition"),
		Entry("trust in everyone", "", "iam stack --trust-principal *", "--trust-principal"),
		Entry("URL for a provider", "", "iam stack --trust-oidc-provider https://example.com", "--trust-oidc-provider"),
		Entry("no file", "", "iam missing", "get-policy-version"),
		Entry("absent file", "", "iam missing absent.json", "absent.json"),
		Entry("not JSON", "Statement:", "iam missing -", "standard input: not a JSON policy"),
		Entry("no statement", "{}", "iam missing -", "no Statement"),
		Entry("huge input", strings.Repeat(" ", maxPolicyFile+1), "iam missing -", "over 1 MiB"),
		Entry("misspelt element", `{"Statement": {"Effect": "Allow", "Action": "*", "Resource": "*", "Conditions": {}}}`, "iam missing -", "Conditions"),
		Entry("unresolved template", `{"Statement": {"Effect": "Allow", "Action": "*", "Resource": {"Ref": "A"}}}`, "iam missing -", "where a string belongs"),
		Entry("a Deny", `{"Statement": [{"Effect": "Allow", "Action": "*", "Resource": "*"}, {"Effect": "Deny", "Action": "ec2:DeleteVpc", "Resource": "*"}]}`,
			"iam missing -", "statement 2, denies: ec2:DeleteVpc"),
	)
})
