package usage

import (
	"regexp"
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/scan/parse/syntax"
)

// Constants are the known texts and regular expressions among some values. A nil pattern is one that Go cannot compile.
type Constants struct {
	Texts    []string
	Patterns []*regexp.Regexp
}

// subject picks the expressions that stand for the sample.
type subject func(n syntax.ID) bool

var tidyings = map[string]func(string) string{
	"toUpperCase": strings.ToUpper, "toLowerCase": strings.ToLower, "trim": strings.TrimSpace, "trimStart": strings.TrimSpace, "trimEnd": strings.TrimSpace,
}

var comparisons = map[string]func(text, operand string) bool{"startsWith": strings.HasPrefix, "endsWith": strings.HasSuffix, "includes": strings.Contains}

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
			return ifEqual * firstKnown(s.isAmong(left, right, isSubject), s.isAmong(right, left, isSubject))
		}
		if s.Kind(test) == syntax.Binary && s.Op(test) == syntax.In {
			return s.isAmong(s.Left(test), s.Right(test), isSubject)
		}
		if s.Kind(test) != syntax.Call {
			return maybe
		}
		return s.judgeCall(hops, test, isSubject)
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

func firstKnown(a, b truth) truth {
	if a != maybe {
		return a
	}
	return b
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

func (s Sieve) mayHold(function syntax.ID, isSubject subject) bool {
	return s.outcome(maxHops, function, isSubject) != no
}
