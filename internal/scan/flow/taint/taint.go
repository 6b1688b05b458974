// Package taint follows values, such as secrets, along the labelled edges of a solved heap. It adds no constraints.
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
	source  *heap.Source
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

// Query says what to follow, and how far. Whatever it follows is called a secret here.
type Query struct {
	Sources []heap.Source
	// Whole is a built-in that the Sources hold. It is no secret itself, but whatever reads all of it is one.
	Whole heap.Value
	// Stops picks the edges that a secret does not take. It may be nil.
	Stops func(from, to heap.Cell, labels heap.Kinds) bool
	// Enters picks the mixers that may give a secret back. Without it, every guess is made.
	Enters func(mixer *heap.Object) bool
	// Floods, beside Enters, takes a secret that is blurred to come out anywhere in its tangle. One inside an object does not.
	Floods bool
}

// Trace is where the secrets of a Query go. It is worked out as far as its questions need, one at a time.
type Trace struct {
	asking sync.Mutex
	*Graph
	query Query

	// steps has how each state was reached, at its index in stepOf. Most are never reached, and have the zero step.
	steps  []step
	stepOf []uint32
	level  uint32
	// next are the states of the coming level, and deferred those that take an assumption to reach.
	next     []state
	deferred []offer
	// stored are the stores of secrets on mixers that are yet to be followed.
	stored map[target]step
	// opened has the level at which a secret was first put in each object.
	opened []uint32
	flood  flood
}

// Follow starts to trace a query, breadth first, and by as few assumptions as it can.
func (g *Graph) Follow(query Query) *Trace {
	t := &Trace{
		Graph: g, query: query, steps: make([]step, 1), stepOf: make([]uint32, 2*g.h.Cells()), level: 1,
		stored: map[target]step{}, opened: make([]uint32, len(g.h.AllObjects())+1),
		flood: flood{g, map[heap.Cell]step{}, map[heap.Cell]bool{}},
	}
	if query.Enters == nil && len(g.h.BlurEdges) > 0 {
		go g.regions() // beside the search, which needs them last
	}
	for i := range query.Sources {
		source := &query.Sources[i]
		start := secretIn(source.Cell)
		if t.holdsWhole(source.Cell) {
			start = heldIn(source.Cell)
		}
		t.offer(start, step{way: &way{source: source, last: source.Site}})
	}
	return t
}

func (t *Trace) holdsWhole(c heap.Cell) bool {
	return t.query.Whole != 0 && slices.Contains(t.h.Values(c), t.query.Whole)
}

// advance takes the search one level further, and reports whether there was any.
func (t *Trace) advance() bool {
	if len(t.next) == 0 {
		t.flood.spread(t.postpone)
		for target, how := range t.stored {
			t.followStore(target, how)
		}
		clear(t.stored)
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
	return len(level) > 0
}

func (t *Trace) reached(s state) step { return t.steps[t.stepOf[s]] }

func (t *Trace) offer(s state, how step) {
	how.level = t.level
	switch before := t.reached(s); {
	case before.level == 0:
		t.next, t.steps, t.stepOf[s] = append(t.next, s), append(t.steps, how), uint32(len(t.steps))
	case before.level >= t.level && how.compare(before.way) < 0:
		t.steps[t.stepOf[s]] = how
	}
}

func (t *Trace) expand(s state) {
	c, how := s.cell(), step{way: t.reached(s).way, from: s}
	if variable := t.variables[c]; variable != 0 {
		how.way = &way{how.source, how.assumed, t.h.Variables[variable-1].Site}
	}
	// What is written to a connection is sent, whether or not it comes out again.
	if payload := t.connections[c]; payload != 0 {
		t.offer(secretIn(payload), how)
	}
	if mixer := t.mixers[c]; mixer != nil && t.query.Enters != nil && !t.query.Enters(mixer) {
		return
	}
	offerTo := t.offer
	if assumed := t.assumption(c); assumed != nil {
		how.way, offerTo = how.assuming(assumed), t.postpone
	}
	t.followEdges(s, how, offerTo)
	t.openOwners(s, how, offerTo)
	if t.query.Enters == nil {
		t.noteStores(c, how)
	}
	if t.query.Enters == nil || t.query.Floods && s.isSecret() {
		t.flood.enter(c, how)
	}
}

func (t *Trace) followEdges(s state, how step, offerTo func(state, step)) {
	c := s.cell()
	carriesWhole := !s.isSecret() && t.holdsWhole(c)
	for to, labels := range t.h.Edges(c) {
		switch {
		case labels&(heap.Reveals|heap.Derives) == 0 || t.query.Stops != nil && t.query.Stops(c, to, labels):
		case labels&heap.Reveals != 0 || s.isSecret():
			offerTo(secretIn(to), how)
		case carriesWhole && t.query.Whole.In(labels) && t.holdsWhole(to):
			offerTo(heldIn(to), how)
		}
	}
	if s.isSecret() {
		for entry := range t.lookups.Of(int(c)) {
			offerTo(secretIn(heap.Cell(entry)), how)
		}
	}
}

// openOwners passes a secret from a part of an object to the cells that hold the object.
func (t *Trace) openOwners(s state, how step, offerTo func(state, step)) {
	for owner := range t.owners.Of(int(s)) {
		// A mixer is also what it throws, so with Enters it counts only where it gives a secret back.
		isGuess := t.query.Enters != nil && t.h.AllObjects()[owner-1].Assumed() != nil
		if (t.opened[owner] == 0 || t.opened[owner] == t.level) && !isGuess {
			t.opened[owner] = t.level
			for holder := range t.holders.Of(owner) {
				offerTo(heldIn(heap.Cell(holder)), how)
			}
		}
	}
}

func (t *Trace) postpone(s state, how step) {
	if t.reached(s).level == 0 {
		t.deferred = append(t.deferred, offer{s, how})
	}
}

// Path is the way of a secret to a cell.
type Path struct {
	Source heap.Source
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
