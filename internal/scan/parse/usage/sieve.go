package usage

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/scan/parse/syntax"
)

// Sieve tries a sample on the tests that code puts to names or lines, to see whether a text like it gets through.
type Sieve struct {
	*Index
	// Constants returns what an operand of a test may be, or may list.
	Constants func(n syntax.ID) Constants
	Sample    string
}

// Passes reports whether the sample, as an element of the list that n gives, gets further than a test.
// Where the elements are pairs, the sample is the first of each, and part says which of the two must get further.
func (s Sieve) Passes(n syntax.ID, part int) bool { return s.passes(maxHops, n, part) }

func (s Sieve) passes(hops int, n syntax.ID, part int) bool {
	goesOn := func(next syntax.ID) bool { return hops == 0 || s.passes(hops-1, next, part) }
	if uses, isConstant := s.usesOfValue(n); isConstant {
		return slices.ContainsFunc(uses, goesOn)
	}
	switch parent := s.parents[n]; s.Kind(parent) {
	case syntax.Await:
		return goesOn(parent)
	case syntax.Spread:
		return s.Kind(s.parents[parent]) != syntax.Array || goesOn(s.parents[parent])
	case syntax.ForIn:
		return s.elementPasses(s.Target(parent), part)
	}
	call, method := s.callOn(n)
	if call == 0 {
		return method != "length"
	}
	callback := s.function(s.Argument(call, 0))
	switch element := s.parameter(callback, 0); {
	case isOneOf(method, "some", "every", "includes"):
		return false
	case isOneOf(method, "filter", "find"):
		return (element == 0 || s.outcome(maxHops, callback, s.elementNamed(element)) != no) && goesOn(call)
	case isOneOf(method, "sort", "toSorted", "reverse", "slice"), method == "map" && element != 0 && s.onlyTidies(callback, element):
		return goesOn(call)
	case isOneOf(method, "map", "flatMap", "forEach"):
		return s.elementPasses(element, part)
	case method == "reduce":
		return s.elementPasses(s.parameter(callback, 1), part)
	}
	return true
}

func (s Sieve) onlyTidies(callback, element syntax.ID) bool {
	return !slices.ContainsFunc(s.results(callback), func(result syntax.ID) bool {
		_, isElement := s.spell(result, s.elementNamed(element))
		return !isElement
	})
}

// elementNamed returns the subject that a loop's or a callback's pattern gives the sample to.
func (s Sieve) elementNamed(pattern syntax.ID) subject {
	name := s.partOf(pattern, 0)
	return func(n syntax.ID) bool { return name != 0 && s.declaration(n) == s.declaration(name) }
}

// partOf returns the name that a pattern gives to one of a pair, or to the whole element. It is 0 if it gives none.
func (s Sieve) partOf(pattern syntax.ID, part int) syntax.ID {
	switch s.Kind(pattern) {
	case syntax.ArrayPattern:
		for index, element := range s.Elements(pattern) {
			if index == part || s.Kind(element) == syntax.Rest {
				return element
			}
		}
		return 0
	case syntax.ObjectPattern:
		return s.Operand(pattern)
	}
	return pattern
}

func (s Sieve) elementPasses(pattern syntax.ID, part int) bool {
	if pattern == 0 {
		return true
	}
	name := s.partOf(pattern, part)
	if name == 0 {
		return false
	}
	return s.declaration(name) == 0 || s.isHandedOn(name, s.judge(maxHops, s.elementNamed(pattern)))
}

// IsLeftOutBy reports whether the replacer of JSON.stringify keeps back the value of a property that has the sample for its name.
func (s Sieve) IsLeftOutBy(replacer syntax.ID) bool {
	if s.Kind(s.Resolve(replacer)) == syntax.Array {
		return !slices.Contains(s.Constants(replacer).Texts, s.Sample)
	}
	key, value := s.parameter(s.function(replacer), 0), s.parameter(s.function(replacer), 1)
	return value != 0 && !s.isHandedOn(value, s.judge(maxHops, s.elementNamed(key)))
}

// Admits reports whether the tests before an expression let it run with the sample as a part of it.
func (s Sieve) Admits(n syntax.ID) bool {
	parts := map[string]bool{}
	s.collectParts(maxHops/2, n, parts)
	isPart := func(tested syntax.ID) bool { return s.isReference(tested) && parts[s.Text(tested)] }
	return s.canRun(n, s.judge(maxHops, isPart)) && !s.isAssertedBefore(n, isPart)
}

// isAssertedBefore reports whether a statement before n gives the sample to a helper that throws for it.
func (s Sieve) isAssertedBefore(n syntax.ID, isSubject subject) bool {
	for ; n != 0 && !s.IsFunction(n); n = s.parents[n] {
		for statement := range s.Children(s.parents[n]) {
			if statement < n && s.Kind(statement) == syntax.Statement && s.throwsFor(s.Resolve(s.Operand(statement)), isSubject) {
				return true
			}
		}
	}
	return false
}

func (s Sieve) throwsFor(call syntax.ID, isSubject subject) bool {
	if s.Kind(call) != syntax.Call {
		return false
	}
	helper := s.function(s.Callee(call))
	if _, isGiven := s.spell(s.Argument(call, 0), isSubject); !isGiven || s.parameter(helper, 0) == 0 {
		return false
	}
	return slices.ContainsFunc(s.exits[s.Body(helper)], func(exit syntax.ID) bool {
		condition, then, _ := s.Branches(exit)
		throws := s.Kind(then) == syntax.Throw || s.Kind(s.Last(then)) == syntax.Throw
		return throws && s.decide(condition, s.judge(maxHops, s.elementNamed(s.parameter(helper, 0)))) == yes
	})
}

func (s Sieve) isReference(n syntax.ID) bool {
	return s.Kind(n) == syntax.Member || s.Kind(n) == syntax.Identifier
}

// maxParts bounds the nodes of one expression that Admits looks at.
const maxParts = 64

func (s Sieve) collectParts(hops int, whole syntax.ID, parts map[string]bool) {
	for n := whole; s.Contains(whole, n) && n < whole+maxParts; n++ {
		if !s.isReference(n) || parts[s.Text(n)] {
			continue
		}
		// `input.name` says nothing of `input.other`.
		if call, member := s.callOn(n); member == "" || call != 0 {
			parts[s.Text(n)] = true
			if definition := s.Definition(n); definition != 0 && hops > 0 && !s.IsFunction(definition) {
				s.collectParts(hops-1, definition, parts)
			}
		}
	}
}

// Constants are the known texts and regular expressions among some values. A nil pattern is one that Go cannot compile.
type Constants struct {
	Texts    []string
	Patterns []*regexp.Regexp
}

// subject picks the expressions that stand for the sample.
type subject func(n syntax.ID) bool

var tidyings = map[string]func(string) string{
	"toUpperCase": strings.ToUpper, "toLowerCase": strings.ToLower,
	"trim": strings.TrimSpace, "trimStart": strings.TrimSpace, "trimEnd": strings.TrimSpace,
}

var comparisons = map[string]func(text, operand string) bool{
	"startsWith": strings.HasPrefix, "endsWith": strings.HasSuffix, "includes": strings.Contains,
}

// spell returns the sample as an expression has it, if that is the subject or a tidied form of it.
func (s Sieve) spell(n syntax.ID, isSubject subject) (string, bool) {
	tidy := strings.Clone
	for range maxHops {
		switch receiver, method := s.Method(n); {
		case n == 0:
			return "", false
		case isSubject(n):
			return tidy(s.Sample), true
		case tidyings[method] != nil:
			outer, inner := tidy, tidyings[method]
			n, tidy = receiver, func(text string) string { return outer(inner(text)) }
		// The name of a pair, or of a folder's entry.
		case s.Kind(n) == syntax.Index && s.Text(s.Selector(n)) == "0", s.Kind(n) == syntax.Member && s.Text(s.Selector(n)) == "name":
			n = s.Object(n)
		default:
			n = s.Definition(n)
		}
	}
	return "", false
}

// judge tries the sample on a test of the subject. An operand that is not known picks something else than the sample.
func (s Sieve) judge(hops int, isSubject subject) judge {
	return func(test syntax.ID) truth {
		if hops == 0 {
			return maybe
		}
		if left, right, ifEqual := s.equality(test); ifEqual != maybe {
			return ifEqual * cmp.Or(s.isAmong(left, right, isSubject), s.isAmong(right, left, isSubject))
		}
		if s.Kind(test) == syntax.Binary && s.Op(test) == syntax.In {
			return s.isAmong(s.Left(test), s.Right(test), isSubject)
		}
		if s.Kind(test) == syntax.Call {
			return s.judgeCall(hops, test, isSubject)
		}
		return maybe
	}
}

func (s Sieve) judgeCall(hops int, call syntax.ID, isSubject subject) truth {
	receiver, method := s.Method(call)
	argument := s.Argument(call, 0)
	if text, isTested := s.spell(receiver, isSubject); isTested && comparisons[method] != nil && argument != 0 {
		return truthOf(slices.ContainsFunc(s.Constants(argument).Texts, func(operand string) bool { return comparisons[method](text, operand) }))
	}
	switch method {
	case "includes", "has":
		return s.isAmong(argument, receiver, isSubject)
	case "test", "exec":
		return s.matches(argument, receiver, isSubject)
	case "match":
		return s.matches(receiver, argument, isSubject)
	case "some", "every":
		return s.outcome(hops-1, s.function(argument), isSubject)
	}
	helper := s.function(s.Callee(call))
	if text, isTested := s.spell(argument, isSubject); isTested && s.parameter(helper, 0) != 0 {
		s.Sample = text
		return s.outcome(hops/2, helper, s.elementNamed(s.parameter(helper, 0)))
	}
	return maybe
}

func (s Sieve) isAmong(tested, list syntax.ID, isSubject subject) truth {
	text, isTested := s.spell(tested, isSubject)
	if !isTested {
		return maybe
	}
	return truthOf(slices.Contains(s.Constants(list).Texts, text))
}

func (s Sieve) matches(tested, pattern syntax.ID, isSubject subject) truth {
	text, isTested := s.spell(tested, isSubject)
	if !isTested || pattern == 0 {
		return maybe
	}
	patterns := s.Constants(pattern).Patterns
	if slices.Contains(patterns, nil) {
		return maybe
	}
	return truthOf(slices.ContainsFunc(patterns, func(p *regexp.Regexp) bool { return p.MatchString(text) }))
}

// outcome returns what a function gives as a condition.
func (s Sieve) outcome(hops int, function syntax.ID, isSubject subject) truth {
	if function == 0 {
		return maybe
	}
	tests := s.judge(hops, isSubject)
	var outcomes []truth
	for _, result := range s.results(function) {
		if s.canRun(result, tests) {
			outcomes = append(outcomes, s.decide(result, tests))
		}
	}
	outcomes = slices.Compact(outcomes)
	if len(outcomes) != 1 {
		return maybe
	}
	return outcomes[0]
}
