package toolinput

import (
	"cmp"
	"fmt"
	"maps"
	"math/big"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/dlclark/regexp2/v2"
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/triggerfish/triggerfish/internal/plaintext"
	"github.com/triggerfish/triggerfish/internal/scan/manifest"
)

const (
	// patternTime is what the patterns get for one input. A pattern may backtrack without end.
	patternTime = 2 * time.Second
	// longValue is the length from which even an ordinary pattern, such as \S+@\S+, may backtrack for too long.
	longValue = 1000
)

type schema = jsonschema.Schema

// checker holds values to a schema. A library judges every keyword but pattern and multipleOf, for which it has no
// lookahead and no decimals. Those are taken out of the schema, and so is the choice between the forms that may have them.
type checker struct {
	root     *schema
	aliases  map[string]string
	resolved map[*schema]*jsonschema.Resolved
	exact    map[*schema]exactKeywords
	deadline time.Time
	tooSlow  error
}

type exactKeywords struct {
	pattern *regexp2.Regexp
	// linear is the pattern for Go's engine, which never backtracks, or nil.
	linear     *regexp.Regexp
	multipleOf *float64
	onlyOne    bool
}

var codeUnit = plaintext.Pattern(`\\u([[:xdigit:]]{4})`)

// prepare resolves s and each part of it that faults looks at.
func (c *checker) prepare(s *schema) (err error) {
	if s == nil {
		return nil
	}
	exact := exactKeywords{multipleOf: s.MultipleOf, onlyOne: s.AnyOf == nil && s.OneOf != nil}
	if exact.onlyOne {
		s.AnyOf, s.OneOf = s.OneOf, nil
	}
	if s.Pattern != "" {
		exact.pattern, err = manifest.CompilePattern(s.Pattern)
		exact.linear, _ = regexp.Compile(codeUnit().ReplaceAllString(s.Pattern, `\x{$1}`))
	}
	c.exact[s], s.Pattern, s.MultipleOf = exact, "", nil
	parts := slices.Concat(s.AllOf, s.AnyOf, s.PrefixItems, slices.Collect(maps.Values(s.Properties)))
	for _, part := range append(parts, s.Items, propertyOf(s, "\xff")) { // no property has that name
		err = cmp.Or(err, c.prepare(part))
	}
	if err == nil {
		c.resolved[s], err = s.Resolve(nil)
	}
	return err
}

func itemOf(s *schema, index int) *schema {
	if index < len(s.PrefixItems) {
		return s.PrefixItems[index]
	}
	return s.Items
}

func propertyOf(s *schema, name string) *schema {
	if s.Properties[name] == nil && len(s.PatternProperties) == 0 {
		return s.AdditionalProperties
	}
	return s.Properties[name]
}

// exactDemand returns what a value lacks for the keywords that were taken out of s, or "".
func (c *checker) exactDemand(s *schema, value any, path []any) string {
	var refusals []string
	for _, form := range s.AnyOf {
		if faults := c.faults(form, value, path); faults != nil {
			refusals = append(refusals, describe(faults))
		}
	}
	exact := c.exact[s]
	text, isText := value.(string)
	number, isNumber := value.(float64)
	switch {
	case refusals != nil && len(refusals) == len(s.AnyOf):
		return "fits none of its forms (" + strings.Join(refusals, ", or ") + ")"
	case exact.onlyOne && len(s.AnyOf)-len(refusals) > 1:
		return "must fit only one of the forms in `oneOf`"
	case isText && exact.pattern != nil && !c.matches(exact, text):
		return "must match the pattern " + exact.pattern.String()
	case isNumber && exact.multipleOf != nil && !new(big.Rat).Quo(asWritten(number), asWritten(*exact.multipleOf)).IsInt():
		return fmt.Sprintf("must be a multiple of %s", encode(*exact.multipleOf))
	}
	return ""
}

// matches gives Go's engine no say over a refusal, since its \s lacks the spaces outside ASCII.
func (c *checker) matches(exact exactKeywords, text string) bool {
	if len(text) >= longValue && exact.linear != nil && exact.linear.MatchString(text) {
		return true
	} else if c.tooSlow != nil {
		return false
	}
	exact.pattern.MatchTimeout = time.Until(c.deadline)
	matched, err := exact.pattern.MatchString(text)
	if err != nil || exact.pattern.MatchTimeout <= 0 {
		c.tooSlow = fmt.Errorf("a value takes too long to check against the pattern %s: send a shorter one", exact.pattern)
	}
	return matched
}

// asWritten takes a number by its decimal digits, so that 0.3 is a multiple of 0.1.
func asWritten(number float64) *big.Rat {
	exact, _ := new(big.Rat).SetString(string(encode(number)))
	return exact
}
