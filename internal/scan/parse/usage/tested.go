package usage

import (
	"slices"

	"github.com/triggerfish/triggerfish/internal/scan/parse/syntax"
)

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
