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
	c.Heap().Flow(maps, c.Result)
}

func mapGet(c *call) {
	h, tables := c.Heap(), c.Load(c.Receiver(), heap.Table)
	h.Flow(c.LoadComputed(0, tables, c.Arg(0), tables), c.Result)
	h.Add(c.Result, heap.Undefined)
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
	if sets := instances(c, "Set.prototype"); c.MayHaveArg(0) {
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

func deref(c *call) {
	c.Heap().Flow(yields(c), c.Result)
	c.Heap().Add(c.Result, heap.Undefined)
}
