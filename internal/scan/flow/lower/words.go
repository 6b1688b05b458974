package lower

import (
	"iter"
	"strings"

	"github.com/triggerfish/triggerfish/internal/scan/flow/heap"
	"github.com/triggerfish/triggerfish/internal/scan/modules"
	"github.com/triggerfish/triggerfish/internal/scan/parse/syntax"
)

// Literals yields every string and template in a module, with a Hole for each substitution.
func (p *Record) Literals(module *modules.Module) iter.Seq2[heap.Site, string] {
	return p.words(module, func(tree *syntax.Tree, n syntax.ID) (string, bool) {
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
func (p *Record) Names(module *modules.Module) iter.Seq2[heap.Site, string] {
	return p.words(module, func(tree *syntax.Tree, n syntax.ID) (string, bool) {
		kind := tree.Kind(n)
		return tree.Text(n), kind == syntax.Identifier || kind == syntax.Shorthand || kind == syntax.Property
	})
}

// words passes over the functions of a package that the plugin cannot reach.
func (p *Record) words(module *modules.Module, pick func(*syntax.Tree, syntax.ID) (string, bool)) iter.Seq2[heap.Site, string] {
	return func(yield func(heap.Site, string) bool) {
		unreached := map[syntax.ID]bool{}
		if m := p.instances[module]; m != nil && module.Package != nil {
			for _, d := range m.definitions {
				if d.function != 0 && len(d.Activations) == 0 {
					unreached[module.Tree.Body(d.function)] = true
				}
			}
		}
		for n := syntax.ID(0); module.Tree != nil && module.Tree.Contains(0, n); n++ {
			if module.Package != nil && unreached[n] {
				n = module.Tree.Nodes[n].After - 1
			} else if word, picked := pick(module.Tree, n); picked && !yield(heap.Site{Module: module, Node: n}, word) {
				return
			}
		}
	}
}
