package heap

// NewIterator returns a built-in iterator over values.
func (at At) NewIterator(values Cell) *Object {
	h := at.Heap()
	o := at.NewObject(h.runtime.Iterator)
	o.traits |= isIterator
	h.Flow(values, h.Internal(o, Yields))
	return o
}

// IsAsync reports whether o is the iterator of an async generator.
func (o *Object) IsAsync() bool { return o.is(isAsync) }

// iteration is one loop over each value of a cell.
type iteration struct {
	At
	out Cell
	// index is the one element that is wanted, or AnyIndex.
	index Name
}

// Iterate returns what a loop over source gives.
func (at At) Iterate(source Cell) Cell { return at.iterate(source, AnyIndex) }

// Nth returns what a loop over source gives at an index, or undefined.
func (at At) Nth(source Cell, index int) Cell { return at.iterate(source, at.Heap().indexName(index)) }

func (at At) iterate(source Cell, index Name) Cell {
	h, l := at.Heap(), at.newLoad(0, source, source)
	if index == AnyIndex {
		l.purpose = Present
	}
	h.Derive(source, l.out)
	h.Watch(source, All&^(Nullish|Incidental), &iteration{at, l.out, index})
	return l.out
}

func (i *iteration) Arrive(v Value) {
	h := i.Heap()
	if !v.In(Records) || !h.Object(v).is(isArray) {
		h.Add(i.out, absent)
	}
	switch {
	case v.In(Texts):
		h.Add(i.out, AnyText)
	case v.In(SpuriousValues | Unknowns | Blurs):
		h.Add(i.out, v)
		if v == Blurred {
			h.Add(i.Thrown, v)
		}
	case v.In(Data | Mixers):
		h.Connect(h.slot(h.Object(v), AnyIndex).own, i.out, raw|Derives)
		i.mayThrow(h.Object(v))
	case v.In(Builtins):
		h.Connect(h.lookup(h.Object(v), AnyIndex), i.out, raw|Derives)
	case v.In(Objects):
		o := h.Object(v)
		if o.is(isArray) {
			h.Connect(h.slot(o, i.index).own, i.out, raw|Derives)
		} else {
			h.Flow(h.slot(o, Yields).own, i.out)
			h.Flow(h.slot(o, Rejected).own, i.Thrown)
		}
		h.Flow(i.customElements(o), i.out)
	}
}

// customElements returns what o gives a loop by other means than being an array or having Yields.
func (at At) customElements(o *Object) Cell {
	h := at.Heap()
	out, thrown := h.Internal(o, yielded), h.Internal(o, raised)
	h.Flow(thrown, at.Thrown)
	if !o.firstTime(wasIterated) {
		return out
	}
	inner, self := h.onBehalfOf(o, thrown), h.Only(o.Value)
	var iterators Cell
	step := func(found Cell) {
		if iterators == 0 {
			iterators = inner.Cell()
			inner.stepThrough(iterators, out)
		}
		h.Flow(found, iterators)
	}
	for _, name := range []Name{iteratorName, asyncIterator} {
		inner.eachMethod(o, name, func(method Value) {
			switch {
			case !method.In(Builtins) || h.Object(method).Builtin.Traits&Iterates == 0:
				step(inner.CallBack(h.Only(method), self))
			case !o.is(isArray):
				// It is borrowed or inherited, and gives either the elements or the object's own `next`.
				h.Flow(inner.Elements(self), out)
				inner.eachMethod(o, nextName, func(next Value) {
					if !next.In(Builtins) {
						step(self)
					}
				})
			}
		})
	}
	return out
}

// Drain returns the values of iterators, which need not be iterable.
func (at At) Drain(iterators Cell) Cell {
	h, out := at.Heap(), at.Union(at.Iterate(iterators))
	h.Each(iterators, Records|Functions, func(v Value) {
		if o := h.Object(v); !o.is(isIterator | isArray) {
			h.Once(h.lookup(o, nextName), Functions|accessors, func() { at.stepThrough(h.Only(v), out) })
		}
	})
	return out
}

// stepThrough gives out the values of iterators, by the protocol.
func (at At) stepThrough(iterators, out Cell) {
	results := at.Union(at.CallMethod(iterators, nextName))
	at.Heap().Flow(at.Await(results), results)
	at.Get(results, "done")
	at.Heap().Flow(at.LoadFor(Present, results, valueName), out)
	at.callIfThere(iterators, at.Heap().Name("return"))
}

// Delegate does what `yield*` does for the generator o, and returns its value.
func (at At) Delegate(o *Object, sources Cell) Cell {
	h := at.Heap()
	values := at.Iterate(sources)
	if o.is(isAsync) {
		values = at.Await(values)
	}
	h.Flow(values, h.Internal(o, Yields))
	// What the generator is sent goes on to the inner iterator.
	inner := at.Filter(sources, Records&^Promises|Opaque)
	iterators := at.Union(at.callIfThere(inner, iteratorName), at.callIfThere(inner, asyncIterator))
	results := at.Union(
		at.callIfThere(iterators, nextName, h.Internal(o, Sent)),
		at.callIfThere(iterators, h.Name("throw"), h.Internal(o, Injected)),
		at.callIfThere(iterators, h.Name("return"), h.Internal(o, Fulfilled)),
	)
	values = at.Load(at.Await(results), valueName)
	h.Flow(values, h.Internal(o, Yields))
	return values
}
