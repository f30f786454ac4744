package endpoint_test

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/ballast/v3/internal/endpoint"
)

func TestEndpoint(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Endpoint")
}

var _ = Describe("Reach", func() {
	DescribeTable("takes any answer but a gateway's error", func(ctx context.Context, status int, expected OmegaMatcher) {
		server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }))
		DeferCleanup(server.Close)
		Expect(endpoint.Reach(ctx, server.Listener.Addr().String())).To(expected)
	},
		Entry(nil, http.StatusOK, Succeed()),
		Entry(nil, http.StatusUnauthorized, Succeed()),
		Entry(nil, http.StatusServiceUnavailable, MatchError(endpoint.ErrNoServer)),
	)

	It("fails if the connection is accepted and nothing answers", func(ctx context.Context) {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(listener.Close)
		go func() {
			if conn, err := listener.Accept(); err == nil {
				_ = conn.Close()
			}
		}()
		Expect(endpoint.Reach(ctx, listener.Addr().String())).NotTo(Succeed())
	})
})
