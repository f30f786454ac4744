package takeover

import (
	"context"
	"errors"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	infrav1 "example.com/ballast/v3/api/v1beta2"
)

var _ = Describe("The way back", func() {
	finalizers := func() []string { return []string{"example.com/other", infrav1.IdentityFinalizer} }

	It("takes Ballast's finalizer off an identity, and warns of one that then goes", func(ctx context.Context) {
		role := unstructured.Unstructured{}
		role.SetKind(string(infrav1.RoleIdentityKind))
		role.SetName("team")
		role.SetFinalizers(finalizers())
		role.SetDeletionTimestamp(new(metav1.Now()))
		Expect(convert(&role, CAPA).GetFinalizers()).To(ConsistOf("example.com/other"))
		Expect(convert(&role, Ballast).GetFinalizers()).To(Equal(finalizers()))

		p := &Procedure{}
		Expect(Switch{Client: fake.NewFakeClient()}.releaseIdentities(ctx, p, []*kind{{objects: []unstructured.Unstructured{role}}})).To(Succeed())
		Expect(p.Warnings).To(ConsistOf(HavePrefix("AWSClusterRoleIdentity team is being deleted")))
	})

	It("takes it off a Secret, which it keeps out of the backup", func(ctx context.Context) {
		secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "capa-system", Name: "key", Finalizers: finalizers()}, Data: map[string][]byte{"k": []byte("v")}}
		kube, p := fake.NewFakeClient(secret, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "capa-system", Name: "other"}}), &Procedure{}
		Expect(Switch{Client: kube}.releaseIdentities(ctx, p, nil)).To(Succeed())
		Expect(p.Steps).To(HaveLen(1))
		Expect(p.Backup).To(BeEmpty())
		Expect(errors.Join(p.Steps[0].Do(ctx), kube.Get(ctx, client.ObjectKeyFromObject(secret), secret))).To(Succeed())
		Expect(secret.Finalizers).To(ConsistOf("example.com/other"))
		Expect(secret.Data).To(HaveKey("k"))
	})
})
