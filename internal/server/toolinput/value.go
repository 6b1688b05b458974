package toolinput

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
)

// decode takes valid JSON.
func decode(text json.RawMessage) (value any) {
	_ = json.Unmarshal(text, &value) // a number that is too large is refused later, by converter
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

// valueSet has the kind of each value, by its one spelling.
type valueSet map[string]string

func setOf(values ...any) valueSet {
	set := valueSet{}
	for _, value := range values {
		set[spelling(value)] = kindOf(value)
	}
	return set
}

// allows reports whether the set has a value. A nil set allows any.
func (s valueSet) allows(value any) bool { return s == nil || s[spelling(value)] != "" }

func (s valueSet) allowsKind(kind string) bool {
	return s == nil || slices.Contains(slices.Collect(maps.Values(s)), kind)
}

func spelling(value any) string { return string(encode(withoutNegativeZero(value))) }

// withoutNegativeZero changes value in place, into one that is equal to it.
func withoutNegativeZero(value any) any {
	switch parts := value.(type) {
	case []any:
		for i, item := range parts {
			parts[i] = withoutNegativeZero(item)
		}
	case map[string]any:
		for name, member := range parts {
			parts[name] = withoutNegativeZero(member)
		}
	case float64:
		if parts == 0 {
			return 0.0
		}
	}
	return value
}
