// Package manifest reads Kubernetes objects from files as people save them, and treats them as admission would.
// Its errors name the file and the line, and never quote a Secret's data.
package manifest

import (
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"
)

// The limits on input.
const (
	// MaxBytes is for all files together.
	MaxBytes = 32 << 20
	// MaxFiles is for all folders together.
	MaxFiles = 10000
	// MaxDepth is how deep maps and lists may nest.
	MaxDepth = 100
)

// Object is one Kubernetes object, of any kind.
type Object struct {
	*unstructured.Unstructured
	// File is empty for an object that was read from an API server.
	File string

	node *yaml.Node
}

// Error is a fault at a place in a file. Line is 0 if it concerns the whole file.
type Error struct {
	File    string
	Line    int
	Message string
}

func (e *Error) Error() string {
	switch {
	case e.File == "":
		return e.Message
	case e.Line == 0:
		return e.File + ": " + e.Message
	}
	return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Message)
}

func faultAt(line int, format string, args ...any) *Error {
	return &Error{Line: line, Message: fmt.Sprintf(format, args...)}
}

// Parse returns the objects in YAML or JSON documents, with lists flattened and empty documents left out. With an
// error it still returns those that it could read.
func Parse(file string, content []byte) ([]Object, error) {
	p := parser{file: file}
	text, fault := decodeText(content)
	if fault != nil {
		p.fail(fault)
		return nil, errors.Join(p.errs...)
	}
	p.budget = 4*len(text) + 1<<20
	documents, fault := parseDocuments(text)
	for _, document := range documents {
		p.add(document, 0)
	}
	p.fail(fault)
	return p.objects, errors.Join(p.errs...)
}

type parser struct {
	converter
	file    string
	objects []Object
	errs    []error
}

func (p *parser) fail(fault *Error) {
	const shown = 20
	if fault != nil && len(p.errs) < shown {
		fault.File = p.file
		p.errs = append(p.errs, fault)
	}
}

func (p *parser) add(node *yaml.Node, depth int) {
	if node = resolve(node); p.budget < 0 || node.ShortTag() == "!!null" {
		return
	}
	if fault := p.spend(node, depth); fault != nil {
		p.fail(fault)
		return
	}
	if items := itemsOf(node); items != nil {
		for _, item := range items.Content {
			p.add(item, depth+1)
		}
		return
	}
	data, fault := p.toJSON(node)
	if fault != nil {
		p.fail(fault)
		return
	}
	object := Object{Unstructured: &unstructured.Unstructured{}, File: p.file, node: node}
	if err := utiljson.Unmarshal(data, &object.Object); err != nil || object.GetAPIVersion() == "" || object.GetKind() == "" {
		p.fail(faultAt(node.Line, "not a Kubernetes object: it needs apiVersion and kind"))
		return
	}
	p.objects = append(p.objects, object)
}

// itemsOf returns the entries of a List or of a bare list, and nil for anything else.
func itemsOf(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.SequenceNode {
		return node
	}
	var kind string
	var items *yaml.Node
	for i := 0; i+1 < len(node.Content); i += 2 {
		switch value := resolve(node.Content[i+1]); node.Content[i].Value {
		case "kind":
			kind = value.Value
		case "items":
			items = value
		}
	}
	if !strings.HasSuffix(kind, "List") {
		return nil
	}
	return items
}

// Title names the object for a message.
func (o Object) Title() string { return o.GetKind() + " " + o.GetName() }

// Stored reports that the object comes from an API server, directly or through a file, and so is past admission.
func (o Object) Stored() bool {
	return o.File == "" || o.GetUID() != "" || o.GetResourceVersion() != ""
}
