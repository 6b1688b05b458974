package lower

import (
	"github.com/triggerfish/triggerfish/internal/scan/flow/heap"
	"github.com/triggerfish/triggerfish/internal/scan/parse/scope"
	"github.com/triggerfish/triggerfish/internal/scan/parse/syntax"
)

// maxUnrolled is the size of the largest loop that is walked once for each element.
const maxUnrolled = 200

// walkLoop lowers `for … in` and `for … of`. A small loop over known elements is walked once for each, so that
// `to[key] = from[key]` keeps the properties apart: bundlers and compilers build their namespaces that way.
func (e *env) walkLoop(n syntax.ID) {
	tree, at := e.Tree, e.at(e.Tree.Subject(n))
	if initializer := tree.Value(n); initializer != tree.Subject(n) { // for (var x = 1 in …)
		e.assign(tree.Target(n), e.evaluate(initializer))
	}
	source := e.evaluate(tree.Subject(n))
	if tree.Op(n) == syntax.In {
		source = at.LoopKeys(source)
	}
	turn := func(e *env, elements cell) {
		if tree.Has(n, syntax.Async) {
			elements = at.Await(elements)
		}
		e.assign(tree.Target(n), elements)
		e.walk(tree.Body(n))
	}
	if !e.canUnroll(n) {
		turn(e, at.Iterate(source))
		return
	}
	alone := func(elements cell) {
		turn(e.overlaid(&overlay{loop: n, depth: e.frame.depth, cells: map[syntax.ID]cell{}}), elements)
	}
	at.Iterated(source, func(s heap.Sequence) {
		if len(s.Items) < 2 {
			alone(at.Union(append(s.Items[:len(s.Items):len(s.Items)], s.Rest)...))
			return
		}
		at.In.Quota.Copy(len(s.Items)*tree.Size(tree.Body(n)), func(granted bool) {
			if !granted {
				alone(at.Union(append(s.Items[:len(s.Items):len(s.Items)], s.Rest)...))
				return
			}
			for _, item := range s.Items {
				alone(item)
			}
			e.h.Once(s.Rest, heap.All, func() { alone(s.Rest) })
		})
	})
}

func (e *env) canUnroll(n syntax.ID) bool {
	tree := e.Tree
	if tree.Size(tree.Body(n)) > maxUnrolled || e.overlay != nil && e.overlay.count >= maxOverlays {
		return false
	}
	if tree.Has(n, syntax.Lexical) {
		return true
	}
	// A `var` will do if nothing outside the loop names it, and no closure can see a later turn's value.
	binding, declared := e.Scopes.Lookup(tree.Target(n))
	if !declared || binding.FirstUse != tree.Target(n) || !tree.Contains(n, binding.LastUse) || !tree.Has(n, syntax.Var) {
		return false
	}
	for inner := tree.Body(n); tree.Contains(n, inner); inner++ {
		if kind := tree.Kind(inner); syntax.FunctionDeclaration <= kind && kind <= syntax.Class {
			return false
		}
	}
	return true
}

// belongsToTurn reports whether each turn of a loop has its own copy of a variable.
func (e *env) belongsToTurn(turn *overlay, binding scope.Binding) bool {
	return binding.Depth == turn.depth && e.Tree.Contains(turn.loop, binding.Declaration) &&
		(!binding.Var || binding.Declaration == e.Tree.Target(turn.loop))
}
