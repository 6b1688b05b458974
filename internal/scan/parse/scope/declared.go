package scope

import (
	"iter"

	"github.com/triggerfish/triggerfish/internal/scan/parse/syntax"
)

// signature returns a function's body and its Parameters, or the lone Identifier of `x => …`.
func signature(tree *syntax.Tree, function syntax.ID) (parameters, body syntax.ID) {
	for child := range tree.Children(function) {
		parameters, body = body, child
	}
	return parameters, body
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
