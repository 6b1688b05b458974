package builtins

import "github.com/triggerfish/triggerfish/internal/scan/flow/heap"

// A Map keeps its entries as the properties of an object, so constant keys stay apart.

func newMap(c *call) {
	maps := instances(c, "Map.prototype")
	initMap(c, maps)
	if c.MayHaveArg(0) {
		// By the method, which a subclass may have replaced.
		eachEntry(c, c.Arg(0), func(keys, values cell) { c.CallMethod(maps, c.Heap().Name("set"), keys, values) })
	}
}

func initMap(c *call, maps cell) {
	table := only(c, c.NewObject(nil))
	c.Store(maps, heap.Table, table)
	c.Store(maps, heap.Yields, only(c, c.NewTuple(c.Load(maps, heap.Keys), valuesOfMap(c, maps))))
}

func valuesOfMap(c *call, maps cell) cell {
	return c.LoadFor(heap.Present, c.Load(maps, heap.Table), heap.AnyName)
}

func putInMap(c *call, maps, keys, values cell) {
	c.Store(maps, heap.Keys, keys)
	c.DefineComputed(c.Load(maps, heap.Table), keys, values)
}

func groupInMap(c *call) {
	maps := only(c, c.NewObject(Named("Map.prototype")))
	initMap(c, maps)
	keys, groups := group(c)
	putInMap(c, maps, keys, groups)
	giveAll(c, maps)
}

func mapGet(c *call) {
	tables := c.Load(c.Receiver(), heap.Table)
	giveOrUndefined(c, c.LoadComputed(0, tables, c.Arg(0), tables))
}

func mapSet(c *call) { putInMap(c, c.Receiver(), c.Arg(0), c.Arg(1)) }

func getOrInsert(c *call) {
	mapSet(c)
	mapGet(c)
}

func getOrInsertComputed(c *call) {
	putInMap(c, c.Receiver(), c.Arg(0), c.CallBack(c.Arg(1), 0, c.Arg(0)))
	mapGet(c)
}

func mapForEach(c *call) {
	c.CallBack(c.Arg(0), c.Arg(1), valuesOfMap(c, c.Receiver()), c.Load(c.Receiver(), heap.Keys), c.Receiver())
}

func mapKeys(c *call)   { give(c, c.NewIterator(c.Load(c.Receiver(), heap.Keys))) }
func mapValues(c *call) { give(c, c.NewIterator(valuesOfMap(c, c.Receiver()))) }

func yields(c *call) cell { return c.Load(c.Receiver(), heap.Yields) }
func members(c *call)     { give(c, c.NewIterator(yields(c))) }

func newSet(c *call) {
	sets := instances(c, "Set.prototype")
	if c.MayHaveArg(0) {
		c.CallMethod(sets, c.Heap().Name("add"), c.Iterate(c.Arg(0)))
	}
}

func setAdd(c *call) { c.Store(c.Receiver(), heap.Yields, c.Arg(0)) }

func setForEach(c *call) {
	all := yields(c)
	c.CallBack(c.Arg(0), c.Arg(1), all, all, c.Receiver())
}

func setEntries(c *call) {
	all := yields(c)
	give(c, c.NewIterator(only(c, c.NewTuple(all, all))))
}

func combineSets(c *call) {
	h, set := c.Heap(), c.NewObject(Named("Set.prototype"))
	h.Flow(c.Union(yields(c), otherSet(c)), h.Internal(set, heap.Yields))
	give(c, set)
}

func compareSets(c *call) { otherSet(c) }

// otherSet returns the members of the argument, which need only have the methods of a set.
func otherSet(c *call) cell {
	h := c.Heap()
	c.CallMethod(c.Arg(0), h.Name("has"), yields(c))
	return c.Drain(c.CallMethod(c.Arg(0), h.Name("keys")))
}

func newWeakRef(c *call) { c.Store(instances(c, "WeakRef.prototype"), heap.Yields, c.Arg(0)) }

func deref(c *call) { giveOrUndefined(c, yields(c)) }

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
	giveOrUndefined(c, all)
}
