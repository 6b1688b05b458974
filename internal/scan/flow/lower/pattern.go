package lower

import (
	"github.com/triggerfish/triggerfish/internal/scan/flow/heap"
	"github.com/triggerfish/triggerfish/internal/scan/parse/syntax"
)

// assign gives values to a name, a member or a pattern.
func (e *env) assign(target syntax.ID, values cell) {
	tree, at := e.Tree, e.at(target)
	switch tree.Kind(target) {
	case syntax.Identifier, syntax.Shorthand:
		e.write(target, values)
	case syntax.Member, syntax.Index:
		if base, this := e.evaluateBase(target, 0); base == this && tree.Kind(target) == syntax.Member {
			at.Store(base, e.name(tree.Selector(target)), values)
		} else {
			storeMember(at, base, this, e.selector(target), values)
		}
	case syntax.Defaulted:
		e.assign(tree.Target(target), e.withDefault(target, values, e.evaluate(tree.Value(target))))
	case syntax.ArrayPattern:
		e.assignElements(target, values)
	case syntax.ObjectPattern:
		e.assignProperties(target, values)
	default:
		e.escape(target, values)
	}
}

// storeMember assigns to a member of base. `super.x = …` runs the prototype's setter, or else writes to `this`.
func storeMember(at heap.At, base, this, keys, values cell) {
	at.StoreComputed(this, keys, values)
	if base != this {
		at.CallSetters(base, keys, this, values)
	}
}

func (e *env) assignElements(pattern syntax.ID, values cell) {
	tree, at := e.Tree, e.at(pattern)
	if tree.Operand(pattern) == 0 {
		at.Iterate(values)
	}
	for index, element := range tree.Elements(pattern) {
		if tree.Kind(element) != syntax.Rest {
			e.assign(element, at.Nth(values, index))
			continue
		}
		rest := at.Cell()
		at.Iterated(values, func(s heap.Sequence) {
			// If the array has changed, any element may be in the rest.
			all := s.Items
			s.Items, s.Rest = all[min(index, len(all)):], at.Union(s.Rest)
			e.h.Once(s.Changes, heap.All, func() { e.h.Flow(at.Union(all...), s.Rest) })
			e.h.Add(rest, e.at(element).FromSequence(s).Value)
		})
		e.assign(tree.Operand(element), rest)
	}
}

func (e *env) assignProperties(pattern syntax.ID, values cell) {
	tree := e.Tree
	var remainder *heap.Object
	rest := tree.Find(pattern, syntax.Rest)
	if rest != 0 {
		remainder = e.at(rest).NewRecord()
		e.at(rest).Spread(remainder, values)
	}
	for part := range tree.Children(pattern) {
		key, target := part, part
		switch tree.Kind(part) {
		case syntax.Rest:
			continue
		case syntax.Pair:
			key, target = tree.Key(part), tree.Value(part)
		case syntax.Defaulted:
			key = tree.Target(part)
		}
		if tree.Kind(key) == syntax.ComputedKey {
			e.assign(target, e.at(key).LoadComputed(0, values, e.key(tree.Operand(key)), values))
			continue
		}
		e.assign(target, e.at(key).Load(values, e.name(key)))
		if remainder != nil {
			e.h.Omit(remainder, e.name(key))
		}
	}
	if rest != 0 {
		e.assign(tree.Operand(rest), e.h.Only(remainder.Value))
	}
}

// withDefault returns values, with fallback in place of undefined.
func (e *env) withDefault(n syntax.ID, values, fallback cell) cell {
	return e.choose(n, values, heap.Missing, fallback, func(v value) bool { return v.In(heap.MayBeNullish) && v != heap.Null })
}

// choose returns the values of first other than those of the kinds passed over, and fallback if first has a value that leads to it.
func (e *env) choose(n syntax.ID, first cell, passedOver heap.Kinds, fallback cell, leadsOn func(value) bool) cell {
	h, out := e.h, e.at(n).Filter(first, heap.All&^passedOver)
	// What keeps a default out may be wrong about the order of a program's steps, so it keeps out no API.
	h.Connect(fallback, out, heap.APIs)
	taken := false
	h.Each(first, heap.All, func(v value) {
		if !taken && leadsOn(v) {
			taken = true
			h.Flow(fallback, out)
		}
	})
	return out
}
