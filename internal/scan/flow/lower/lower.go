// Package lower turns the trees of a program into operations on the heap. It is the only walker of trees in the analysis.
// A function's body is walked once for each of its activations.
package lower

import (
	"github.com/triggerfish/triggerfish/internal/scan/flow/builtins"
	"github.com/triggerfish/triggerfish/internal/scan/flow/heap"
	"github.com/triggerfish/triggerfish/internal/scan/flow/solve"
	"github.com/triggerfish/triggerfish/internal/scan/modules"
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
