package flow

import (
	"slices"

	"github.com/triggerfish/triggerfish/internal/scan/flow/heap"
	"github.com/triggerfish/triggerfish/internal/scan/flow/lower"
	"github.com/triggerfish/triggerfish/internal/scan/parse/syntax"
)

// certainty knows what packages do merely by being imported: the calls that no condition stands before.
type certainty struct {
	activations map[*heap.Activation]bool
	// conditional has, for each tree, the nodes that may be passed over when their function runs.
	conditional map[*syntax.Tree][]bool
}

// MadeOnImport reports whether importing a package is enough to make a call. It is not safe for concurrent use.
func (r *Result) MadeOnImport(c *heap.Call) bool {
	if c.Module == nil || c.Module.Package == nil || r.Phase(c.In) == 0 {
		return false
	}
	if r.certain == nil {
		r.certain = r.findCertain()
	}
	return r.certain.activations[c.In] && isPlain(c) && !r.certain.isConditional(c.Site)
}

func (r *Result) findCertain() *certainty {
	certain := &certainty{map[*heap.Activation]bool{}, map[*syntax.Tree][]bool{}}
	var pending []*heap.Activation
	imports, callees := map[*heap.Activation][]lower.Import{}, map[*heap.Activation]map[*heap.Call][]*heap.Activation{}
	for _, imported := range r.Program.Imports {
		if imported.Module == nil || imported.Module.Root == nil || imported.Module.Package == nil {
			continue
		}
		if imported.Module.Package != imported.Site.Module.Package {
			pending = append(pending, imported.Module.Root)
		}
		imports[imported.In] = append(imports[imported.In], imported)
	}
	for _, a := range r.Activations {
		for _, c := range a.Calls {
			if callees[c.In] == nil {
				callees[c.In] = map[*heap.Call][]*heap.Activation{}
			}
			callees[c.In][c] = append(callees[c.In][c], a)
		}
	}
	for ; len(pending) > 0; pending = pending[1:] {
		a := pending[0]
		if certain.activations[a] {
			continue
		}
		certain.activations[a] = true
		for _, imported := range imports[a] {
			if !certain.isConditional(imported.Site) {
				pending = append(pending, imported.Module.Root)
			}
		}
		for c, called := range callees[a] {
			if c.Module != nil && isPlain(c) && (!certain.isConditional(c.Site) || isFactory(called[0], a)) {
				pending = append(pending, called...)
			}
		}
	}
	return certain
}

// prompt are the built-ins that are sure to call the function that they are given, unlike those that wait for an event.
var prompt = []string{"call", "apply", "setTimeout", "setInterval", "setImmediate", "queueMicrotask", "nextTick", "Promise", "then", "finally", "forEach", "map"}

// isPlain reports whether a call has one function to call, and is no guess.
func isPlain(c *heap.Call) bool {
	callees := slices.DeleteFunc(c.Callees(), func(v heap.Value) bool { return v.In(heap.Incidental) })
	if c.Outside || c.Imagined || c.Assumed != nil || len(callees) != 1 || c.Callee == 0 {
		return false
	}
	tree, name := c.Module.Tree, c.Callee
	if tree.Kind(name) == syntax.Member {
		name = tree.Selector(name)
	}
	return !c.IsIndirect() || !c.Optional || slices.Contains(prompt, tree.Text(name))
}

// isFactory reports whether callee is written as an argument of the function that calls it. That is a module's
// body, in a wrapper that calls it in one way or another.
func isFactory(callee, caller *heap.Activation) bool {
	return caller.Function != nil && slices.ContainsFunc(caller.Calls, func(c *heap.Call) bool {
		return c.Callee != 0 && (heap.Site{Module: c.Module, Node: c.Callee}) == caller.Function.Site &&
			callee.Function.Module == c.Module && c.Written != 0 && c.Module.Tree.Contains(c.Written, callee.Function.Node)
	})
}

func (c *certainty) isConditional(site heap.Site) bool {
	tree := site.Module.Tree
	if c.conditional[tree] == nil {
		c.conditional[tree] = make([]bool, len(tree.Nodes))
		markConditional(tree, 0, false, c.conditional[tree])
	}
	return c.conditional[tree][site.Node]
}

// markConditional marks n and what is in it, and reports whether it may return.
func markConditional(tree *syntax.Tree, n syntax.ID, conditional bool, marks []bool) (returns bool) {
	marks[n] = conditional
	kind, op := tree.Kind(n), tree.Op(n)
	if tree.IsFunction(n) {
		conditional = false
	}
	conditional = conditional || kind == syntax.Catch || kind == syntax.Cases
	branches := kind == syntax.If || kind == syntax.Conditional || kind == syntax.Defaulted ||
		(kind == syntax.Binary || kind == syntax.AssignOperation) && (op == syntax.And || op == syntax.Or || op == syntax.Coalesce)
	for child := range tree.Children(n) {
		returns = markConditional(tree, child, conditional, marks) || returns
		conditional = conditional || returns || branches
	}
	return (returns || kind == syntax.Return) && !tree.IsFunction(n)
}
