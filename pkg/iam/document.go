package iam

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"example.com/ballast/v3/internal/lists"
)

const (
	languageVersion = "2012-10-17"
	allow           = "Allow"
	deny            = "Deny"

	// maxPolicySize is IAM's limit for a managed policy. White space does not count.
	maxPolicySize = 6144
)

// Document is an IAM policy.
type Document struct {
	Version   string
	ID        string `json:"Id,omitempty"`
	Statement list[Statement]
}

// Statement is one rule of a policy.
type Statement struct {
	Sid         string `json:",omitempty"`
	Effect      string
	Principal   map[string]values `json:",omitempty"`
	Action      values            `json:",omitempty"`
	NotAction   values            `json:",omitempty"`
	Resource    values            `json:",omitempty"`
	NotResource values            `json:",omitempty"`
	Condition   condition         `json:",omitempty"`
}

// condition maps operators to keys to values.
type condition map[string]map[string]values

func (d Document) size() int {
	encoded, _ := json.Marshal(d) // strings always encode
	return len(encoded)
}

// Parse reads an identity's policy: bare, or as "aws iam get-policy-version" or "get-role-policy" prints it.
func Parse(data []byte) (Document, error) {
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	var wrapped struct {
		PolicyVersion            struct{ Document json.RawMessage }
		Document, PolicyDocument json.RawMessage
	}
	if err := json.Unmarshal(data, &wrapped); err != nil {
		return Document{}, fmt.Errorf("not a JSON policy document: %w", err)
	}
	for _, inner := range []json.RawMessage{wrapped.PolicyVersion.Document, wrapped.Document, wrapped.PolicyDocument} {
		if inner != nil {
			data = inner
		}
	}
	var d Document
	if err := decodeStrictly(data, &d); err != nil {
		return Document{}, fmt.Errorf("not a policy document: %w", err)
	}
	if len(d.Statement) == 0 {
		return Document{}, errors.New("not a policy document: it has no Statement")
	}
	for i, s := range d.Statement {
		if err := s.validate(); err != nil {
			return Document{}, fmt.Errorf("statement %d: %w", i+1, err)
		}
	}
	return d, nil
}

func (s Statement) validate() error {
	switch {
	case s.Effect != allow && s.Effect != deny:
		return fmt.Errorf("its Effect is %q, and must be Allow or Deny", s.Effect)
	case s.Principal != nil:
		return errors.New("it has a Principal: give the role's permissions policy, not its trust policy")
	case (len(s.Action) == 0) == (len(s.NotAction) == 0):
		return errors.New("it must have either Action or NotAction")
	case (len(s.Resource) == 0) == (len(s.NotResource) == 0):
		return errors.New("it must have either Resource or NotResource")
	}
	return nil
}

// decodeStrictly refuses unknown elements, since one that is skipped could change a policy's meaning.
func decodeStrictly[T any](data []byte, into *T) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}

// list is a list that a policy may also write as its only item.
type list[T any] []T

// UnmarshalJSON accepts both forms.
func (l *list[T]) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		data = slices.Concat([]byte("["), data, []byte("]"))
	}
	return decodeStrictly(data, (*[]T)(l))
}

// values are strings, which a condition may also write as numbers or booleans.
type values []string

// UnmarshalJSON accepts all these forms.
func (v *values) UnmarshalJSON(data []byte) error {
	var items list[json.RawMessage]
	if err := items.UnmarshalJSON(data); err != nil {
		return err
	}
	for _, item := range items {
		text := string(item)
		if _, err := strconv.ParseFloat(text, 64); err != nil && text != "true" && text != "false" {
			if item[0] != '"' || json.Unmarshal(item, &text) != nil {
				return fmt.Errorf("found %.40s where a string belongs", item)
			}
		}
		*v = append(*v, text)
	}
	return nil
}

func sorted(v values) values { return lists.SortedSet(v) }
