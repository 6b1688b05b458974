package usage

import (
	"slices"

	"github.com/triggerfish/triggerfish/internal/scan/parse/syntax"
)

// truth is what is known of a condition's outcome.
type truth int8

const (
	no    truth = -1
	maybe truth = 0
	yes   truth = 1
)

func truthOf(holds bool) truth {
	if holds {
		return yes
	}
	return no
}

// judge says what a test gives that is not made of other tests.
type judge func(test syntax.ID) truth

// decide works out a condition from its tests.
func (x *Index) decide(n syntax.ID, tests judge) truth { return x.decideWithin(maxHops, n, tests) }

func (x *Index) decideWithin(hops int, n syntax.ID, tests judge) truth {
	switch kind, op := x.Kind(n), x.Op(n); {
	case kind == syntax.Unary && op == syntax.Not:
		return -x.decideWithin(hops, x.Operand(n), tests)
	case kind == syntax.Binary && op == syntax.And:
		return min(x.decideWithin(hops, x.Left(n), tests), x.decideWithin(hops, x.Right(n), tests))
	case kind == syntax.Binary && op == syntax.Or:
		return max(x.decideWithin(hops, x.Left(n), tests), x.decideWithin(hops, x.Right(n), tests))
	case kind == syntax.Boolean:
		return truthOf(x.Text(n) == "true")
	}
	if outcome := tests(n); outcome != maybe || hops == 0 || x.Definition(n) == 0 {
		return outcome
	}
	return x.decideWithin(hops/2, x.Definition(n), tests)
}

// maxExits bounds the earlier statements of a block that are taken for guards.
const maxExits = 32

// canRun reports whether the conditions around a node, and the exits before it, let it run.
func (x *Index) canRun(n syntax.ID, tests judge) bool {
	for ; n != 0; n = x.parents[n] {
		if condition, needed := x.guard(n); condition != 0 && x.decide(condition, tests) == -needed {
			return false
		}
		exits := x.exits[x.parents[n]]
		for _, exit := range exits[:min(len(exits), maxExits)] {
			if condition, _, _ := x.Branches(exit); exit < n && x.Kind(n) != syntax.FunctionDeclaration && x.decide(condition, tests) == yes {
				return false
			}
		}
	}
	return true
}

// guard returns the condition that n's parent puts before it, and the outcome that leads to n.
func (x *Index) guard(n syntax.ID) (condition syntax.ID, needed truth) {
	parent := x.parents[n]
	if n == parent+1 {
		return 0, maybe
	}
	switch kind, op := x.Kind(parent), x.Op(parent); {
	case kind == syntax.If || kind == syntax.While || kind == syntax.Conditional:
		condition, then, _ := x.Branches(parent)
		return condition, truthOf(n == then)
	case kind == syntax.Binary && op.IsLogical():
		return x.Left(parent), truthOf(op == syntax.And)
	}
	return 0, maybe
}

// IsUnconditional reports whether no condition stands before n within an outer node.
func (x *Index) IsUnconditional(n, outer syntax.ID) bool {
	for ; n != outer && n != 0; n = x.parents[n] {
		exits := x.exits[x.parents[n]]
		if condition, _ := x.guard(n); condition != 0 || len(exits) > 0 && exits[0] < n {
			return false
		}
	}
	return true
}

// equality returns the two sides of ==, != and their strict forms, and what it gives if they are equal.
func (x *Index) equality(n syntax.ID) (left, right syntax.ID, ifEqual truth) {
	if x.Kind(n) != syntax.Binary {
		return 0, 0, maybe
	}
	switch x.Op(n) {
	case syntax.Equal, syntax.Same:
		ifEqual = yes
	case syntax.NotEqual, syntax.NotSame:
		ifEqual = no
	}
	return x.Left(n), x.Right(n), ifEqual
}

// NeedsMatch reports whether the value at n, or the variable that n declares, is handed on
// only after a text has matched a constant that picks accepts.
func (x *Index) NeedsMatch(n syntax.ID, picks func(constant string) bool) bool {
	isPicked := func(n syntax.ID) bool {
		n = x.Resolve(n)
		return x.Kind(n) == syntax.String && picks(x.Name(n))
	}
	mismatch := func(test syntax.ID) truth {
		if left, right, ifEqual := x.equality(test); ifEqual != maybe && (isPicked(left) || isPicked(right)) {
			return -ifEqual
		}
		if _, method := x.Method(test); comparisons[method] != nil && isPicked(x.Argument(test, 0)) {
			return no
		}
		return maybe
	}
	if x.declaration(n) != n {
		return !x.canRun(n, mismatch)
	}
	return len(x.uses[n]) > 0 && !x.isHandedOn(n, mismatch)
}

// Tested returns a test for whether the module looks at a value, or has a fallback for it, before it counts on it.
func (x *Index) Tested() func(n syntax.ID) bool {
	return (&testReader{x, map[syntax.ID]bool{}}).isTested
}

type testReader struct {
	*Index
	// tested goes by declaration.
	tested map[syntax.ID]bool
}

func (r *testReader) isTested(n syntax.ID) bool {
	parent := r.parents[n]
	isFirst := n == parent+1
	switch kind := r.Kind(n); {
	case kind == syntax.Defaulted:
		return r.Child(n, 1) != 0
	case kind == syntax.Pair:
		return r.isTested(r.Last(n))
	case r.declaration(n) == n:
		return r.Kind(parent) == syntax.Defaulted && r.Child(parent, 1) != 0 || r.variableIsTested(n)
	}
	switch r.Kind(parent) {
	case syntax.If, syntax.While:
		return true
	case syntax.Conditional:
		return isFirst || r.isTested(parent)
	case syntax.Unary:
		return r.Op(parent) == syntax.Not || r.Op(parent) == syntax.TypeOf || r.isTested(parent)
	case syntax.Binary:
		switch r.Op(parent) {
		case syntax.And, syntax.Or, syntax.Coalesce:
			return isFirst || r.isTested(parent)
		case syntax.Equal, syntax.NotEqual, syntax.Same, syntax.NotSame, syntax.InstanceOf:
			return true
		}
	case syntax.AssignOperation:
		return isFirst && (r.Op(parent) == syntax.Or || r.Op(parent) == syntax.Coalesce)
	case syntax.Member, syntax.Index, syntax.Call:
		return isFirst && r.Code[r.Nodes[n].End] == '?'
	case syntax.Spread:
		return r.Kind(r.parents[parent]) == syntax.Object
	case syntax.Arguments: // as in Number(config.limit) || 10
		return r.isTested(r.parents[parent])
	case syntax.Declarator, syntax.Assign:
		return !isFirst && r.variableIsTested(parent+1)
	}
	return false
}

func (r *testReader) variableIsTested(name syntax.ID) bool {
	declaration := r.declaration(name)
	if _, seen := r.tested[declaration]; !seen {
		r.tested[declaration] = false
		r.tested[declaration] = slices.ContainsFunc(r.uses[declaration], r.isTested)
	}
	return r.tested[declaration]
}
