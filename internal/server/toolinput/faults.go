package toolinput

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/plaintext"
)

const (
	maxFaults     = 10
	maxFaultBytes = 1000
	maxPathBytes  = 200
)

// faults says what is wrong with the value at a path. The library stops at its first fault, and its message quotes
// the value, which may be a secret. So it is asked about each part by itself, and only the keyword is taken from its answer.
func (c *checker) faults(s *schema, value any, path []any) (faults []string) {
	if s == nil {
		return nil
	}
	say := func(text string, steps ...any) {
		faults = append(faults, plaintext.Cut(pathText(slices.Concat(path, steps))+" "+text, maxFaultBytes))
	}
	items, _ := value.([]any)
	for i := 0; i < len(items) && len(faults) <= maxFaults; i++ {
		faults = append(faults, c.faults(itemOf(s, i), items[i], append(path, i))...)
	}
	if members, isObject := value.(map[string]any); isObject {
		for _, name := range s.Required {
			if _, given := members[name]; !given {
				say("is required", cmp.Or(c.aliases[name], name))
			}
		}
		for _, name := range slices.Sorted(maps.Keys(members)) {
			faults = append(faults, c.faults(propertyOf(s, name), members[name], append(path, cmp.Or(c.aliases[name], name)))...)
		}
	}
	for _, part := range s.AllOf {
		faults = append(faults, c.faults(part, value, path)...)
	}
	if demand := c.exactDemand(s, value, path); demand != "" {
		say(demand)
	} else if faults == nil {
		if err := c.resolved[s].Validate(value); err != nil {
			say(demandIn(err, s))
		}
	}
	return faults
}

func describe(faults []string) string {
	faults = slices.Compact(slices.Sorted(slices.Values(faults)))
	if len(faults) > maxFaults {
		faults = append(faults[:maxFaults], "and more")
	}
	return strings.Join(faults, "; ")
}

// demands are followed by the value of their keyword.
var demands = map[string]string{
	"const": "must be", "enum": "must be one of",
	"minimum": "must be at least", "maximum": "must be at most", "exclusiveMinimum": "must be above", "exclusiveMaximum": "must be below",
	"minLength": "must have a length of at least", "maxLength": "must have a length of at most",
	"minItems": "must have a length of at least", "maxItems": "must have a length of at most",
}

// keywordIn matches how the library's error starts: with the keyword, or with the one that leads to it.
var keywordIn = plaintext.Pattern(`^validating root: (?:validating /)?(\w+)`)

func demandIn(refusal error, s *schema) string {
	var keywords map[string]json.RawMessage
	_ = json.Unmarshal(encode(s), &keywords) // the schema `false` has none
	keyword := keywordIn().ReplaceAllString(keywordIn().FindString(refusal.Error()), "$1")
	switch wanted := string(encode(keywords[keyword])); {
	case keyword == "not":
		return "is not allowed"
	case keyword == "type":
		return "must be of type " + cmp.Or(s.Type, strings.Join(s.Types, " or "))
	case keywords[keyword] == nil:
		return "does not fit its schema"
	default:
		return cmp.Or(demands[keyword], "must satisfy `"+keyword+"`:") + " " + wanted
	}
}

// pathText writes names and indexes as in lines[1].id.
func pathText(path []any) string {
	var text strings.Builder
	for _, step := range path {
		if index, isIndex := step.(int); isIndex {
			fmt.Fprintf(&text, "[%d]", index)
		} else {
			fmt.Fprintf(&text, ".%s", step)
		}
	}
	return cmp.Or(plaintext.Cut(strings.TrimPrefix(text.String(), "."), maxPathBytes), "the input")
}
