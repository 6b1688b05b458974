package facts

import (
	"github.com/triggerfish/triggerfish/internal/scan/flow/builtins"
	"github.com/triggerfish/triggerfish/internal/scan/flow/heap"
	"github.com/triggerfish/triggerfish/internal/scan/flow/taint"
)

// unlistedTexts finds the constants that reach a cell though its values do not list them:
// those that a full cell turned away, and those that JSON.stringify was given.
type unlistedTexts struct {
	// turnedAway and stringified are by the cell where they are lost.
	turnedAway  map[heap.Cell][]heap.Value
	stringified map[heap.Cell][]heap.Cell
	// sources leads from each cell that is downstream of those to the cells that its text comes from.
	sources taint.Relation
}

func findUnlistedTexts(h *heap.Solution) *unlistedTexts {
	u := &unlistedTexts{map[heap.Cell][]heap.Value{}, map[heap.Cell][]heap.Cell{}, taint.NewRelation(h.Cells())}
	var pending []heap.Cell
	reached := make([]bool, h.Cells())
	reach := func(c heap.Cell) {
		if !reached[c] {
			reached[c], pending = true, append(pending, c)
		}
	}
	for _, lost := range h.Widened {
		u.turnedAway[lost.Cell] = append(u.turnedAway[lost.Cell], lost.Text)
		reach(lost.Cell)
	}
	for _, use := range h.Uses {
		if use.Kind == heap.Passed && use.Name == builtins.JSON && use.Call != nil {
			u.stringified[use.Call.Result] = append(u.stringified[use.Call.Result], use.Operand)
			reach(use.Call.Result)
		}
	}
	for ; len(pending) > 0; pending = pending[1:] {
		for to, kinds := range h.Edges(pending[0]) {
			// An edge that carries no text may lead to one that is made of it.
			if kinds&(heap.Texts|heap.Derives) != 0 && h.Holds(to, heap.Texts) {
				u.sources.Add(int(to), int(pending[0]))
				reach(to)
			}
		}
	}
	return u
}
