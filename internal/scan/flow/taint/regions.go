package taint

import (
	"cmp"

	"github.com/triggerfish/triggerfish/internal/scan/flow/heap"
)

// regions groups the cells whose Blurred values may be the same objects. A secret that is blurred
// into a region may come out of any of its cells, and of no other region's.
type regions struct {
	// parent is 0 for the cell that stands for its region. Once the regions are made, it is that cell for all the others.
	parent  []heap.Cell
	members Relation
}

func newRegions(h *heap.Solution) *regions {
	r := &regions{parent: make([]heap.Cell, h.Cells()), members: NewRelation(h.Cells())}
	for _, edge := range h.BlurEdges {
		for _, v := range h.Values(edge.From) {
			if v == heap.Blurred {
				r.unite(edge.From, edge.To)
			} else if v.In(heap.Allocated) && h.Object(v).Blurred() != 0 {
				r.unite(h.Object(v).Blurred(), edge.To)
			}
		}
	}
	var blurred []heap.Cell
	for c := range heap.Cell(h.Cells()) {
		if h.Holds(c, heap.Blurs) {
			blurred = append(blurred, c)
		}
	}
	for _, c := range blurred {
		for to, kinds := range h.Edges(c) {
			if kinds&(heap.Blurs|heap.Derives) != 0 && h.Holds(to, heap.Blurs) {
				r.unite(c, to)
			}
		}
	}
	for c, parent := range r.parent {
		r.parent[c] = r.find(parent)
	}
	for _, c := range blurred {
		r.members.Add(int(r.of(c)), int(c))
	}
	return r
}

func (r *regions) of(c heap.Cell) heap.Cell { return cmp.Or(r.parent[c], c) }

func (r *regions) find(c heap.Cell) heap.Cell {
	for r.parent[c] != 0 {
		parent := r.parent[c]
		r.parent[c], c = cmp.Or(r.parent[parent], parent), parent
	}
	return c
}

func (r *regions) unite(a, b heap.Cell) {
	a, b = r.find(a), r.find(b)
	if a != b {
		r.parent[a] = b
	}
}

// Region returns one cell for all those whose Blurred values may be the same objects.
func (g *Graph) Region(c heap.Cell) heap.Cell { return g.regions().of(c) }

// flood is the regions that one trace has reached.
type flood struct {
	*Graph
	// entered are the blurred cells that a secret has newly reached, and done the regions that it has been spread over.
	entered map[heap.Cell]step
	done    map[heap.Cell]bool
}

// enter notes the regions that the secret in c is blurred into.
func (f *flood) enter(c heap.Cell, how step) {
	for to := range f.blurEdges.Of(int(c)) {
		f.entered[heap.Cell(to)] = earlier(f.entered[heap.Cell(to)], how)
	}
}

// earlier returns the step that compare puts first. The first of the two may be the zero step.
func earlier(a, b step) step {
	if a.way == nil || b.compare(a.way) < 0 {
		return b
	}
	return a
}

// spread offers every cell of the regions that were entered, once.
func (f *flood) spread(offer func(state, step)) {
	byRegion := map[heap.Cell]step{}
	for c, how := range f.entered {
		if region := f.Region(c); !f.done[region] {
			byRegion[region] = earlier(byRegion[region], how)
		}
	}
	for region, how := range byRegion {
		how.way = how.assuming(&heap.Assumption{Site: how.last, That: heap.BlurAssumption})
		for c := range f.regions().members.Of(int(region)) {
			offer(secretIn(heap.Cell(c)), how)
		}
		f.done[region] = true
	}
	clear(f.entered)
}
