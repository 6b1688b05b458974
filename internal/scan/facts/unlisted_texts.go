package facts

import (
	"iter"

	"github.com/triggerfish/triggerfish/internal/scan/flow/builtins"
	"github.com/triggerfish/triggerfish/internal/scan/flow/heap"
)

// unlistedTexts finds the constants that reach a cell though its values do not list them:
// those that a full cell turned away, and those that JSON.stringify was given.
type unlistedTexts struct {
	// turnedAway and stringified are by the cell where they are lost.
	turnedAway  map[heap.Cell][]heap.Value
	stringified map[heap.Cell][]heap.Cell
	// last has for each cell that is downstream of those an index in edges, or 0.
	last  []int32
	edges []edgeIn
}

// edgeIn is where a cell's text comes from, and the index of its previous such edge.
type edgeIn struct {
	from     heap.Cell
	previous int32
}

func findUnlistedTexts(h *heap.Solution) *unlistedTexts {
	u := &unlistedTexts{turnedAway: map[heap.Cell][]heap.Value{}, stringified: map[heap.Cell][]heap.Cell{}, last: make([]int32, h.Cells()), edges: []edgeIn{{}}}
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
				u.edges = append(u.edges, edgeIn{pending[0], u.last[to]})
				u.last[to] = int32(len(u.edges) - 1)
				reach(to)
			}
		}
	}
	return u
}

// upstream yields c and the cells from which an unlisted text may come to it. It passes over those for which isNew is false.
func (u *unlistedTexts) upstream(c heap.Cell, isNew func(heap.Cell) bool) iter.Seq[heap.Cell] {
	return func(yield func(heap.Cell) bool) {
		for pending := []heap.Cell{c}; len(pending) > 0; {
			c, pending = pending[len(pending)-1], pending[:len(pending)-1]
			if !isNew(c) {
				continue
			} else if !yield(c) {
				return
			}
			for at := u.last[c]; at != 0; at = u.edges[at].previous {
				pending = append(pending, u.edges[at].from)
			}
		}
	}
}
