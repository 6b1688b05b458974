// Package scope matches each name in a tree to the declaration it refers to.
package scope

import (
	"iter"
	"slices"

	"github.com/triggerfish/triggerfish/internal/scan/parse/syntax"
)

// Binding is one declared name.
type Binding struct {
	// Declaration is the name's first occurrence as a declaration.
	Declaration syntax.ID
	// FirstUse and LastUse are the first and last occurrences of any kind.
	FirstUse, LastUse syntax.ID
	// Depth counts the functions around the declaration, and Slot numbers the bindings of that function.
	Depth, Slot int32
	// Var is set for a `var`, which lasts as long as its function, and is undefined until it is assigned.
	Var bool
	// Reassigned is set if anything but its one declaration gives the name a value.
	Reassigned bool
	// MayBeUnset is set for a `var` that can be read before its declaration has run.
	MayBeUnset bool
}

// Table holds the bindings of one tree.
type Table struct {
	bindings []Binding
	byNode   []int32 // an index into bindings, plus one
}

// Lookup returns the binding that an Identifier or Shorthand means, or false for a global.
func (t *Table) Lookup(n syntax.ID) (Binding, bool) {
	if t.byNode[n] == 0 {
		return Binding{}, false
	}
	return t.bindings[t.byNode[n]-1], true
}

// Resolve finds the bindings of tree. Functions in blocks are scoped to the
// block: esbuild has already spelled out the hoisting of sloppy code.
func Resolve(tree *syntax.Tree) *Table {
	b := &binder{tree: tree, Table: &Table{byNode: make([]int32, len(tree.Nodes))}, visible: map[string]int32{}}
	b.hoistVariables(0)
	b.block(0)
	if slices.ContainsFunc(b.bindings, func(binding Binding) bool { return binding.Var }) {
		b.markUnset()
	}
	return b.Table
}

type shadowed struct {
	name    string
	binding int32
}

type binder struct {
	*Table
	tree    *syntax.Tree
	visible map[string]int32
	undo    []shadowed
	// firstInScope is the number of bindings made before the innermost scope opened.
	firstInScope int32
	depth, slots int32
}

// scoped runs body in a new scope.
func (b *binder) scoped(body func()) {
	mark, outer := len(b.undo), b.firstInScope
	b.firstInScope = int32(len(b.bindings))
	body()
	for _, hidden := range slices.Backward(b.undo[mark:]) {
		b.visible[hidden.name] = hidden.binding
	}
	b.undo, b.firstInScope = b.undo[:mark], outer
}

func (b *binder) declare(n syntax.ID, isVar bool) {
	name := b.tree.Name(n)
	previous := b.visible[name]
	if previous > b.firstInScope {
		b.bindings[previous-1].Reassigned = true
		return
	}
	b.bindings = append(b.bindings, Binding{Declaration: n, FirstUse: n, Depth: b.depth, Slot: b.slots, Var: isVar})
	b.slots++
	b.undo = append(b.undo, shadowed{name, previous})
	b.visible[name] = int32(len(b.bindings))
}

func (b *binder) declareAll(declaration syntax.ID) {
	for name := range Declared(b.tree, declaration) {
		b.declare(name, b.tree.Has(declaration, syntax.Var))
	}
}

// assigned marks the names in a pattern that has been visited.
func (b *binder) assigned(pattern syntax.ID) {
	for name := range patternNames(b.tree, pattern) {
		if index := b.byNode[name]; index != 0 {
			b.bindings[index-1].Reassigned = true
		}
	}
}

// hoistVariables declares each `var` among the statements below n.
func (b *binder) hoistVariables(n syntax.ID) {
	for child := range b.tree.Children(n) {
		if b.tree.Has(child, syntax.Var) {
			b.declareAll(child)
		}
		switch b.tree.Kind(child) {
		case syntax.Block, syntax.Cases, syntax.Statement, syntax.If, syntax.While, syntax.For, syntax.ForIn,
			syntax.With, syntax.Try, syntax.Catch, syntax.Export:
			b.hoistVariables(child)
		}
	}
}

// block declares what n's statements declare, then visits them.
func (b *binder) block(n syntax.ID) {
	for child := range b.tree.Children(n) {
		if b.tree.Kind(child) == syntax.Export && b.tree.Child(child, 0) != 0 {
			child++
		}
		if b.tree.Kind(child) != syntax.ForIn && !b.tree.Has(child, syntax.Var) {
			b.declareAll(child)
		}
	}
	b.children(n)
}

func (b *binder) children(n syntax.ID) {
	for child := range b.tree.Children(n) {
		b.visit(child)
	}
}

func (b *binder) visit(n syntax.ID) {
	switch b.tree.Kind(n) {
	case syntax.Identifier, syntax.Shorthand:
		b.byNode[n] = b.visible[b.tree.Name(n)]
		if b.byNode[n] != 0 {
			binding := &b.bindings[b.byNode[n]-1]
			binding.FirstUse, binding.LastUse = min(binding.FirstUse, n), max(binding.LastUse, n)
		}
	case syntax.Assign, syntax.AssignOperation, syntax.Update:
		b.children(n)
		b.assigned(b.tree.Target(n))
	case syntax.Block, syntax.Cases, syntax.For:
		b.scoped(func() { b.block(n) })
	case syntax.StaticBlock:
		b.scoped(func() { b.hoistVariables(n); b.children(n) })
	case syntax.ForIn, syntax.Catch:
		b.scoped(func() {
			if !b.tree.Has(n, syntax.Var) {
				b.declareAll(n)
			}
			b.children(n)
			if b.tree.Kind(n) == syntax.ForIn && !b.tree.Has(n, syntax.Var|syntax.Lexical) {
				b.assigned(b.tree.Target(n))
			}
		})
	case syntax.Class, syntax.Function:
		b.scoped(func() {
			if name := b.tree.OwnName(n); name != 0 {
				b.declare(name, false)
			}
			b.definition(n)
		})
	case syntax.FunctionDeclaration, syntax.Method, syntax.Arrow:
		b.definition(n)
	default:
		b.children(n)
	}
}

func (b *binder) definition(n syntax.ID) {
	if b.tree.Kind(n) == syntax.Class {
		b.children(n)
		return
	}
	// The last two children are the Parameters, or the lone Identifier of `x => …`, and the body.
	var parameters, body syntax.ID
	for child := range b.tree.Children(n) {
		parameters, body = body, child
	}
	if parameters != n+1 {
		b.visit(n + 1)
	}
	outerSlots := b.slots
	b.depth, b.slots = b.depth+1, 0
	b.scoped(func() {
		// Defaults are resolved first: they cannot see the body's variables.
		for name := range patternNames(b.tree, parameters) {
			b.declare(name, false)
		}
		b.visit(parameters)
		if b.tree.Kind(body) != syntax.Block {
			b.visit(body)
			return
		}
		b.hoistVariables(body)
		b.block(body)
	})
	b.depth, b.slots = b.depth-1, outerSlots
}

// Declared yields the names that a statement itself declares.
func Declared(tree *syntax.Tree, statement syntax.ID) iter.Seq[syntax.ID] {
	return func(yield func(syntax.ID) bool) {
		switch tree.Kind(statement) {
		case syntax.Variables, syntax.Import:
			eachName(tree, statement, yield)
		case syntax.FunctionDeclaration, syntax.ClassDeclaration, syntax.Catch:
			eachName(tree, statement+1, yield)
		case syntax.ForIn:
			if tree.Has(statement, syntax.Var|syntax.Lexical) {
				eachName(tree, statement+1, yield)
			}
		}
	}
}

func patternNames(tree *syntax.Tree, pattern syntax.ID) iter.Seq[syntax.ID] {
	return func(yield func(syntax.ID) bool) { eachName(tree, pattern, yield) }
}

func eachName(tree *syntax.Tree, n syntax.ID, yield func(syntax.ID) bool) bool {
	switch tree.Kind(n) {
	case syntax.Identifier, syntax.Shorthand:
		return yield(n)
	case syntax.Declarator, syntax.Defaulted, syntax.Rest, syntax.Namespace:
		return eachName(tree, n+1, yield)
	case syntax.Pair, syntax.Specifier:
		return eachName(tree, tree.Last(n), yield)
	case syntax.Variables, syntax.Import, syntax.Parameters, syntax.ObjectPattern, syntax.ArrayPattern:
		for child := range tree.Children(n) {
			if !eachName(tree, child, yield) {
				return false
			}
		}
	}
	return true
}
