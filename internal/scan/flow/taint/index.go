package taint

import (
	"iter"

	"github.com/triggerfish/triggerfish/internal/scan/flow/heap"
)

// index is what the search needs to know of each cell, besides its edges.
type index struct {
	// owners are the objects that a state puts a secret in, and holders the cells that an object is in.
	owners, holders relation
	// variables has one more than a cell's place in the heap's Variables.
	variables []uint32
	// mixers are those that need not give back what is in their pools, by the pool.
	mixers map[heap.Cell]*heap.Object
	plants map[heap.Cell][]heap.Plant
}

// What is kept on a function or a built-in is not sent when that is.
const containers = heap.Allocated &^ heap.Functions

func newIndex(h *heap.Heap) index {
	x := index{
		owners: newRelation(2 * h.Cells()), holders: newRelation(len(h.AllObjects()) + 1), variables: make([]uint32, h.Cells()),
		mixers: map[heap.Cell]*heap.Object{}, plants: map[heap.Cell][]heap.Plant{},
	}
	for _, o := range h.AllObjects() {
		if o.Value.In(containers) {
			h.Kept(o, func(part heap.Cell, whole bool) {
				if x.owners.add(int(secretIn(part)), o.Value.Index()); whole {
					x.owners.add(int(heldIn(part)), o.Value.Index())
				}
			})
		}
		if o.Assumed() != nil {
			x.mixers[o.Pool()] = o
		}
	}
	for c := 1; c < h.Cells(); c++ {
		for _, v := range h.Values(heap.Cell(c)) {
			if v.In(containers) {
				x.holders.add(v.Index(), c)
			}
		}
	}
	for i, variable := range h.Variables {
		x.variables[variable.Cell] = uint32(i + 1)
	}
	for _, plant := range h.Plants {
		x.plants[plant.Values] = append(x.plants[plant.Values], plant)
	}
	return x
}

// relation keeps a list of numbers for each number, in two slices.
type relation struct {
	first []uint32
	links []link
}

type link struct{ item, next uint32 }

func newRelation(keys int) relation { return relation{make([]uint32, keys), make([]link, 1)} }

func (r *relation) add(key, item int) {
	r.links = append(r.links, link{uint32(item), r.first[key]})
	r.first[key] = uint32(len(r.links) - 1)
}

func (r *relation) of(key int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for next := r.first[key]; next != 0 && yield(int(r.links[next].item)); {
			next = r.links[next].next
		}
	}
}
