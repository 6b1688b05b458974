package builtins

import "github.com/triggerfish/triggerfish/internal/scan/flow/heap"

// An emitter keeps its listeners, and what it has emitted, under names that no source can spell.
// They are among its parts, so a mixer that is given the emitter has them too.

func hidden(c *call, name string) heap.Name { return c.Heap().Name(heap.PrivatePrefix + " " + name) }

const (
	allListeners     = "listeners"
	unnamedListeners = "listeners of any event"
)

// eventSlot returns the name under which the listeners of an event are kept. The slot ifUnknown is for an event that is not known.
func eventSlot(c *call, event heap.Name, ifUnknown string) heap.Name {
	if spelling := c.Heap().Spelling(event); spelling != "" {
		return hidden(c, "on "+spelling)
	}
	return hidden(c, ifUnknown)
}

func addListener(c *call) {
	emitters, listeners := c.Receiver(), c.Arg(1)
	c.Store(emitters, hidden(c, allListeners), listeners)
	c.Heap().EachKey(c.Arg(0), func(event heap.Name) { c.Store(emitters, eventSlot(c, event, unnamedListeners), listeners) })
}

func emit(c *call) {
	h, emitters, listeners, given := c.Heap(), c.Receiver(), c.Cell(), c.ArgsFrom(1)
	add := func(slot heap.Name) { h.Flow(c.LoadFor(heap.Present, emitters, slot), listeners) }
	add(hidden(c, unnamedListeners))
	h.EachKey(c.Arg(0), func(event heap.Name) {
		add(eventSlot(c, event, allListeners))
		if spelling := h.Spelling(event); spelling == "" || spelling == "error" {
			h.Flow(given, c.Thrown) // if nothing listens
		}
	})
	c.Store(emitters, hidden(c, "emitted"), given)
	inner := c.Forward(emitters, 1)
	inner.Result, inner.Optional = c.Cell(), true
	inner.Invoke(listeners)
}

func listListeners(c *call) {
	give(c, c.NewArray(c.LoadFor(heap.Present, c.Receiver(), hidden(c, allListeners))))
}

func onProcessEvent(c *call) {
	h, process := c.Heap(), c.SharedMixer(Named("process"))
	c.ArgAt(1).Mix(process, c.Arg(1))
	whenError(c, func() { c.Detached().CallBack(c.Arg(1), c.Receiver(), c.Caught(h.Uncaught()), h.Only(heap.Unknown)) })
}

// whenError runs work if the first argument may name an event that tells of an uncaught exception.
func whenError(c *call, work func()) {
	h, done := c.Heap(), false
	h.EachKey(c.Arg(0), func(event heap.Name) {
		switch h.Spelling(event) {
		case "", "error", "unhandledrejection", "rejectionhandled", "uncaughtException", "uncaughtExceptionMonitor", "unhandledRejection":
			if !done {
				done = true
				work()
			}
		}
	})
}

func newEvent(c *call) {
	events := instances(c, eventPrototype)
	c.Set(events, "type", c.Stringify(c.Arg(0)))
	if c.MayHaveArg(1) {
		c.Set(events, "detail", c.Get(c.Arg(1), "detail"))
	}
}

func eventPath(c *call) { give(c, c.NewArray(present(c, c.Receiver(), "target"))) }

// eventTargets returns the receiver, which for a plain call is the global object.
func eventTargets(c *call) cell {
	h := c.Heap()
	targets := c.Filter(c.Receiver(), heap.All&^heap.Nullish)
	h.Once(c.Receiver(), heap.Nullish, func() { h.Add(targets, h.Intrinsic(Named(Global)).Value) })
	return targets
}

func addEventListener(c *call) {
	h, targets, listeners := c.Heap(), eventTargets(c), c.Arg(1)
	c.Store(targets, hidden(c, allListeners), listeners)
	h.Once(targets, heap.Guarded, func() {
		// The runtime has events of its own for the global object.
		event := only(c, c.NewObject(Named(eventPrototype)))
		deliver(c, c.Filter(targets, heap.Guarded), listeners, event)
		whenError(c, func() {
			for _, name := range []string{"error", "reason", "message"} {
				c.Set(event, name, c.Caught(h.Uncaught()))
			}
			c.Detached().CallBack(listeners, 0, event, event, event, event, c.Caught(h.Uncaught())) // as onerror is called
		})
	})
}

func dispatchEvent(c *call) {
	targets := eventTargets(c)
	c.Store(targets, hidden(c, "emitted"), c.Arg(0))
	deliver(c, targets, c.LoadFor(heap.Present, targets, hidden(c, allListeners)), c.Arg(0))
}

func deliver(c *call, targets, listeners, events cell) {
	for _, name := range []string{"target", "currentTarget", "srcElement"} {
		c.Set(events, name, targets)
	}
	later := c.Detached()
	later.CallBack(listeners, targets, events)
	handlers := later.NewCall(c.Filter(listeners, heap.Records), events)
	handlers.Optional = true
	handlers.InvokeMethod(c.Heap().Name("handleEvent"))
}

func reportError(c *call) { c.Heap().Flow(c.Arg(0), c.Detached().Thrown) }

func setTimer(c *call) {
	c.Pass(Handler, c.Arg(0))
	schedule(c, 2)
}

func callSoon(c *call) { schedule(c, 1) }

// schedule calls the first argument later, with those from index on.
func schedule(c *call, index int) {
	h, timer := c.Heap(), c.NewObject(Named(timeoutPrototype))
	h.Define(timer, h.Name("_onTimeout"), c.Arg(0), c.Site)
	h.Define(timer, h.Name("_onImmediate"), c.Arg(0), c.Site)
	give(c, timer)
	if c.MayHaveArg(index) {
		args := c.BuildArray(c.Pieces(index))
		h.Define(timer, h.Name("_timerArgs"), args, c.Site)
		h.Define(timer, h.Name("_argv"), args, c.Site)
	}
	inner := c.Forward(c.Cell(timer.Value, heap.Undefined), index)
	inner.Result, inner.Thrown, inner.Optional = c.Cell(), c.Detached().Thrown, true
	inner.Invoke(c.Arg(0))
}
