package taint

import (
	"slices"

	"github.com/triggerfish/triggerfish/internal/scan/flow/heap"
)

// target is a property of a mixer that a secret is stored in.
type target struct {
	mixer *heap.Object
	name  heap.Name
}

// maxStoreTargets bounds the objects that one store on a mixer is tried on. They are taken a whole level at a time.
const maxStoreTargets = 256

func (t *Trace) noteStores(c heap.Cell, how step) {
	for _, store := range t.stores[c] {
		target := target{store.Mixer, store.Name}
		t.stored[target] = earlier(t.stored[target], how)
	}
}

// followStore follows a secret that is stored on a mixer to the same property of the objects in it.
func (t *Trace) followStore(followStore target, how step) {
	how.way = how.assuming(followStore.mixer.Assumed())
	seen := map[heap.Value]bool{}
	for level := t.given(followStore.mixer); len(level) > 0 && len(seen) < maxStoreTargets; {
		var next []heap.Cell
		for _, c := range level {
			for _, v := range t.h.Values(c) {
				o := t.h.Holder(v)
				if o == nil || o.Builtin != nil || seen[v] {
					continue
				}
				seen[v] = true
				next = append(next, o.Given()...)
				if v.In(heap.Mixers) {
					t.postpone(secretIn(o.Contents()), how)
					continue
				}
				next = slices.AppendSeq(next, o.Parts())
				for property := range o.Matching(followStore.name) {
					t.postpone(secretIn(property), how)
				}
			}
		}
		level = next
	}
}

// given returns the cells that went into a mixer. One that a function is called with stands for the mixers that reach that function too.
func (t *Trace) given(mixer *heap.Object) []heap.Cell {
	given, seen := slices.Clone(mixer.Given()), map[heap.Cell]bool{mixer.Contents(): true}
	for level := []heap.Cell{mixer.Outlet()}; !seen[mixer.Outlet()] && len(level) > 0 && len(seen) < maxStoreTargets; {
		var next []heap.Cell
		for _, c := range level {
			for to, kinds := range t.h.Edges(c) {
				if seen[to] || kinds&heap.APIs == 0 || kinds&heap.Records != 0 {
					continue
				}
				seen[to] = true
				if t.mixers[to] != nil {
					given = append(given, t.mixers[to].Given()...)
				} else {
					next = append(next, to)
				}
			}
		}
		level = next
	}
	return given
}
