package solve

import (
	"iter"
	"slices"
)

// Cell names a set of values. The zero Cell is always empty, and ignores what is added to it.
type Cell uint32

type cell struct {
	// Most cells have so few values that they keep them here, which saves a trip to memory.
	few [2]Value
	// Any more are the first `count` in the store from `at` on, with room for more. The first `shown` are from earlier rounds.
	at                 uint32
	count, room, shown uint16
	changed, constant  bool
	// kinds are those of the values, and full those of which no more are taken.
	kinds, full     Kinds
	edges, watchers uint32
	budget          Budget
}

type edge struct {
	to    Cell
	kinds Kinds
	next  uint32
}

// Watcher is told each value of a cell, once.
type Watcher interface{ Arrive(Value) }

// Func is a function as a Watcher.
type Func func(Value)

// Arrive calls f.
func (f Func) Arrive(v Value) { f(v) }

type watch struct {
	watcher Watcher
	kinds   Kinds
	next    uint32
}

// NewCell returns an empty cell whose growth is charged to budget.
func (s *Solver) NewCell(budget Budget) Cell {
	s.charge(budget, 1)
	return Cell(s.cells.add(cell{budget: budget}))
}

// Constant returns a cell that holds v and never changes. Unlike an added value, v shows at once.
func (s *Solver) Constant(v Value) Cell {
	return Cell(s.cells.add(cell{few: [2]Value{v}, count: 1, shown: 1, constant: true, kinds: 1 << v.Kind()}))
}

// IsConstant reports whether c never changes.
func (s *Graph) IsConstant(c Cell) bool { return s.cells.at(uint32(c)).constant }

// Values returns what c held when this round began. The order means nothing.
func (s *Graph) Values(c Cell) []Value {
	held := s.cells.at(uint32(c))
	return s.room(held)[:held.shown:held.shown]
}

// Holds reports whether one of c's Values is of the kinds.
func (s *Graph) Holds(c Cell, kinds Kinds) bool {
	return s.cells.at(uint32(c)).kinds&kinds != 0 && slices.ContainsFunc(s.Values(c), func(v Value) bool { return v.In(kinds) })
}

// Add puts v in c, from the next round on.
func (s *Solver) Add(c Cell, v Value) {
	held, kind := s.cells.at(uint32(c)), v.Kind()
	if held.constant {
		return
	}
	if v.In(held.kinds | held.full) {
		if v.Index() == 0 {
			return
		}
		values := s.room(held)[:held.count]
		if slices.Contains(values, v) {
			return
		}
		if limit := s.limit(held.budget, kind); !v.In(held.full) && len(values) >= limit && countKind(values, kind) >= limit {
			s.fill(c, kind)
		}
		if v.In(held.full) {
			s.overflow(c, v)
			return
		}
	}
	if int(held.count) == len(s.room(held)) {
		s.grow(held)
	}
	s.room(held)[held.count] = v
	held.count++
	held.kinds |= 1 << kind
	if !held.changed {
		held.changed = true
		s.changed = append(s.changed, c)
	}
}

func countKind(values []Value, kind Kind) (count int) {
	for _, v := range values {
		if v.Kind() == kind {
			count++
		}
	}
	return count
}

// fill closes c to further values of a kind, and turns away those that came in this round.
func (s *Solver) fill(c Cell, kind Kind) {
	held := s.cells.at(uint32(c))
	held.full |= 1 << kind
	var turnedAway []Value
	kept := slices.DeleteFunc(s.room(held)[held.shown:held.count], func(v Value) bool {
		if v.Kind() == kind {
			turnedAway = append(turnedAway, v)
		}
		return v.Kind() == kind
	})
	held.count = held.shown + uint16(len(kept))
	for _, v := range turnedAway {
		s.overflow(c, v)
	}
}

// room returns the place for c's values.
func (s *Graph) room(c *cell) []Value {
	if c.room == 0 {
		return c.few[:]
	}
	return s.values.from(c.at)[:c.room]
}

func (s *Solver) grow(c *cell) {
	old := s.room(c)
	c.at, c.room = s.values.reserve(2*len(old)), uint16(2*len(old))
	copy(s.room(c), old)
}

// Connect makes `to` hold the values of `from` that are of the kinds.
// A constant cell keeps the edge only if it has one of the labels in Options.KeptLabels.
func (s *Solver) Connect(from, to Cell, kinds Kinds) {
	source := s.cells.at(uint32(from))
	if from == 0 || to == 0 || from == to && kinds&s.KeptLabels == 0 {
		return
	}
	if !source.constant || kinds&s.KeptLabels != 0 {
		source.edges = s.edges.add(edge{to, kinds, source.edges})
		s.charge(s.cells.at(uint32(to)).budget, 1)
	}
	if source.kinds&kinds != 0 {
		for _, v := range s.Values(from) {
			if v.In(kinds) {
				s.Add(to, v)
			}
		}
	}
}

// Watch tells watcher each value of the kinds that c holds or will hold.
func (s *Solver) Watch(c Cell, kinds Kinds, watcher Watcher) {
	held := s.cells.at(uint32(c))
	if !held.constant {
		held.watchers = s.watches.add(watch{watcher, kinds, held.watchers})
	}
	if held.kinds&kinds != 0 {
		for _, v := range s.Values(c) {
			if v.In(kinds) {
				watcher.Arrive(v)
			}
		}
	}
}

// Cells is the number of cells, which are numbered from 0.
func (s *Graph) Cells() int { return int(s.cells.count) }

// Edges yields where c's edges lead, with their kinds and labels.
func (s *Graph) Edges(c Cell) iter.Seq2[Cell, Kinds] {
	return func(yield func(Cell, Kinds) bool) {
		for next := s.cells.at(uint32(c)).edges; next != 0; {
			e := s.edges.at(next)
			next = e.next
			if !yield(e.to, e.kinds) {
				return
			}
		}
	}
}
