package lower

import (
	"iter"
	"strings"

	"github.com/triggerfish/triggerfish/internal/scan/flow/heap"
	"github.com/triggerfish/triggerfish/internal/scan/modules"
	"github.com/triggerfish/triggerfish/internal/scan/syntax"
)

// Literals yields every string and template in a module, with a Hole for each substitution.
func Literals(module *modules.Module) iter.Seq2[heap.Site, string] {
	return words(module, func(tree *syntax.Tree, n syntax.ID) (string, bool) {
		switch tree.Kind(n) {
		case syntax.String:
			return tree.Name(n), true
		case syntax.Template:
			parts, _ := tree.TemplateParts(n, false)
			return strings.Join(parts, heap.Hole), true
		}
		return "", false
	})
}

// Names yields every name of a variable or a property in a module.
func Names(module *modules.Module) iter.Seq2[heap.Site, string] {
	return words(module, func(tree *syntax.Tree, n syntax.ID) (string, bool) {
		kind := tree.Kind(n)
		return tree.Text(n), kind == syntax.Identifier || kind == syntax.Shorthand || kind == syntax.Property
	})
}

func words(module *modules.Module, pick func(*syntax.Tree, syntax.ID) (string, bool)) iter.Seq2[heap.Site, string] {
	return func(yield func(heap.Site, string) bool) {
		for n := syntax.ID(0); module.Tree != nil && module.Tree.Contains(0, n); n++ {
			if word, picked := pick(module.Tree, n); picked && !yield(heap.Site{Module: module, Node: n}, word) {
				return
			}
		}
	}
}
