package validation

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	infrav1 "example.com/ballast/v3/api/v1beta2"
)

var _ = Describe("a role identity", func() {
	valid := func() *infrav1.AWSClusterRoleIdentity {
		role := &infrav1.AWSClusterRoleIdentity{Spec: infrav1.AWSClusterRoleIdentitySpec{
			RoleARN: "arn:aws-cn:iam::123456789012:role/path/name", SessionName: "team-a", InlinePolicy: "{}",
			SourceIdentityRef: &infrav1.IdentityReference{Kind: infrav1.ControllerIdentityKind, Name: "default"},
		}}
		role.Name = "role"
		return role
	}
	DescribeTable("is refused an edit that cannot work", func(edit func(*infrav1.AWSClusterRoleIdentitySpec), path string) {
		edited := valid()
		Expect(RoleIdentity.ValidateCreate(edited)).To(BeEmpty())
		edit(&edited.Spec)
		Expect(RoleIdentity.ValidateUpdate(valid(), edited, false)).Error().To(MatchError(ContainSubstring(path)))
	},
		Entry("a user's ARN", func(s *infrav1.AWSClusterRoleIdentitySpec) { s.RoleARN = "arn:aws:iam::123456789012:user/x" }, "spec.roleARN"),
		Entry("a space in the session", func(s *infrav1.AWSClusterRoleIdentitySpec) { s.SessionName = "a b" }, "spec.sessionName"),
		Entry("a policy in YAML", func(s *infrav1.AWSClusterRoleIdentitySpec) { s.InlinePolicy = "a: b" }, "spec.inlinePolicy"),
		Entry("a policy's name", func(s *infrav1.AWSClusterRoleIdentitySpec) { s.PolicyARNs = []string{"ReadOnly"} }, "spec.policyARNs[0]"),
		Entry("no source any more", func(s *infrav1.AWSClusterRoleIdentitySpec) { s.SourceIdentityRef = nil }, "spec.sourceIdentityRef"),
		Entry("itself as the source", func(s *infrav1.AWSClusterRoleIdentitySpec) {
			s.SourceIdentityRef = &infrav1.IdentityReference{Kind: infrav1.RoleIdentityKind, Name: "role"}
		}, "itself"),
	)
})

var _ = It("lets a static identity change its namespaces, and not its Secret", func() {
	stored := &infrav1.AWSClusterStaticIdentity{Spec: infrav1.AWSClusterStaticIdentitySpec{SecretRef: "a"}}
	edited := stored.DeepCopy()
	edited.Spec.AllowedNamespaces = &infrav1.AllowedNamespaces{}
	Expect(StaticIdentity.ValidateUpdate(stored, edited, false)).To(BeEmpty())
	edited.Spec.SecretRef = "b"
	Expect(StaticIdentity.ValidateUpdate(stored, edited, false)).Error().To(MatchError(ContainSubstring("spec.secretRef")))
})
