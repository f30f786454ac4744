package sandbox

import (
	"context"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/util/retry"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const ballastLabel = "infrastructure-aws"

// InstallWithClusterctl starts a cluster and has clusterctl install the providers. It runs none of them.
func (s *Sandbox) InstallWithClusterctl(ctx context.Context, name string) (*Cluster, error) {
	cluster, err := s.startCluster(ctx, name)
	if err != nil {
		return nil, err
	}
	return cluster, cluster.clusterctlInit(ctx)
}

// startWithClusterctl starts a cluster, has clusterctl install the providers, and runs their Deployments as processes.
func (s *Sandbox) startWithClusterctl(ctx context.Context, name string) (*Cluster, *Manager, error) {
	cluster, err := s.InstallWithClusterctl(ctx, name)
	if err != nil {
		return nil, nil, err
	}
	s.report("Ran clusterctl init against %s", cluster.Config.Host)
	for _, upstream := range upstreamProviders {
		program, err := s.built(upstream.program)
		if err != nil {
			return nil, nil, err
		}
		// Outside a Pod, these managers cannot be told their lease's namespace.
		if _, err := cluster.startInstalled(ctx, upstream.label, provider{program: program, flags: []string{"--leader-elect=false"}}); err != nil {
			return nil, nil, err
		}
	}
	program, err := s.ballastProgram()
	if err != nil {
		return nil, nil, err
	}
	// A busy machine must not cost the only replica its lease.
	flags := append(s.ballastFlags(), "--leader-elect-lease-duration=3m", "--leader-elect-renew-deadline=2m")
	manager, err := cluster.startInstalled(ctx, ballastLabel, provider{program: program, flags: flags, ownRBAC: true})
	if err != nil {
		return nil, nil, err
	}
	s.report("Started Ballast as %s", manager.User)
	return cluster, manager, cluster.startControllerManager()
}

// startInstalled runs a program with the arguments of the Deployment that clusterctl installed for a provider.
func (c *Cluster) startInstalled(ctx context.Context, label string, p provider) (*Manager, error) {
	p, err := c.asDeployed(ctx, label, p)
	if err != nil {
		return nil, err
	}
	return c.startManager(ctx, p, func(webhookPort int) error {
		return c.redirectInstalled(ctx, client.MatchingLabels{clusterv1.ProviderNameLabel: label}, webhookPort)
	})
}

// asDeployed gives a provider the arguments and the service account of the Deployment with its label.
func (c *Cluster) asDeployed(ctx context.Context, label string, p provider) (provider, error) {
	deployments := &appsv1.DeploymentList{}
	if err := c.Client.List(ctx, deployments, client.MatchingLabels{clusterv1.ProviderNameLabel: label}); err != nil {
		return p, err
	}
	if len(deployments.Items) != 1 {
		return p, fmt.Errorf("%d Deployments are installed for %s, not one", len(deployments.Items), label)
	}
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&deployments.Items[0])
	if err != nil {
		return p, err
	}
	deployment := &unstructured.Unstructured{Object: fields}
	deployment.SetKind("Deployment")
	p.components, p.args = []*unstructured.Unstructured{deployment}, deployments.Items[0].Spec.Template.Spec.Containers[0].Args
	return p, nil
}

var kindsWithWebhooks = []schema.GroupVersionKind{
	{Group: "apiextensions.k8s.io", Version: "v1", Kind: "CustomResourceDefinition"},
	{Group: "admissionregistration.k8s.io", Version: "v1", Kind: "MutatingWebhookConfiguration"},
	{Group: "admissionregistration.k8s.io", Version: "v1", Kind: "ValidatingWebhookConfiguration"},
}

// redirectInstalled sends a provider's webhooks to a loopback port, before any object can call for them.
func (c *Cluster) redirectInstalled(ctx context.Context, ofProvider client.MatchingLabels, port int) error {
	for _, kind := range kindsWithWebhooks {
		list := &unstructured.UnstructuredList{}
		list.SetGroupVersionKind(kind)
		if err := c.Client.List(ctx, list, ofProvider); err != nil {
			return err
		}
		for _, object := range list.Items {
			if err := retry.RetryOnConflict(retry.DefaultBackoff, func() error {
				if err := c.Client.Get(ctx, client.ObjectKeyFromObject(&object), &object); err != nil {
					return err
				}
				c.redirectWebhooks(&object, port)
				return c.Client.Update(ctx, &object)
			}); err != nil {
				return fmt.Errorf("redirecting the webhooks of %s: %w", object.GetName(), err)
			}
		}
	}
	return nil
}
