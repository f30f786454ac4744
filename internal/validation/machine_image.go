package validation

import (
	"io"
	"slices"
	"strings"
	"text/template"
	"text/template/parse"

	infrav1 "example.com/ballast/v3/api/v1beta2"
)

func validateImage(spec *infrav1.AWSMachineSpec, path location) {
	validateImageLookupFormat(spec.ImageLookupFormat, path.Child("imageLookupFormat"))
	if id := spec.AMI.ID; id != "" && !strings.HasPrefix(id, "ami-") {
		path.Child("ami", "id").invalid(id,
			`not an image's ID; write one such as "ami-0123456789abcdef0", or put the image's name in imageLookupFormat`)
	}
}

func validateImageLookupFormat(format string, path location) {
	const remedy = "write an image name that uses only {{.BaseOS}} and {{.K8sVersion}}"
	if format == "" {
		return
	}
	parsed, err := template.New("name").Parse(format)
	if err == nil {
		if repeats(parsed.Root) {
			path.invalid(format, "range, template and block are not allowed; %s", remedy)
			return
		}
		err = parsed.Execute(io.Discard, struct{ BaseOS, K8sVersion string }{"ubuntu-24.04", "1.30.0"})
	}
	if err != nil {
		path.invalid(format, "%v; %s", err, remedy)
	}
}

// repeats reports whether a template can loop or recurse, and so might never finish.
func repeats(list *parse.ListNode) bool {
	return list != nil && slices.ContainsFunc(list.Nodes, func(node parse.Node) bool {
		switch node := node.(type) {
		case *parse.RangeNode, *parse.TemplateNode:
			return true
		case *parse.IfNode:
			return repeats(node.List) || repeats(node.ElseList)
		case *parse.WithNode:
			return repeats(node.List) || repeats(node.ElseList)
		}
		return false
	})
}
