package imagename_test

import (
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/ballast/v3/internal/imagename"
)

func TestImageName(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Image name")
}

var _ = Describe("A format", func() {
	DescribeTable("is filled in", func(format, want string) {
		Expect(imagename.Fill(format, "flatcar", "1.35.0")).To(Equal(want))
	},
		Entry(nil, "", ""),
		Entry(nil, "node-*", "node-*"),
		Entry(nil, "ami-{{.BaseOS}}-?{{.K8sVersion}}-*", "ami-flatcar-?1.35.0-*"),
		Entry(nil, "{{ .BaseOS }}-{{\t.K8sVersion\n}}", "flatcar-1.35.0"),
		Entry(nil, "a {{- .BaseOS -}} b", "aflatcarb"),
		Entry(nil, "{{$.BaseOS}}{{/* note */}}}}", "flatcar}}"),
	)

	DescribeTable("is refused", func(format string) {
		Expect(imagename.Fill(format, "flatcar", "1.35.0")).Error().To(MatchError(imagename.ErrFormat))
	},
		Entry(nil, `{{printf "%09d" 1}}`),
		Entry(nil, `{{.BaseOS | len}}`),
		Entry(nil, `{{.BaseOS .K8sVersion}}`),
		Entry(nil, `{{$a := .BaseOS}}{{$a}}`),
		Entry(nil, `{{range 3}}a{{end}}`),
		Entry(nil, `{{if .BaseOS}}a{{end}}`),
		Entry(nil, `{{with .BaseOS}}{{.}}{{end}}`),
		Entry(nil, `{{define "a"}}b{{end}}c`),
		Entry(nil, `{{define "imageLookupFormat"}}b{{end}}`),
		Entry(nil, `{{template "imageLookupFormat"}}`),
		Entry(nil, `{{block "a" .}}b{{end}}`),
		Entry(nil, `{{.}}`),
		Entry(nil, `{{.Arch}}`),
		Entry(nil, `{{.BaseOS`),
		Entry("above the limit", strings.Repeat("a", imagename.MaxFormatLength+1)),
	)
})
