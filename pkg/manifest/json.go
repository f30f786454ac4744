package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

// jsonParser reads what the YAML parser cannot: several values in a row, and surrogate pairs.
type jsonParser struct {
	*json.Decoder
	text          []byte
	line, counted int
	// end is the offset by which the present object must have ended.
	end int
}

func newJSONParser(text []byte) *jsonParser {
	p := &jsonParser{Decoder: json.NewDecoder(bytes.NewReader(text)), text: text, line: 1, end: len(text)}
	p.UseNumber()
	return p
}

// parseJSON hands over the documents up to the first fault. A large List is handed over entry by entry.
func parseJSON(text []byte, add func(*yaml.Node) *Error) (fault *Error) {
	for p := newJSONParser(text); fault == nil; {
		rest := bytes.TrimLeftFunc(text[p.InputOffset():], unicode.IsSpace)
		switch {
		case len(rest) == 0:
			return nil
		case rest[0] == '[':
			fault = p.entries(add)
		case isLargeList(rest):
			fault = p.items(add)
		default:
			fault = p.object(add)
		}
	}
	return fault
}

// isLargeList reads ahead, since kubectl prints a List's kind after its items.
func isLargeList(text []byte) bool {
	var list struct {
		Kind  string     `json:"kind"`
		Items []struct{} `json:"items"`
	}
	ahead := json.NewDecoder(bytes.NewReader(text))
	return len(text) > MaxObjectBytes && ahead.Decode(&list) == nil && ahead.InputOffset() > MaxObjectBytes &&
		strings.HasSuffix(list.Kind, "List") && list.Items != nil
}

// within reads a map or a list, and calls the function for each of its entries.
func (p *jsonParser) within(readEntry func() *Error) *Error {
	_, fault := p.next()
	for fault == nil && p.More() {
		fault = readEntry()
	}
	if fault == nil {
		_, fault = p.next()
	}
	return fault
}

func (p *jsonParser) entries(add func(*yaml.Node) *Error) *Error {
	return p.within(func() *Error { return p.object(add) })
}

func (p *jsonParser) items(add func(*yaml.Node) *Error) *Error {
	return p.within(func() *Error {
		key, fault := p.next()
		switch {
		case fault != nil:
			return fault
		case key == "items":
			return p.entries(add)
		}
		return p.object(func(*yaml.Node) *Error { return nil })
	})
}

func (p *jsonParser) object(add func(*yaml.Node) *Error) *Error {
	p.end = int(p.InputOffset()) + MaxObjectBytes
	node, fault := p.value(0)
	if fault != nil {
		return fault
	}
	return add(node)
}

func (p *jsonParser) next() (json.Token, *Error) {
	token, err := p.Token()
	end := int(p.InputOffset())
	p.line, p.counted = p.line+bytes.Count(p.text[p.counted:end], []byte("\n")), end
	if err == nil {
		return token, nil
	}
	rest, _, _ := bytes.Cut(p.text[end:], []byte("\n"))
	if name := variableIn(string(rest)); name != "" {
		return nil, faultAt(p.line, "%s", unfilled(name))
	}
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return nil, faultAt(p.line, "not valid JSON: %v", err)
}

func (p *jsonParser) value(depth int) (*yaml.Node, *Error) {
	token, fault := p.next()
	if fault != nil {
		return nil, fault
	}
	if p.counted > p.end {
		return nil, faultAt(p.line, "%s", objectTooLarge)
	}
	node := &yaml.Node{Kind: yaml.ScalarNode, Line: p.line}
	switch token := token.(type) {
	case nil:
		node.Value = "null"
	case string:
		node.Value, node.Style = token, yaml.DoubleQuotedStyle
	case json.Delim:
		if node.Kind = yaml.SequenceNode; token == '{' {
			node.Kind = yaml.MappingNode
		}
		if depth > MaxDepth {
			return nil, faultAt(p.line, "%s", tooDeep)
		}
		for p.More() {
			child, fault := p.value(depth + 1)
			if fault != nil {
				return nil, fault
			}
			node.Content = append(node.Content, child)
		}
		_, fault = p.next()
	default:
		node.Value = fmt.Sprint(token)
	}
	return node, fault
}
