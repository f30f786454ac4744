package main

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// program is this command. A test binary will not do, since it does not know the versions of its modules.
var program string

func TestImage(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Image")
}

var _ = BeforeSuite(func(ctx context.Context) {
	program = filepath.Join(GinkgoT().TempDir(), "image")
	output, err := exec.CommandContext(ctx, "go", "build", "-buildvcs=false", "-o", program, ".").CombinedOutput()
	Expect(err).NotTo(HaveOccurred(), "%s", output)
})

func must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}

// tree is a tiny stand-in for the repository, which compiles in a moment.
type tree struct {
	dir string
	env []string
}

func newTree() *tree {
	t := &tree{dir: GinkgoT().TempDir()}
	t.env = []string{
		"SOURCE_DATE_EPOCH=", "DOCKER_CONFIG=" + filepath.Join(t.dir, "out"), "DOCKER_HOST=unix://" + filepath.Join(t.dir, "none"),
		"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_COMMITTER_DATE=@1700000000 +0100",
	}
	t.write("go.mod", "module example.com/ballast/v3\n\ngo 1.26.0\n")
	t.write("main.go", "package main\n\nimport \"example.com/ballast/v3/internal/version\"\n\nfunc main() { println(version.String()) }\n")
	t.write("internal/version/version.go", "package version\n\nvar stamped string\n\nfunc String() string { return stamped }\n")
	t.write("LICENSE", "The licence")
	t.write(".gitignore", "out/\n")
	return t
}

func (t *tree) write(path, content string) {
	GinkgoHelper()
	path = filepath.Join(t.dir, path)
	Expect(os.MkdirAll(filepath.Dir(path), 0o700)).To(Succeed())
	Expect(os.WriteFile(path, []byte(content), 0o700)).To(Succeed())
}

func (t *tree) run(command string, args ...string) (string, error) {
	cmd := exec.Command(command, args...)
	cmd.Dir, cmd.Env = t.dir, append(os.Environ(), t.env...)
	output, err := cmd.CombinedOutput()
	GinkgoWriter.Printf("%s", output)
	return strings.TrimSpace(string(output)), err
}

// image runs a subcommand. Later flags override the defaults here.
func (t *tree) image(subcommand string, args ...string) (string, error) {
	return t.run(program, append([]string{subcommand, "--folder=out", "--image=example.com/manager:v3.1.4", "--version=v3.1.4"}, args...)...)
}

func (t *tree) out() folder { return folder(filepath.Join(t.dir, "out")) }

func (t *tree) build(args ...string) (digest string) {
	GinkgoHelper()
	must(t.image("build", args...))
	return must(must(t.out().read()).Digest()).String()
}
