// Package lower turns the trees of a program into operations on the heap. It is the only walker of trees in the analysis.
// A function's body is walked once for each of its activations.
package lower

import (
	"iter"
	"strings"

	"github.com/triggerfish/triggerfish/internal/scan/flow/builtins"
	"github.com/triggerfish/triggerfish/internal/scan/flow/heap"
	"github.com/triggerfish/triggerfish/internal/scan/flow/solve"
	"github.com/triggerfish/triggerfish/internal/scan/modules"
	"github.com/triggerfish/triggerfish/internal/scan/parse/syntax"
	"github.com/triggerfish/triggerfish/internal/scan/source"
)

type (
	cell  = heap.Cell
	value = heap.Value
)

// Record is what a lowering met on its way. Its methods only read.
type Record struct {
	// Entry is mod.ts, or nil.
	Entry *Module
	// Imports are all imports.
	Imports []Import
	// OwnCalls are the calls of own code. Mentions are the names and members that it uses, and are kept only if there may be packages.
	Mentions []Mention
	OwnCalls []*heap.Call

	instances map[*modules.Module]*Module
}

// Program is the lowering of one plugin.
type Program struct {
	h       *heap.Heap
	modules *modules.Program
	global  cell

	Record
	hasPackages bool

	foreign map[string]*heap.Object
	// anyModule stands for what an import of a computed name gives.
	anyModule *heap.Object
	// uncalled are the definitions that wait to be ranked.
	uncalled []*definition
	layered  bool
	// loading is set until all that mod.ts leads to has started.
	loading bool
}

// Mention is the value of a name or a member.
type Mention struct {
	heap.At
	Cell cell
}

// Load starts the lowering of a program's roots. The rest happens as h is solved.
func Load(h *heap.Heap, program *modules.Program) *Program {
	p := &Program{
		h: h, modules: program, loading: true, hasPackages: program.PinsPackages(), global: h.Only(h.Intrinsic(builtins.Runtime().Global).Value),
		Record: Record{instances: map[*modules.Module]*Module{}}, foreign: map[string]*heap.Object{},
	}
	h.Import = p.importDynamic
	if entry := program.Entry(); entry != nil {
		p.Entry = p.module(entry)
	}
	h.AtRest(heap.RankUnloaded, func() {
		p.loading = false
		// A few at a time, which keeps the work in the processor's cache. They go by size, so that their names cannot matter.
		for _, module := range program.Roots {
			h.AtRest(heap.RankUnloaded+1+solve.Rank(size(module)), func() { p.module(module) })
		}
	})
	return p
}

func size(module *modules.Module) int {
	if module.Tree == nil {
		return 0
	}
	return len(module.Tree.Nodes)
}

// Precision goes to the plugin's own code that mod.ts leads to: the manifest is read from that, and secrets start there.
// A file's allowance depends on that file alone, so no other can spend it.
const (
	// What such a file may spend besides what its size allows.
	entryCopies, ownCopies, packageCopies = 30_000, 4_000, 50
	ownSurplus, ownSteps, packageSteps    = 10_000, 300_000, 5_000
	// maxFavoured is how many of an own file's nodes earn it more. A larger file is a bundle.
	maxFavoured = 20_000
)

// newRoot returns the top level of a file with some nodes.
func (p *Program) newRoot(name string, nodes int) *heap.Activation {
	allowance, copies := solve.Allowance{Surplus: 200 + nodes/20, Steps: 1_000 + 10*nodes}, 50+nodes/16
	switch favoured := min(nodes, maxFavoured); {
	case !p.loading:
	case source.IsInstalled(name):
		copies += packageCopies
		allowance.Steps += packageSteps
	default:
		copies = ownCopies + 4*favoured
		if name == source.Entry {
			copies = entryCopies + 4*favoured
		}
		allowance.Surplus += ownSurplus + favoured
		allowance.Steps += ownSteps + 20*favoured
	}
	return p.h.NewRoot(allowance, copies)
}

// NewHost returns an activation for the loader's own calls.
func (p *Program) NewHost() *heap.Activation { return p.newRoot("", 0) }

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
