// Package solve computes the least sets of values that satisfy a growing system
// of constraints. It knows no syntax and no API.
//
// A cell is a set of values. An edge copies one cell's values to another, and a
// watcher is told each value of a cell, and may add further constraints.
//
// The solver works in rounds. What is added to a cell during one round shows in
// the next, so all the work of a round sees the same state, and the order in
// which it is done cannot matter. That holds for limits too: when a round would
// take a cell past its limit, all of that round's arrivals are turned away.
package solve

// Kind sorts values into the groups that limits and filters apply to. It is from 1 to MaxKind.
type Kind uint8

// MaxKind is the last Kind.
const MaxKind Kind = 28

// Value is a Kind and a number that the client chooses. The zero Value is none.
type Value uint32

// IndexBits is the size of a Value's number. The number 0 is for a Kind that has only one value.
const IndexBits = 27

// NewValue returns the value of a kind with a number.
func NewValue(kind Kind, index int) Value { return Value(kind)<<IndexBits | Value(index) }

// Kind returns v's group.
func (v Value) Kind() Kind { return Kind(v >> IndexBits) }

// Index returns v's number.
func (v Value) Index() int { return int(v & (1<<IndexBits - 1)) }

// In reports whether v is of one of the kinds.
func (v Value) In(kinds Kinds) bool { return kinds&(1<<v.Kind()) != 0 }

// Kinds is a set with the bit 1<<k for each Kind k. The bits above MaxKind label
// an edge: they let no value through, and mean something only to the client.
type Kinds uint32
