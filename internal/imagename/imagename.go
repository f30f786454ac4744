// Package imagename fills in an imageLookupFormat. The format has the syntax of a Go template but is never run as
// one, since a template's functions and loops can take any amount of time and memory.
package imagename

import (
	"errors"
	"strings"
	"text/template/parse"
	"unicode/utf8"
)

// MaxFormatLength is in characters, as in the schema.
const MaxFormatLength = 1024

// ErrFormat is the answer to every format that is refused.
var ErrFormat = errors.New("functions, conditions, loops and other fields are not allowed; " +
	"write an image name of at most 1,024 characters that has only text, {{.BaseOS}} and {{.K8sVersion}}")

// Fill returns the format with its two fields replaced.
func Fill(format, baseOS, k8sVersion string) (string, error) {
	if utf8.RuneCountInString(format) > MaxFormatLength {
		return "", ErrFormat
	}
	tree, defined := parse.New("imageLookupFormat"), map[string]*parse.Tree{}
	if _, err := tree.Parse(format, "", "", defined); err != nil || len(defined) != 1 || defined[tree.Name] != tree {
		return "", ErrFormat
	}
	var name strings.Builder
	for _, node := range tree.Root.Nodes {
		if text, isText := node.(*parse.TextNode); isText {
			name.Write(text.Text)
			continue
		}
		// A node prints itself without the spaces and trim markers that it was written with.
		switch node.String() {
		case "{{.BaseOS}}", "{{$.BaseOS}}":
			name.WriteString(baseOS)
		case "{{.K8sVersion}}", "{{$.K8sVersion}}":
			name.WriteString(k8sVersion)
		default:
			return "", ErrFormat
		}
	}
	return name.String(), nil
}
