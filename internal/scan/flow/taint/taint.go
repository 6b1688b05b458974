// Package taint follows secrets along the labelled edges of a solved heap. It adds no constraints.
package taint

import (
	"cmp"
	"slices"
	"sync"

	"github.com/triggerfish/triggerfish/internal/scan/flow/heap"
)

// state is a cell that a secret has reached, times two. It is odd if the cell is no secret itself, but holds an object with one in it.
type state uint32

func secretIn(c heap.Cell) state { return state(c) << 1 }
func heldIn(c heap.Cell) state   { return state(c)<<1 | 1 }
func (s state) cell() heap.Cell  { return heap.Cell(s >> 1) }
func (s state) isSecret() bool   { return s&1 == 0 }

// way is what is known of how a secret came somewhere.
type way struct {
	source  *heap.Secret
	assumed *heap.Assumption
	// last is the latest variable on the way, or else the source.
	last heap.Site
}

// compare picks between two ways of one length by their places, so that the order of the edges cannot matter.
func (a *way) compare(b *way) int {
	if a == b {
		return 0
	}
	site := func(assumed *heap.Assumption) heap.Site {
		if assumed == nil {
			return heap.Site{}
		}
		return assumed.Site
	}
	return cmp.Or(a.source.Compare(b.source.Site), site(a.assumed).Compare(site(b.assumed)), a.last.Compare(b.last))
}

func (a *way) assuming(assumed *heap.Assumption) *way {
	if a.assumed != nil || assumed == nil {
		return a
	}
	if assumed.Module == nil { // it is in code that is not seen
		assumed = &heap.Assumption{Site: a.last, That: assumed.That}
	}
	return &way{a.source, assumed, a.last}
}

// step says how a state was first reached.
type step struct {
	*way
	from  state
	level uint32
}

type offer struct {
	to state
	step
}

// Trace is where the secrets of a heap go. It is worked out as far as its questions need, one at a time.
type Trace struct {
	asking sync.Mutex
	h      *heap.Heap
	index
	regions *regions

	// steps has how each state was reached, at its index in stepOf. Most are never reached, and have the zero step.
	steps  []step
	stepOf []uint32
	level  uint32
	// next are the states of the coming level, and deferred those that take an assumption to reach.
	next     []state
	deferred []offer
	// planted are the stores of secrets on mixers that are yet to be followed.
	planted map[target]step
	// opened has the level at which a secret was first put in each object.
	opened  []uint32
	blurred *heap.Assumption
}

// Follow starts to trace every secret, breadth first, and by as few assumptions as it can.
func Follow(h *heap.Heap) *Trace {
	t := &Trace{h: h, steps: make([]step, 1), stepOf: make([]uint32, 2*h.Cells()), opened: make([]uint32, len(h.AllObjects())+1), index: newIndex(h), regions: newRegions(h), level: 1}
	t.planted = map[target]step{}
	for i := range h.Secrets {
		source := &h.Secrets[i]
		t.offer(secretIn(source.Cell), step{way: &way{source: source, last: source.Site}})
	}
	return t
}

// advance takes the search one level further, and reports whether there was any.
func (t *Trace) advance() bool {
	if len(t.next) == 0 {
		t.regions.flood(t.postpone)
		for target, how := range t.planted {
			t.plant(target, how)
		}
		clear(t.planted)
		for _, o := range t.deferred {
			t.offer(o.to, o.step)
		}
		t.deferred = t.deferred[:0]
	}
	level := t.next
	t.next = nil
	t.level++
	for _, s := range level {
		t.expand(s)
	}
	if t.blurred == nil {
		t.blurred = t.regions.firstEntered()
	}
	return len(level) > 0
}

func (t *Trace) reached(s state) step { return t.steps[t.stepOf[s]] }

func (t *Trace) offer(s state, how step) {
	how.level = t.level
	switch earlier := t.reached(s); {
	case earlier.level == 0:
		t.next, t.steps, t.stepOf[s] = append(t.next, s), append(t.steps, how), uint32(len(t.steps))
	case earlier.level >= t.level && how.compare(earlier.way) < 0:
		t.steps[t.stepOf[s]] = how
	}
}

func (t *Trace) expand(s state) {
	c, how, offerTo := s.cell(), step{way: t.reached(s).way, from: s}, t.offer
	if variable := t.variables[c]; variable != 0 {
		how.way = &way{how.source, how.assumed, t.h.Variables[variable-1].Site}
	}
	if mixer := t.mixers[c]; mixer != nil {
		how.way, offerTo = how.assuming(mixer.Assumed()), t.postpone
	}
	for to, labels := range t.h.Edges(c) {
		if labels&heap.Reveals != 0 || labels&heap.Derives != 0 && s.isSecret() {
			offerTo(secretIn(to), how)
		}
	}
	for owner := range t.owners.of(int(s)) {
		if t.opened[owner] == 0 || t.opened[owner] == t.level {
			t.opened[owner] = t.level
			for holder := range t.holders.of(owner) {
				offerTo(heldIn(heap.Cell(holder)), how)
			}
		}
	}
	for _, plant := range t.plants[c] {
		target := target{plant.Mixer, plant.Name}
		if other, known := t.planted[target]; !known || how.compare(other.way) < 0 {
			t.planted[target] = how
		}
	}
	t.regions.enter(c, how)
}

func (t *Trace) postpone(s state, how step) {
	if t.reached(s).level == 0 {
		t.deferred = append(t.deferred, offer{s, how})
	}
}

// Blurred returns the first place from which a secret goes among values that could not be kept apart, or nil.
func (t *Trace) Blurred() *heap.Assumption {
	t.asking.Lock()
	defer t.asking.Unlock()
	for t.blurred == nil && t.advance() { //nolint:revive // The condition does the work.
	}
	return t.blurred
}

// Path is the way of a secret to a cell.
type Path struct {
	Source heap.Secret
	// Variables are the declarations of those that it passes, in order.
	Variables []heap.Site
	// Assumed is the first step that could not be followed, or nil.
	Assumed *heap.Assumption
}

// maxVariables bounds a Path, and maxSteps the search for its variables.
const maxVariables, maxSteps = 14, 4096

// To returns the way of a secret to c, or nil if none gets there.
func (t *Trace) To(c heap.Cell) *Path { return t.to(secretIn(c)) }

// Into is To for a secret that may be inside an object that c holds.
func (t *Trace) Into(c heap.Cell) *Path { return cmp.Or(t.To(c), t.to(heldIn(c))) }

func (t *Trace) to(goal state) *Path {
	t.asking.Lock()
	defer t.asking.Unlock()
	for t.reached(goal).level == 0 {
		if !t.advance() {
			return nil
		}
	}
	how := t.reached(goal)
	path := &Path{Source: *how.source, Assumed: how.assumed}
	for steps := 0; how.from != 0 && len(path.Variables) < maxVariables && steps < maxSteps; steps++ {
		if variable := t.variables[how.from.cell()]; variable != 0 && !slices.Contains(path.Variables, t.h.Variables[variable-1].Site) {
			path.Variables = append(path.Variables, t.h.Variables[variable-1].Site)
		}
		how = t.reached(how.from)
	}
	slices.Reverse(path.Variables)
	return path
}
