package toolinput

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// adapter reads input as a model means it: null leaves an optional property out, "42" is a number
// where no string is allowed, and an alias is its property. All else keeps its order and its spelling.
type adapter struct {
	*checker
	fillDefaults bool
}

// kinds are JSON's types by their first byte, but for numbers.
var kinds = map[byte]string{'[': "array", '{': "object", '"': "string", 't': "boolean", 'f': "boolean", 'n': "null"}

// adapt takes valid JSON.
func (a adapter) adapt(value json.RawMessage, s *schema) json.RawMessage {
	if s == nil {
		return value
	}
	switch value[0] {
	case '"':
		return unquoted(value, s)
	case '[':
		value = a.array(value, s)
	case '{':
		value = a.object(value, s)
	default:
		return value
	}
	for _, part := range s.AllOf {
		value = a.adapt(value, part)
	}
	return a.alternative(value, slices.DeleteFunc(slices.Clone(s.AnyOf), func(form *schema) bool { return !allows(form, kinds[value[0]]) }))
}

// alternative adapts a value to the first form that takes it as it is, else to the first that takes it once adapted.
func (a adapter) alternative(value json.RawMessage, forms []*schema) json.RawMessage {
	if len(forms) == 1 {
		return a.adapt(value, forms[0])
	}
	if i := slices.IndexFunc(forms, func(form *schema) bool { return a.accepts(form, value) }); i >= 0 {
		return a.adapt(value, forms[i])
	}
	for _, form := range forms {
		if adapted := a.adapt(value, form); a.accepts(form, adapted) {
			return adapted
		}
	}
	return value
}

func (c *checker) accepts(form *schema, value json.RawMessage) bool {
	converted, err := decode(value)
	return err == nil && c.faults(form, converted, nil) == nil
}

func unquoted(value json.RawMessage, s *schema) json.RawMessage {
	if allows(s, "string") {
		return value
	}
	var text string
	_ = json.Unmarshal(value, &text) // it is a string
	text = strings.TrimSpace(text)
	isNumber := json.Valid([]byte(text)) && strings.ContainsAny(text[:1], "-0123456789")
	if isNumber && allows(s, "number") || (text == "true" || text == "false") && allows(s, "boolean") {
		return json.RawMessage(text)
	}
	return value
}

// allows reports whether a schema takes some value of a type. An integer counts as a number.
func allows(s *schema, kind string) bool {
	isKind := func(name string) bool { return name == kind || name == "integer" && kind == "number" }
	hasKind := func(value any) bool { return cmp.Or(kinds[encode(value)[0]], "number") == kind }
	in := func(part *schema) bool { return allows(part, kind) }
	switch {
	case s.Type != "" && !isKind(s.Type), s.Types != nil && !slices.ContainsFunc(s.Types, isKind),
		s.Enum != nil && !slices.ContainsFunc(s.Enum, hasKind), s.Const != nil && !hasKind(*s.Const),
		len(s.AnyOf) > 0 && !slices.ContainsFunc(s.AnyOf, in):
		return false
	}
	return !slices.ContainsFunc(s.AllOf, func(part *schema) bool { return !in(part) })
}

func (a adapter) array(value json.RawMessage, s *schema) json.RawMessage {
	out, decoder := []byte("["), opened(value)
	for i := 0; decoder.More(); i++ {
		out = append(append(out, a.adapt(next(decoder), itemOf(s, i))...), ',')
	}
	return append(bytes.TrimSuffix(out, []byte(",")), ']')
}

func (a adapter) object(value json.RawMessage, s *schema) json.RawMessage {
	out, given := []byte("{"), map[string]bool{}
	add := func(name string, member json.RawMessage) {
		out, given[name] = fmt.Appendf(out, "%s:%s,", encode(name), member), true
	}
	originals := map[string]string{}
	for name := range s.Properties {
		if alias := a.aliases[name]; alias != "" && !a.fillDefaults {
			originals[alias] = name
		}
	}
	for decoder := opened(value); decoder.More(); {
		key, _ := decoder.Token()
		name, member := key.(string), next(decoder)
		if original, isAlias := originals[name]; isAlias {
			name = original
		}
		property, declared := propertyOf(s, name), s.Properties[name] != nil
		if leftOut := declared && string(member) == "null" && !slices.Contains(s.Required, name) && !allows(property, "null"); !leftOut {
			add(name, a.adapt(member, property))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		if fallback := s.Properties[name].Default; a.fillDefaults && fallback != nil && !given[name] {
			add(name, fallback)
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
