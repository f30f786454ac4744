package controllers

import (
	"cmp"
	"context"
	"net"
	"net/url"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/ballast/v3/internal/reconciler"
)

// maxHostLength is the longest that a DNS name can be.
const maxHostLength = 253

func kubeconfigKey(cluster client.ObjectKey) client.ObjectKey {
	return client.ObjectKey{Namespace: cluster.Namespace, Name: cluster.Name + "-kubeconfig"}
}

// kubeconfigAddress finds the way that Cluster API takes, since a management cluster may have one of its own, such as a secondary
// load balancer. Without a usable kubeconfig that is the endpoint. A kubeconfig's own proxy may need credentials, and is not followed.
func kubeconfigAddress(live client.Reader) func(context.Context, client.ObjectKey, string) (string, error) {
	return func(ctx context.Context, key client.ObjectKey, endpoint string) (string, error) {
		secret, err := reconciler.Get[*corev1.Secret](ctx, live, kubeconfigKey(key))
		if secret == nil {
			return endpoint, err
		}
		config, err := clientcmd.Load(secret.Data["value"])
		if err != nil || config.Contexts[config.CurrentContext] == nil {
			return endpoint, nil
		}
		named := config.Clusters[config.Contexts[config.CurrentContext].Cluster]
		if named == nil {
			return endpoint, nil
		}
		server, err := url.Parse(named.Server)
		if err != nil || server.Scheme != "https" || len(server.Hostname()) > maxHostLength || named.ProxyURL != "" {
			return "", nil
		}
		return net.JoinHostPort(server.Hostname(), cmp.Or(server.Port(), "443")), nil
	}
}
