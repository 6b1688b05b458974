package toolinput

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// adapter reads input as a model means it: null leaves an optional property out, "42" is a number
// where no string is allowed, and an alias is its property. All else keeps its order and its spelling.
type adapter struct {
	aliases      map[string]string
	fillDefaults bool
}

// adapt takes valid JSON.
func (a adapter) adapt(value json.RawMessage, schema *jsonschema.Schema) json.RawMessage {
	if schema == nil {
		return value
	}
	switch value[0] {
	case '"':
		return unquoted(value, schema)
	case '[':
		value = a.array(value, schema)
	case '{':
		value = a.object(value, schema)
	default:
		return value
	}
	for _, part := range schema.AllOf {
		value = a.adapt(value, part)
	}
	kind := map[byte]string{'[': "array", '{': "object"}[value[0]]
	return a.alternative(value, slices.DeleteFunc(slices.Concat(schema.AnyOf, schema.OneOf), func(form *jsonschema.Schema) bool { return !allows(form, kind) }))
}

// alternative adapts a value to the first form that takes it as it is, else to the first that takes it once adapted.
func (a adapter) alternative(value json.RawMessage, forms []*jsonschema.Schema) json.RawMessage {
	if len(forms) == 1 {
		return a.adapt(value, forms[0])
	}
	if i := slices.IndexFunc(forms, func(form *jsonschema.Schema) bool { return accepts(form, value) }); i >= 0 {
		return a.adapt(value, forms[i])
	}
	for _, form := range forms {
		if adapted := a.adapt(value, form); accepts(form, adapted) {
			return adapted
		}
	}
	return value
}

func accepts(schema *jsonschema.Schema, text json.RawMessage) bool {
	var value any
	return json.Unmarshal(text, &value) == nil && schema.Validate(value) == nil
}

func unquoted(value json.RawMessage, schema *jsonschema.Schema) json.RawMessage {
	if allows(schema, "string") {
		return value
	}
	var text string
	_ = json.Unmarshal(value, &text) // it is a string
	text = strings.TrimSpace(text)
	isNumber := json.Valid([]byte(text)) && strings.ContainsAny(text[:1], "-0123456789")
	if isNumber && allows(schema, "number") || (text == "true" || text == "false") && allows(schema, "boolean") {
		return json.RawMessage(text)
	}
	return value
}

// allows reports whether a schema takes some value of a type. An integer counts as a number.
func allows(schema *jsonschema.Schema, kind string) bool {
	in := func(part *jsonschema.Schema) bool { return allows(part, kind) }
	isKind := func(value any) bool { return kindOf(value) == kind }
	switch {
	case schema.Types != nil && !slices.ContainsFunc(schema.Types.ToStrings(), func(name string) bool { return name == kind || name == "integer" && kind == "number" }),
		schema.Enum != nil && !slices.ContainsFunc(schema.Enum.Values, isKind),
		schema.Const != nil && !isKind(*schema.Const),
		len(schema.AnyOf) > 0 && !slices.ContainsFunc(schema.AnyOf, in),
		len(schema.OneOf) > 0 && !slices.ContainsFunc(schema.OneOf, in):
		return false
	}
	return !slices.ContainsFunc(schema.AllOf, func(part *jsonschema.Schema) bool { return !in(part) })
}

func kindOf(value any) string {
	switch value.(type) {
	case nil:
		return "null"
	case bool:
		return "boolean"
	case string:
		return "string"
	case []any:
		return "array"
	case map[string]any:
		return "object"
	}
	return "number"
}

func (a adapter) array(value json.RawMessage, schema *jsonschema.Schema) json.RawMessage {
	out, decoder := []byte("["), opened(value)
	for i := 0; decoder.More(); i++ {
		item := schema.Items2020
		if i < len(schema.PrefixItems) {
			item = schema.PrefixItems[i]
		}
		out = append(append(out, a.adapt(next(decoder), item)...), ',')
	}
	return append(bytes.TrimSuffix(out, []byte(",")), ']')
}

func (a adapter) object(value json.RawMessage, schema *jsonschema.Schema) json.RawMessage {
	out, given := []byte("{"), map[string]bool{}
	add := func(name string, member json.RawMessage) {
		out, given[name] = fmt.Appendf(out, "%s:%s,", encode(name), member), true
	}
	originals := map[string]string{}
	for name := range schema.Properties {
		if alias := a.aliases[name]; alias != "" {
			originals[alias] = name
		}
	}
	for decoder := opened(value); decoder.More(); {
		key, _ := decoder.Token()
		name, member := key.(string), next(decoder)
		if original, isAlias := originals[name]; isAlias {
			name = original
		}
		property, declared := schema.Properties[name]
		if !declared && len(schema.PatternProperties) == 0 {
			property, _ = schema.AdditionalProperties.(*jsonschema.Schema)
		}
		if leftOut := declared && string(member) == "null" && !slices.Contains(schema.Required, name) && !allows(property, "null"); !leftOut {
			add(name, a.adapt(member, property))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
		if fallback := schema.Properties[name].Default; a.fillDefaults && fallback != nil && !given[name] {
			add(name, encode(*fallback))
		}
	}
	return append(bytes.TrimSuffix(out, []byte(",")), '}')
}

// opened returns a decoder that is past the bracket of an array or object.
func opened(valid json.RawMessage) *json.Decoder {
	decoder := json.NewDecoder(bytes.NewReader(valid))
	_, _ = decoder.Token()
	return decoder
}

func next(valid *json.Decoder) (value json.RawMessage) {
	_ = valid.Decode(&value)
	return value
}

// encode takes a value that came from JSON, and so cannot fail.
func encode(value any) json.RawMessage {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return bytes.TrimSpace(text.Bytes())
}
