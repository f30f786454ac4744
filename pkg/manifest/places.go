package manifest

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// variable matches what clusterctl fills in, and not IAM's ${aws:username}.
var variable = regexp.MustCompile(`\$\{\s*([A-Za-z_]\w*)\s*(?:\}|:?[-=?])`)

func variableIn(text string) string {
	if match := variable.FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}

func unfilled(name string) string {
	return fmt.Sprintf("${%s} is not filled in: pass the template through clusterctl generate first", name)
}

// place is a value in a file.
type place struct {
	steps []string
	line  int
	// text is that of a scalar.
	text string
}

func (p place) path() string { return strings.TrimPrefix(strings.Join(p.steps, ""), ".") }

// walk visits a prepared node, which is at the given path and line, and each value below it.
func walk(node *yaml.Node, steps []string, line int, visit func(place)) {
	visit(place{steps, line, node.Value})
	if node.Kind == yaml.MappingNode {
		walkEntries(node, steps, visit)
		return
	}
	for i, item := range node.Content {
		walk(item, append(steps, "["+strconv.Itoa(i)+"]"), item.Line, visit)
	}
}

func walkEntries(node *yaml.Node, steps []string, visit func(place)) {
	for entry := range slices.Chunk(node.Content, 2) {
		if key, value := entry[0], entry[1]; key.Tag != mergeTag {
			walk(value, append(steps, "."+key.Value), key.Line, visit)
		} else {
			for _, source := range value.Content {
				walkEntries(source, steps, visit)
			}
		}
	}
}

// walk visits each value of an object from a file.
func (o Object) walk(visit func(place)) {
	if o.node != nil {
		walk(o.node, nil, o.node.Line, visit)
	}
}

// pathAt returns the path of the last value that starts before an offset in JSON that has one value a line.
func pathAt(data []byte, offset int64) (path string) {
	line := 1 + bytes.Count(data[:min(int(offset), len(data))], []byte("\n"))
	documents, _ := parseJSON(data) // a fault leaves none
	for _, document := range documents {
		walk(document, nil, 1, func(p place) {
			if p.line <= line {
				path = p.path()
			}
		})
	}
	return path
}

// Fault returns an error at a field's line, or at that of its nearest parent that the file has.
func (o Object) Fault(path, format string, args ...any) error {
	fault := &Error{File: o.File, Message: fmt.Sprintf(format, args...)}
	// Errors write a map's key as [key], and a path as .key.
	plain := strings.NewReplacer("[", ".", "]", "")
	target, depth := "."+plain.Replace(path)+".", -1
	o.walk(func(p place) {
		if len(p.steps) == depth+1 && strings.HasPrefix(target, plain.Replace(strings.Join(p.steps, ""))+".") {
			fault.Line, depth = p.line, len(p.steps)
		}
	})
	return fault
}

// Variables returns an error for each variable that is not filled in. It leaves out where scripts are kept.
func (o Object) Variables() []error {
	var errs []error
	seen := map[string]bool{}
	o.walk(func(p place) {
		name := variableIn(p.text)
		script := slices.ContainsFunc(p.steps, func(step string) bool {
			return slices.Contains([]string{".kubeadmConfigSpec", ".annotations", ".status"}, step)
		})
		if name != "" && !script && !seen[name] {
			seen[name] = true
			errs = append(errs, &Error{File: o.File, Line: p.line, Message: unfilled(name)})
		}
	})
	return errs
}
