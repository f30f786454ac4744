//go:build e2e

// Package chart_test checks a release's chart with Helm and clusterctl, and its manifests for the Cluster API Operator.
package chart_test

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"example.com/ballast/v3/pkg/manifest"
	"example.com/ballast/v3/test/sandbox/assets"
)

const version, image = "v3.0.0-test", "localhost:5000/ballast/manager:v3.0.0-test"

var release, chart, helm string

func TestChart(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Chart")
}

var _ = BeforeSuite(func(ctx context.Context) {
	release = GinkgoT().TempDir()
	chart = filepath.Join(release, "ballast-3.0.0-test.tgz")
	output, err := exec.CommandContext(ctx, "../../hack/release-manifests.sh", release, version, image).CombinedOutput()
	Expect(err).NotTo(HaveOccurred(), "%s", output)
	helm, err = assets.EnsureHelm(ctx, GinkgoWriter)
	Expect(err).NotTo(HaveOccurred())
})

// run runs a program where it finds neither the user's settings nor a cluster.
func run(cmd *exec.Cmd) ([]byte, error) {
	var stderr strings.Builder
	cmd.Stderr = &stderr
	cmd.Env = append(cmd.Env, "HOME="+GinkgoT().TempDir(), "CLUSTERCTL_DISABLE_VERSIONCHECK=true", "GOPROXY=off", "BALLAST_RELEASE="+release)
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%w: %s%s", err, output, &stderr)
	}
	return output, nil
}

func template(ctx context.Context, namespace, values string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, helm, "template", "ballast", chart, "--namespace="+namespace, "--kube-version=1.34.0", "--values=-")
	cmd.Stdin = strings.NewReader(values)
	return run(cmd)
}

// objects are by kind and name.
type objects map[string]*unstructured.Unstructured

func parse(text []byte, err error) objects {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	parsed, err := manifest.Parse("output", text)
	Expect(err).NotTo(HaveOccurred())
	all := objects{}
	for _, o := range parsed {
		all[o.GetKind()+"/"+o.GetName()] = o.Unstructured
	}
	Expect(all).To(HaveLen(len(parsed)), "two objects have one name")
	return all
}

// typed fails on a field that the type lacks.
func typed[T any](all objects, key string) (object T) {
	GinkgoHelper()
	Expect(all[key]).NotTo(BeNil(), key)
	Expect(runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(all[key].Object, &object, true)).To(Succeed())
	return object
}
