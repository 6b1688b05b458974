package toolinput

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
)

// This file is for the patterns and multiples that only the library gets to see, such as those inside `not` or `if`.
// It has no lookahead and no decimals, so they are spelled out for the values of one input.

// scalars are the names, texts and numbers of an input.
type scalars struct {
	names, texts []string
	numbers      []float64
}

func (found *scalars) add(value any) {
	switch value := value.(type) {
	case string:
		found.texts = append(found.texts, value)
		if number, err := json.Number(strings.TrimSpace(value)).Float64(); err == nil && math.Abs(number) <= math.MaxFloat64 {
			found.add(number) // it may be read as one
		}
	case float64:
		found.numbers = append(found.numbers, value)
	case []any:
		for _, item := range value {
			found.add(item)
		}
	case map[string]any:
		for name, member := range value {
			found.names = append(found.names, name)
			found.add(member)
		}
	}
}

// spellOut rewrites what is left of those keywords in s, and in all below it.
func (c *checker) spellOut(s *schema, input *scalars) {
	if s == nil {
		return
	}
	for _, part := range slices.Concat(s.AllOf, s.AnyOf, s.OneOf, s.PrefixItems, slices.Collect(maps.Values(s.Properties)),
		slices.Collect(maps.Values(s.PatternProperties)), slices.Collect(maps.Values(s.DependentSchemas)),
		[]*schema{s.Items, s.Contains, s.UnevaluatedItems, s.AdditionalProperties, s.UnevaluatedProperties, s.PropertyNames},
		[]*schema{s.Not, s.If, s.Then, s.Else}) {
		c.spellOut(part, input)
	}
	s.Pattern = c.spellPattern(s.Pattern, input.names, input.texts)
	for i, pattern := range slices.Collect(maps.Keys(s.PatternProperties)) {
		if spelled := c.spellPattern(pattern, input.names); spelled != pattern {
			// The empty group keeps two patterns that match the same names apart.
			s.PatternProperties[fmt.Sprintf("(?P<p%d>)%s", i, spelled)] = s.PatternProperties[pattern]
			delete(s.PatternProperties, pattern)
		}
	}
	if s.MultipleOf != nil {
		others := []any{}
		for _, number := range input.numbers {
			if !isMultiple(number, *s.MultipleOf) {
				others = append(others, number)
			}
		}
		s.AllOf = append(s.AllOf, &schema{Not: &schema{Enum: others}})
		s.MultipleOf, c.isForOneInput = nil, true
	}
}

// spellPattern returns a pattern that Go reads as JavaScript does, for the candidates.
func (c *checker) spellPattern(pattern string, candidates ...[]string) string {
	if _, err := regexp.Compile(pattern); err == nil && !strings.Contains(strings.ToLower(pattern), `\s`) {
		return pattern
	}
	exact, err := compilePattern(pattern)
	if err != nil {
		return pattern // for the library to refuse
	}
	matching := []string{`[^\s\S]`}
	for _, text := range slices.Concat(candidates...) {
		if c.matches(exact, text) {
			matching = append(matching, regexp.QuoteMeta(text))
		}
	}
	c.isForOneInput = true
	return "^(?:" + strings.Join(matching, "|") + ")$"
}
