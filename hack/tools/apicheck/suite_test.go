package main

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func TestAPICheck(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "API check")
}

func must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}

func messages(changes []change) (all []string) {
	for _, c := range changes {
		all = append(all, c.message)
	}
	return all
}
