package main

import (
	"encoding/json"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("ballast iam --scoped", func() {
	It("takes what people type like the clean form", func() {
		Expect(output("iam", "stack", "--scoped", "--cluster=Prod, dev,prod", "--subnet=SUBNET-0ABCDEF1", "--add-on-tag= a=b")).To(
			Equal(output("iam", "stack", "--scoped", "--cluster=dev", "--cluster=prod", "--subnet=subnet-0abcdef1", "--add-on-tag=a=b")))
	})

	DescribeTable("trusts the controller's ServiceAccount", func(flags, namespace string) {
		Expect(output(strings.Fields("iam stack --trust-oidc-provider arn:aws:iam::123456789012:oidc-provider/example.com " + flags)...)).To(
			ContainSubstring(`"system:serviceaccount:` + namespace + `:capa-controller-manager"`))
	},
		Entry("in CAPA's namespace", "", "capa-system"),
		Entry("in another", "--controller-namespace Platform", "platform"),
	)

	It("prints each of the stack's policies by its name", func() {
		flags := []string{"--scoped", "--cluster=prod", "--vpc=vpc-11111111", "--suffix="}
		var stack struct {
			Resources map[string]struct {
				Properties struct {
					ManagedPolicyName string
					PolicyDocument    json.RawMessage
				}
			}
		}
		Expect(json.Unmarshal([]byte(output(append([]string{"iam", "stack"}, flags...)...)), &stack)).To(Succeed())
		var printed []string
		for _, resource := range stack.Resources {
			if name := strings.NewReplacer("controllers", "controller", "-prod", "").Replace(resource.Properties.ManagedPolicyName); name != "" {
				Expect(ballast("", append([]string{"iam", "policy", name}, flags...)...).stdout).To(MatchJSON(resource.Properties.PolicyDocument))
				printed = append(printed, name)
			}
		}
		Expect(append(printed, "read-only")).To(ConsistOf(roleNames()))
	})

	It("says what else it takes", func() {
		Expect(ballast("", "iam", "policy", "controller", "--scoped").stderr).To(ContainSubstring("also needs the policy `cluster`"))
		Expect(ballast("", "iam", "stack", "--scoped", "--cluster=a,b,c,d").stderr).To(ContainSubstring("--s3-bucket"))
	})

	DescribeTable("refuses", func(args, message string) {
		r := ballast("", strings.Fields("iam "+args)...)
		Expect(r.stderr).To(ContainSubstring(message))
		Expect(r.stdout).To(BeEmpty())
		Expect(r.code).To(Equal(1))
	},
		Entry("a name without --scoped", "stack --vpc vpc-11111111", "without --scoped"),
		Entry("a cluster's policy without --scoped", "policy cluster", "only with --scoped"),
		Entry("one policy for two clusters", "policy cluster --scoped --cluster a,b", "name one in --cluster"),
		Entry("a policy for nothing", "policy provided --scoped", "such as --vpc"),
		Entry("a namespace", "stack --scoped --cluster default/prod", "without its namespace"),
		Entry("a wildcard for the controller's namespace", "stack --controller-namespace *", "--controller-namespace"),
		Entry("a wildcard for a cluster", "stack --scoped --cluster *", "--cluster"),
		Entry("an empty name", "stack --scoped --cluster a,", "--cluster"),
		Entry("a wildcard for an id", "stack --scoped --security-group sg-*", "--security-group"),
		Entry("another kind's id", "stack --scoped --subnet vpc-11111111", "starts with subnet-"),
		Entry("a pool's name", "stack --scoped --address-pool production", "starts with ipam-pool-"),
		Entry("a network load balancer", "stack --scoped --load-balancer arn:aws:elasticloadbalancing:us-east-1:123456789012:loadbalancer/net/a/1", "--target-group"),
		Entry("a target group in another partition", "stack --scoped --target-group arn:aws-cn:elasticloadbalancing:cn-north-1:123456789012:targetgroup/a/1", "set --partition"),
		Entry("a variable in a tag", "stack --scoped --add-on-tag a=${aws:username}", "--add-on-tag"),
	)
})
