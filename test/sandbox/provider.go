package sandbox

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// managerReadLag is how long Ballast allows for the fake's reads to lag. A test with more lag passes its own flag.
const managerReadLag = 2 * time.Second

// provider is a Cluster API provider: what a real cluster would install, and the program that its Deployment would run.
type provider struct {
	program string
	// args are its Deployment's. The sandbox's addresses override them, and then flags.
	args, flags []string
	components  []*unstructured.Unstructured
	// ownRBAC runs the program as its Deployment's service account, and not as an administrator.
	ownRBAC bool
}

func (s *Sandbox) clusterAPIProviders() ([]provider, error) {
	names := []string{"cluster-api-core"}
	var flags []string
	if s.instances != nil {
		names = append(names, "cluster-api-bootstrap", "cluster-api-control-plane")
		flags = []string{"--feature-gates=ClusterTopology=true,KubeadmBootstrapFormatIgnition=true"} // the release's flavors need them
	}
	var providers []provider
	for _, name := range names {
		p, err := s.clusterAPIProvider(name)
		if err != nil {
			return nil, err
		}
		p.flags = flags
		providers = append(providers, p)
	}
	return providers, nil
}

// clusterAPIProvider returns one of Cluster API's own providers, from bin/<name> and bin/<name>.yaml.
func (s *Sandbox) clusterAPIProvider(name string) (provider, error) {
	program, err := s.built(name)
	if err != nil {
		return provider{}, err
	}
	text, err := os.ReadFile(program + ".yaml")
	if err != nil {
		return provider{}, err
	}
	components, err := parseComponents(text)
	return provider{program: program, components: components}, err
}

func (s *Sandbox) ballastProvider(ctx context.Context) (provider, error) {
	program, err := s.ballastProgram()
	if err != nil {
		return provider{}, err
	}
	kustomize, err := s.built("kustomize")
	if err != nil {
		return provider{}, err
	}
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, kustomize, "build", filepath.Join(s.ballastTree, "config", "default"))
	cmd.Stderr = &stderr
	text, err := cmd.Output()
	if err != nil {
		return provider{}, fmt.Errorf("building config/default: %w: %s", err, &stderr)
	}
	components, err := parseComponents(text)
	flags := append(s.ballastFlags(), "--feature-gates=MachinePool=true,MachinePoolMachines=true")
	return provider{program: program, flags: flags, components: components, ownRBAC: true}, err
}

// ballastProgram is bin/manager, unless BALLAST_MANAGER names another build in bin/.
func (s *Sandbox) ballastProgram() (string, error) {
	return builtIn(s.ballastTree, cmp.Or(os.Getenv("BALLAST_MANAGER"), "manager"))
}

func (s *Sandbox) ballastFlags() []string {
	flags := []string{"--webhook-host=" + loopback}
	if s.account == nil {
		flags = append(flags, "--aws-read-lag="+managerReadLag.String())
	}
	return flags
}

var variableWithDefault = regexp.MustCompile(`\$\{\w+:?[=-]([^}]*)\}`)

// parseComponents reads a components file with each clusterctl variable at its default.
func parseComponents(text []byte) ([]*unstructured.Unstructured, error) {
	return ParseManifest(variableWithDefault.ReplaceAll(text, []byte("$1")))
}

// serviceAccount returns the account that the provider's Deployment runs as.
func (p provider) serviceAccount() (client.ObjectKey, error) {
	for _, object := range p.components {
		if object.GetKind() == "Deployment" {
			name, _, err := unstructured.NestedString(object.Object, "spec", "template", "spec", "serviceAccountName")
			return client.ObjectKey{Namespace: object.GetNamespace(), Name: name}, err
		}
	}
	return client.ObjectKey{}, errors.New("the components have no Deployment")
}

// podOnlyKinds serve a Pod, and no Pod runs here.
var podOnlyKinds = []string{"Deployment", "Service", "Secret", "Certificate", "Issuer"}

// install creates a provider's components, in kustomize's order, with its webhooks sent to a loopback port.
func (c *Cluster) install(ctx context.Context, p provider, webhookPort int) error {
	for _, object := range p.components {
		if slices.Contains(podOnlyKinds, object.GetKind()) {
			continue
		}
		object = object.DeepCopy()
		c.redirectWebhooks(object, webhookPort)
		if err := c.Client.Create(ctx, object); err != nil {
			return fmt.Errorf("installing %s %s: %w", object.GetKind(), object.GetName(), err)
		}
	}
	for _, object := range p.components {
		if object.GetKind() != "CustomResourceDefinition" {
			continue
		}
		if err := c.waitUntilServed(ctx, object); err != nil {
			return fmt.Errorf("waiting for %s to be served: %w", object.GetName(), err)
		}
	}
	return nil
}

func (c *Cluster) redirectWebhooks(object *unstructured.Unstructured, port int) {
	webhooks, _ := object.Object["webhooks"].([]any)
	conversion, _, _ := unstructured.NestedFieldNoCopy(object.Object, "spec", "conversion", "webhook")
	for _, entry := range append(webhooks, conversion) {
		if webhook, ok := entry.(map[string]any); ok {
			path, _, _ := unstructured.NestedString(webhook, "clientConfig", "service", "path")
			webhook["clientConfig"] = map[string]any{
				"url":      "https://" + address(port) + path,
				"caBundle": base64.StdEncoding.EncodeToString(c.certificate),
			}
		}
	}
}

func (c *Cluster) waitUntilServed(ctx context.Context, crd *unstructured.Unstructured) error {
	var kind schema.GroupKind
	kind.Group, _, _ = unstructured.NestedString(crd.Object, "spec", "group")
	kind.Kind, _, _ = unstructured.NestedString(crd.Object, "spec", "names", "kind")
	return wait.PollUntilContextTimeout(ctx, pollInterval, startTimeout, true, func(context.Context) (bool, error) {
		_, err := c.Client.RESTMapper().RESTMapping(kind)
		return err == nil, nil
	})
}
