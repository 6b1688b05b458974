package scope

import (
	"iter"
	"slices"

	"github.com/triggerfish/triggerfish/internal/scan/parse/syntax"
)

// Exported yields each name that a module exports, with its node. It leaves out what `export *` brings.
func Exported(tree *syntax.Tree) iter.Seq2[string, syntax.ID] {
	return func(yield func(string, syntax.ID) bool) {
		for statement := range tree.Children(0) {
			var names []syntax.ID
			switch first := tree.Operand(statement); {
			case tree.Kind(statement) != syntax.Export:
			case tree.Has(statement, syntax.Default):
				if !yield("default", first) {
					return
				}
			case tree.Kind(first) == syntax.Namespace:
				names = append(names, tree.Operand(first))
			case tree.Kind(first) == syntax.ExportList:
				for specifier := range tree.Children(first) {
					names = append(names, tree.Alias(specifier))
				}
			default:
				names = slices.Collect(Declared(tree, first))
			}
			for _, name := range names {
				if !yield(tree.Name(name), name) {
					return
				}
			}
		}
	}
}
