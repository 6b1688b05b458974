package toolinput

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/big"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/triggerfish/triggerfish/internal/plaintext"
)

const (
	maxFaults     = 10
	maxFaultBytes = 1000
	maxPathBytes  = 200
)

// validator judges one input. Its faults say what the schema wants, and never quote a value.
// The tests hold it to a library, which would double the time that every command takes to start.
type validator struct {
	aliases  map[string]string
	deadline time.Time
	tooSlow  error
	// path leads to the value in hand, as the model knows it.
	path []any
}

// verdict is what one schema makes of one value.
type verdict struct {
	*validator
	faults []string
	// evaluated has the names or indexes that a keyword has spoken for. It is nil unless a schema asks for the others.
	evaluated map[any]bool
}

func (v *validator) judge(s *schema, value any, tracks bool) *verdict {
	d := &verdict{validator: v}
	switch {
	case s == nil:
	case s.isFalse:
		d.say("is not allowed")
	case !hasType(value, s.Type):
		d.say("must be of type %s", strings.Join(s.Type, " or "))
	case !s.constant.allows(value):
		d.say("must be %s", s.Const)
	case !s.choices.allows(value):
		d.say("must be one of %s", s.Enum)
	default:
		if tracks || s.UnevaluatedItems != nil || s.UnevaluatedProperties != nil {
			d.evaluated = map[any]bool{}
		}
		d.combinations(s, value)
		switch value := value.(type) {
		case float64:
			d.number(s, value)
		case string:
			d.text(s, value)
		case []any:
			d.array(s, value)
		case map[string]any:
			d.object(s, value)
		}
	}
	return d
}

func (v *validator) accepts(s *schema, value any) bool { return v.judge(s, value, false).faults == nil }

func hasType(value any, types typeNames) bool {
	number, isNumber := value.(float64)
	return types == nil || slices.Contains(types, kindOf(value)) || isNumber && number == math.Trunc(number) && slices.Contains(types, "integer")
}

func (d *verdict) say(format string, args ...any) {
	d.faults = append(d.faults, plaintext.Cut(pathText(d.path)+" "+fmt.Sprintf(format, args...), maxFaultBytes))
}

func (d *verdict) isFull() bool { return len(d.faults) > 2*maxFaults }

func (d *verdict) String() string {
	faults := slices.Compact(slices.Sorted(slices.Values(d.faults)))
	if len(faults) > maxFaults {
		faults = append(faults[:maxFaults], "and more")
	}
	return strings.Join(faults, "; ")
}

// at does some work at a name or an index of the value in hand.
func (d *verdict) at(step any, work func()) {
	if name, isName := step.(string); isName {
		step = cmp.Or(d.aliases[name], name)
	}
	if d.path = append(d.path, step); !d.isFull() {
		work()
	}
	d.path = d.path[:len(d.path)-1]
}

// part applies a schema, unless it is nil, to a member or an item.
func (d *verdict) part(s *schema, step, value any) {
	if s != nil {
		d.markEvaluated(step)
		d.at(step, func() { d.faults = append(d.faults, d.judge(s, value, false).faults...) })
	}
}

func (d *verdict) markEvaluated(step any) {
	if d.evaluated != nil {
		d.evaluated[step] = true
	}
}

// try applies another schema to the same value. What it evaluates counts if it passes.
func (d *verdict) try(s *schema, value any) *verdict {
	other := d.judge(s, value, d.evaluated != nil)
	if other.faults == nil && d.evaluated != nil {
		maps.Copy(d.evaluated, other.evaluated)
	}
	return other
}

func (d *verdict) require(s *schema, value any) {
	d.faults = append(d.faults, d.try(s, value).faults...)
}

func (d *verdict) combinations(s *schema, value any) {
	for _, part := range s.AllOf {
		d.require(part, value)
	}
	d.fitting(s.AnyOf, value)
	if d.fitting(s.OneOf, value) > 1 {
		d.say("must fit only one of the forms in `oneOf`")
	}
	if s.Not != nil && d.accepts(s.Not, value) {
		d.say("is not allowed")
	}
	if s.If != nil && d.try(s.If, value).faults == nil {
		d.require(s.Then, value)
	} else if s.If != nil {
		d.require(s.Else, value)
	}
}

// fitting counts the forms that take a value. It is a fault if there are forms, and none does.
func (d *verdict) fitting(forms []*schema, value any) int {
	var refusals []string
	for _, form := range forms {
		if other := d.try(form, value); other.faults != nil {
			refusals = append(refusals, other.String())
		}
	}
	if len(forms) > 0 && len(refusals) == len(forms) {
		d.say("fits none of its forms (%s)", strings.Join(refusals, ", or "))
	}
	return len(forms) - len(refusals)
}

func (d *verdict) between(verb string, least *float64, number float64, most *float64) {
	if least != nil && number < *least {
		d.say("must %s at least %s", verb, encode(*least))
	}
	if most != nil && number > *most {
		d.say("must %s at most %s", verb, encode(*most))
	}
}

func (d *verdict) number(s *schema, number float64) {
	d.between("be", s.Minimum, number, s.Maximum)
	if s.ExclusiveMinimum != nil && number <= *s.ExclusiveMinimum {
		d.say("must be above %s", encode(*s.ExclusiveMinimum))
	}
	if s.ExclusiveMaximum != nil && number >= *s.ExclusiveMaximum {
		d.say("must be below %s", encode(*s.ExclusiveMaximum))
	}
	if s.MultipleOf != nil && !new(big.Rat).Quo(asWritten(number), asWritten(*s.MultipleOf)).IsInt() {
		d.say("must be a multiple of %s", encode(*s.MultipleOf))
	}
}

// asWritten takes a number by its decimal digits, so that 0.3 is a multiple of 0.1.
func asWritten(number float64) *big.Rat {
	exact, _ := new(big.Rat).SetString(string(encode(number)))
	return exact
}

func (d *verdict) text(s *schema, text string) {
	d.between("have a length of", s.MinLength, float64(utf8.RuneCountInString(text)), s.MaxLength)
	if s.Pattern != nil && !d.matches(*s.Pattern, text) {
		d.say("must match the pattern %s", s.Pattern.compiled)
	}
}

func (v *validator) matches(p pattern, text string) bool {
	if v.tooSlow != nil {
		return false
	}
	p.compiled.MatchTimeout = time.Until(v.deadline)
	matched, err := p.compiled.MatchString(text)
	if err != nil || p.compiled.MatchTimeout <= 0 {
		v.tooSlow = fmt.Errorf("a value takes too long to check against the pattern %s: send a shorter one", p.compiled)
	}
	return matched
}

func (d *verdict) array(s *schema, items []any) {
	d.between("have a length of", s.MinItems, float64(len(items)), s.MaxItems)
	if s.UniqueItems && len(setOf(items...)) < len(items) {
		d.say("must not repeat an item")
	}
	contained := 0.0
	for i, item := range items {
		d.part(s.item(i), i, item)
		if s.Contains != nil && d.accepts(s.Contains, item) {
			contained++
			d.markEvaluated(i)
		}
		if s.UnevaluatedItems != nil && !d.evaluated[i] {
			d.part(s.UnevaluatedItems, i, item)
		}
	}
	if s.Contains != nil {
		d.between("have, of the items that `contains` describes,", cmp.Or(s.MinContains, new(1.0)), contained, s.MaxContains)
	}
}

func (s *schema) item(index int) *schema {
	if index < len(s.PrefixItems) {
		return s.PrefixItems[index]
	}
	return s.Items
}

func (d *verdict) object(s *schema, members map[string]any) {
	d.between("have a number of properties that is", s.MinProperties, float64(len(members)), s.MaxProperties)
	need := func(names []string, fault string) {
		for _, name := range names {
			if _, given := members[name]; !given {
				d.at(name, func() { d.say("%s", fault) })
			}
		}
	}
	need(s.Required, "is required")
	names := slices.Sorted(maps.Keys(members))
	for _, name := range names {
		need(s.DependentRequired[name], "is required with "+name)
		if dependent := s.DependentSchemas[name]; dependent != nil {
			d.require(dependent, members)
		}
	}
	for _, name := range names {
		d.member(s, name, members[name])
	}
}

func (d *verdict) member(s *schema, name string, value any) {
	if s.PropertyNames != nil && !d.isFull() && !d.accepts(s.PropertyNames, name) {
		d.say("must satisfy the schema's `propertyNames`")
	}
	property, declared := s.Properties[name]
	d.part(property, name, value)
	for pattern, property := range s.PatternProperties {
		if d.matches(pattern, name) {
			declared = true
			d.part(property, name, value)
		}
	}
	if !declared {
		d.part(s.AdditionalProperties, name, value)
	}
	if s.UnevaluatedProperties != nil && !d.evaluated[name] {
		d.part(s.UnevaluatedProperties, name, value)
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
