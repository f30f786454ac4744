//go:build e2e

package chart_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"io"
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
)

var _ = Describe("The Operator's manifests", func() {
	read := func(path ...string) ([]byte, error) {
		return os.ReadFile(filepath.Join(release, filepath.Join(path...)))
	}

	It("lead from the provider to the release's components", func() {
		stored := typed[corev1.ConfigMap](parse(read("operator-components.yaml")), "ConfigMap/ballast-"+version)
		provider := parse(read("operator-provider.yaml"))["InfrastructureProvider/aws"]
		selector, _, err := unstructured.NestedStringMap(provider.Object, "spec", "fetchConfig", "selector", "matchLabels")
		Expect(selector, err).NotTo(BeEmpty())
		Expect(labels.SelectorFromSet(selector).Matches(labels.Set(stored.Labels))).To(BeTrue())
		Expect(stored.Namespace).To(Equal(provider.GetNamespace()))
		Expect(provider.Object["spec"]).To(HaveKeyWithValue("version", stored.Labels["provider.cluster.x-k8s.io/version"]))

		Expect(read("infrastructure-aws", version, "metadata.yaml")).To(BeEquivalentTo(stored.Data["metadata"]))
		unpacked, err := gzip.NewReader(bytes.NewReader(stored.BinaryData["components"]))
		Expect(err).NotTo(HaveOccurred())
		text, err := io.ReadAll(unpacked)
		Expect(err).NotTo(HaveOccurred())
		Expect(read("infrastructure-aws", version, "infrastructure-components.yaml")).To(Equal(text))
	})

	It("have variables that change nothing until they are edited", func(ctx context.Context) {
		var variables []string
		for name, value := range typed[corev1.Secret](parse(read("operator-provider.yaml")), "Secret/ballast-variables").StringData {
			variables = append(variables, name+"="+value)
		}
		Expect(variables).To(ContainElements("AWS_B64ENCODED_CREDENTIALS=", "EXP_MACHINE_POOL=false"))
		Expect(components(ctx, "capa-system", variables...)).To(BeComparableTo(components(ctx, "capa-system")))
	})
})
