package controllers_test

import (
	"context"
	"fmt"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/internal/annotation"
	"example.com/ballast/v3/pkg/dns"
	"example.com/ballast/v3/test/fakeaws"
	"example.com/ballast/v3/test/world"
)

var _ = Describe("An identity's finalizer", func() {
	var (
		w      *world.World
		secret *corev1.Secret
		key    *infrav1.AWSClusterStaticIdentity
		role   *infrav1.AWSClusterRoleIdentity
	)
	asRole := func(name string) *infrav1.IdentityReference {
		return &infrav1.IdentityReference{Kind: infrav1.RoleIdentityKind, Name: name}
	}
	asStatic := func(name string) *infrav1.IdentityReference {
		return &infrav1.IdentityReference{Kind: infrav1.StaticIdentityKind, Name: name}
	}
	addStatic := func(name string) *infrav1.AWSClusterStaticIdentity {
		static := &infrav1.AWSClusterStaticIdentity{ObjectMeta: metav1.ObjectMeta{Name: name}}
		static.Spec = infrav1.AWSClusterStaticIdentitySpec{SecretRef: secret.Name, AllowedNamespaces: &infrav1.AllowedNamespaces{}}
		w.Create(static)
		return static
	}
	addRole := func(name string, source *infrav1.IdentityReference) *infrav1.AWSClusterRoleIdentity {
		added := &infrav1.AWSClusterRoleIdentity{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: infrav1.AWSClusterRoleIdentitySpec{
			RoleARN: "arn:aws:iam::" + fakeaws.DefaultAccount + ":role/" + name, SourceIdentityRef: source,
			AllowedNamespaces: &infrav1.AllowedNamespaces{List: []string{"a", "b"}},
		}}
		w.Create(added)
		return added
	}
	// react runs the identities' loops only as far as their watches wake them.
	react := func(write func()) {
		GinkgoHelper()
		for wakes := w.WokenBy(write); len(wakes) > 0; wakes = wakes[1:] {
			if wake := wakes[0]; slices.Contains(w.Identities, wake.Loop) {
				wakes = append(wakes, w.WokenBy(func() {
					wake.Loop.Wake(wake.Key)
					Expect(wake.Loop.Reconcile(context.Background(), ctrl.Request{NamespacedName: wake.Key})).Error().To(Succeed())
				})...)
			}
		}
	}
	// use adds an externally managed AWSCluster, which has no finalizer and so goes at once.
	use := func(namespace, name string, ref *infrav1.IdentityReference) *infrav1.AWSCluster {
		user := &infrav1.AWSCluster{Spec: infrav1.AWSClusterSpec{IdentityRef: ref}}
		user.Namespace, user.Name, user.Annotations = namespace, name, map[string]string{clusterv1.ManagedByAnnotation: ""}
		react(func() { w.Create(user) })
		return user
	}
	remove := func(objects ...client.Object) {
		for _, object := range objects {
			react(func() { w.Delete(object) })
		}
	}
	protected := func(objects ...client.Object) (names []string) {
		for _, object := range objects {
			if w.Refresh(object) && slices.Contains(object.GetFinalizers(), infrav1.IdentityFinalizer) {
				names = append(names, object.GetName())
			}
		}
		return names
	}
	BeforeEach(func() {
		w = world.New()
		secret = &corev1.Secret{Data: map[string][]byte{"AccessKeyID": []byte("id"), "SecretAccessKey": []byte("hush")}}
		secret.Namespace, secret.Name = world.ControllerNamespace, "secret"
		w.Create(secret)
		key, role = addStatic("key"), addRole("role", asStatic("key"))
	})

	It("lets a cluster be deleted after its role, the role's source and the Secret, which then go", func() {
		owner, _ := w.AddCluster("a", "demo", infrav1.AWSClusterSpec{IdentityRef: asRole("role")})
		w.AddControlPlane(owner, "cp")
		w.Settle()
		remove(secret, key, role)
		w.Restart()
		w.Settle()
		expectSilence(w)
		Expect(protected(secret, key, role)).To(HaveLen(3))
		Expect(w.Manager.Events).To(ContainElement("Warning InUse: AWSClusterStaticIdentity key stays until these AWSClusters are gone or use another identity: a/demo"))

		w.Delete(owner)
		w.Settle()
		Expect(w.AWS.Inventory()).To(BeZero())
		Expect([]bool{w.Refresh(owner), w.Refresh(secret), w.Refresh(key), w.Refresh(role)}).To(HaveEach(BeFalse()))
	})

	It("follows edits of the cluster and of the role, and calls no AWS", func() {
		own := &infrav1.AWSClusterControllerIdentity{ObjectMeta: metav1.ObjectMeta{Name: "default"}}
		own.Spec.AllowedNamespaces = &infrav1.AllowedNamespaces{}
		w.Create(own)
		user := use("a", "demo", nil)
		Expect(protected(own, secret, key, role)).To(ConsistOf("default"))
		react(func() { w.Edit(user, func() { user.Spec.IdentityRef = asRole("role") }) })
		Expect(protected(own, secret, key, role)).To(ConsistOf("secret", "key", "role"))
		react(func() {
			w.Edit(role, func() {
				role.Spec.SourceIdentityRef = &infrav1.IdentityReference{Kind: infrav1.ControllerIdentityKind, Name: "default"}
			})
		})
		Expect(protected(own, secret, key, role)).To(ConsistOf("default", "role"))
		remove(user)
		Expect(protected(own, secret, key, role)).To(BeEmpty())
		Expect(role.Annotations).To(BeEmpty())
		Expect(w.AWS.Calls()).To(BeEmpty())
	})

	It("covers the identities of the DNS name and of the recorded names", func() {
		earlier := addRole("earlier", nil)
		user := use("a", "demo", nil)
		react(func() {
			w.Edit(user, func() {
				user.Spec.ControlPlaneDNS = &infrav1.ControlPlaneDNS{IdentityRef: asStatic("key")}
				annotation.DNSNames.Set(user, []dns.Place{{ZoneID: "Z1", Name: ownName, Identity: *asRole("earlier")}})
			})
		})
		Expect(protected(key, role, earlier)).To(ConsistOf("key", "earlier"))
		react(func() { w.Edit(user, func() { annotation.DNSNames.Set(user, nil) }) })
		Expect(protected(key, role, earlier)).To(ConsistOf("key"))
	})

	It("is not set for a namespace that was never allowed, and stays for one that no longer is", func() {
		use("stranger", "demo", asRole("role"))
		Expect(protected(secret, key, role)).To(BeEmpty())
		user := use("a", "demo", asRole("role"))
		react(func() { w.Edit(role, func() { role.Spec.AllowedNamespaces = nil }) })
		remove(role)
		Expect(protected(secret, key, role)).To(HaveLen(3))
		remove(user)
		Expect(protected(secret, key, role)).To(BeEmpty())
	})

	It("stays on a Secret until the last of its identities is unused", func() {
		addStatic("second")
		first, second := use("a", "first", asStatic("key")), use("a", "second", asStatic("second"))
		remove(secret, key, first)
		Expect(protected(secret, key)).To(ConsistOf("secret"))
		remove(second)
		Expect(w.Refresh(secret)).To(BeFalse())
	})

	It("leaves the Secret of an identity that is removed by force", func() {
		use("a", "demo", asStatic("key"))
		remove(key)
		Expect(protected(secret)).To(HaveLen(1))
		react(func() { w.Edit(key, func() { key.Finalizers = nil }) })
		Expect(protected(secret)).To(BeEmpty())
	})

	It("returns to a replaced Secret at the periodic check", func() {
		use("a", "demo", asStatic("key"))
		w.Edit(secret, func() { secret.Finalizers = nil })
		w.Idle = true
		w.ReconcileAll()
		Expect(protected(secret)).To(HaveLen(1))
	})

	It("does not keep a circle of roles that nobody uses", func() {
		first, second := addRole("first", asRole("second")), addRole("second", asRole("first"))
		user := use("a", "demo", asRole("first"))
		remove(first, second)
		Expect(protected(first, second)).To(HaveLen(2))
		remove(user)
		Expect(protected(first, second)).To(BeEmpty())
	})

	DescribeTable("stays for a cluster that this manager's cache lacks, as another shard's", func(record []string) {
		w.Cache.Stall(&infrav1.AWSCluster{})
		w.Edit(role, func() {
			role.Finalizers = []string{infrav1.IdentityFinalizer}
			annotation.UsedByNamespaces.Set(role, record)
		})
		use("b", "demo", asRole("role"))
		remove(role)
		Expect(protected(role)).To(HaveLen(1))
		Expect(annotation.UsedByNamespaces.Get(role)).To(ConsistOf("b"))
	}, Entry("with its namespace on record", []string{"b"}), Entry("with the record lost", nil))

	It("takes one write for a namespace's clusters, whatever the watch filter, and names only a few", func() {
		w.Identities[1].WatchFilter = "blue"
		for i := range 8 {
			use("a", fmt.Sprint("c", i), asRole("role"))
		}
		Expect(w.Manager.Writes).To(ConsistOf("patch role", "patch key", "patch secret"))
		remove(role)
		Expect(w.Manager.Events).To(ContainElement(HaveSuffix(": a/c0, a/c1, a/c2, a/c3, a/c4 and 3 more")))
	})
})
