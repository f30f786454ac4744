package sandbox

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"sync"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/util/cert"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// webhookService stands for the Service in front of Ballast's Pods. The API server reaches it through the proxy.
type webhookService struct {
	mu    sync.Mutex
	ports []int
}

func (s *webhookService) add(port int) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.ports = append(s.ports, port)
	return nil
}

// dial connects to the newest Pod that listens.
func (s *webhookService) dial(ctx context.Context) (conn net.Conn, err error) {
	s.mu.Lock()
	ports := slices.Clone(s.ports)
	s.mu.Unlock()
	err = errors.New("the Service has no Pod")
	for _, port := range slices.Backward(ports) {
		if conn, err = (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, "tcp", address(port)); err == nil {
			break
		}
	}
	return conn, err
}

// serveWebhooks does the work of cert-manager and of the cluster's network, from what is installed. So the webhooks
// work only if their configurations, the Certificate and the Service agree.
func (c *Cluster) serveWebhooks(ctx context.Context) error {
	ofBallast := client.MatchingLabels{clusterv1.ProviderNameLabel: ballastLabel}
	certificates := &unstructured.UnstructuredList{}
	certificates.SetGroupVersionKind(schema.GroupVersionKind{Group: "cert-manager.io", Version: "v1", Kind: "Certificate"})
	mutating, validating := &admissionv1.MutatingWebhookConfigurationList{}, &admissionv1.ValidatingWebhookConfigurationList{}
	if err := errors.Join(c.Client.List(ctx, certificates, ofBallast), c.Client.List(ctx, mutating, ofBallast), c.Client.List(ctx, validating, ofBallast)); err != nil {
		return err
	}
	if len(certificates.Items) != 1 || len(mutating.Items) != 1 || len(validating.Items) != 1 {
		return errors.New("the installation must have one Certificate, and one webhook configuration of each kind")
	}
	names, _, _ := unstructured.NestedStringSlice(certificates.Items[0].Object, "spec", "dnsNames")
	certificate, key, err := cert.GenerateSelfSignedCertKey(loopback, nil, names)
	if err := errors.Join(err, writeFile(c.path("webhook/tls.crt"), certificate), writeFile(c.path("webhook/tls.key"), key)); err != nil {
		return err
	}

	for i := range mutating.Items[0].Webhooks {
		mutating.Items[0].Webhooks[i].ClientConfig.CABundle = certificate
	}
	for i := range validating.Items[0].Webhooks {
		validating.Items[0].Webhooks[i].ClientConfig.CABundle = certificate
	}
	issued := client.ObjectKeyFromObject(&certificates.Items[0])
	for _, configuration := range []client.Object{&mutating.Items[0], &validating.Items[0]} {
		if from := configuration.GetAnnotations()["cert-manager.io/inject-ca-from"]; from != issued.String() {
			return fmt.Errorf("%s wants the CA of %q, but the Certificate is %s", configuration.GetName(), from, issued)
		}
		if err := c.Client.Update(ctx, configuration, client.FieldOwner("cert-manager")); err != nil {
			return err
		}
	}
	c.sandbox.Proxy.services.Store("capa-webhook-service."+issued.Namespace+".svc:443", &c.webhooks)
	return nil
}

// StartPod runs one more manager behind the webhook Service, with the arguments that Helm's Deployment has now.
func (c *Cluster) StartPod(ctx context.Context) (*Manager, error) {
	program, err := c.sandbox.ballastProgram()
	if err != nil {
		return nil, err
	}
	flags := append(c.sandbox.ballastFlags(), "--webhook-cert-dir="+c.path("webhook"))
	p, err := c.asDeployed(ctx, ballastLabel, provider{program: program, flags: flags, ownRBAC: true})
	if err != nil {
		return nil, err
	}
	return c.startManager(ctx, p, c.webhooks.add)
}
