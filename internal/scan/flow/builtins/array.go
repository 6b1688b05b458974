package builtins

import (
	"slices"

	"github.com/triggerfish/triggerfish/internal/scan/flow/heap"
)

// This file holds the methods of arrays that take no callback. They work on anything with elements.

func elements(c *call) cell { return c.Elements(c.Receiver()) }

// giveArray gives the call a new array, or an object of the receiver's class if that is the plugin's own.
func giveArray(c *call, array *heap.Object) {
	h := c.Heap()
	give(c, array)
	h.Derive(c.Receiver(), c.Result)
	h.Once(c.Receiver(), heap.Records, func() {
		classes := c.Load(c.Filter(c.Receiver(), heap.Records), heap.Constructor)
		h.Once(classes, heap.Records|heap.Functions, func() {
			own := c.Filter(classes, heap.Records|heap.Functions)
			construction := c.OnBehalf(0, h.Only(heap.AnyNumber))
			construction.New, construction.Optional = true, true
			species := c.Filter(c.LoadFor(heap.Present, own, h.KeyOf(h.Symbol("species"))), heap.Functions)
			made := construction.Invoke(c.Union(own, species))
			c.Store(made, heap.AnyIndex, c.Elements(only(c, array)))
			h.Flow(made, c.Result)
		})
	})
}

func newArray(c *call) {
	given := c.ArgsFrom(0)
	if len(c.Args) == 1 && c.Spread == 0 {
		given = c.Filter(given, heap.All&^heap.Numbers) // a length
	}
	c.Store(c.Instances(func() *heap.Object { return c.NewArray(0) }), heap.AnyIndex, given)
}

func arrayOf(c *call) { giveAll(c, c.BuildArray(c.Pieces(0))) }

func giveElement(c *call) { giveOrUndefined(c, elements(c)) }

func removeElement(c *call) {
	reorder(c)
	giveElement(c)
}

func addElements(c *call) {
	c.Store(c.Receiver(), heap.AnyIndex, c.ArgsFrom(0))
	moveInOthers(c)
}

func fill(c *call) { c.Store(c.Receiver(), heap.AnyIndex, c.Arg(0)) }

// reorder says that the receiver's elements may have moved.
func reorder(c *call) {
	h := c.Heap()
	h.Each(c.Receiver(), heap.Records, func(v value) { h.Reshape(h.Object(v)) })
	moveInOthers(c)
}

// moveInOthers is reorder for the receivers that only look like arrays.
func moveInOthers(c *call) {
	h := c.Heap()
	h.Each(c.Receiver(), heap.Records|heap.Functions, func(v value) {
		if !h.Object(v).IsArray() {
			c.Store(h.Only(v), heap.AnyIndex, c.Elements(h.Only(v)))
		}
	})
}

func reverse(c *call) {
	h, receivers := c.Heap(), c.Receiver()
	h.Derive(receivers, c.Result)
	h.Each(receivers, heap.All, func(v value) {
		// An array that was made for this call alone can be replaced by its reverse.
		one := c.OnBehalf(h.Only(v))
		one.Result = c.Result
		if v.In(heap.Records) && h.Object(v).IsArray() && h.Object(v).IsTemporary(c.ReceiverSite()) {
			toReversed(one)
		} else {
			reorder(one)
			h.Add(c.Result, v)
		}
	})
}

func toReversed(c *call) {
	c.Indexed(c.Receiver(), func(s heap.Sequence) {
		s.Items = slices.Clone(s.Items)
		slices.Reverse(s.Items)
		give(c, c.FromSequence(s))
	})
}

func splice(c *call) {
	c.Store(c.Receiver(), heap.AnyIndex, c.ArgsFrom(2))
	moveInOthers(c)
	giveArray(c, c.NewArray(elements(c)))
}

// copyWith is the model of a method that gives a copy with its arguments from index on in it.
func copyWith(index int) func(*call) {
	return func(c *call) { give(c, c.NewArray(c.Union(elements(c), c.ArgsFrom(index)))) }
}

func slice(c *call) {
	h := c.Heap()
	var bounds []value
	for _, argument := range c.Args {
		if h.IsConstant(argument) {
			bounds = append(bounds, h.Values(argument)...)
		}
	}
	numbers, known := integers(h, bounds)
	if !known || len(numbers) != len(c.Args) || c.Spread != 0 {
		giveArray(c, c.NewArray(elements(c)))
		return
	}
	c.Indexed(c.Receiver(), func(s heap.Sequence) {
		all := s.Items
		from, to := sliceBounds(withBounds(numbers, len(all)))
		s.Items, s.Rest = all[from:to], c.Union(s.Rest)
		// If the array has changed, any element may be in the slice.
		h.Once(s.Changes, heap.All, func() { h.Flow(c.Union(all...), s.Rest) })
		giveArray(c, c.FromSequence(s))
	})
}

func concat(c *call) {
	pieces := []heap.Piece{{Cell: spreadable(c, c.Receiver()), Spread: true}}
	for i := range c.Args {
		pieces = append(pieces, heap.Piece{Cell: spreadable(c, c.Arg(i)), Spread: true})
	}
	if c.Spread != 0 {
		pieces = append(pieces, heap.Piece{Cell: only(c, c.NewArray(flatten(c, c.ArgsFrom(len(c.Args))))), Spread: true})
	}
	h := c.Heap()
	h.Each(c.BuildArray(pieces), heap.Records, func(v value) { giveArray(c, h.Object(v)) })
}

// spreadable returns the arrays among values, and an array in place of everything else.
func spreadable(c *call, values cell) cell {
	h, out := c.Heap(), c.Cell()
	h.Derive(values, out)
	var primitives, objects cell
	h.Each(values, heap.All, func(v value) {
		switch {
		case v.In(heap.Records) && h.Object(v).IsArray():
			h.Add(out, v)
		case v.In(heap.Primitives):
			if primitives == 0 {
				primitives = c.Cell()
				h.Derive(values, primitives)
				h.Add(out, c.NewTuple(primitives).Value)
			}
			h.Add(primitives, v)
		default:
			if objects == 0 {
				objects = c.Cell()
				h.Derive(values, objects)
				h.Add(out, wrap(c, objects).Value)
			}
			h.Add(objects, v)
		}
	})
	return out
}

// wrap returns an array of the objects in a cell. An object that has elements may stand for an array, and be spread.
func wrap(c *call, objects cell) *heap.Object {
	h, array := c.Heap(), c.NewTuple(objects)
	inner := c.Elements(objects)
	h.Once(inner, heap.All&^heap.Incidental, func() { c.Store(only(c, array), heap.AnyIndex, inner) })
	return array
}

// flatten returns values with each array replaced by its elements.
func flatten(c *call, values cell) cell {
	h, out := c.Heap(), c.Union(c.Elements(c.Filter(values, heap.All&^heap.Primitives)))
	h.Each(values, heap.All, func(v value) {
		if !v.In(heap.Records) || !h.Object(v).IsArray() {
			h.Add(out, v)
		}
	})
	return out
}

func flat(c *call) {
	h, all := c.Heap(), c.Union(elements(c))
	h.Flow(c.Elements(c.Filter(all, heap.All&^heap.Primitives)), all)
	if !c.MayHaveArg(0) {
		all = flatten(c, elements(c))
	}
	giveArray(c, c.NewArray(all))
}

func callJoin(c *call) { giveAll(c, c.OnBehalf(c.Receiver()).InvokeMethod(c.Heap().Name("join"))) }

func joinElements(c *call) {
	h, separator := c.Heap(), c.Arg(0)
	if !c.MayHaveArg(0) {
		separator = constant(c, ",")
	}
	c.CoerceInto(separator, c.Result)
	c.Indexed(c.Receiver(), func(s heap.Sequence) {
		c.CoerceInto(s.Rest, c.Result)
		uncertain(c, s)
		var operands []cell
		for _, item := range s.Items {
			operands = append(operands, separator, item)
		}
		if len(operands) > 0 {
			h.Flow(c.Concatenate(operands[1:]...), c.Result)
		} else if s.Exact {
			h.Add(c.Result, h.NewText("", c.Site))
		}
	})
}

// uncertain adds to a text that is computed from s's items what it may be if they are not the whole story.
func uncertain(c *call, s heap.Sequence) {
	h := c.Heap()
	h.Connect(s.Changes, c.Result, heap.SpuriousValues)
	h.Once(s.Changes, heap.Unknowns, func() { h.Add(c.Result, heap.AnyText) })
}

func arrayValues(c *call) { give(c, c.NewIterator(elements(c))) }
func arrayKeys(c *call)   { give(c, c.NewIterator(c.Heap().Only(heap.AnyNumber))) }

func arrayEntries(c *call) {
	give(c, c.NewIterator(only(c, c.NewTuple(c.Heap().Only(heap.AnyNumber), elements(c)))))
}

// newView makes a typed array or a DataView, which shares its bytes with the buffer that it is given.
func newView(c *call) {
	h, view := c.Heap(), c.NewInert()
	for i := range c.Args {
		c.Serialize(c.Arg(i), view.Contents())
	}
	h.Each(c.Arg(0), heap.Mixers, func(v value) { h.Derive(view.Contents(), h.Object(v).Contents()) })
}
