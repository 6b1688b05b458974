package taint

import (
	"cmp"

	"github.com/triggerfish/triggerfish/internal/scan/flow/heap"
)

// regions groups the cells whose Blurred values may be the same objects. A secret that is blurred
// into a region may come out of any of its cells, and of no other region's.
type regions struct {
	// parent is 0 for the cell that stands for its region.
	parent []heap.Cell
	// of has that cell for each, once the regions are made.
	of []heap.Cell
	// blurEdges leads from a cell whose values have escaped to those that stand for them.
	blurEdges, members Relation
}

func newRegions(h *heap.Solution) *regions {
	r := &regions{parent: make([]heap.Cell, h.Cells()), of: make([]heap.Cell, h.Cells()), blurEdges: NewRelation(h.Cells()),
		members: NewRelation(h.Cells())}
	for _, edge := range h.BlurEdges {
		r.blurEdges.Add(int(edge.From), int(edge.To))
		for _, v := range h.Values(edge.From) {
			if v == heap.Blurred {
				r.unite(edge.From, edge.To)
			} else if v.In(heap.Allocated) && h.Object(v).Blurred() != 0 {
				r.unite(h.Object(v).Blurred(), edge.To)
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
			r.members.Add(int(r.find(heap.Cell(c))), c)
		}
		r.of[c] = r.find(heap.Cell(c))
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
	a, b = r.find(a), r.find(b)
	if a != b {
		r.parent[a] = b
	}
}

// Region returns one cell for all those whose Blurred values may be the same objects.
func (g *Graph) Region(c heap.Cell) heap.Cell { return g.regions().of[c] }

// flood is the regions that one trace has reached.
type flood struct {
	regions *regions
	// entered are those that a secret has newly reached, and done all that it has been spread over.
	entered map[heap.Cell]step
	done    map[heap.Cell]bool
}

// enter notes the regions that the secret in c is blurred into.
func (f *flood) enter(r *regions, c heap.Cell, how step) {
	if f.regions == nil {
		*f = flood{r, map[heap.Cell]step{}, map[heap.Cell]bool{}}
	}
	for to := range r.blurEdges.Of(int(c)) {
		region := r.of[to]
		if other, entered := f.entered[region]; !f.done[region] && (!entered || how.compare(other.way) < 0) {
			f.entered[region] = how
		}
	}
}

// spread offers every cell of the regions that were entered, once.
func (f *flood) spread(offer func(state, step)) {
	for region, how := range f.entered {
		how.way = how.assuming(&heap.Assumption{Site: how.last, That: heap.BlurAssumption})
		for c := range f.regions.members.Of(int(region)) {
			offer(secretIn(heap.Cell(c)), how)
		}
		f.done[region] = true
	}
	clear(f.entered)
}
