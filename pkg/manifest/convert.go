package manifest

import (
	"encoding/json"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"
)

const (
	mergeTag = "!!merge"
	// keysPerMap bounds the library's search for duplicate keys, which compares each key of a map with every other.
	keysPerMap = 128
)

// converter turns documents into the JSON that kubectl would send. The library decodes them, after prepare has
// enforced the limits and found the faults for which the library names no line.
type converter struct {
	// budget bounds the work, which aliases can multiply.
	budget int
	// values counts those of the present object.
	values int
}

func (c *converter) toJSON(node *yaml.Node) ([]byte, *Error) {
	if fault := c.prepare(node, 0); fault != nil {
		return nil, fault
	}
	return decodeAsJSON(node)
}

func decodeAsJSON(node *yaml.Node) ([]byte, *Error) {
	var value any
	err := node.Decode(&value)
	data, encodingErr := json.Marshal(value)
	if err != nil || encodingErr != nil {
		return nil, faultAt(node.Line, "the value has no form in JSON: put it in quotes")
	}
	return data, nil
}

// resolve replaces an alias by its target, at the alias's line.
func resolve(node *yaml.Node) *yaml.Node {
	if line := node.Line; node.Kind == yaml.AliasNode {
		*node = *node.Alias
		node.Line = line
	}
	return node
}

func (c *converter) spend(node *yaml.Node, depth int) *Error {
	if c.budget -= 1 + len(node.Value); c.budget < 0 {
		return faultAt(node.Line, "aliases expand the file to over 4 times its size plus 1 MiB: write the values out")
	}
	if c.values++; c.values > MaxValues {
		return faultAt(node.Line, "the object has over %d keys and values, with its aliases expanded: remove some", MaxValues)
	}
	if depth > MaxDepth {
		return faultAt(node.Line, "%s", tooDeep)
	}
	return nil
}

func (c *converter) prepare(node *yaml.Node, depth int) *Error {
	switch fault := c.spend(resolve(node), depth); {
	case fault != nil:
		return fault
	case node.Kind == yaml.ScalarNode:
		return prepareScalar(node)
	case node.Kind == yaml.MappingNode:
		return c.prepareMap(node, depth)
	}
	for _, item := range node.Content {
		if fault := c.prepare(item, depth+1); fault != nil {
			return fault
		}
	}
	return nil
}

// prepareScalar gives a value the type that it has for kubectl, to which a date is text and "yes" is true.
func prepareScalar(node *yaml.Node) *Error {
	if slices.Contains([]string{"!!null", "!!bool", "!!int", "!!float"}, node.ShortTag()) {
		_, fault := decodeAsJSON(node)
		return fault
	}
	node.Tag = "!!str"
	// The library knows the booleans of YAML 1.1, but only when it is asked for a bool.
	var truth bool
	if node.Style == 0 && len(node.Value) <= len("yes") && node.Decode(&truth) == nil {
		node.Tag, node.Value = "!!bool", strconv.FormatBool(truth)
	}
	return nil
}

// prepareMap makes every key text, and leaves at most one "<<", after the map's own entries.
func (c *converter) prepareMap(node *yaml.Node, depth int) *Error {
	var own, merged []*yaml.Node
	lines := map[string]int{}
	for entry := range slices.Chunk(node.Content, 2) {
		key, value := *resolve(entry[0]), resolve(entry[1])
		switch fault := c.spend(&key, depth); {
		case fault != nil:
			return fault
		case key.Kind != yaml.ScalarNode:
			return faultAt(key.Line, "a key is not text: fill in the template, or put the value in quotes")
		case key.Tag == mergeTag && value.Kind == yaml.SequenceNode:
			merged = append(merged, value.Content...)
			continue
		case key.Tag == mergeTag:
			merged = append(merged, value)
			continue
		case lines[key.Value] > 0:
			return faultAt(key.Line, "the key %.60q is on line %d too: remove one, or put --- between two objects", key.Value, lines[key.Value])
		}
		if fault := c.prepare(value, depth+1); fault != nil {
			return fault
		}
		key.Tag, lines[key.Value] = "!!str", key.Line
		own = append(own, &key, value)
	}
	for _, source := range merged {
		if resolve(source).Kind != yaml.MappingNode {
			return faultAt(source.Line, "<< needs a map or a list of maps")
		}
		if fault := c.prepare(source, depth+1); fault != nil {
			return fault
		}
	}
	node.Content = mapContent(own, merged)
	return nil
}

// mapContent hands a large map to the library as a merge of small ones.
func mapContent(own, merged []*yaml.Node) []*yaml.Node {
	if len(merged) == 0 && len(own) <= 2*keysPerMap {
		return own
	}
	var sources []*yaml.Node
	for entries := range slices.Chunk(own, 2*keysPerMap) {
		sources = append(sources, &yaml.Node{Kind: yaml.MappingNode, Content: entries})
	}
	return []*yaml.Node{{Kind: yaml.ScalarNode, Tag: mergeTag, Value: "<<"}, {Kind: yaml.SequenceNode, Content: append(sources, merged...)}}
}
