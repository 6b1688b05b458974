package heap

// NewPromise returns a promise that is yet to be settled.
func (at At) NewPromise() *Object {
	h := at.Heap()
	o := at.newObject(kindPromise, h.runtime.Promise)
	h.mayGoUncaught(h.Internal(o, Rejected))
	return o
}

// Resolve settles a promise with values, which may be promises.
func (at At) Resolve(promise *Object, values Cell) {
	h := at.Heap()
	h.Flow(at.Catching(h.Internal(promise, Rejected)).Await(values), h.Internal(promise, Fulfilled))
}

// Resolvers returns the functions that resolve and reject each of the promises.
func (at At) Resolvers(promises Cell) (resolve, reject Cell) {
	h := at.Heap()
	values, reasons := at.Cell(), at.Cell()
	at.Store(promises, Fulfilled, at.Catching(reasons).Await(values))
	at.Store(promises, Rejected, reasons)
	into := func(target Cell) Cell {
		return h.Only(at.NewNative(func(c *Call) {
			h.Flow(c.Arg(0), target)
			h.Add(c.Result, Undefined)
		}))
	}
	return into(values), into(reasons)
}

// awaiting is one `await` of each value of a cell.
type awaiting struct {
	At
	out Cell
}

// Await returns what `await` gives for values. A rejection is thrown.
func (at At) Await(values Cell) Cell {
	h := at.Heap()
	if h.isInert(values) {
		return values
	}
	w := &awaiting{at, at.Filter(values, All&^Promises)}
	h.Watch(values, Allocated|Blurs, w)
	return w.out
}

func (w *awaiting) Arrive(v Value) {
	h := w.Heap()
	if v == Blurred {
		h.Add(w.Thrown, v)
		return
	}
	o := h.Object(v)
	if v.In(Mixers) {
		w.mayThrow(o)
		return
	}
	if !o.is(isIterator) && !v.In(Data) {
		h.Flow(h.slot(o, Fulfilled).own, w.out)
		h.Flow(h.slot(o, Rejected).own, w.Thrown)
	}
	if v.In(Promises) && !o.firstTime(wasAwaited) {
		return
	}
	if v.In(Data) || o.is(isIterator) {
		// These use the slots for something else, and seldom have a `then`.
		w.eachMethod(o, thenName, func(then Value) {
			promise := w.NewPromise()
			w.adopt(promise, o, then)
			h.Flow(w.Await(h.Only(promise.Value)), w.out)
		})
	} else if v.In(Promises) || o.firstTime(wasAwaited) {
		inner := h.onBehalfOf(o, h.slot(o, Rejected).own)
		inner.eachMethod(o, thenName, func(then Value) { inner.adopt(o, o, then) })
	}
}

// adopt settles promise as the method `then` of thenable says.
func (at At) adopt(promise, thenable *Object, then Value) {
	h := at.Heap()
	if then.In(Builtins) && h.Object(then).Builtin == h.runtime.Then {
		return // it reads the same slots
	}
	resolve, reject := at.Resolvers(h.Only(promise.Value))
	at.Catching(h.Internal(promise, Rejected)).CallBack(h.Only(then), h.Only(thenable.Value), resolve, reject)
}

// Caught returns what a handler of the exceptions in thrown is given: those, and the errors of the runtime itself.
func (at At) Caught(thrown Cell) Cell {
	out := at.Cell(at.NewData())
	at.Heap().Flow(thrown, out)
	return out
}

// uncaught gathers the exceptions that a global listener may be told of, if the plugin has one.
type uncaught struct {
	sources []Cell
	all     Cell
}

// mayGoUncaught says that nothing need handle the exceptions in thrown.
func (h *Heap) mayGoUncaught(thrown Cell) {
	if h.uncaught.all != 0 {
		h.Flow(thrown, h.uncaught.all)
	} else {
		h.uncaught.sources = append(h.uncaught.sources, thrown)
	}
}

// Uncaught returns every exception and rejection that may go unhandled.
func (h *Heap) Uncaught() Cell {
	if u := &h.uncaught; u.all == 0 {
		u.all = h.NewCell(h.shared)
		for _, thrown := range u.sources {
			h.Flow(thrown, u.all)
		}
		u.sources = nil
	}
	return h.uncaught.all
}

// Detached returns the same place, for a callback that runs after its caller has returned.
func (at At) Detached() At {
	thrown := at.Cell()
	at.Heap().mayGoUncaught(thrown)
	return at.Catching(thrown)
}
