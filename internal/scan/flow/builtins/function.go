package builtins

import "github.com/triggerfish/triggerfish/internal/scan/flow/heap"

func callFunction(c *call) { c.Forward(c.Arg(0), 1).Invoke(c.Receiver()) }

func applyFunction(c *call) { apply(c, c.Arg(0), 1).Invoke(c.Receiver()) }

func reflectApply(c *call) { apply(c, c.Arg(1), 2).Invoke(c.Arg(0)) }

// apply returns a call with c's result, whose arguments are the elements of c's argument at index.
func apply(c *call, this cell, index int) *call {
	h, inner := c.Heap(), c.OnBehalf(this)
	inner.Result = c.Result
	if !c.MayHaveArg(index) {
		return inner
	}
	lists := c.Arg(index)
	inner.Spread = c.Filter(lists, heap.All&^(heap.Records|heap.Functions|heap.Nullish))
	h.Each(lists, heap.Records|heap.Functions|heap.Nullish, func(v value) {
		switch {
		case v.In(heap.Nullish):
			v = c.NewTuple().Value
		case !h.Object(v).IsArray():
			v = c.NewArray(c.Elements(h.Only(v))).Value
		}
		h.Add(inner.Spread, v)
	})
	return inner
}

func reflectConstruct(c *call) {
	inner := apply(c, 0, 1)
	inner.New = true
	if c.MayHaveArg(2) {
		target, o := c.Arg(2), c.NewObject(nil)
		c.Heap().Inherit(o, c.Load(target, heap.Prototype))
		inner.This, inner.NewTarget = only(c, o), func() cell { return target }
	}
	inner.Invoke(c.Arg(0))
}

func bindFunction(c *call) { giveAll(c, c.Forward(c.Arg(0), 1).Bind(c.Receiver())) }

// compile is Function. Whether a call of it counts is for the rule to say.
func compile(c *call) {
	c.Pass(Body, c.LastArg())
	c.Coerce(c.ArgsFrom(0))
	give(c, c.Traced(Named(Compiled)))
}

// compileOrClone is the constructor of data, or of a value that is not known. It may be that of a function.
func compileOrClone(c *call) {
	compile(c)
	h := c.Heap()
	h.Add(c.Result, c.NewData())
	h.Connect(c.ArgsFrom(0), c.Result, heap.Objects&^heap.Functions|heap.Blurs|heap.Derives) // as Object(x) does
}

func promisify(c *call) {
	h, functions, withCallback := c.Heap(), c.Arg(0), c.Cell()
	h.Derive(functions, withCallback)
	h.Each(functions, heap.All, func(v value) {
		// A timer has a form of its own, which takes a delay and no code.
		if v == h.Intrinsic(Named("setTimeout")).Value {
			h.Add(c.Result, c.NewNative(giveAfterDelay))
		} else {
			h.Add(withCallback, v)
		}
	})
	h.Add(c.Result, c.NewNative(func(outer *call) {
		promise := outer.NewPromise()
		give(outer, promise)
		rejected := h.Internal(promise, heap.Rejected)
		done := outer.NewNative(func(done *call) {
			h.Flow(done.Arg(0), rejected)
			outer.Resolve(promise, done.Arg(1))
			h.Add(done.Result, heap.Undefined)
		})
		inner := outer.OnBehalf(outer.This)
		inner.Thrown, inner.Spread = rejected, outer.BuildArray(append(outer.Pieces(0), heap.Piece{Cell: h.Only(done)}))
		inner.Invoke(withCallback)
	}))
	h.Flow(c.LoadFor(heap.Present, c.Filter(functions, heap.Functions), h.KeyOf(heap.AnySymbol)), c.Result) // util.promisify.custom
}

func giveAfterDelay(c *call) {
	promise := c.NewPromise()
	c.Coerce(c.Arg(0))
	c.Resolve(promise, c.Arg(1))
	give(c, promise)
}

func inherits(c *call) {
	c.Store(c.Load(c.Arg(0), heap.Prototype), heap.Prototypes, c.Load(c.Arg(1), heap.Prototype))
	c.Set(c.Arg(0), "super_", c.Arg(1))
}

func require(c *call) { c.Heap().Import(c, c.Arg(0), true) }
