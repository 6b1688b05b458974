package usage

import (
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/scan/parse/syntax"
)

// Polyfill asks whether a store to a built-in happens only where the runtime lacks something.
type Polyfill struct {
	*Index
	// Has reports whether the built-in has a member. IsGlobal is set if it is the global object.
	Has      func(name string) bool
	IsGlobal bool

	// owner is the expression that names the built-in. In filter, a function that picks what to store, any parameter may name it.
	owner, filter syntax.ID
}

// FillsGap reports whether the store at n, an assignment's target or a call, changes nothing in a runtime that has the members.
func (p Polyfill) FillsGap(n syntax.ID) bool {
	p.owner = p.Object(n)
	if p.Kind(n) == syntax.Call {
		p.owner = p.Argument(n, 0)
	}
	switch parent := p.parents[n]; {
	case n != parent+1:
	case p.Kind(parent) == syntax.AssignOperation && (p.Op(parent) == syntax.Or || p.Op(parent) == syntax.Coalesce):
		return true
	case p.Kind(parent) == syntax.Assign && p.keeps(p.Value(parent), n):
		return true
	}
	return !p.canRun(n, p.judge) || p.loopsOverMissing(n)
}

// loopsOverMissing reports whether n is in a loop over a list that is filtered down to what the runtime lacks.
func (p Polyfill) loopsOverMissing(n syntax.ID) bool {
	for ; n != 0; n = p.parents[n] {
		list := p.Resolve(p.LoopsOver(n))
		if _, method := p.Method(list); method == "filter" && p.function(p.Argument(list, 0)) != 0 {
			p.filter = p.function(p.Argument(list, 0))
			return !slices.ContainsFunc(p.results(p.filter), func(result syntax.ID) bool { return p.decide(result, p.judge) != no })
		}
	}
	return false
}

// keeps reports whether a value is what the target has already, as long as there is one.
func (p Polyfill) keeps(value, target syntax.ID) bool {
	switch kind, op := p.Kind(value), p.Op(value); {
	case kind == syntax.Binary && (op == syntax.Or || op == syntax.Coalesce):
		return p.keeps(p.Left(value), target)
	case kind == syntax.Conditional:
		condition, then, otherwise := p.Branches(value)
		outcome := p.decide(condition, p.judge)
		return outcome == yes && p.keeps(then, target) || outcome == no && p.keeps(otherwise, target)
	}
	return p.Text(value) == p.Text(target)
}

func (p Polyfill) isOwner(n syntax.ID) bool {
	if p.IsGlobal && p.declaration(n) == 0 && isOneOf(p.Text(n), "globalThis", "self", "window", "global") {
		return true
	}
	if p.filter != 0 && p.Contains(p.filter, p.declaration(n)) {
		return true
	}
	spell := func(n syntax.ID) string { return strings.TrimPrefix(p.Text(p.Resolve(n)), "globalThis.") }
	// A literal, as in `[].at`, stands for its prototype.
	return n != 0 && (spell(n) == spell(p.owner) || p.Kind(n) == syntax.Array || p.Kind(n) == syntax.String)
}

// isMember reports whether an expression reads a member that the built-in has.
func (p Polyfill) isMember(n syntax.ID) bool {
	n = p.Resolve(n)
	switch p.Kind(n) {
	case syntax.Identifier:
		return p.IsGlobal && p.declaration(n) == 0 && p.Has(p.Name(n))
	case syntax.Member:
		return p.isOwner(p.Object(n)) && p.Has(p.Name(p.Selector(n)))
	case syntax.Index:
		return p.isOwner(p.Object(n)) && p.isKey(p.Selector(n))
	}
	return false
}

// isKey assumes that a computed key is the key of the member being stored.
func (p Polyfill) isKey(n syntax.ID) bool {
	n = p.Resolve(n)
	return n != 0 && (p.Kind(n) != syntax.String || p.Has(p.Name(n)))
}

// judge returns what a test gives in a runtime that has the members.
func (p Polyfill) judge(test syntax.ID) truth {
	switch receiver, method := p.Method(test); {
	case p.isMember(test),
		p.Kind(test) == syntax.Binary && p.Op(test) == syntax.In && p.isKey(p.Left(test)) && p.isOwner(p.Right(test)),
		method == "hasOwnProperty" && p.isOwner(receiver) && p.isKey(p.Argument(test, 0)),
		isOneOf(method, "hasOwn", "has", "getOwnPropertyDescriptor", "call") && p.isOwner(p.Argument(test, 0)) && p.isKey(p.Argument(test, 1)):
		return yes
	}
	left, right, ifEqual := p.equality(test)
	if ifEqual == maybe {
		return maybe
	}
	for _, sides := range [][2]syntax.ID{{left, right}, {right, left}} {
		subject, other := sides[0], p.Text(sides[1])
		isType := p.Kind(subject) == syntax.Unary && p.Op(subject) == syntax.TypeOf
		switch {
		case isType && p.isMember(p.Operand(subject)) && isOneOf(other, `"undefined"`, `"function"`, `"object"`):
			return ifEqual * truthOf(other != `"undefined"`)
		case p.isMember(subject) && isOneOf(other, "undefined", "void 0", "null"):
			return -ifEqual
		}
	}
	return maybe
}
