package move

import (
	"context"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/version"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/internal/annotation"
	"example.com/ballast/v3/pkg/identity"
	"example.com/ballast/v3/pkg/takeover"
)

var inventoryKind = schema.GroupVersionKind{Group: installedLabel, Version: "v1alpha3", Kind: "Provider"}

// provider is the AWS provider of one management cluster.
type provider struct {
	name takeover.Provider
	// crd tells one management cluster from another.
	crd types.UID
	// entry is its entry in clusterctl's inventory. It is nil if something else installed it.
	entry *unstructured.Unstructured
	// namespace has the Secrets of static identities.
	namespace string
	// poolMachines is false if its Deployment is known, and does not turn on the gate MachinePoolMachines.
	poolMachines bool
}

// readProvider tells the providers apart by their contract. The side and the flag are for the error.
func readProvider(ctx context.Context, c client.Reader, side, flag string) (provider, error) {
	crd := &apiextensionsv1.CustomResourceDefinition{}
	switch err := c.Get(ctx, client.ObjectKey{Name: "awsclusters." + infrav1.GroupVersion.Group}, crd); {
	case apierrors.IsNotFound(err):
		return provider{}, fmt.Errorf("the %s has no AWSCluster CRD, so no AWS provider: check %s", side, flag)
	case err != nil:
		return provider{}, fmt.Errorf("reading the %s's CRDs: %w", side, err)
	case annotation.SwitchingTo.Has(crd):
		return provider{}, fmt.Errorf("the %s is in the middle of `ballast takeover`: finish that first", side)
	}
	p := provider{name: takeover.CAPA, crd: crd.UID, namespace: identity.DefaultNamespace, poolMachines: true}
	if metav1.HasLabel(crd.ObjectMeta, clusterv1.GroupVersion.String()) {
		p.name = takeover.Ballast
	}

	deployments := &appsv1.DeploymentList{}
	if err := c.List(ctx, deployments, client.MatchingLabels{clusterv1.ProviderNameLabel: "infrastructure-aws"}); err != nil {
		return provider{}, fmt.Errorf("listing the %s's Deployments: %w", side, err)
	}
	for _, d := range deployments.Items {
		p.namespace = d.Namespace
		p.poolMachines = slices.ContainsFunc(d.Spec.Template.Spec.Containers, func(c corev1.Container) bool {
			return strings.Contains(strings.Join(c.Args, " "), "MachinePoolMachines=true")
		})
	}
	entries, err := list(ctx, c, inventoryKind)
	if err != nil && !meta.IsNoMatchError(err) {
		return provider{}, fmt.Errorf("reading the %s's inventory: %w", side, err)
	}
	for _, entry := range entries {
		if entry.Object["providerName"] == "aws" && entry.Object["type"] == "InfrastructureProvider" {
			p.entry, p.namespace = entry, entry.GetNamespace()
		}
	}
	return p, nil
}

func (p provider) version() string {
	if p.entry == nil {
		return ""
	}
	text, _ := p.entry.Object["version"].(string)
	return text
}

func (m *preparation) checkInventory() {
	if m.from.entry != nil && m.to.entry == nil {
		m.obstacle("clusterctl would refuse the target, whose inventory lacks the AWS provider, as after an installation by Helm: "+
			"create the source's Provider %s there, with the target's namespace and version, and delete it after the move", m.from.entry.GetName())
	}
}

// raiseVersion gets past clusterctl's refusal of a target whose provider is older. The target's entry is the one to change:
// if that is left, `clusterctl upgrade` finds no such release, whereas a lowered one would have it install CAPA over Ballast.
func (m *preparation) raiseVersion() {
	wanted, wantedErr := version.ParseSemantic(m.from.version())
	present, presentErr := version.ParseSemantic(m.to.version())
	if wantedErr != nil || presentErr != nil || present.AtLeast(wanted) {
		return
	}
	raised := m.to.entry.DeepCopy()
	raised.Object["version"] = m.from.version()
	if !annotation.InstalledVersion.Has(raised) {
		annotation.InstalledVersion.Set(raised, m.to.version())
	}
	m.add(patch(m.Target, m.to.entry, raised), "target's %s: say %s in place of %s, until `ballast move finish`", describe(raised), m.from.version(), m.to.version())
}

func (p *Procedure) restoreVersion(target client.Writer, to provider) {
	if to.entry == nil || !annotation.InstalledVersion.Has(to.entry) {
		return
	}
	restored, installed := to.entry.DeepCopy(), annotation.InstalledVersion.Get(to.entry)
	restored.Object["version"] = installed
	annotation.InstalledVersion.Set(restored, "")
	p.add(patch(target, to.entry, restored), "target's %s: say %s again", describe(restored), installed)
}
