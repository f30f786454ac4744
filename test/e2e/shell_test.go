//go:build e2e

package e2e_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// terminal runs commands as a user would type them. Exported variables and the current folder carry over.
type terminal struct {
	dir, state string
	env        []string
}

// newTerminal starts in dir. The programs come first on its PATH.
func newTerminal(dir string, env []string, programs ...string) *terminal {
	GinkgoHelper()
	own := GinkgoT().TempDir()
	for _, program := range programs {
		Expect(os.Symlink(orFail(filepath.Abs(program)), filepath.Join(own, filepath.Base(program)))).To(Succeed())
	}
	t := &terminal{dir: dir, state: filepath.Join(own, "state"), env: append(env, "PATH="+own+":"+os.Getenv("PATH"))}
	Expect(os.WriteFile(t.state, nil, 0o600)).To(Succeed())
	return t
}

// inCheckout has the user's environment, which Go needs, but nothing of it that would redirect make or Docker.
func inCheckout(env []string, programs ...string) *terminal {
	GinkgoHelper()
	inherited := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains([]string{"MAKEFLAGS", "VERSION", "IMAGE", "DOCKER_CONTEXT", "DOCKER_TLS_VERIFY"}, name)
	})
	return newTerminal(orFail(filepath.Abs("../..")), append(inherited, env...), programs...)
}

// run returns the standard output, without the space around it.
func (t *terminal) run(ctx context.Context, command string) (string, error) {
	GinkgoWriter.Println("$", command)
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, "bash", "-eo", "pipefail", "-c", `source "$1"; cd "$PWD"; eval "$2"; export -p >"$1"`, "bash", t.state, command)
	cmd.Dir, cmd.Env, cmd.Stderr = t.dir, t.env, &stderr
	output, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s%s", command, err, output, &stderr)
	}
	return strings.TrimSpace(string(output)), err
}

// treeVersion is the version of a release for which none is given.
func treeVersion() string {
	GinkgoHelper()
	return strings.TrimSpace(string(orFail(os.ReadFile("../../internal/version/VERSION"))))
}
