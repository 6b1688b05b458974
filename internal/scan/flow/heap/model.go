package heap

// The roles in Builtin.Takes: what a function does with its receiver or an argument.
const (
	// roleIgnored values are at most looked at.
	roleIgnored = '_'
	// roleCoerced values become primitives, from which the result is computed.
	roleCoerced = 't'
	// roleSerialized values are read with all that they hold, from which the result is computed.
	roleSerialized = 'd'
	// roleFollowed values are the model's business. One that the model does not ask for is mixed.
	roleFollowed = 'f'
	// roleMixed values may come out again in any way.
	roleMixed = 'm'
	// roleHooked values are coerced, unless they are objects of the plugin's, whose methods may then take over the call.
	roleHooked = 'h'
	// roleSpecies is ignored, unless it is a class of the plugin's, which may then take over the call.
	roleSpecies = 's'
)

// Result is what a built-in gives.
type Result uint8

// The results. The first three say nothing of the arguments, so no secret reaches them.
const (
	GivesNothing Result = iota
	GivesUndefined
	GivesBoolean
	GivesNumber
	GivesText
	GivesData
	// GivesInert is a new object of a built-in class that holds only data, such as a Date or Headers.
	GivesInert
	GivesReceiver
	GivesFirst
)

// callBuiltin applies a row to a call. isMethod says that the receiver is only where the function was found.
func (c *Call) callBuiltin(callee *Object, isMethod bool) {
	h, b := c.Heap(), callee.Builtin
	if callee.is(isSloppyThis) {
		return
	}
	c.builtin = callee
	if b.Traits&(Watch|Trace) != 0 || b.Ruled() != nil || h.sought.Match(b.Name) {
		c.record(Use{Kind: Called})
	}
	if b.Takes == "" {
		c.mixBuiltin(b, isMethod)
		if b.Model != nil {
			b.Model(c)
		}
		return
	}
	computed := c.give(b)
	if b.Model != nil {
		b.Model(c)
	}
	taken := c.taken
	count := len(c.Args)
	if c.Spread != 0 {
		count = max(count+1, len(b.Takes)-1)
	}
	for i := -1; i < count; i++ {
		role := b.Takes[min(i+1, len(b.Takes)-1)]
		switch {
		case role == roleIgnored, role == roleFollowed && (i >= 62 || taken&(1<<(i+1)) != 0), i < 0 && c.This == 0:
		case i < 0:
			c.consume(b, role, c.At, c.This, computed)
		case c.Spread != 0 && i == count-1:
			c.consume(b, role, c.At, c.ArgsFrom(i), computed)
		default:
			c.consume(b, role, c.ArgAt(i), c.Arg(i), computed)
		}
	}
}

// give adds the row's result, and returns the cell that is computed from the arguments.
func (c *Call) give(b *Builtin) (computed Cell) {
	switch h := c.Heap(); b.Gives {
	case GivesUndefined:
		h.Add(c.Result, Undefined)
		return 0
	case GivesBoolean:
		h.Add(c.Result, True)
		h.Add(c.Result, False)
		return 0
	case GivesNumber:
		h.Add(c.Result, AnyNumber)
	case GivesText:
		h.Add(c.Result, AnyText)
	case GivesData:
		h.Add(c.Result, c.NewData())
	case GivesInert:
		return c.NewInert().mixer.contents
	case GivesReceiver:
		h.Flow(c.Receiver(), c.Result)
		return 0
	case GivesFirst:
		h.Flow(c.Arg(0), c.Result)
		return 0
	}
	return c.Result
}

func (c *Call) consume(b *Builtin, role byte, at At, values, computed Cell) {
	h := c.Heap()
	mixAll := func() {
		// The built-in goes on to fill whatever the plugin's code gives it.
		o := c.NewMixer("`" + b.Name + "`")
		c.with(c.This).mixInto(o, true)
		h.MixerStores = append(h.MixerStores, MixerStore{o, AnyName, o.mixer.contents})
	}
	switch role {
	case roleCoerced:
		at.CoerceInto(values, computed)
	case roleSerialized:
		at.Serialize(values, computed)
	case roleSpecies:
		h.Once(values, Functions|Mixers, mixAll)
	case roleHooked:
		at.CoerceInto(values, computed)
		h.Each(values, Records|Functions, func(v Value) {
			o, mixed := h.Object(v), false
			if o.base != h.runtime.RegExp {
				mixAll()
				return
			}
			h.eachWritten(o, func(s *slot) {
				if !mixed && !s.definite && s.name.isSpelled() && h.Spelling(s.name) != "lastIndex" {
					mixed = true
					mixAll()
				}
			})
		})
	case roleMixed, roleFollowed:
		h.Reveal(values, computed)
		h.Once(values, Objects|Blurs, func() {
			m := c.NewMixer("`" + b.Name + "`")
			at.Mix(m, values)
			c.giveMixer(m)
		})
	}
}

// Instances returns the objects that a constructor initialises: a subclass's, or else the new one that create returns.
func (c *Call) Instances(create func() *Object) Cell {
	h := c.Heap()
	instances := c.Receiver()
	if !c.New || c.This == 0 {
		instances = h.Only(create().Value)
	}
	h.Flow(instances, c.Result)
	return instances
}

// callByName calls the built-in methods of that name on a value whose class is not known, and reports whether that is all.
func (c *Call) callByName(receiver Value) (all bool) {
	h, name := c.Heap(), c.Heap().Spelling(c.name)
	r := h.runtime
	var classes []*Builtin
	switch {
	case receiver == Unknown:
		if c.MayHaveArg(1) { // the second argument of reduce, map and their like goes to the callback
			classes = []*Builtin{r.Array}
		}
	case receiver.In(Data):
		classes = []*Builtin{r.DataMethods, r.String, r.Array, r.Primitive, r.Promise, r.Object}
	case receiver.In(Mixers) && h.Object(receiver).mixer.inert:
		classes = []*Builtin{r.DataMethods, r.Array, r.Promise}
	case receiver.In(Mixers) && r.Promise.Members[name].isModelled() && c.name != Constructor:
		// It is taken for a promise, which does no more with a function than call it.
		c.dispatch(h.Intrinsic(r.Promise.Members[name]).Value, receiver)
		c.Mix(h.Object(receiver), c.Filter(c.with(c.This).ArgsFrom(0), All&^Functions))
		return true
	}
	for _, class := range classes {
		row := class.Members[name]
		if row == nil || row.Takes == "" || c.name == Constructor || row.Traits&IsValue != 0 || all && (class != r.Array || !receiver.In(Data)) {
			continue
		}
		all = true
		c.dispatch(h.Intrinsic(row).Value, receiver)
		if class == r.Array && !receiver.In(Data) {
			// A typed array's methods give typed arrays, and take numbers.
			h.Add(c.Result, receiver)
			c.Coerce(c.with(c.This).ArgsFrom(0))
		}
	}
	if row := r.DataMethods.Members[name]; row != nil && row.Traits&Carried != 0 && (receiver != Blurred || c.name == toString) {
		c.dispatch(h.Intrinsic(row).Value, receiver) // whatever else it is, it may be a buffer
	}
	if all && receiver == Unknown {
		c.dispatchUnknownArguments()
	}
	if all && receiver.In(Mixers) {
		// Once it has been given an object, it is no longer known to hold only data.
		h.Once(h.Object(receiver).mixer.contents, carried|someObjects, func() { c.dispatch(receiver, receiver) })
	}
	return all
}

// dispatchUnknownArguments hands over the arguments of a method that only may be an array's.
func (c *Call) dispatchUnknownArguments() {
	for i, argument := range c.Args {
		c.ArgAt(i).Escape(c.Filter(argument, All&^Functions), toUnknown)
	}
}
