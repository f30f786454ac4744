package main

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func TestEnums(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Enums")
}

var _ = It("has written the table that the CRDs give", func() {
	const root = "../.."
	generated, err := generate(root)
	Expect(err).NotTo(HaveOccurred())
	Expect(os.ReadFile(filepath.Join(root, output))).To(BeEquivalentTo(string(generated)), "run make generate")
})
