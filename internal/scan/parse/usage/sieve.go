package usage

import (
	"slices"

	"github.com/triggerfish/triggerfish/internal/scan/parse/syntax"
)

// Sieve tries a sample on the tests that code puts to names or lines, to see whether one like it gets through.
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
		return (element == 0 || s.mayHold(callback, s.elementNamed(element))) && goesOn(call)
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
	tests := s.judge(maxHops, s.elementNamed(pattern))
	return s.declaration(name) == 0 || s.anyUse(maxHops, name, func(use syntax.ID) bool { return s.canRun(use, tests) })
}

// IsLeftOutBy reports whether the replacer of JSON.stringify keeps back the value of a property that has the sample for its name.
func (s Sieve) IsLeftOutBy(replacer syntax.ID) bool {
	if s.Kind(s.Resolve(replacer)) == syntax.Array {
		return !slices.Contains(s.Constants(replacer).Texts, s.Sample)
	}
	key, value := s.parameter(s.function(replacer), 0), s.parameter(s.function(replacer), 1)
	tests := s.judge(maxHops, s.elementNamed(key))
	return value != 0 && !s.anyUse(maxHops, value, func(use syntax.ID) bool { return s.canRun(use, tests) })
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
		if _, member := s.callOn(n); member == "" || s.Kind(s.parents[s.parents[n]]) == syntax.Call && s.Callee(s.parents[s.parents[n]]) == s.parents[n] {
			parts[s.Text(n)] = true
			if definition := s.Definition(n); definition != 0 && hops > 0 && !s.IsFunction(definition) {
				s.collectParts(hops-1, definition, parts)
			}
		}
	}
}
