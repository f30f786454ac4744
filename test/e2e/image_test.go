//go:build e2e && linux

package e2e_test

import (
	"context"
	"debug/buildinfo"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"syscall"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/ballast/v3/test/sandbox"
	"example.com/ballast/v3/test/sandbox/assets"
)

// Only this computer's architecture is built here. The tests in hack/tools/image build both, from a tiny program.
var _ = Describe("The image", Ordered, func() {
	const platform, imageUser = "linux/" + runtime.GOARCH, 65532
	var (
		user *terminal
		dir  string
	)

	BeforeAll(func(ctx context.Context) {
		dir = GinkgoT().TempDir()
		crane := orFail(assets.EnsureCrane(ctx, GinkgoWriter))
		Expect(os.WriteFile(filepath.Join(dir, "config.json"), []byte("{}"), 0o600)).To(Succeed())
		registry := startRegistry(crane)
		user = inCheckout([]string{
			"DIR=" + dir, "DOCKER_CONFIG=" + dir, "DOCKER_HOST=" + startEngine(crane, dir), "SOURCE_DATE_EPOCH=1700000000", "ARCHITECTURES=" + runtime.GOARCH,
			"VERSION=" + releaseVersion, "IMAGE=" + registry + "/ballast/manager:" + releaseVersion,
		}, crane, orFail(assets.EnsureDocker(ctx, GinkgoWriter)))
	})

	It("is loaded into Docker, so that `docker push` works", func(ctx context.Context) {
		orFail(user.run(ctx, `make image RELEASE_DIR="$DIR/first" && docker push "$IMAGE"`))
		Expect(user.run(ctx, `crane config "$IMAGE"`)).To(And(
			ContainSubstring(`"architecture":%q`, runtime.GOARCH), ContainSubstring(`"org.opencontainers.image.version":%q`, releaseVersion)))
	})

	It("is built again to the same bytes, and pushed, by someone whose Docker has no engine", func(ctx context.Context) {
		output := orFail(user.run(ctx, `DOCKER_HOST="unix://$DIR/none" make image image-push RELEASE_DIR="$DIR/second"`))
		Expect(output).To(ContainSubstring("Nothing was loaded into Docker"))
		Expect(user.run(ctx, `diff -r "$DIR/first" "$DIR/second"`)).To(BeEmpty())
		Expect(output).To(ContainSubstring("with the digest %s\n", orFail(user.run(ctx, `crane digest "$IMAGE"`))))
		Expect(user.run(ctx, `crane validate --remote "$IMAGE"`)).To(HavePrefix("PASS"))
	})

	It("takes a cluster through its life, from its own files and with the Deployment's arguments", func(ctx context.Context) {
		root := filepath.Join(dir, "root")
		orFail(user.run(ctx, `mkdir -m 755 "$DIR/root" && crane export --platform=`+platform+` "$IMAGE" - | tar -xp -C "$DIR/root"`))
		Expect(user.run(ctx, `"$DIR/root/manager" --version`)).To(Equal("manager version " + releaseVersion))
		sbom := string(orFail(os.ReadFile(filepath.Join(root, "manager.spdx.json"))))
		modules := orFail(buildinfo.ReadFile(filepath.Join(root, "manager"))).Deps
		Expect(modules).To(ContainElement(HaveField("Path", "sigs.k8s.io/controller-runtime")))
		for _, module := range modules {
			Expect(sbom).To(ContainSubstring("pkg:golang/%s@%s", module.Path, strings.TrimSuffix(module.Version, "+incompatible")))
		}

		clusterctl := &sandbox.Clusterctl{Release: filepath.Join(dir, "release"), Version: releaseVersion}
		Expect(clusterctl.BuildRelease(ctx)).To(Succeed())
		own := startSandbox(ctx, sandbox.Options{Clusterctl: clusterctl})
		deployment := &appsv1.Deployment{}
		Expect(own.Management.Client.Get(ctx, client.ObjectKey{Namespace: leaseKey.Namespace, Name: "capa-controller-manager"}, deployment)).To(Succeed())
		pod := deployment.Spec.Template.Spec
		Expect(pod.SecurityContext.RunAsUser).To(HaveValue(BeEquivalentTo(imageUser)))
		Expect(user.run(ctx, `crane config --platform=`+platform+` "$IMAGE"`)).To(And(
			ContainSubstring(`"Entrypoint":%q`, pod.Containers[0].Command), ContainSubstring(`"User":"%d:%[1]d"`, imageUser)))

		replaced, readyURL := own.Manager.HandOver()
		lease := &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: leaseKey.Namespace, Name: leaseKey.Name}}
		Expect(client.IgnoreNotFound(own.Management.Client.Delete(ctx, lease))).To(Succeed())
		Expect(replaced.Args).To(ContainElement("--leader-elect"), "only the Deployment has this argument")
		cmd := &exec.Cmd{Path: pod.Containers[0].Command[0], Args: replaced.Args, Env: replaced.Env}
		confine(cmd, root, imageUser)
		own.Manager.Log = filepath.Join(own.Dir, "image.log")
		log := orFail(os.Create(own.Manager.Log))
		DeferCleanup(log.Close)
		startUntilCleanup(cmd, log)
		Eventually(ctx, sandbox.Get).WithArguments(http.DefaultClient, readyURL).ShouldNot(BeEmpty())
		Expect(os.ReadFile(own.Manager.Log)).To(MatchRegexp(`\A.*"Starting Ballast" version=%q`, releaseVersion))
		Expect(sandbox.Get(ctx, http.DefaultClient, "http://"+lastValue(cmd, "--diagnostics-address")+"/metrics")).To(
			MatchRegexp(`(?m)^ballast_build_info\{.*\bversion=%q\} 1$`, releaseVersion))

		suites := kube
		kube = own.Management.Client
		DeferCleanup(func() { kube = suites })
		const c = testCluster("from-image")
		c.create(ctx)
		c.waitUntilReady(ctx)
		Expect(own.AWS.Inventory()).To(defaultLayout)
		c.remove(ctx)
		Expect(own.AWS.Inventory()).To(BeZero())
		expectCleanLog(own.Manager)
	})
})

// confine makes cmd see only the unpacked image and what a Pod would mount, as the image's user.
// That takes root. For anyone else, cmd only runs the image's program.
func confine(cmd *exec.Cmd, root string, user uint32) {
	GinkgoHelper()
	if os.Geteuid() != 0 {
		AddReportEntry("The image's manager ran without a chroot and as the test's user, who is not root")
		cmd.Path, cmd.SysProcAttr = filepath.Join(root, cmd.Path), &syscall.SysProcAttr{}
		return
	}
	certificates := lastValue(cmd, "--webhook-cert-dir")
	for _, path := range []string{lastValue(cmd, "--kubeconfig"), filepath.Join(certificates, "tls.crt"), filepath.Join(certificates, "tls.key")} {
		Expect(os.MkdirAll(filepath.Dir(filepath.Join(root, path)), 0o755)).To(Succeed())
		Expect(os.WriteFile(filepath.Join(root, path), orFail(os.ReadFile(path)), 0o444)).To(Succeed())
	}
	cmd.Dir, cmd.SysProcAttr = "/", &syscall.SysProcAttr{Chroot: root, Credential: &syscall.Credential{Uid: user, Gid: user}}
}

func lastValue(cmd *exec.Cmd, flag string) (value string) {
	for _, arg := range cmd.Args {
		if rest, ok := strings.CutPrefix(arg, flag+"="); ok {
			value = rest
		}
	}
	return value
}

func startUntilCleanup(cmd *exec.Cmd, output io.Writer) {
	GinkgoHelper()
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr.Pdeathsig = output, output, syscall.SIGKILL
	Expect(cmd.Start()).To(Succeed())
	DeferCleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
}

// startRegistry returns the address of crane's own registry, on loopback.
func startRegistry(crane string) string {
	GinkgoHelper()
	cmd, output := exec.Command(crane, "registry", "serve", "--address=127.0.0.1:0"), gbytes.NewBuffer()
	cmd.SysProcAttr = &syscall.SysProcAttr{}
	startUntilCleanup(cmd, output)
	serving := regexp.MustCompile(`serving on port (\d+)\n`)
	Eventually(output.Contents).Should(MatchRegexp(serving.String()))
	return "127.0.0.1:" + string(serving.FindSubmatch(output.Contents())[1])
}

// startEngine returns the address of a stand-in for Docker's engine, which pushes an image only under the name that it was loaded with.
func startEngine(crane, dir string) string {
	archive, pushPath := filepath.Join(dir, "loaded.tar"), regexp.MustCompile(`/images/(.+)/push$`)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer GinkgoRecover()
		w.Header().Set("Api-Version", "1.47")
		w.Header().Set("Content-Type", "application/json")
		switch pushed := pushPath.FindStringSubmatch(r.URL.Path); {
		case strings.HasSuffix(r.URL.Path, "/images/load"):
			Expect(os.WriteFile(archive, orFail(io.ReadAll(r.Body)), 0o600)).To(Succeed())
		case pushed != nil:
			name := pushed[1] + ":" + r.URL.Query().Get("tag")
			Expect(exec.Command("tar", "-xOf", archive, "manifest.json").Output()).To(ContainSubstring(`"RepoTags":[%q]`, name))
			push := exec.Command(crane, "push", archive, name)
			push.Env = []string{"DOCKER_CONFIG=" + dir}
			output, err := push.CombinedOutput()
			Expect(err).NotTo(HaveOccurred(), "%s", output)
		}
		_, _ = fmt.Fprint(w, "{}")
	}))
	DeferCleanup(server.Close)
	return "tcp://" + server.Listener.Addr().String()
}
