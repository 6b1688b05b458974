package toolinput

import (
	"encoding/json"

	"github.com/dlclark/regexp2/v2"

	"github.com/triggerfish/triggerfish/internal/scan/manifest"
)

// schema has the keywords of JSON Schema 2020-12 that package manifest lets through. It has written the references out.
type schema struct {
	Type                 typeNames
	Enum, Const, Default json.RawMessage

	Minimum, Maximum, ExclusiveMinimum, ExclusiveMaximum, MultipleOf *float64
	MinLength, MaxLength                                             *float64
	Pattern                                                          *pattern

	PrefixItems                                  []*schema
	Items, Contains, UnevaluatedItems            *schema
	MinItems, MaxItems, MinContains, MaxContains *float64
	UniqueItems                                  bool

	Properties, DependentSchemas                               map[string]*schema
	PatternProperties                                          map[pattern]*schema
	AdditionalProperties, UnevaluatedProperties, PropertyNames *schema
	Required                                                   []string
	DependentRequired                                          map[string][]string
	MinProperties, MaxProperties                               *float64

	AllOf, AnyOf, OneOf []*schema
	Not, If, Then, Else *schema

	// isFalse is set for the schema that takes nothing.
	isFalse bool
	// choices are the values of Enum, and constant that of Const. Each is nil without its keyword.
	choices, constant valueSet
}

func (s *schema) UnmarshalJSON(text []byte) error {
	if s.isFalse = string(text) == "false"; s.isFalse || string(text) == "true" {
		return nil
	}
	type keywords schema
	err := json.Unmarshal(text, (*keywords)(s))
	if s.Enum != nil {
		choices, _ := decode(s.Enum).([]any)
		s.choices = setOf(choices...)
	}
	if s.Const != nil {
		s.constant = setOf(decode(s.Const))
	}
	return err
}

// typeNames is written as one name or as a list.
type typeNames []string

func (t *typeNames) UnmarshalJSON(text []byte) error {
	if text[0] == '"' {
		text = []byte("[" + string(text) + "]")
	}
	return json.Unmarshal(text, (*[]string)(t))
}

type pattern struct{ compiled *regexp2.Regexp }

func (p *pattern) UnmarshalText(text []byte) (err error) {
	p.compiled, err = manifest.CompilePattern(string(text))
	return err
}
