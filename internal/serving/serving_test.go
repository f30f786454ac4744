package serving_test

import (
	"crypto/tls"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path"
	"testing"

	"github.com/go-logr/logr"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/spf13/pflag"
	"k8s.io/client-go/rest"

	"example.com/ballast/v3/internal/serving"
)

func TestServing(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Serving")
}

func parse(args ...string) *serving.Flags {
	flags, set := &serving.Flags{}, pflag.NewFlagSet("manager", pflag.ContinueOnError)
	flags.AddTo(set)
	Expect(set.Parse(args)).To(Succeed())
	return flags
}

var _ = Describe("The servers' flags", func() {
	configOf := func(args ...string) *tls.Config {
		options, err := parse(args...).TLS()
		Expect(err).NotTo(HaveOccurred())
		config := &tls.Config{}
		for _, apply := range options {
			apply(config)
		}
		return config
	}

	It("configure TLS", func() {
		Expect(configOf()).To(Equal(&tls.Config{MinVersion: tls.VersionTLS12}))
		Expect(configOf("--tls-min-version=VersionTLS13", "--tls-cipher-suites=TLS_AES_128_GCM_SHA256", "--tls-curve-preferences=23,29")).To(Equal(&tls.Config{
			MinVersion: tls.VersionTLS13, CipherSuites: []uint16{tls.TLS_AES_128_GCM_SHA256}, CurvePreferences: []tls.CurveID{tls.CurveP256, tls.X25519},
		}))
	})

	DescribeTable("name the one that is wrong", func(flag string) {
		Expect(parse(flag + "=0").TLS()).Error().To(MatchError(HavePrefix(flag)))
	}, Entry(nil, "--tls-min-version"), Entry(nil, "--tls-cipher-suites"), Entry(nil, "--tls-curve-preferences"))

	It("serve nothing under /debug without authorization", func() {
		options := parse("--insecure-diagnostics").Diagnostics(nil)
		Expect(options.SecureServing).To(BeFalse())
		Expect(options.ExtraHandlers).To(BeEmpty())
	})
})

var _ = It("refuses a scrape while the API server fails, and then reviews it once", func() {
	failing, reviews := "tokenreviews", make(chan string, 10)
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if reviews <- path.Base(r.URL.Path); path.Base(r.URL.Path) == failing {
			http.Error(w, "etcd has no leader", http.StatusInternalServerError)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `{"status":{"authenticated":true,"allowed":true}}`)
	}))
	DeferCleanup(api.Close)
	filter, err := parse().Diagnostics(nil).FilterProvider(&rest.Config{Host: api.URL}, api.Client())
	Expect(err).NotTo(HaveOccurred())
	handler, err := filter(logr.Discard(), http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	Expect(err).NotTo(HaveOccurred())
	scrape := func() int {
		request, response := httptest.NewRequest(http.MethodGet, "/metrics", nil), httptest.NewRecorder()
		request.Header.Set("Authorization", "Bearer token")
		handler.ServeHTTP(response, request)
		return response.Code
	}

	Expect(scrape()).To(Equal(http.StatusInternalServerError))
	failing = "subjectaccessreviews"
	Expect(scrape()).To(Equal(http.StatusInternalServerError))
	failing = ""
	Expect([]int{scrape(), scrape()}).To(HaveEach(http.StatusOK))
	Expect(reviews).To(HaveLen(1 + 2 + 2))
})

var _ = It("keeps an API server's libraries out of the manager", func() {
	linked, err := exec.Command("go", "list", "-deps", "example.com/ballast/v3").Output()
	Expect(err).NotTo(HaveOccurred())
	Expect(string(linked)).To(ContainSubstring("internal/serving"))
	Expect(string(linked)).NotTo(MatchRegexp(`(?m)^(k8s.io/apiserver|github.com/google/cel-go|google.golang.org/grpc)\b`))
})
