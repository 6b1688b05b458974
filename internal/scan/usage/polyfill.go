package usage

import "github.com/triggerfish/triggerfish/internal/scan/syntax"

// FillsGap reports whether the store at n leaves a member of a name as it is, wherever the runtime has one.
func (x *Index) FillsGap(n syntax.ID, name string) bool {
	tests := func(test syntax.ID) truth { return x.ifPresent(test, name) }
	switch parent := x.parents[n]; {
	case n != parent+1:
	case x.Kind(parent) == syntax.AssignOperation && (x.Op(parent) == syntax.Or || x.Op(parent) == syntax.Coalesce):
		return true
	case x.Kind(parent) == syntax.Assign && x.keeps(x.Value(parent), name, tests):
		return true
	}
	return !x.canRun(n, tests)
}

// keeps reports whether a value is the member itself, as long as there is one.
func (x *Index) keeps(value syntax.ID, name string, tests judge) bool {
	switch kind, op := x.Kind(value), x.Op(value); {
	case kind == syntax.Binary && (op == syntax.Or || op == syntax.Coalesce):
		return x.isMember(x.Left(value), name) || x.keeps(x.Left(value), name, tests)
	case kind == syntax.Conditional:
		condition, then, otherwise := x.Branches(value)
		outcome := x.decide(condition, tests)
		return outcome == yes && x.isMember(then, name) || outcome == no && x.isMember(otherwise, name)
	}
	return false
}

// isMember reports whether an expression reads a member of a name. One with a computed key may read any.
func (x *Index) isMember(n syntax.ID, name string) bool {
	switch n = x.Resolve(n); x.Kind(n) {
	case syntax.Identifier:
		return x.declaration(n) == 0 && x.Name(n) == name
	case syntax.Member:
		return x.Name(x.Selector(n)) == name
	case syntax.Index:
		return x.isKey(x.Selector(n), name)
	}
	return false
}

func (x *Index) isKey(n syntax.ID, name string) bool {
	n = x.Resolve(n)
	return n != 0 && (x.Kind(n) != syntax.String || x.Name(n) == name)
}

// ifPresent returns what a test gives if the member of a name exists.
func (x *Index) ifPresent(test syntax.ID, name string) truth {
	switch _, method := x.Method(test); {
	case x.isMember(test, name),
		x.Kind(test) == syntax.Binary && x.Op(test) == syntax.In && x.isKey(x.Left(test), name),
		isOneOf(method, "hasOwn", "has", "hasOwnProperty", "getOwnPropertyDescriptor", "call") && x.isKey(x.Last(x.Arguments(test)), name):
		return yes
	}
	left, right, ifEqual := x.equality(test)
	if ifEqual == maybe {
		return maybe
	}
	for _, sides := range [][2]syntax.ID{{left, right}, {right, left}} {
		subject, other := sides[0], x.Text(sides[1])
		isType := x.Kind(subject) == syntax.Unary && x.Op(subject) == syntax.TypeOf
		switch {
		case isType && x.isMember(x.Operand(subject), name):
			return ifEqual * truthOf(other != `"undefined"`)
		case x.isMember(subject, name) && isOneOf(other, "undefined", "void 0", "null"):
			return -ifEqual
		}
	}
	return maybe
}
