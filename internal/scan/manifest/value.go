package manifest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/triggerfish/triggerfish/internal/plugin"
	"github.com/triggerfish/triggerfish/internal/scan/modules"
)

// Kind is the type of a Value.
type Kind uint8

// The kinds of Value.
const (
	Unreadable Kind = iota // known only at run time
	Null
	Boolean
	Number
	String
	List
	Record
	Function
)

func (k Kind) String() string {
	return [...]string{"unreadable", "null", "true or false", "a number", "a string", "an array", "an object", "a function"}[k]
}

// Place is where a Value is written. It is zero for a value that the sandbox read.
type Place = modules.Site

// Value is an exported value, as the scan or the sandbox read it. A nil Value is undefined.
type Value struct {
	Kind  Kind
	Place Place
	// Plain is the bool, float64 or string.
	Plain  any
	Items  []*Value
	Fields []Field
}

// Field is one property of a Record.
type Field struct {
	Name  string
	Value *Value
}

// Field returns a property of a Record, or nil.
func (v *Value) Field(name string) *Value {
	for _, field := range v.Fields {
		if field.Name == name {
			return field.Value
		}
	}
	return nil
}

// get is Field for a caller that takes a missing field as an empty value.
func (v *Value) get(name string) *Value { return cmp.Or(v.Field(name), &Value{}) }

func text(plain string) *Value      { return &Value{Kind: String, Plain: plain} }
func list(items ...*Value) *Value   { return &Value{Kind: List, Items: items} }
func record(fields ...Field) *Value { return &Value{Kind: Record, Fields: fields} }

// set replaces or adds a field, unless value is undefined.
func (v *Value) set(name string, value *Value) {
	switch i := slices.IndexFunc(v.Fields, func(f Field) bool { return f.Name == name }); {
	case value == nil:
	case i >= 0:
		v.Fields[i].Value = value
	default:
		v.Fields = append(v.Fields, Field{name, value})
	}
}

// setDefault adds a field that is missing.
func (v *Value) setDefault(name string, value *Value) { v.set(name, cmp.Or(v.Field(name), value)) }

// remove returns the value that the field had.
func (v *Value) remove(name string) *Value {
	value := v.Field(name)
	v.Fields = slices.DeleteFunc(v.Fields, func(f Field) bool { return f.Name == name })
	return value
}

// isData reports whether JSON can hold all of v.
func (v *Value) isData() bool {
	number, _ := v.Plain.(float64)
	return v.Kind != Unreadable && v.Kind != Function && !math.IsInf(number, 0) && !math.IsNaN(number) &&
		!slices.ContainsFunc(v.Items, func(item *Value) bool { return !item.isData() }) &&
		!slices.ContainsFunc(v.Fields, func(f Field) bool { return !f.Value.isData() })
}

// distinct returns a list of data without its repeats.
func distinct(of *Value) *Value {
	out, seen := &Value{Kind: List, Place: of.Place}, map[string]bool{}
	for _, item := range of.Items {
		if key := string(item.encode()); !seen[key] {
			seen[key], out.Items = true, append(out.Items, item)
		}
	}
	return out
}

// encode returns data as JSON, with its fields in order.
func (v *Value) encode() json.RawMessage {
	var parts [][]byte
	for _, item := range v.Items {
		parts = append(parts, item.encode())
	}
	for _, field := range v.Fields {
		parts = append(parts, slices.Concat(text(field.Name).encode(), []byte(":"), field.Value.encode()))
	}
	switch v.Kind {
	case List:
		return fmt.Appendf(nil, "[%s]", bytes.Join(parts, []byte(",")))
	case Record:
		return fmt.Appendf(nil, "{%s}", bytes.Join(parts, []byte(",")))
	}
	plain, _ := json.Marshal(v.Plain) // only what is not data fails
	return plain
}

// decode returns data as encoding/json would decode it.
func (v *Value) decode() any {
	switch v.Kind {
	case List:
		items := make([]any, len(v.Items))
		for i, item := range v.Items {
			items[i] = item.decode()
		}
		return items
	case Record:
		fields := make(map[string]any, len(v.Fields))
		for _, field := range v.Fields {
			fields[field.Name] = field.Value.decode()
		}
		return fields
	}
	return v.Plain
}

// FromJSON validates a manifest and tool definitions that were read at run time.
// The results equal those of Validate when the values are the same.
func FromJSON(manifestJSON, toolDefinitionsJSON []byte) (*plugin.Manifest, []plugin.Tool, error) {
	exports := Exports{HasExecutor: true}
	var err error
	if exports.Manifest, err = decodeJSON(manifestJSON); err != nil {
		return nil, nil, fmt.Errorf("%s: %w", ManifestExport, err)
	}
	if exports.Tools, err = decodeJSON(toolDefinitionsJSON); err != nil {
		return nil, nil, fmt.Errorf("%s: %w", ToolsExport, err)
	}
	definition, problems := Validate(exports, "", nil)
	for _, problem := range problems {
		err = errors.Join(err, errors.New(problem.Message))
	}
	if err != nil {
		return nil, nil, err
	}
	return definition.Manifest, definition.Tools, nil
}

func decodeJSON(text []byte) (*Value, error) {
	if len(text) == 0 {
		return nil, nil
	}
	// Unmarshal also bounds the nesting.
	if err := json.Unmarshal(text, new(json.RawMessage)); err != nil {
		return nil, err
	}
	return nextValue(json.NewDecoder(bytes.NewReader(text))), nil
}

// nextValue reads valid JSON, keeping the order of fields.
func nextValue(decoder *json.Decoder) *Value {
	token, _ := decoder.Token()
	v := &Value{Plain: token}
	switch token := token.(type) {
	case nil:
		v.Kind = Null
	case bool:
		v.Kind = Boolean
	case float64:
		v.Kind = Number
	case string:
		v.Kind = String
	case json.Delim:
		for v.Kind = List; token == '[' && decoder.More(); {
			v.Items = append(v.Items, nextValue(decoder))
		}
		if token == '{' {
			for v.Kind = Record; decoder.More(); {
				name, _ := nextValue(decoder).Plain.(string)
				v.Fields = append(v.Fields, Field{name, nextValue(decoder)})
			}
		}
		_, _ = decoder.Token()
	}
	return v
}
