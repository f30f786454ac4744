// Package move does what `clusterctl move` of one namespace leaves undone between a management cluster that runs CAPA and
// one that runs Ballast, in either direction. It never calls AWS, and moves nothing itself.
package move

import (
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/annotations"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/ballast/v3/pkg/plan"
	"example.com/ballast/v3/pkg/takeover"
)

// Move is the move of one namespace.
type Move struct {
	// Source and Target have no cache.
	Source, Target client.Client
	Namespace      string
	// ObserveOnly has Ballast write nothing to AWS for the clusters until each is released.
	ObserveOnly bool
	// AllowPruning accepts the loss of fields that the target's schema lacks.
	AllowPruning bool
}

// Procedure is what is left to do before or after clusterctl runs.
type Procedure struct {
	To takeover.Provider
	// Obstacles name what forbids the move, each with its remedy. No step may be taken while there is one.
	Obstacles []string
	Warnings  []string
	Steps     []takeover.Step
}

type preparation struct {
	Move
	Procedure
	objects
	from, to provider
	// newNamespaces are those that the target lacks.
	newNamespaces map[string]bool
}

// Prepare returns what has to come before clusterctl. It writes nothing.
func (m Move) Prepare(ctx context.Context) (*Procedure, error) {
	p := &preparation{Move: m, newNamespaces: map[string]bool{}}
	for _, stage := range []func(context.Context) error{
		p.readProviders, p.readObjects, p.createNamespaces, p.checkClusters, p.checkIdentities, p.convertObjects,
	} {
		if err := stage(ctx); err != nil {
			return nil, err
		}
	}
	p.checkPools()
	p.checkInventory()
	p.warnOfStaying()
	p.raiseVersion()
	return &p.Procedure, nil
}

func (m *preparation) readProviders(ctx context.Context) (err error) {
	if m.from, err = readProvider(ctx, m.Source, "source", "--kubeconfig and --context"); err != nil {
		return err
	}
	if m.to, err = readProvider(ctx, m.Target, "target", "--to-kubeconfig"); err != nil {
		return err
	}
	switch m.To = m.to.name; {
	case m.from.crd == m.to.crd:
		return errors.New("the source and the target are one management cluster: check --kubeconfig and --to-kubeconfig")
	case m.from.name == takeover.CAPA && m.To == takeover.CAPA:
		return errors.New("both management clusters run CAPA: install Ballast in the target first")
	case m.ObserveOnly && m.To == takeover.CAPA:
		return errors.New("the target runs CAPA, which cannot only observe a cluster: leave out --observe-only")
	}
	return nil
}

func (m *preparation) readObjects(ctx context.Context) (err error) {
	if m.objects, err = readObjects(ctx, m.Source, m.Namespace); err == nil && len(m.clusters) == 0 {
		err = fmt.Errorf("the source has no Cluster in namespace %s: check --namespace", m.Namespace)
	}
	return err
}

// createNamespaces copies the labels, by which identities may allow a namespace. clusterctl would create it without them.
func (m *preparation) createNamespaces(ctx context.Context) error {
	seen := map[string]bool{"": true}
	for _, object := range m.moving {
		key := client.ObjectKey{Name: object.GetNamespace()}
		if seen[key.Name] {
			continue
		}
		seen[key.Name] = true
		original := &corev1.Namespace{}
		switch err := m.Target.Get(ctx, key, &corev1.Namespace{}); {
		case err == nil:
			continue
		case !apierrors.IsNotFound(err):
			return fmt.Errorf("reading the target's namespace %s: %w", key.Name, err)
		}
		if err := m.Source.Get(ctx, key, original); err != nil {
			return fmt.Errorf("reading the source's namespace %s: %w", key.Name, err)
		}
		m.newNamespaces[key.Name] = true
		m.add(func(ctx context.Context) error {
			return client.IgnoreAlreadyExists(m.Target.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: key.Name, Labels: original.Labels}}))
		}, "target's Namespace %s: create, with the source's labels", key.Name)
	}
	return nil
}

// checkClusters looks for what clusterctl would overwrite or bring back to life, and for namesakes that CAPA would confuse.
func (m *preparation) checkClusters(ctx context.Context) error {
	theirs := &clusterv1.ClusterList{}
	if err := m.Target.List(ctx, theirs); err != nil {
		return fmt.Errorf("listing the target's Clusters: %w", err)
	}
	for _, c := range m.clusters {
		key := client.ObjectKeyFromObject(&c)
		if ptr.Deref(c.Spec.Paused, false) || annotations.HasPaused(&c) {
			m.obstacle("Cluster %s is paused, which clusterctl refuses: if a move was interrupted, see docs/move.md before you unpause it", key)
		}
		for _, other := range theirs.Items {
			// A paused one is what an interrupted move left.
			if client.ObjectKeyFromObject(&other) == key && !ptr.Deref(other.Spec.Paused, false) {
				m.obstacle("the target has a Cluster %s that is not paused, which clusterctl would overwrite: check --to-kubeconfig", key)
			}
		}
	}
	for _, object := range m.moving {
		if object.GetDeletionTimestamp() != nil && object.GetNamespace() != "" {
			m.obstacle("%s is being deleted, and its copy would not be: wait until it is gone", describe(object))
		}
	}
	if m.To != takeover.CAPA {
		return nil
	}
	ours := &clusterv1.ClusterList{}
	if err := m.Source.List(ctx, ours); err != nil {
		return fmt.Errorf("listing the source's Clusters: %w", err)
	}
	for _, other := range slices.Concat(ours.Items, theirs.Items) {
		if other.Namespace != m.Namespace && slices.ContainsFunc(m.clusters, func(c clusterv1.Cluster) bool { return c.Name == other.Name }) {
			m.warn("namespace %s has a Cluster %s too, and CAPA takes the resources of one for the other's: go on only if they differ in account or region", other.Namespace, other.Name)
		}
	}
	return nil
}

func (m *preparation) checkPools() {
	inPool := func(object *unstructured.Unstructured) bool { return hasLabel(object, clusterv1.MachinePoolNameLabel) }
	if !m.to.poolMachines && slices.ContainsFunc(m.ofKind("AWSMachine"), inPool) {
		m.obstacle("machine pools have Machines, but the target's provider would make none for new instances: turn on its gate MachinePoolMachines")
	}
}

func (m *preparation) warnOfStaying() {
	var names []string
	for _, object := range m.staying {
		names = append(names, describe(object))
	}
	if len(names) > 0 {
		m.warn("no Cluster or ClusterClass owns %s, so clusterctl leaves that behind", plan.List(names))
	}
}

func (p *Procedure) add(do func(context.Context) error, format string, args ...any) {
	p.Steps = append(p.Steps, takeover.Step{What: fmt.Sprintf(format, args...), Do: do})
}

func (p *Procedure) obstacle(format string, args ...any) {
	p.Obstacles = append(p.Obstacles, fmt.Sprintf(format, args...))
}

func (p *Procedure) warn(format string, args ...any) {
	p.Warnings = append(p.Warnings, fmt.Sprintf(format, args...))
}

// patch sends only the difference, since the controllers go on writing.
func patch(c client.Writer, before, after *unstructured.Unstructured) func(context.Context) error {
	return func(ctx context.Context) error { return c.Patch(ctx, after.DeepCopy(), client.MergeFrom(before)) }
}
