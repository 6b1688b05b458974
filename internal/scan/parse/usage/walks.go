package usage

import (
	"iter"
	"slices"

	"github.com/triggerfish/triggerfish/internal/scan/parse/scope"
	"github.com/triggerfish/triggerfish/internal/scan/parse/syntax"
)

// This file has the questions that need no Index, which takes time to make.

// Leaves yields the nodes of an expression, but none inside a member, a template or a sum: their parts are not what they are.
func Leaves(tree *syntax.Tree, expression syntax.ID) iter.Seq[syntax.ID] {
	return func(yield func(syntax.ID) bool) {
		for n := expression; tree.Contains(expression, n) && yield(n); n++ {
			if kind := tree.Kind(n); kind == syntax.Member || kind == syntax.Template || kind == syntax.Binary && tree.Op(n) == syntax.Plus {
				n = tree.Nodes[n].After - 1
			}
		}
	}
}

// Conditional reports, for each node, whether it may be passed over when its function runs.
func Conditional(tree *syntax.Tree) []bool {
	marks := make([]bool, len(tree.Nodes))
	markConditional(tree, 0, false, marks)
	return marks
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
		(kind == syntax.Binary || kind == syntax.AssignOperation) && op.IsLogical()
	for child := range tree.Children(n) {
		returns = markConditional(tree, child, conditional, marks) || returns
		conditional = conditional || returns || branches
	}
	return (returns || kind == syntax.Return) && !tree.IsFunction(n)
}

// MemberDepth returns how many members in a row end an expression: 2 for `a.b.c`.
func MemberDepth(tree *syntax.Tree, n syntax.ID) (depth int) {
	for ; tree.Kind(n) == syntax.Member; n = tree.Object(n) {
		depth++
	}
	return depth
}

// Declarations returns the top-level statement that declares the name at the start of an expression.
// After it come those of the names that this one is made from, as in `const client = create()`.
func Declarations(tree *syntax.Tree, scopes *scope.Table, n syntax.ID) (statements []syntax.ID) {
	for range maxHops / 2 {
		for slices.Contains([]syntax.Kind{syntax.Member, syntax.Call, syntax.New, syntax.Await}, tree.Kind(n)) {
			n++ // to its first child
		}
		binding, declared := scopes.Lookup(n)
		if !declared {
			break
		}
		for statement := range tree.Children(0) {
			if tree.Contains(statement, binding.Declaration) {
				statements = append(statements, statement)
			}
		}
		if declarator := binding.Declaration - 1; tree.Kind(declarator) == syntax.Declarator && tree.Value(declarator) != 0 {
			n = tree.Value(declarator)
		}
	}
	return statements
}
