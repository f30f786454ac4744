package main

import (
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"runtime"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/validate"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("Pushing", func() {
	It("sends every architecture under the built digest, once the user has logged in", func() {
		user := &authn.Basic{Username: "user", Password: "dummy"}
		store := registry.New(registry.Logger(log.New(GinkgoWriter, "", 0)))
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if username, password, _ := r.BasicAuth(); username != user.Username || password != user.Password {
				w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
				w.WriteHeader(http.StatusUnauthorized)
				return
			}
			store.ServeHTTP(w, r)
		}))
		DeferCleanup(server.Close)
		host := server.Listener.Addr().String()
		image := host + "/ballast/manager:v3.1.4"
		t := newTree()
		digest := t.build("amd64", "arm64")

		t.write("out/config.json", "{}")
		output, err := t.image("push", "--image="+image)
		Expect(err).To(HaveOccurred())
		Expect(output).To(HaveSuffix("that you are logged in to " + host))

		t.write("out/config.json", fmt.Sprintf(`{"auths": {%q: {"username": %q, "password": %q}}}`, host, user.Username, user.Password))
		Expect(t.image("push", "--image="+image)).To(Equal("Pushed " + image + "@" + digest))
		pushed := must(remote.Index(must(name.NewTag(image)), remote.WithAuth(user)))
		Expect(must(pushed.Digest()).String()).To(Equal(digest))
		Expect(validate.Index(pushed)).To(Succeed())
	})
})

// The end-to-end suite has the real client.
var _ = Describe("Loading into Docker", func() {
	var t *tree
	BeforeEach(func() {
		t = newTree()
		t.build(runtime.GOARCH)
		t.env = append(t.env, "PATH="+filepath.Join(t.dir, "bin"))
	})

	It("is left out where Docker is not installed", func() {
		Expect(t.image("load")).To(ContainSubstring("Push with `make image-push`"))
	})

	It("fails if the engine refuses the image, since `docker push` would send an older one", func() {
		t.write("bin/docker", "#!/bin/sh\n[ $1 = version ] || { echo no space left; exit 1; }\n")
		output, err := t.image("load")
		Expect(err).To(HaveOccurred())
		Expect(output).To(ContainSubstring("no space left"))
	})
})
