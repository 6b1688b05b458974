package usage

import (
	"slices"

	"github.com/triggerfish/triggerfish/internal/scan/parse/syntax"
)

// anyUse reports whether picks takes one of the uses of a name that hand its value on. The others only glance at it.
func (x *Index) anyUse(hops int, name syntax.ID, picks func(use syntax.ID) bool) bool {
	return slices.ContainsFunc(x.uses[x.declaration(name)], func(use syntax.ID) bool { return x.handsOn(hops, use, picks) })
}

// isHandedOn reports whether a use that the tests let run hands a name's value on.
func (x *Index) isHandedOn(name syntax.ID, tests judge) bool {
	return x.anyUse(maxHops, name, func(use syntax.ID) bool { return x.canRun(use, tests) })
}

func (x *Index) handsOn(hops int, n syntax.ID, picks func(use syntax.ID) bool) bool {
	if hops == 0 {
		return picks(n)
	}
	if _, isConstant := x.usesOfValue(n); isConstant {
		return picks(n) && x.anyUse(hops/2, x.DeclaredAs(n), picks)
	}
	switch call, method := x.callOn(n); {
	case call != 0 && tidyings[method] != nil:
		return x.handsOn(hops-1, call, picks)
	case method == "name":
		return x.handsOn(hops-1, x.parents[n], picks)
	case comparisons[method] != nil, isOneOf(method, "length", "indexOf", "isFile", "isDirectory"), call != 0 && x.IsShortEnd(call):
		return false
	}
	switch parent := x.parents[n]; x.Kind(parent) {
	case syntax.Unary, syntax.If, syntax.While:
		return false
	case syntax.Conditional:
		return n != parent+1 && picks(n)
	case syntax.Binary:
		_, _, ifEqual := x.equality(parent)
		isTest := ifEqual != maybe || x.Op(parent) == syntax.In || x.Op(parent) == syntax.And && n == x.Left(parent)
		return !isTest && picks(n)
	case syntax.Arguments:
		return x.isHandedOnBy(hops, x.parents[parent], n) && picks(n)
	}
	return picks(n)
}

// isHandedOnBy reports whether a call does more with an argument than glance at it.
func (x *Index) isHandedOnBy(hops int, call, argument syntax.ID) bool {
	if _, method := x.Method(call); isOneOf(method, "test", "includes", "has") || x.Text(x.Callee(call)) == "Boolean" {
		return false
	}
	index := slices.Index(slices.Collect(x.Children(x.Arguments(call))), argument)
	parameter := x.parameter(x.function(x.Callee(call)), index)
	return x.declaration(parameter) == 0 || x.anyUse(hops/2, parameter, func(syntax.ID) bool { return true })
}

// The most characters of a secret that may be shown, from its start and from its end, to tell it from others.
const maxShownStart, maxShownEnd = 12, 8

// IsShortEnd reports whether a call takes only the first or the last few characters of a text, as a mask does.
func (x *Index) IsShortEnd(call syntax.ID) bool {
	if _, method := x.Method(call); !isOneOf(method, "slice", "substring", "substr") {
		return false
	}
	from, to := x.Resolve(x.Argument(call, 0)), x.Resolve(x.Argument(call, 1))
	isAtMost := func(n syntax.ID, most float64) bool {
		n = x.Resolve(n)
		number, known := x.Number(n)
		return x.Kind(n) == syntax.Number && known && 0 < number && number <= most
	}
	if to != 0 {
		return x.Text(from) == "0" && isAtMost(to, maxShownStart)
	}
	// As in slice(-4) and substring(key.length - 4).
	return x.Op(from) == syntax.Minus && isAtMost(x.Last(from), maxShownEnd)
}

// IsNameOfSetting reports whether a call takes what stands before the first "=" or ":" of a line.
func (x *Index) IsNameOfSetting(call syntax.ID) bool {
	if _, method := x.Method(call); !isOneOf(method, "slice", "substring", "substr") || x.Text(x.Argument(call, 0)) != "0" {
		return false
	}
	end := x.Resolve(x.Argument(call, 1))
	_, method := x.Method(end)
	return method == "indexOf" && x.SplitsSetting(end)
}

// SplitsSetting reports whether a call's argument is what stands between a setting's name and its value.
func (x *Index) SplitsSetting(call syntax.ID) bool {
	separator := x.Resolve(x.Argument(call, 0))
	return x.Kind(separator) == syntax.String && isOneOf(x.Name(separator), "=", " = ", ":", ": ")
}

// ElementsUsed returns the indexes of the elements of n's value that are handed on, unless the value as a whole may be.
func (x *Index) ElementsUsed(n syntax.ID) (indexes []int, known bool) {
	always := func(syntax.ID) bool { return true }
	known = true
	addPattern := func(pattern syntax.ID) {
		for index, element := range x.Elements(pattern) {
			if x.declaration(element) == 0 {
				known = known && x.Kind(element) == syntax.Rest && !x.anyUse(maxHops, x.Operand(element), always)
			} else if x.anyUse(maxHops, element, always) {
				indexes = append(indexes, index)
			}
		}
	}
	uses, isConstant := x.usesOfValue(n)
	if !isConstant {
		uses = []syntax.ID{n}
	}
	for _, use := range uses {
		switch parent := x.parents[use]; {
		case x.Kind(parent) == syntax.Index && x.Kind(x.Selector(parent)) == syntax.Number:
			if index, _ := x.Number(x.Selector(parent)); x.handsOn(maxHops, parent, always) {
				indexes = append(indexes, int(index))
			}
		case x.Kind(parent) == syntax.Declarator && x.Kind(x.Target(parent)) == syntax.ArrayPattern:
			addPattern(x.Target(parent))
		case x.handsOn(maxHops, use, always):
			known = false
		}
	}
	return indexes, known
}
