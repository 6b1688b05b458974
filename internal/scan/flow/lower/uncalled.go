package lower

import (
	"github.com/triggerfish/triggerfish/internal/scan/flow/heap"
	"github.com/triggerfish/triggerfish/internal/scan/flow/solve"
)

// All code counts, so a function that nothing calls is analysed for unknown arguments. A helper should rather
// be seen with what its callers pass, so those go first: importers before what they import, and in a
// module, functions that nothing names before those that something does.

func (p *Program) openIfUncalled(d *definition) {
	p.uncalled = append(p.uncalled, d)
	if len(p.uncalled) > 1 {
		return
	}
	p.h.AtRest(heap.RankUncalled, func() {
		p.layerModules()
		for _, d := range p.uncalled {
			if len(d.Activations) == 0 {
				p.h.AtRest(d.rank(), func() { p.open(d) })
			}
		}
		p.uncalled = nil
	})
}

func (p *Program) open(d *definition) {
	if len(d.Activations) == 0 {
		for _, f := range d.closures {
			p.h.Open(f)
		}
	}
	d.closures = nil
}

const (
	// The parts of a rank, from the lowest bits up.
	namedShift = 32
	layerShift = 33
	// lastLayer is that of the modules in a cycle of imports, and below one.
	lastLayer = 1 << 20
)

func (d *definition) rank() solve.Rank {
	rank := heap.RankUncalled + 1 + solve.Rank(d.module.layer)<<layerShift + solve.Rank(d.Node)
	if d.isNamedElsewhere() {
		rank += 1 << namedShift
	}
	return rank
}

// isNamedElsewhere reports whether the function is declared with a name, or is the value of one, that other code uses.
func (d *definition) isNamedElsewhere() bool {
	tree := d.module.Tree
	name := tree.OwnName(d.Node)
	if name == 0 {
		name = tree.DeclaredAs(d.Node)
	}
	binding, declared := d.module.Scopes.Lookup(name)
	return name != 0 && declared && (binding.FirstUse < name || binding.LastUse > name && !tree.Contains(d.Node, binding.LastUse))
}

// layerModules numbers the modules so that each comes after all that import it.
func (p *Program) layerModules() {
	if p.layered {
		return
	}
	p.layered = true
	importers := map[*Module]int{}
	for _, m := range p.instances {
		for _, imported := range m.imported {
			importers[imported]++
		}
	}
	var layer []*Module
	for _, m := range p.instances {
		if importers[m] == 0 {
			layer = append(layer, m)
		}
	}
	for number := 0; len(layer) > 0; number++ {
		var next []*Module
		for _, m := range layer {
			m.layer = number
			for _, imported := range m.imported {
				importers[imported]--
				if importers[imported] == 0 {
					next = append(next, imported)
				}
			}
		}
		layer = next
	}
}
