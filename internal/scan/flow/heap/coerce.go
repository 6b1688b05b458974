package heap

import "slices"

// This file holds the methods that the runtime calls by itself. It calls them once for each object, on behalf of all who use it.

// onBehalfOf returns the place of the calls that the runtime makes on o.
func (h *Heap) onBehalfOf(o *Object, thrown Cell) At {
	return At{Site: o.Site, In: h.quotas[o.budget].implicit, Thrown: thrown}
}

// eachMethod calls watcher with each function that o has under a name.
func (at At) eachMethod(o *Object, name Name, watcher func(Value)) {
	h := at.Heap()
	h.Each(h.lookup(o, name), Callables&^Incidental|accessors, func(v Value) {
		if v.In(accessors) {
			got := at.Cell()
			at.runGetter(v, h.Only(o.Value), got)
			h.Each(got, Callables&^Incidental, watcher)
		} else {
			watcher(v)
		}
	})
}

// callOwnMethod calls o's method of a name, unless it is the one that every object of its class inherits.
func (at At) callOwnMethod(o *Object, name Name, out Cell, args ...Cell) {
	h := at.Heap()
	at.eachMethod(o, name, func(method Value) {
		if !method.In(Builtins) || h.Object(method).Builtin.Traits&Method == 0 {
			h.Flow(at.CallBack(h.Only(method), h.Only(o.Value), args...), out)
		}
	})
}

// Coerce turns the values of c into primitives, for what that does.
func (at At) Coerce(c Cell) { at.CoerceInto(c, 0) }

// CoerceInto is Coerce for an operation whose result, out, is computed from the primitives.
func (at At) CoerceInto(c, out Cell) {
	if h := at.Heap(); !h.isInert(c) {
		h.Derive(c, out)
		h.Each(c, Objects, func(v Value) { at.coerce(h.Object(v), out) })
	}
}

func (at At) coerce(o *Object, out Cell) {
	h := at.Heap()
	if o.Builtin != nil {
		return
	}
	if o.Value.In(Data | Mixers) {
		h.Reveal(h.Only(o.Value), out)
		at.mayThrow(o)
		if o.mixer != nil {
			return
		}
	}
	text, thrown := h.Internal(o, shown), h.Internal(o, raised)
	h.Derive(text, out)
	h.Flow(thrown, at.Thrown)
	if !o.firstTime(wasCoerced) {
		return
	}
	inner := h.onBehalfOf(o, thrown)
	for _, name := range []Name{toPrimitive, toString, valueOf} {
		inner.callOwnMethod(o, name, text, h.Only(AnyText))
	}
	if o.is(isArray) {
		h.Soon(func() { inner.CoerceInto(inner.Elements(h.Only(o.Value)), text) })
	} else {
		h.Derive(h.lookup(o, message), text) // an error's text has it
	}
}

// Serialize reads the values of c and all that they hold, as JSON.stringify does, into out.
func (at At) Serialize(c, out Cell) {
	if h := at.Heap(); !h.isInert(c) {
		h.Reveal(c, out)
		h.Each(c, Objects, func(v Value) { at.serialize(h.Object(v)) })
	}
}

func (at At) serialize(o *Object) {
	h := at.Heap()
	if o.Builtin != nil {
		at.useWhole(o.Builtin)
		return
	}
	at.coerce(o, 0)
	if !o.Value.In(Records|Data) || !o.firstTime(wasRead) {
		return
	}
	inner, self, results := h.onBehalfOf(o, h.Internal(o, raised)), h.Only(o.Value), h.Internal(o, shown)
	h.Soon(func() {
		inner.callOwnMethod(o, toJSON, results, h.Only(AnyText))
		inner.runGetters(h.slot(o, anyAccessor).own, self, results)
		if o.Value.In(Records) {
			inner.customElements(o)
		}
		for _, part := range slices.Concat(o.items, o.layers) {
			inner.Serialize(part, 0)
		}
		h.eachWritten(o, func(s *slot) {
			if s.name != Prototypes && s.name != raised && s.name != shape {
				inner.Serialize(s.own, 0)
			}
		})
	})
}

// InstanceOf gives subjects to the classes that have a Symbol.hasInstance of their own.
func (at At) InstanceOf(subjects, classes Cell) {
	h := at.Heap()
	h.Each(classes, Records|Functions|Mixers, func(v Value) {
		at.callOwnMethod(h.Object(v), hasInstance, 0, subjects)
		// Then the subject is not merely tested.
		h.Once(h.lookup(h.Object(v), hasInstance), Functions|Opaque|accessors, func() {
			h.Each(subjects, Builtins, func(subject Value) { at.NameBuiltin(h.Object(subject).Builtin) })
		})
	})
}
