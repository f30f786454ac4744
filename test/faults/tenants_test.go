package faults_test

import (
	"cmp"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/internal/annotation"
	"example.com/ballast/v3/test/fakeaws"
	"example.com/ballast/v3/test/world"
)

const otherAccount = "222222222222"

var accounts = []string{fakeaws.DefaultAccount, otherAccount}

// tenant is a namespace with its identities.
type tenant struct {
	namespace string
	// account is where its clusters belong, and wrongAccount the other one.
	account, wrongAccount string
	// identity is the one that its clusters name.
	identity infrav1.IdentityReference
	// slipped says that its credentials have been changed or deleted at some time.
	slipped bool
}

func (t *tenant) key(account string) *corev1.Secret {
	return &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: world.ControllerNamespace, Name: t.namespace},
		Data:       map[string][]byte{"AccessKeyID": []byte(account), "SecretAccessKey": []byte("dummy")},
	}
}

func (t *tenant) static() *infrav1.AWSClusterStaticIdentity {
	return &infrav1.AWSClusterStaticIdentity{
		ObjectMeta: metav1.ObjectMeta{Name: t.namespace},
		Spec:       infrav1.AWSClusterStaticIdentitySpec{SecretRef: t.namespace, AllowedNamespaces: &infrav1.AllowedNamespaces{List: []string{t.namespace}}},
	}
}

// role is assumed with the tenant's static key.
func (t *tenant) role(account string) *infrav1.AWSClusterRoleIdentity {
	return &infrav1.AWSClusterRoleIdentity{
		ObjectMeta: metav1.ObjectMeta{Name: t.namespace + "-" + account},
		Spec: infrav1.AWSClusterRoleIdentitySpec{
			RoleARN: "arn:aws:iam::" + account + ":role/" + t.namespace, AllowedNamespaces: t.static().Spec.AllowedNamespaces,
			SourceIdentityRef: &infrav1.IdentityReference{Kind: infrav1.StaticIdentityKind, Name: t.namespace},
		},
	}
}

func (t *tenant) roleRef(account string) infrav1.IdentityReference {
	return infrav1.IdentityReference{Kind: infrav1.RoleIdentityKind, Name: t.role(account).Name}
}

func (t *tenant) credentials() []client.Object {
	return []client.Object{t.key(t.account), t.static(), t.role(t.account), t.role(t.wrongAccount)}
}

var controllerIdentity = infrav1.IdentityReference{Kind: infrav1.ControllerIdentityKind, Name: infrav1.ControllerIdentityName}

func (s *slips) addTenant(namespace string, account int) {
	t := &tenant{namespace: namespace, account: accounts[account], wrongAccount: accounts[1-account]}
	t.identity = pick(s.history, "identity", t.roleRef(t.account), *t.role(t.account).Spec.SourceIdentityRef)
	s.tenants[namespace] = t
	s.restoreCredentials(t)
}

func (s *slips) restoreCredentials(t *tenant) {
	for _, object := range t.credentials() {
		if !s.Refresh(object) {
			s.submitNew(object)
		}
	}
	s.pointKey(t, t.account)
	s.pointRole(t, t.account)
	for _, c := range s.clusters {
		if c.key.Namespace != t.namespace {
			continue
		}
		s.editSpec(c, func(spec *infrav1.AWSClusterSpec) {
			spec.IdentityRef = t.identityFor(cmp.Or(s.homes[c.key], c.aws.Status.Account, annotation.Account.Get(c.aws)))
		})
	}
	// A copy that has lost its status may not know that it is one, and then needs credentials to be deleted.
	for _, object := range s.infrastructure() {
		copied, isCluster := object.(*infrav1.AWSCluster)
		if isCluster && copied.Namespace == t.namespace && s.originals[client.ObjectKeyFromObject(copied)] != nil && s.lostStatus[nameOf(copied)] {
			s.submit(copied, func() { copied.Spec.IdentityRef = t.identityFor(annotation.Account.Get(copied)) })
		}
	}
}

// identityFor leads to a cluster's account. One that was made while the credentials led elsewhere lives there.
func (t *tenant) identityFor(account string) *infrav1.IdentityReference {
	if account == t.wrongAccount {
		return new(t.roleRef(t.wrongAccount))
	}
	return new(t.identity)
}

func (s *slips) pointKey(t *tenant, account string) {
	secret := t.key(account)
	s.submit(secret, func() { secret.Data = t.key(account).Data })
}

func (s *slips) pointRole(t *tenant, account string) {
	role := t.role(t.account)
	s.submit(role, func() { role.Spec.RoleARN = t.role(account).Spec.RoleARN })
}

// completeSpec gives a new cluster its tenant's identity, and some of what deletion finds only by its name.
func (s *slips) completeSpec(key client.ObjectKey, spec *infrav1.AWSClusterSpec) {
	t := s.tenants[key.Namespace]
	spec.Region, spec.IdentityRef = world.Region, new(t.identity)
	if t.account == otherAccount && spec.Network.VPC.ID != "" {
		spec.Network = inZones(1)
	}
	if pick(s.history, "with a bucket", false, true) {
		spec.S3Bucket = bucketOf(key)
	}
	if pick(s.history, "with a secondary load balancer", false, false, true) {
		spec.SecondaryControlPlaneLoadBalancer = secondaryNamed(key.Namespace + "-" + key.Name + "-inside")
	}
}

func bucketOf(key client.ObjectKey) *infrav1.S3Bucket {
	return &infrav1.S3Bucket{Name: "bucket-" + key.Namespace + "-" + key.Name, PresignedURLDuration: &metav1.Duration{Duration: time.Hour}}
}

func secondaryNamed(name string) *infrav1.LoadBalancerSpec {
	return &infrav1.LoadBalancerSpec{Name: name, LoadBalancerType: infrav1.LoadBalancerTypeNLB, Scheme: infrav1.SchemeInternal}
}

func onTenant(do func(s *slips, t *tenant, c *cluster)) event {
	return func(h *history, c *cluster) {
		t := h.slips.tenants[c.key.Namespace]
		t.slipped = true
		do(h.slips, t, c)
	}
}

var credentialSlips = map[string]event{
	"identityRef is swapped": onTenant(func(s *slips, t *tenant, c *cluster) {
		s.editSpec(c, func(spec *infrav1.AWSClusterSpec) {
			spec.IdentityRef = pick(s.history, "to", new(t.roleRef(t.wrongAccount)), new(controllerIdentity), nil,
				&infrav1.IdentityReference{Kind: infrav1.StaticIdentityKind, Name: pick(s.history, "of", "red", "blue", "nobody")})
		})
	}),
	"the role leads elsewhere": onTenant(func(s *slips, t *tenant, _ *cluster) { s.pointRole(t, t.wrongAccount) }),
	"the key leads elsewhere":  onTenant(func(s *slips, t *tenant, _ *cluster) { s.pointKey(t, t.wrongAccount) }),
	"an identity or its Secret is deleted": onTenant(func(s *slips, t *tenant, _ *cluster) {
		s.remove(pickOne(s.history, "which", t.credentials()), pick(s.history, "by force", false, true))
	}),
	"are restored": func(h *history, c *cluster) { h.slips.restoreCredentials(h.slips.tenants[c.key.Namespace]) },
}
