//go:build e2e

package e2e_test

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

var _ = Describe("The diagnostics", Label("ci"), func() {
	It("are served to those whom Kubernetes authorizes, and to nobody else", func(ctx context.Context) {
		free := orFail(net.Listen("tcp", "127.0.0.1:0"))
		Expect(free.Close()).To(Succeed())
		DeferCleanup(restoreManager)
		Expect(box.Manager.Start(ctx, "--insecure-diagnostics=false", "--diagnostics-address="+free.Addr().String())).To(Succeed())

		account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: corev1.NamespaceDefault, Name: "scraper"}}
		role := &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: account.Name}, Rules: []rbacv1.PolicyRule{{NonResourceURLs: []string{"/metrics"}, Verbs: []string{"get"}}}}
		token := &authenticationv1.TokenRequest{}
		Expect(kube.Create(ctx, role)).To(Succeed())
		Expect(kube.Create(ctx, &rbacv1.ClusterRoleBinding{
			ObjectMeta: metav1.ObjectMeta{Name: role.Name}, RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: role.Name},
			Subjects: []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: account.Namespace, Name: account.Name}},
		})).To(Succeed())
		Expect(kube.Create(ctx, account)).To(Succeed())
		Expect(kube.SubResource("token").Create(ctx, account, token)).To(Succeed())
		scraper, admin := token.Status.Token, box.Management.Config.BearerToken

		// The manager signs its own certificate.
		transport := &http.Transport{DisableKeepAlives: true, TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}
		status := func(token, method, path, body string) (int, error) {
			request := orFail(http.NewRequestWithContext(ctx, method, "https://"+free.Addr().String()+path, strings.NewReader(body)))
			if token != "" {
				request.Header.Set("Authorization", "Bearer "+token)
			}
			response, err := transport.RoundTrip(request)
			if err != nil {
				return 0, err
			}
			return response.StatusCode, response.Body.Close()
		}
		Eventually(ctx, status).WithArguments(scraper, http.MethodGet, "/metrics", "").Should(Equal(http.StatusOK))
		Expect(status("", http.MethodGet, "/metrics", "")).To(Equal(http.StatusUnauthorized))
		Expect(status("mistyped", http.MethodGet, "/metrics", "")).To(Equal(http.StatusUnauthorized))
		Expect(status(scraper, http.MethodGet, "/debug/pprof/heap", "")).To(Equal(http.StatusForbidden))
		Expect(status(scraper, http.MethodPut, "/debug/flags/v", "4")).To(Equal(http.StatusForbidden))
		Expect(status(admin, http.MethodGet, "/debug/pprof/heap", "")).To(Equal(http.StatusOK))
		Expect(status(admin, http.MethodPut, "/debug/flags/v", "4")).To(Equal(http.StatusOK))
		Expect(status(admin, http.MethodPut, "/debug/flags/v", "loud")).To(Equal(http.StatusBadRequest))
	})
})
