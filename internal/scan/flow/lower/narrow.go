package lower

import (
	"strings"

	"github.com/triggerfish/triggerfish/internal/scan/flow/heap"
	"github.com/triggerfish/triggerfish/internal/scan/parse/scope"
	"github.com/triggerfish/triggerfish/internal/scan/parse/syntax"
)

// maxConditionDepth bounds how far into a chain of && or || a test is looked for.
const maxConditionDepth = 6

// typeKinds has, for each answer of typeof, the kinds that always give it and those that may.
var typeKinds = map[string]struct{ always, maybe heap.Kinds }{
	"function":  {heap.Functions, heap.Opaque | heap.Builtins | heap.Incidental},
	"object":    {heap.Nullish&^heap.Missing | heap.Records | heap.Promises, heap.Opaque | heap.Builtins | heap.Incidental | heap.Data},
	"string":    {heap.Texts, mayBePrimitive},
	"number":    {0, heap.Numbers | mayBePrimitive}, // or a BigInt
	"boolean":   {heap.Booleans, mayBePrimitive},
	"undefined": {heap.Missing, mayBePrimitive},
}

const mayBePrimitive = heap.Opaque | heap.Builtins&^heap.APIs | heap.Data | heap.SpuriousValues

// assuming returns the environment of the code that runs if a condition has an outcome.
// It knows one thing more: the `typeof` of a variable, for as long as that cannot have changed.
func (e *env) assuming(condition syntax.ID, outcome bool) *env {
	return e.narrow(condition, outcome, maxConditionDepth)
}

func (e *env) narrow(n syntax.ID, outcome bool, depth int) *env {
	tree := e.Tree
	switch kind, op := tree.Kind(n), tree.Op(n); {
	case depth == 0 || e.overlay != nil && e.overlay.count >= maxOverlays:
	case kind == syntax.Unary && op == syntax.Not:
		return e.narrow(tree.Operand(n), !outcome, depth-1)
	case kind != syntax.Binary:
	case op == syntax.And && outcome, op == syntax.Or && !outcome:
		return e.narrow(tree.Left(n), outcome, depth-1).narrow(tree.Right(n), outcome, depth-1)
	case op == syntax.Same || op == syntax.Equal:
		return e.narrowType(tree.Left(n), tree.Right(n), outcome)
	case op == syntax.NotSame || op == syntax.NotEqual:
		return e.narrowType(tree.Left(n), tree.Right(n), !outcome)
	}
	return e
}

func (e *env) narrowType(test, answer syntax.ID, equal bool) *env {
	tree := e.Tree
	if tree.Kind(test) == syntax.String {
		test, answer = answer, test
	}
	if tree.Kind(test) != syntax.Unary || tree.Op(test) != syntax.TypeOf || tree.Kind(answer) != syntax.String ||
		tree.Kind(tree.Operand(test)) != syntax.Identifier {
		return e
	}
	binding, declared := e.Scopes.Lookup(tree.Operand(test))
	kinds, known := typeKinds[tree.Name(answer)]
	// An import can change behind the module's back, and in sloppy code so can a parameter.
	if !declared || !known || binding.Depth == 0 || e.with != 0 || e.sloppy && e.usesArguments {
		return e
	}
	kept := heap.All &^ kinds.always
	if equal {
		kept = kinds.always | kinds.maybe
	}
	narrowed := e.at(test).Filter(e.variableAt(tree.Operand(test), binding), kept)
	narrowing := &overlay{declaration: binding.Declaration, narrowed: narrowed, until: tree.Nodes[0].After}
	if binding.Reassigned || binding.Var {
		narrowing.until = e.firstChange(binding, tree.Nodes[test].After)
	}
	return e.overlaid(narrowing)
}

// maxUnchanged bounds how far after its test a variable that is assigned stays narrowed.
const maxUnchanged = 48

// firstChange returns the first node from start on at which a variable may have another value.
func (e *env) firstChange(binding scope.Binding, start syntax.ID) syntax.ID {
	tree := e.Tree
	until := min(start+maxUnchanged, tree.Nodes[0].After)
	for n := start; n < until; n++ {
		switch kind := tree.Kind(n); kind {
		case syntax.While, syntax.For, syntax.ForIn, syntax.Class, syntax.ClassDeclaration, syntax.ArrayPattern, syntax.ObjectPattern:
			return n
		case syntax.Call, syntax.New, syntax.Await, syntax.Yield:
			until = min(until, tree.Nodes[n].After)
		case syntax.Assign, syntax.AssignOperation, syntax.Update, syntax.Declarator:
			if target, _ := e.Scopes.Lookup(tree.Target(n)); target.Declaration == binding.Declaration {
				until = min(until, tree.Nodes[n].After)
			}
		default:
			if tree.IsFunction(n) || kind == syntax.Statement && strings.HasPrefix(tree.Text(n), "do") {
				return n
			}
		}
	}
	return until
}
