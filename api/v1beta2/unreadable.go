package v1beta2

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/json"
)

// Unreadable says what of a stored object did not fit its Go type, and was left out when it was decoded. One object
// that failed to decode would fail every List and watch of its kind.
// +kubebuilder:object:generate=false
type Unreadable struct {
	// Spec lists the paths of the values left out of the spec, joined by ", ".
	Spec string
	// Status is true if anything was left out of the status.
	Status bool
}

// Covers reports whether a value at or below the path was left out of the spec.
func (u Unreadable) Covers(path string) bool {
	return slices.ContainsFunc(strings.Split(u.Spec, ", "), func(lost string) bool {
		return lost == path || strings.HasPrefix(lost, path+".") || strings.HasPrefix(lost, path+"[")
	})
}

// GetUnreadable returns what decoding left out.
func (c *AWSCluster) GetUnreadable() Unreadable { return c.Unreadable }

// GetUnreadable returns what decoding left out.
func (c *AWSClusterTemplate) GetUnreadable() Unreadable { return c.Unreadable }

// GetUnreadable returns what decoding left out.
func (m *AWSMachine) GetUnreadable() Unreadable { return m.Unreadable }

// GetUnreadable returns what decoding left out.
func (m *AWSMachineTemplate) GetUnreadable() Unreadable { return m.Unreadable }

// UnmarshalJSON decodes what it can, and notes the rest in Unreadable.
func (c *AWSCluster) UnmarshalJSON(data []byte) (err error) {
	type plain AWSCluster
	c.Unreadable, err = DecodeReadable(data, (*plain)(c))
	return err
}

// UnmarshalJSON decodes what it can, and notes the rest in Unreadable.
func (c *AWSClusterTemplate) UnmarshalJSON(data []byte) (err error) {
	type plain AWSClusterTemplate
	c.Unreadable, err = DecodeReadable(data, (*plain)(c))
	return err
}

// UnmarshalJSON decodes what it can, and notes the rest in Unreadable.
func (m *AWSMachine) UnmarshalJSON(data []byte) (err error) {
	type plain AWSMachine
	m.Unreadable, err = DecodeReadable(data, (*plain)(m))
	return err
}

// UnmarshalJSON decodes what it can, and notes the rest in Unreadable.
func (m *AWSMachineTemplate) UnmarshalJSON(data []byte) (err error) {
	type plain AWSMachineTemplate
	m.Unreadable, err = DecodeReadable(data, (*plain)(m))
	return err
}

// DecodeReadable decodes what it can of an object that has no UnmarshalJSON of its own.
func DecodeReadable[T any](data []byte, object *T) (Unreadable, error) {
	err := json.Unmarshal(data, object)
	var fields map[string]any
	if err == nil || json.Unmarshal(data, &fields) != nil {
		return Unreadable{}, err
	}
	lostIn := func(key string) (lost []string) {
		fields[key], lost = readable(fields[key], key, func(value any) bool {
			return reencode(map[string]any{key: value}, new(T)) == nil
		})
		return lost
	}
	unreadable := Unreadable{Spec: strings.Join(lostIn("spec"), ", "), Status: len(lostIn("status")) > 0}
	*object = *new(T)
	return unreadable, reencode(fields, object)
}

func reencode[T any](fields map[string]any, object *T) error {
	data, err := json.Marshal(fields)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, object)
}

// readable returns decoded JSON with null for each value that does not fit, and the paths of those values.
func readable(value any, path string, fits func(any) bool) (kept any, lost []string) {
	if fits(value) {
		return value, nil
	}
	var below []string
	if object, ok := value.(map[string]any); ok && fits(map[string]any{}) {
		for _, key := range slices.Sorted(maps.Keys(object)) {
			object[key], below = readable(object[key], path+"."+key, func(child any) bool { return fits(map[string]any{key: child}) })
			lost = append(lost, below...)
		}
	} else if list, ok := value.([]any); ok && fits([]any{}) {
		for i := range list {
			list[i], below = readable(list[i], fmt.Sprintf("%s[%d]", path, i), func(entry any) bool { return fits([]any{entry}) })
			lost = append(lost, below...)
		}
	}
	if len(lost) == 0 || !fits(value) {
		return nil, []string{path}
	}
	return value, lost
}
