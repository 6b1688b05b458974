package builtins

import "github.com/triggerfish/triggerfish/internal/scan/flow/heap"

// This file holds the methods of arrays that call a function for each element.

// visitor returns what the call's callback gives for some elements and their index.
type visitor func(elements, index cell) cell

func elementVisitor(c *call) visitor {
	callback, this, receiver := c.Arg(0), c.Arg(1), c.Receiver()
	return func(elements, index cell) cell { return c.CallBack(callback, this, elements, index, receiver) }
}

// visitAll calls the callback once, for all elements together.
func visitAll(c *call) (all, results cell) {
	all = elements(c)
	return all, elementVisitor(c)(all, c.Heap().Only(heap.AnyNumber))
}

// maxVisitedApart is the longest array whose elements a callback is given one by one.
const maxVisitedApart = 512

// visitEach returns s with the results of visit for its elements.
func visitEach(c *call, s heap.Sequence, visit visitor) heap.Sequence {
	h, anyIndex := c.Heap(), c.Heap().Only(heap.AnyNumber)
	if !s.Exact || len(s.Items) > maxVisitedApart {
		return heap.Sequence{Rest: visit(c.Union(append([]cell{s.Rest}, s.Items...)...), anyIndex), Changes: h.Only(heap.Changed)}
	}
	results := heap.Sequence{Exact: true, Rest: c.Cell(), Changes: s.Changes}
	for i, item := range s.Items {
		index := c.Cell(h.Number(float64(i)))
		h.Once(s.Changes, heap.All, func() { h.Add(index, heap.AnyNumber) })
		results.Items = append(results.Items, visit(item, index))
	}
	h.Once(s.Rest, heap.All, func() { h.Flow(visit(s.Rest, anyIndex), results.Rest) })
	return results
}

func forEach(c *call) {
	visit := elementVisitor(c)
	c.Indexed(c.Receiver(), func(s heap.Sequence) { visitEach(c, s, visit) })
}

func mapElements(c *call) {
	visit := elementVisitor(c)
	c.Indexed(c.Receiver(), func(s heap.Sequence) { giveArray(c, c.FromSequence(visitEach(c, s, visit))) })
}

func flatMap(c *call) {
	_, results := visitAll(c)
	giveArray(c, c.NewArray(flatten(c, results)))
}

func testElements(c *call) { visitAll(c) }

func filter(c *call) {
	all, _ := visitAll(c)
	giveArray(c, c.NewArray(all))
}

func find(c *call) {
	visitAll(c)
	giveElement(c)
}

func reduce(c *call) { accumulate(c, elements(c), c.Receiver()) }

func accumulate(c *call, all cell, extra ...cell) {
	h, total := c.Heap(), c.Cell()
	if c.MayHaveArg(1) {
		h.Flow(c.Arg(1), total)
	}
	if len(c.Args) < 2 {
		h.Flow(all, total)
	}
	h.Flow(c.CallBack(c.Arg(0), 0, append([]cell{total, all, h.Only(heap.AnyNumber)}, extra...)...), total)
	h.Flow(total, c.Result)
}

func sort(c *call) {
	compareAll(c)
	reorder(c)
}

func toSorted(c *call) { give(c, c.NewArray(compareAll(c))) }

func compareAll(c *call) cell {
	all := elements(c)
	if len(c.Args) == 0 {
		c.Coerce(all)
	}
	c.Coerce(c.CallBack(c.Arg(0), 0, all, all))
	return all
}

func arrayFrom(c *call) {
	collect(c, func(elements cell) cell { return elements }, func(array *heap.Object) { give(c, array) })
}

func arrayFromAsync(c *call) {
	promise, later := settling(c)
	collect(later, later.Await, func(array *heap.Object) { c.Resolve(promise, only(c, array)) })
	c.ArgsFrom(0)
}

// collect makes the array of Array.from, whose elements pass through settle before and after the callback.
func collect(c *call, settle func(cell) cell, done func(*heap.Object)) {
	h, sources, callback, this := c.Heap(), c.Arg(0), c.Arg(1), c.Arg(2)
	visit := func(elements, _ cell) cell { return settle(elements) }
	if c.MayHaveArg(1) {
		visit = func(elements, index cell) cell {
			elements = settle(elements)
			results := c.Union(settle(c.CallBack(callback, this, elements, index)))
			h.Once(callback, heap.Missing, func() { h.Flow(elements, results) })
			return results
		}
	}
	c.Iterated(sources, func(s heap.Sequence) {
		s.Rest = c.Union(s.Rest)
		h.Each(sources, heap.Records|heap.Functions, func(v value) {
			if !h.Object(v).IsArray() { // it may only have a length
				h.Flow(c.Load(h.Only(v), heap.AnyIndex), s.Rest)
			}
		})
		done(c.FromSequence(visitEach(c, s, visit)))
	})
}
