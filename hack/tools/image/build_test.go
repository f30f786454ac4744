package main

import (
	"archive/tar"
	"bytes"
	"crypto/sha256"
	"crypto/x509"
	"debug/elf"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/validate"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	spdxjson "github.com/spdx/tools-golang/json"
	"github.com/spdx/tools-golang/spdxlib"
)

func unpack(image v1.Image) map[string][]byte {
	GinkgoHelper()
	contents, archive := map[string][]byte{}, tar.NewReader(mutate.Extract(image))
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return contents
		}
		contents[must(header, err).Name] = must(io.ReadAll(archive))
	}
}

func authorities(text []byte) (names []string) {
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		names = append(names, must(x509.ParseCertificate(block.Bytes)).Subject.CommonName)
	}
	return names
}

var _ = Describe("Building", func() {
	const label = "org.opencontainers.image."
	var t *tree
	BeforeEach(func() { t = newTree() })
	annotations := func() map[string]string { return must(must(t.out().read()).IndexManifest()).Annotations }

	It("gives each architecture a static manager, a user, certificate authorities, labels and an SBOM", func() {
		t.build("--source=https://example.com/ballast", "arm64", "amd64")
		index := must(t.out().read())
		Expect(validate.Index(index)).To(Succeed())
		manifests := must(index.IndexManifest()).Manifests
		Expect(manifests).To(HaveExactElements(HaveField("Platform.String()", "linux/amd64"), HaveField("Platform.String()", "linux/arm64")))

		for i, machine := range []elf.Machine{elf.EM_X86_64, elf.EM_AARCH64} {
			image := must(index.Image(manifests[i].Digest))
			config, contents := must(image.ConfigFile()), unpack(image)
			Expect(config.Platform()).To(Equal(manifests[i].Platform))
			Expect(config.Config).To(And(HaveField("User", "65532:65532"), HaveField("Entrypoint", ConsistOf("/manager")), HaveField("Labels", And(
				HaveKeyWithValue(label+"version", "v3.1.4"), HaveKeyWithValue(label+"source", "https://example.com/ballast")))))

			manager := must(elf.NewFile(bytes.NewReader(contents["manager"])))
			Expect(manager.Machine).To(Equal(machine))
			Expect(manager.Progs).NotTo(ContainElement(HaveField("Type", elf.PT_INTERP)))
			Expect(authorities(contents["etc/ssl/certs/ca-certificates.crt"])).To(ContainElements(
				"Amazon Root CA 1", "Amazon Root CA 2", "Amazon Root CA 3", "Amazon Root CA 4", "Starfield Services Root Certificate Authority - G2"))

			Expect(os.ReadFile(t.out().sbom(config.Architecture))).To(Equal(contents["manager.spdx.json"]))
			sbom := must(spdxjson.Read(bytes.NewReader(contents["manager.spdx.json"])))
			Expect(spdxlib.ValidateDocument(sbom)).To(Succeed())
			Expect(sbom.Packages).To(HaveExactElements(
				And(HaveField("PackageVersion", "v3.1.4"),
					HaveField("PackageChecksums", ConsistOf(HaveField("Value", fmt.Sprintf("%x", sha256.Sum256(contents["manager"])))))),
				HaveField("PackageExternalReferences", ConsistOf(HaveField("Locator", HavePrefix("pkg:golang/stdlib@v1.")))),
				HaveField("PackageName", rootsModule)))
		}
	})

	It("gives the same digest in another folder, time zone and setting of Go", func() {
		other := newTree()
		other.env = append(other.env, "TZ=Asia/Tokyo", "GOFLAGS=-tags=mine", "GOAMD64=v3", "GOARM64=v9.0", "CGO_ENABLED=1")
		digest := t.build("amd64", "arm64")
		Expect(other.build("arm64", "amd64", "arm64")).To(Equal(digest))
		Expect(other.build("--version=v3.1.5", "amd64", "arm64")).NotTo(Equal(digest))
	})

	It("takes its time from SOURCE_DATE_EPOCH, or else from the commit", func() {
		t.build(runtime.GOARCH)
		Expect(annotations()).To(And(HaveKeyWithValue(label+"created", "1970-01-01T00:00:00Z"), Not(HaveKey(label+"revision"))))

		must(t.run("sh", "-c", "git init --quiet && git add . && git -c user.name=a -c user.email=a@example.com commit --quiet --message=a"))
		head := must(t.run("git", "rev-parse", "HEAD"))
		t.build(runtime.GOARCH)
		Expect(annotations()).To(And(HaveKeyWithValue(label+"created", "2023-11-14T22:13:20Z"), HaveKeyWithValue(label+"revision", head)))

		t.write("LICENSE", "Edited")
		t.env = append(t.env, "SOURCE_DATE_EPOCH=86400")
		t.build(runtime.GOARCH)
		Expect(annotations()).To(And(HaveKeyWithValue(label+"created", "1970-01-02T00:00:00Z"), HaveKeyWithValue(label+"revision", head+"-dirty")))
	})

	It("leaves no older image to push when it fails", func() {
		t.build(runtime.GOARCH)
		t.write("main.go", "package main\n\nfunc main() { mistake }\n")
		output, err := t.image("build", runtime.GOARCH)
		Expect(err).To(HaveOccurred())
		Expect(output).To(ContainSubstring("undefined: mistake"))
		Expect(t.out().read()).Error().To(MatchError(ContainSubstring("run `make image` first")))
	})

	DescribeTable("refuses", func(epoch, message string, args ...string) {
		t.env = append(t.env, "SOURCE_DATE_EPOCH="+epoch)
		output, err := t.image("build", args...)
		Expect(err).To(HaveOccurred())
		Expect(output).To(ContainSubstring(message))
		Expect(string(t.out())).NotTo(BeADirectory())
	},
		Entry("a version with flags in it", "", "VERSION is", "--version=v3.1.4 -X a=b", "amd64"),
		Entry("a name with a digest", "", "IMAGE is", fmt.Sprintf("--image=example.com/manager@sha256:%064d", 0), "amd64"),
		Entry("a name in upper case", "", "IMAGE is", "--image=example.com/Team/manager:v3", "amd64"),
		Entry("a platform", "", "write amd64, arm64 or both", "linux/amd64"),
		Entry("no architecture", "", "write amd64, arm64 or both"),
		Entry("a date", "2026-01-01", "SOURCE_DATE_EPOCH is", "amd64"),
	)
})
