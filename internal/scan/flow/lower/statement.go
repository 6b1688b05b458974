package lower

import (
	"github.com/triggerfish/triggerfish/internal/scan/flow/heap"
	"github.com/triggerfish/triggerfish/internal/scan/parse/syntax"
)

// walk lowers a statement.
func (e *env) walk(n syntax.ID) {
	tree := e.Tree
	switch tree.Kind(n) {
	case syntax.Program, syntax.Block, syntax.Cases:
		e.walkBlock(n)
	case syntax.Statement, syntax.For, syntax.Variables:
		for child := range tree.Children(n) {
			e.walk(child)
		}
	case syntax.Jump:
	case syntax.If, syntax.While:
		condition, then, otherwise := tree.Branches(n)
		e.test(condition)
		e.assuming(condition, true).walk(then)
		if otherwise != 0 {
			e.assuming(condition, false).walk(otherwise)
		}
	case syntax.Declarator:
		if initializer := tree.Value(n); initializer != 0 {
			e.assign(tree.Target(n), e.evaluate(initializer))
		} else {
			e.assign(tree.Target(n), e.h.Only(heap.Undefined))
		}
	case syntax.ForIn:
		e.walkLoop(n)
	case syntax.Try:
		e.walkTry(n)
	case syntax.Return:
		e.h.Flow(e.evaluateOptional(tree.Operand(n)), e.activation.Returns)
	case syntax.Throw:
		e.h.Flow(e.evaluate(tree.Operand(n)), e.thrown)
	case syntax.With:
		inner := *e
		inner.with = e.at(n).Cell(heap.Blurred)
		e.at(tree.Object(n)).Blur(e.evaluate(tree.Object(n)), inner.with)
		inner.walk(tree.Body(n))
	case syntax.Import:
		e.walkImport(n)
	case syntax.Export:
		e.walkExport(n)
	default:
		e.evaluate(n)
	}
}

func (e *env) walkBlock(n syntax.ID) {
	tree, rest := e.Tree, e
	for statement := range tree.Children(n) {
		if tree.Kind(statement) == syntax.FunctionDeclaration {
			e.walk(statement) // it is hoisted above the tests before it
			continue
		}
		rest.walk(statement)
		if tree.Kind(statement) != syntax.If || tree.Kind(n) != syntax.Block {
			continue
		}
		if condition, then, otherwise := tree.Branches(statement); otherwise == 0 && e.Tree.Leaves(then, true) {
			rest = rest.assuming(condition, false)
		}
	}
}

func (e *env) walkTry(n syntax.ID) {
	tree, guarded := e.Tree, *e
	handler := tree.Find(n, syntax.Catch)
	if handler != 0 {
		guarded.thrown = 0
		if tree.Caught(handler) != 0 {
			guarded.thrown = e.at(n).Cell()
			e.assign(tree.Caught(handler), e.at(handler).Caught(guarded.thrown))
		}
		e.walk(tree.Body(handler))
	}
	guarded.walk(tree.Operand(n))
	if finally := tree.Last(n); finally != handler {
		e.walk(finally)
	}
}
