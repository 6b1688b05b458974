package builtins

import "github.com/triggerfish/triggerfish/internal/scan/flow/heap"

// callLater calls a callback whose exceptions go to thrown, and not to the caller of c.
func callLater(c *call, thrown, functions cell, args ...cell) cell {
	inner := c.OnBehalf(0, args...)
	inner.Thrown, inner.Optional = thrown, true
	return inner.Invoke(functions)
}

// settling gives the call a new promise. It returns that, and the call as it would be if exceptions rejected the promise.
func settling(c *call) (*heap.Object, *call) {
	promise, later := c.NewPromise(), *c
	give(c, promise)
	later.Thrown = c.Heap().Internal(promise, heap.Rejected)
	return promise, &later
}

func newPromise(c *call) {
	promises, thrown := c.Instances(c.NewPromise), c.Cell()
	resolve, reject := c.Resolvers(promises)
	callLater(c, thrown, c.Arg(0), resolve, reject)
	c.Store(promises, heap.Rejected, thrown)
}

func promiseResolve(c *call) {
	promise, _ := settling(c)
	c.Resolve(promise, c.Arg(0))
	c.Heap().Connect(c.Arg(0), c.Result, heap.Promises) // a promise is given back as it is
}

func promiseReject(c *call) {
	_, later := settling(c)
	c.Heap().Flow(c.Arg(0), later.Thrown)
}

func promiseTry(c *call) {
	promise, later := settling(c)
	inner := c.Forward(0, 1)
	inner.Thrown, inner.Result = later.Thrown, c.Cell()
	c.Resolve(promise, inner.Invoke(c.Arg(0)))
}

func withResolvers(c *call) {
	promise := only(c, c.NewPromise())
	resolve, reject := c.Resolvers(promise)
	give(c, newRecord(c, field{"promise", promise}, field{"resolve", resolve}, field{"reject", reject}))
}

func promiseAll(c *call) { settleEach(c, (*call).Await) }

func promiseAllSettled(c *call) {
	settleEach(c, func(c *call, promises cell) cell {
		reasons := c.Cell()
		return only(c, newRecord(c, field{"status", c.Heap().Only(heap.AnyText)},
			field{"value", c.Catching(reasons).Await(promises)}, field{"reason", c.Caught(reasons)}))
	})
}

// settleEach gives the call a promise of the array of what settle makes of each element.
func settleEach(c *call, settle func(*call, cell) cell) {
	promise, later := settling(c)
	later.Iterated(c.Arg(0), func(s heap.Sequence) {
		settled := visitEach(c, s, func(elements, _ cell) cell { return settle(later, elements) })
		c.Resolve(promise, only(c, c.FromSequence(settled)))
	})
}

func promiseRace(c *call) {
	promise, later := settling(c)
	c.Resolve(promise, later.Iterate(c.Arg(0)))
}

func promiseAny(c *call) {
	promise, later := settling(c)
	h, reasons, failure := c.Heap(), c.Cell(), c.NewObject(Named("Error.prototype"))
	c.Resolve(promise, c.Catching(reasons).Await(later.Iterate(c.Arg(0))))
	h.Define(failure, h.Name("errors"), only(c, c.NewArray(c.Caught(reasons))), c.Site)
	h.Add(later.Thrown, failure.Value)
}

func then(c *call)  { chain(c, c.Arg(0), c.Arg(1)) }
func catch(c *call) { chain(c, c.Heap().Only(heap.Undefined), c.Arg(0)) }

func chain(c *call, onFulfilled, onRejected cell) {
	promise, later := settling(c)
	h, reasons, results := c.Heap(), c.Cell(), c.Cell()
	values := c.Catching(reasons).Await(c.Receiver())
	c.Resolve(promise, results)
	const notCallable = heap.All &^ heap.Functions &^ heap.Builtins
	h.Once(onFulfilled, notCallable, func() { h.Flow(values, results) })
	h.Once(onRejected, notCallable, func() { h.Flow(reasons, later.Thrown) })
	h.Once(onFulfilled, heap.Callables, func() { h.Flow(callLater(c, later.Thrown, onFulfilled, values), results) })
	h.Once(onRejected, heap.Callables, func() { h.Flow(callLater(c, later.Thrown, onRejected, c.Caught(reasons)), results) })
	inheritClass(c, promise)
}

func finally(c *call) {
	promise, later := settling(c)
	c.Resolve(promise, c.Receiver())
	later.Await(callLater(c, later.Thrown, c.Arg(0)))
	inheritClass(c, promise)
}

// inheritClass gives a derived promise the methods of a subclass that the receiver is of.
func inheritClass(c *call, promise *heap.Object) {
	h := c.Heap()
	h.Once(c.Receiver(), heap.Records, func() { h.Inherit(promise, c.Filter(c.Receiver(), heap.Records)) })
}
