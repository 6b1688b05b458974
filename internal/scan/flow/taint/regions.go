package taint

import (
	"cmp"

	"github.com/triggerfish/triggerfish/internal/scan/flow/heap"
)

// regions groups the cells whose Blurred values may be the same objects. A secret that is spilled
// into a region may come out of any of its cells, and of no other region's.
type regions struct {
	// parent is 0 for the cell that stands for its region.
	parent []heap.Cell
	// spills leads from a cell whose values have escaped to those that stand for them.
	spills, members relation
	// entered are the regions that a secret has newly reached.
	entered map[heap.Cell]step
}

func newRegions(h *heap.Heap) *regions {
	r := &regions{parent: make([]heap.Cell, h.Cells()), spills: newRelation(h.Cells()), members: newRelation(h.Cells()), entered: map[heap.Cell]step{}}
	for _, spill := range h.Spills {
		r.spills.add(int(spill.From), int(spill.To))
		for _, v := range h.Values(spill.From) {
			if v == heap.Blurred {
				r.unite(spill.From, spill.To)
			} else if v.In(heap.Allocated) && h.Object(v).Blurred() != 0 {
				r.unite(h.Object(v).Blurred(), spill.To)
			}
		}
	}
	blurred := make([]bool, h.Cells())
	for c := range blurred {
		blurred[c] = h.Holds(heap.Cell(c), heap.Blurs)
	}
	for c := range blurred {
		for to, kinds := range h.Edges(heap.Cell(c)) {
			if !blurred[c] {
				break
			} else if kinds&(heap.Blurs|heap.Derives) != 0 && blurred[to] {
				r.unite(heap.Cell(c), to)
			}
		}
	}
	for c := range blurred {
		if blurred[c] {
			r.members.add(int(r.find(heap.Cell(c))), c)
		}
	}
	return r
}

func (r *regions) find(c heap.Cell) heap.Cell {
	for r.parent[c] != 0 {
		parent := r.parent[c]
		r.parent[c], c = cmp.Or(r.parent[parent], parent), parent
	}
	return c
}

func (r *regions) unite(a, b heap.Cell) {
	if a, b = r.find(a), r.find(b); a != b {
		r.parent[a] = b
	}
}

// enter notes the regions that the secret in c is spilled into.
func (r *regions) enter(c heap.Cell, how step) {
	for to := range r.spills.of(int(c)) {
		region := r.find(heap.Cell(to))
		if other, entered := r.entered[region]; r.members.first[region] != 0 && (!entered || how.compare(other.way) < 0) {
			r.entered[region] = how
		}
	}
}

func assumption(how step) *heap.Assumption {
	return &heap.Assumption{Site: how.last, That: heap.BlurAssumption}
}

// firstEntered returns the first place from which a region was newly reached, or nil.
func (r *regions) firstEntered() (first *heap.Assumption) {
	for _, how := range r.entered {
		if first == nil || how.last.Compare(first.Site) < 0 {
			first = assumption(how)
		}
	}
	return first
}

// flood offers every cell of the regions that were entered, once.
func (r *regions) flood(offer func(state, step)) {
	for region, how := range r.entered {
		how.way = how.assuming(assumption(how))
		for c := range r.members.of(int(region)) {
			offer(secretIn(heap.Cell(c)), how)
		}
		r.members.first[region] = 0
	}
	clear(r.entered)
}
