package taint

import (
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/triggerfish/triggerfish/internal/scan/flow/heap"
)

// Graph is what a search needs to know of each cell, besides its edges. Its traces share it.
type Graph struct {
	h *heap.Solution
	// owners are the objects that a state puts a secret in, and holders the cells that an object is in.
	owners, holders Relation
	// lookups lead from a key to the entry that it picks from a table of characters.
	lookups Relation
	// blurEdges lead from a cell whose values have escaped to the cells that stand for them.
	blurEdges Relation
	// variables has one more than a cell's place in the heap's Variables.
	variables []uint32
	// mixers are those that need not give back what is in them, by the cell of their contents.
	mixers map[heap.Cell]*heap.Object
	// connections lead from such a cell to the payload of the request that it stands for.
	connections map[heap.Cell]heap.Cell
	// shared has the function of each parameter that holds the arguments of several calls.
	shared  map[heap.Cell]*heap.Function
	stores  map[heap.Cell][]heap.MixerStore
	regions func() *regions
}

// What is kept on a function or a built-in is not sent when that is.
const containers = heap.Allocated &^ heap.Functions

// NewGraph indexes a solved heap.
func NewGraph(h *heap.Solution) *Graph {
	g := &Graph{
		h: h, owners: NewRelation(2 * h.Cells()), holders: NewRelation(len(h.AllObjects()) + 1), lookups: NewRelation(h.Cells()),
		variables: make([]uint32, h.Cells()), mixers: map[heap.Cell]*heap.Object{}, connections: map[heap.Cell]heap.Cell{},
		shared: map[heap.Cell]*heap.Function{}, stores: map[heap.Cell][]heap.MixerStore{},
		blurEdges: NewRelation(h.Cells()), regions: sync.OnceValue(func() *regions { return newRegions(h) }),
	}
	g.indexObjects()
	g.indexConnections()
	g.indexSharedActivations()
	for _, read := range h.Reads {
		if read.Keys != 0 && g.isLookup(read) {
			g.lookups.Add(int(read.Keys), int(read.Out))
		}
	}
	for _, edge := range h.BlurEdges {
		g.blurEdges.Add(int(edge.From), int(edge.To))
	}
	for i, variable := range h.Variables {
		g.variables[variable.Cell] = uint32(i + 1)
	}
	for _, store := range h.MixerStores {
		g.stores[store.Values] = append(g.stores[store.Values], store)
	}
	return g
}

func (g *Graph) indexObjects() {
	h := g.h
	for _, o := range h.AllObjects() {
		if o.Value.In(containers) {
			h.ShownParts(o, func(part heap.Cell, whole bool) {
				g.owners.Add(int(secretIn(part)), o.Value.Index())
				if whole {
					g.owners.Add(int(heldIn(part)), o.Value.Index())
				}
			})
		}
		if o.Assumed() != nil {
			g.mixers[o.Contents()] = o
		}
	}
	for c := 1; c < h.Cells(); c++ {
		for _, v := range h.Values(heap.Cell(c)) {
			if v.In(containers) {
				g.holders.Add(v.Index(), c)
			}
		}
	}
}

func (g *Graph) indexConnections() {
	for _, use := range g.h.Uses {
		if use.Kind != heap.Requested {
			continue
		}
		for _, v := range g.h.Values(use.Call.Result) {
			if !v.In(heap.Mixers) {
				continue
			}
			contents := g.h.Object(v).Contents()
			for to := range g.h.Edges(contents) {
				if to == use.Payload {
					g.connections[contents] = to
				}
			}
		}
	}
}

func (g *Graph) indexSharedActivations() {
	for _, a := range g.h.Activations {
		if !a.IsShared() {
			continue
		}
		for _, parameter := range a.Parameters {
			g.shared[parameter] = a.Function
		}
		if a.This != 0 {
			g.shared[a.This] = a.Function
		}
	}
}

// SharedAssumption is what is assumed of a value that goes through a shared activation.
const SharedAssumption = "it is all one call, in a function whose calls the scan cannot keep apart"

// IsShared reports whether c is a parameter that holds the arguments of several calls.
func (g *Graph) IsShared(c heap.Cell) bool { return g.shared[c] != nil }

// assumption returns what it takes for a secret to go on from c, or nil.
func (g *Graph) assumption(c heap.Cell) *heap.Assumption {
	if mixer := g.mixers[c]; mixer != nil {
		return mixer.Assumed()
	}
	if function := g.shared[c]; function != nil {
		return &heap.Assumption{Site: function.Site, That: SharedAssumption}
	}
	return nil
}

const (
	// A table of characters has at least minTable entries, each of at most maxEntry characters.
	minTable, maxEntry = 8, 3
)

// isLookup reports whether a read spells its key in another alphabet, as `HEX[byte >> 4]` does.
func (g *Graph) isLookup(read heap.Read) bool {
	h := g.h
	if h.Holds(read.Base, heap.Texts) && !h.Holds(read.Base, heap.Allocated|heap.Blurs) {
		return true
	}
	entries := h.Meant(read.Out)
	if slices.Contains(entries, heap.AnyText) && !h.Holds(read.Out, heap.Allocated) {
		return h.Holds(read.Keys, heap.Numbers|heap.Mixers) && !h.Holds(read.Keys, heap.Texts|heap.Data)
	}
	return len(entries) >= minTable && !slices.ContainsFunc(entries, func(v heap.Value) bool {
		return !v.In(heap.Numbers) && (!v.In(heap.Texts) || utf8.RuneCountInString(h.Text(v).Value) > maxEntry)
	})
}
