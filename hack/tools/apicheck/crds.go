package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/yaml"
)

// crd is the part of a CustomResourceDefinition that its users depend on.
type crd struct {
	Metadata struct{ Name string }
	Spec     struct {
		Scope string
		Names struct {
			Kind                   string
			ShortNames, Categories []string
		}
		Versions []struct {
			Name         string
			Served       bool
			Subresources map[string]json.RawMessage
			Schema       struct{ OpenAPIV3Schema schema }
		}
	}
}

// schema is an OpenAPI schema by keyword, so that a keyword which this file does not know is still compared.
type schema map[string]json.RawMessage

// structure is the part of a schema that is not compared as text.
type structure struct {
	Type                        string
	Enum                        []json.RawMessage
	Required                    []string
	Properties                  map[string]schema
	Items, AdditionalProperties schema
	Validations                 []struct{ Rule string } `json:"x-kubernetes-validations"`
}

func crdItems(folder string) (items []item, err error) {
	files, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		text, err := os.ReadFile(filepath.Join(folder, file.Name()))
		if err != nil {
			return nil, err
		}
		found, err := parseCRD(text)
		if err != nil {
			return nil, fmt.Errorf("reading %s: %w", file.Name(), err)
		}
		items = append(items, found...)
	}
	return items, nil
}

func parseCRD(text []byte) ([]item, error) {
	var c crd
	if err := yaml.Unmarshal(text, &c); err != nil {
		return nil, err
	}
	names := c.Spec.Names
	definition := item{
		Name: "CRD " + c.Metadata.Name, Type: c.Spec.Scope + " " + names.Kind,
		Features: slices.Concat(prefixed("short name ", names.ShortNames), prefixed("category ", names.Categories)),
	}
	var fields []item
	for _, version := range c.Spec.Versions {
		if !version.Served {
			continue
		}
		definition.Features = append(definition.Features, prefixed("subresource "+version.Name+"/", slices.Sorted(maps.Keys(version.Subresources)))...)
		found, err := fieldItems("field "+version.Name+" "+names.Kind, version.Schema.OpenAPIV3Schema)
		if err != nil {
			return nil, err
		}
		fields = append(fields, found...)
	}
	return append([]item{definition}, fields...), nil
}

// fieldItems returns an item for a field, and for each field within it.
func fieldItems(path string, keywords schema) ([]item, error) {
	var s structure
	text, err := json.Marshal(keywords)
	if err == nil {
		err = json.Unmarshal(text, &s)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	children := map[string]schema{"[]": s.Items, "{}": s.AdditionalProperties}
	for name, property := range s.Properties {
		children["."+name] = property
	}
	items := []item{fieldItem(path, keywords, s)}
	for _, suffix := range slices.Sorted(maps.Keys(children)) {
		if children[suffix] == nil {
			continue
		}
		found, err := fieldItems(path+suffix, children[suffix])
		if err != nil {
			return nil, err
		}
		items = append(items, found...)
	}
	return items, nil
}

func fieldItem(path string, keywords schema, s structure) item {
	field := item{Name: path, Type: s.Type, Default: string(keywords["default"]), Minimums: map[string]float64{}, Maximums: map[string]float64{}}
	for _, value := range s.Enum {
		field.Enum = append(field.Enum, strings.Trim(string(value), `"`))
	}
	for _, name := range s.Required {
		if s.Properties[name]["default"] == nil {
			field.Restrictions = append(field.Restrictions, "requires "+name)
		}
	}
	for _, validation := range s.Validations {
		field.Restrictions = append(field.Restrictions, "rule "+validation.Rule)
	}
	for _, keyword := range slices.Sorted(maps.Keys(keywords)) {
		value := strings.Trim(string(keywords[keyword]), `"`)
		switch keyword {
		case "type", "default", "enum", "required", "properties", "items", "additionalProperties", "x-kubernetes-validations":
		case "description", "title", "example", "externalDocs":
		case "minimum", "minLength", "minItems", "minProperties":
			field.Minimums[keyword], _ = strconv.ParseFloat(value, 64) // controller-gen writes only numbers here.
		case "maximum", "maxLength", "maxItems", "maxProperties":
			field.Maximums[keyword], _ = strconv.ParseFloat(value, 64)
		case "nullable", "x-kubernetes-preserve-unknown-fields", "x-kubernetes-int-or-string":
			field.Features = append(field.Features, keyword+" "+value)
		case "x-kubernetes-list-type", "x-kubernetes-list-map-keys", "x-kubernetes-map-type":
			// These say how server-side apply merges the field. A list is atomic unless it says otherwise.
			if keyword != "x-kubernetes-list-type" || value != "atomic" {
				field.Type += " " + strings.TrimPrefix(keyword, "x-kubernetes-") + "=" + value
			}
		default:
			field.Restrictions = append(field.Restrictions, keyword+" "+value)
		}
	}
	return field
}

func prefixed(prefix string, values []string) (all []string) {
	for _, value := range values {
		all = append(all, prefix+value)
	}
	return all
}
