package facts

import (
	"slices"

	"github.com/triggerfish/triggerfish/internal/scan/syntax"
)

// OptionalSettings returns the settings that the code is ready to do without: somewhere it tests one, or has a fallback for it.
func (p *Plugin) OptionalSettings() map[string]bool {
	optional, readers := map[string]bool{}, map[*syntax.Tree]*testReader{}
	for _, access := range p.Accesses {
		if access.Kind != ConfigAccess || optional[access.Name] || InPackage(access.Site) {
			continue
		}
		tree := access.Module.Tree
		if readers[tree] == nil {
			readers[tree] = newTestReader(access.Site)
		}
		optional[access.Name] = readers[tree].isTested(access.Node)
	}
	return optional
}

// testReader tells, by syntax alone, whether one module looks at a value before it counts on it.
type testReader struct {
	*syntax.Tree
	parents []syntax.ID
	// declarations go by node, and uses by declaration.
	declarations []syntax.ID
	uses         map[syntax.ID][]syntax.ID
	tested       map[syntax.ID]bool
}

func newTestReader(in Site) *testReader {
	tree := in.Module.Tree
	r := &testReader{tree, make([]syntax.ID, len(tree.Nodes)), make([]syntax.ID, len(tree.Nodes)), map[syntax.ID][]syntax.ID{}, map[syntax.ID]bool{}}
	for n := range syntax.ID(len(tree.Nodes)) {
		for child := range tree.Children(n) {
			r.parents[child] = n
		}
		if binding, bound := in.Module.Scopes.Lookup(n); bound {
			if r.declarations[n] = binding.Declaration; n != binding.Declaration {
				r.uses[binding.Declaration] = append(r.uses[binding.Declaration], n)
			}
		}
	}
	return r
}

func (r *testReader) isTested(n syntax.ID) bool {
	parent := r.parents[n]
	isFirst := n == parent+1
	switch kind := r.Kind(n); {
	case kind == syntax.Defaulted:
		return r.Child(n, 1) != 0
	case kind == syntax.Pair:
		return r.isTested(r.Last(n))
	case r.declarations[n] == n:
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
	declaration := r.declarations[name]
	if _, seen := r.tested[declaration]; !seen {
		r.tested[declaration] = false
		r.tested[declaration] = slices.ContainsFunc(r.uses[declaration], r.isTested)
	}
	return r.tested[declaration]
}
