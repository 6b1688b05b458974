package builtins

import "github.com/triggerfish/triggerfish/internal/scan/flow/heap"

// resume is the model of next, throw and return, which put their argument in a slot of the generator.
func resume(slot heap.Name) func(*call) {
	return func(c *call) {
		h, iterators := c.Heap(), c.Receiver()
		if c.MayHaveArg(0) {
			c.Store(iterators, slot, c.Arg(0))
		}
		thrown := c.Union(c.Load(iterators, heap.Rejected), c.Load(iterators, heap.Injected))
		values := c.Union(yields(c), c.Load(iterators, heap.Fulfilled), h.Only(heap.Undefined))
		step := newRecord(c, field{"value", values}, field{"done", c.Cell(heap.True, heap.False)})
		h.Flow(thrown, c.Thrown)
		h.Each(iterators, heap.All, func(v value) {
			if !v.In(heap.Records) || !h.Object(v).IsAsync() {
				give(c, step)
				return
			}
			promise := c.NewPromise()
			c.Resolve(promise, only(c, step))
			h.Flow(thrown, h.Internal(promise, heap.Rejected))
			h.Flow(c.Await(c.Load(iterators, heap.Fulfilled)), values)
			give(c, promise)
		})
	}
}

func iteratorFrom(c *call) {
	sources := c.ArgsFrom(0)
	give(c, c.NewIterator(c.Drain(sources)))
	c.Heap().Connect(sources, c.Result, heap.Records) // an iterator is given back as it is
}

func iteratorPart(c *call)    { give(c, c.NewIterator(c.Drain(c.Receiver()))) }
func iteratorToArray(c *call) { give(c, c.NewArray(c.Drain(c.Receiver()))) }
func iteratorReduce(c *call)  { accumulate(c, c.Drain(c.Receiver())) }
func iteratorTest(c *call)    { visitSteps(c, c.Thrown) }

func visitSteps(c *call, thrown cell) (all, results cell) {
	inner := c.Catching(thrown)
	all = inner.Drain(c.Receiver())
	return all, callLater(c, thrown, c.Arg(0), all, c.Heap().Only(heap.AnyNumber))
}

// helper gives the call an iterator over what pick makes of the values and the callback's results. It runs when it is read.
func helper(c *call, pick func(all, results cell) cell) {
	h, iterator := c.Heap(), c.NewIterator(0)
	h.Flow(pick(visitSteps(c, h.Internal(iterator, heap.Rejected))), h.Internal(iterator, heap.Yields))
	give(c, iterator)
}

func iteratorFilter(c *call)  { helper(c, func(all, _ cell) cell { return all }) }
func iteratorMap(c *call)     { helper(c, func(_, results cell) cell { return results }) }
func iteratorFlatMap(c *call) { helper(c, func(_, results cell) cell { return c.Drain(results) }) }

func iteratorFind(c *call) {
	all, _ := visitSteps(c, c.Thrown)
	c.Heap().Flow(all, c.Result)
	c.Heap().Add(c.Result, heap.Undefined)
}
