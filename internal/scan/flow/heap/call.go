package heap

import (
	"cmp"
	"slices"

	"github.com/triggerfish/triggerfish/internal/scan/parse/syntax"
)

// Call is one call or `new`, written in the source or made by a built-in on its behalf.
type Call struct {
	At
	// Callee is the node that names the function, and Written the call's arguments in the source. Either may be 0.
	Callee, Written syntax.ID
	// This is 0 for a plain call. For `new`, it is the object that a subclass has made already.
	This Cell
	Args []Cell
	// Spread holds the arguments after Args, as an iterable, or is 0.
	Spread Cell
	Result Cell
	// functions is the cell that is called, and is 0 for a method.
	functions Cell
	New       bool
	// Optional calls do nothing if there is no function, and Outside ones are made by code that is not seen.
	Optional, Outside bool
	// Imagined calls never happen. They are made so that all code is analysed.
	Imagined bool
	// NewTarget gives the class that `new` was used on, if that is not the callee.
	NewTarget func() Cell
	Assumed   *Assumption

	// indirection counts the built-ins between the source and this call.
	indirection uint8
	name        Name
	targets     []target
	// original is the call that this is one callee's view of, and builtin that callee, if it is one.
	original *Call
	builtin  *Object
	// taken has a bit for the receiver and for each argument that a model has asked for.
	taken uint64
}

// target is a function that a call has reached, with the receivers that it was found on.
type target struct {
	callee    Value
	receivers Cell
}

const (
	callSize       = 192
	maxIndirection = 6
)

// NewCall returns a call that is yet to be made.
func (at At) NewCall(this Cell, args ...Cell) *Call {
	at.Heap().Reserve(callSize)
	return &Call{At: at, This: this, Args: args, Result: at.Cell()}
}

// CallBack calls functions on behalf of the runtime, and returns the result.
func (at At) CallBack(functions, this Cell, args ...Cell) Cell {
	c := at.NewCall(this, args...)
	c.Optional = true
	return c.Invoke(functions)
}

// CallMethod calls a method of receivers on behalf of the runtime, and returns the result.
func (at At) CallMethod(receivers Cell, name Name, args ...Cell) Cell {
	return at.NewCall(receivers, args...).InvokeMethod(name)
}

func (at At) callIfThere(receivers Cell, name Name, args ...Cell) Cell {
	c := at.NewCall(receivers, args...)
	c.Optional = true
	return c.InvokeMethod(name)
}

// OnBehalf returns a call that a built-in makes for c, with a result of its own.
func (c *Call) OnBehalf(this Cell, args ...Cell) *Call {
	inner := c.NewCall(this, args...)
	inner.Callee, inner.Assumed, inner.indirection = c.Callee, c.Assumed, c.indirection+1
	return inner
}

// CallBack calls a function that was given to a built-in, if it was, and returns its result.
func (c *Call) CallBack(functions, this Cell, args ...Cell) Cell {
	inner := c.OnBehalf(this, args...)
	inner.Optional = true
	return inner.Invoke(functions)
}

// IsIndirect reports whether a built-in makes the call.
func (c *Call) IsIndirect() bool { return c.indirection > 0 }

// MayHaveArg reports whether the call can have an argument at index.
func (c *Call) MayHaveArg(index int) bool { return index < len(c.Args) || c.Spread != 0 }

// Receiver returns `this`.
func (c *Call) Receiver() Cell {
	c.taken |= 1
	if c.This == 0 {
		return c.Heap().Only(Undefined)
	}
	return c.This
}

// Arg returns the argument at index.
func (c *Call) Arg(index int) Cell {
	c.taken |= 2 << index
	switch h := c.Heap(); {
	case index < len(c.Args):
		return c.Args[index]
	case c.Spread == 0:
		return h.Only(Undefined)
	case c.Outside:
		return c.Spread
	}
	return c.Nth(c.Spread, index-len(c.Args))
}

// ArgsFrom returns every argument from index on, as one cell.
func (c *Call) ArgsFrom(index int) Cell {
	c.taken |= ^uint64(1) << index
	out := c.Union(c.Args[min(index, len(c.Args)):]...)
	if c.Spread != 0 {
		c.Heap().Flow(c.Iterate(c.Spread), out)
	}
	return out
}

// LastArg returns the last argument, or 0 if there is none.
func (c *Call) LastArg() Cell {
	switch {
	case c.Spread != 0:
		return c.ArgsFrom(0)
	case len(c.Args) > 0:
		return c.Args[len(c.Args)-1]
	}
	return 0
}

// Pieces returns the arguments from index on, to build an array of.
func (c *Call) Pieces(index int) (pieces []Piece) {
	c.taken |= ^uint64(1) << index
	for _, argument := range c.Args[min(index, len(c.Args)):] {
		pieces = append(pieces, Piece{Cell: argument})
	}
	if c.Spread != 0 {
		pieces = append(pieces, Piece{c.Spread, true})
	}
	return pieces
}

// Forward returns a call on c's behalf with c's arguments from index on, and c's result.
func (c *Call) Forward(this Cell, index int) *Call {
	h := c.Heap()
	c.taken |= ^uint64(1) << index
	inner := c.OnBehalf(this, c.Args[min(index, len(c.Args)):]...)
	inner.Spread, inner.Result = c.Spread, c.Result
	if skipped := index - len(c.Args); skipped > 0 && c.Spread != 0 {
		inner.Spread = c.Cell()
		c.Iterated(c.Spread, func(s Sequence) {
			s.Items = s.Items[min(skipped, len(s.Items)):]
			h.Add(inner.Spread, c.FromSequence(s).Value)
		})
	}
	return inner
}

// calleeSite returns where the function is named.
func (c *Call) calleeSite() Site {
	if c.Callee == 0 {
		return c.Site
	}
	return Site{Module: c.Module, Node: c.Callee}
}

// CalleeAt returns the place of the call, at the name of its function.
func (c *Call) CalleeAt() At { return At{c.calleeSite(), c.In, c.Thrown} }

// ReceiverSite returns where the receiver of a method is written, or the zero Site.
func (c *Call) ReceiverSite() Site {
	if c.Callee == 0 || c.indirection > 0 || c.Module.Tree.Kind(c.Callee) != syntax.Member {
		return Site{}
	}
	return Site{Module: c.Module, Node: c.Module.Tree.Object(c.Callee)}
}

// TakeArgs says that a model has dealt with every argument.
func (c *Call) TakeArgs() { c.taken |= ^uint64(1) }

// ArgAt returns the place of an argument, or that of the call if the source has none.
func (c *Call) ArgAt(index int) At {
	at := c.At
	if c.Written != 0 && index < len(c.Args) {
		at.Node = c.Module.Tree.Child(c.Written, index)
	}
	return at
}

// Invoke makes the call of whatever functions holds, and returns its result.
func (c *Call) Invoke(functions Cell) Cell {
	h := c.Heap()
	c.functions = functions
	h.Watch(functions, All, (*functionCaller)(c))
	if c.stalled() {
		h.finishAtLast(c)
	}
	return c.Result
}

type functionCaller Call

func (f *functionCaller) Arrive(v Value) { (*Call)(f).dispatch(v, 0) }

// InvokeMethod makes the call of a member of c.This, and returns its result.
func (c *Call) InvokeMethod(name Name) Cell {
	h := c.Heap()
	c.name = name
	h.Watch(c.This, All, (*methodCaller)(c))
	if c.stalled() {
		h.finishAtLast(c)
	}
	return c.Result
}

// InvokeComputed is InvokeMethod for each name that keys may be.
func (c *Call) InvokeComputed(keys Cell) Cell {
	c.Heap().EachKey(keys, func(name Name) {
		named := *c
		named.InvokeMethod(name)
	})
	return c.Result
}

type methodCaller Call

func (m *methodCaller) Arrive(receiver Value) {
	c, h := (*Call)(m), m.Heap()
	if receiver.In(Data|Opaque) && c.callByName(receiver) {
		if receiver != Unknown {
			// The plugin may have put a function of its own in the built-in's place.
			h.Watch(h.lookup(h.Object(receiver), c.name), Functions|markers, &methodFinder{c, receiver})
		}
		return
	}
	switch {
	case receiver.In(Unknowns|Blurs) && c.name == Constructor:
		c.dispatch(h.Intrinsic(h.runtime.MaybeCompiler).Value, receiver)
		fallthrough
	case receiver.In(Unknowns | Blurs):
		c.dispatch(receiver, receiver)
		if c.name.isSpelled() {
			h.Watch(h.lookup(h.patches, c.name), Functions|markers, &methodFinder{c, receiver})
		}
	default:
		if holder := h.holderOf(receiver, c.name); holder != nil {
			h.Watch(h.lookup(holder, c.name), raw, &methodFinder{c, receiver})
		} else {
			c.dispatch(Undefined, 0)
		}
	}
}

// methodFinder is told what one receiver has under the name of a method.
type methodFinder struct {
	call     *Call
	receiver Value
}

func (f *methodFinder) Arrive(v Value) {
	c, h := f.call, f.call.Heap()
	if !v.In(markers) {
		c.dispatch(v, f.receiver)
		return
	}
	at, methods := c.At, c.Cell()
	at.Site = c.calleeSite()
	if v.In(accessors) {
		at.runGetter(v, h.Only(f.receiver), methods)
	} else {
		h.members[v.Index()].read(at, 0, c.This, methods)
	}
	h.Watch(methods, All, f)
}

// dispatch makes the call of one function. receiver is what it was found on, if it is a method.
func (c *Call) dispatch(callee, receiver Value) {
	h := c.Heap()
	if !callee.In(Callables|Data) && (!callee.In(Guarded) || !h.Object(callee).Builtin.isModelled()) {
		if c.Optional && callee.In(Nullish|absence) {
			h.Add(c.Result, Undefined)
		}
		return
	}
	if callee == Blurred && receiver != 0 && receiver != Blurred {
		c.Blur(h.Only(receiver), c.Result)
	}
	for _, t := range c.targets {
		if t.callee == callee {
			if receiver != 0 && t.receivers != c.This {
				h.Add(t.receivers, receiver)
			}
			return
		}
	}
	this := c.This
	if receiver != 0 && callee != Blurred && !h.IsConstant(this) {
		this = c.Cell(receiver)
		h.Derive(c.This, this)
	}
	c.targets = append(c.targets, target{callee, this})
	switch {
	case callee.In(Functions) && h.Object(callee).Function.Code != nil:
		if f := h.Object(callee).Function; c.New && !f.hasPrototype() || f.Class && !c.New && !c.Outside {
			return // it throws
		} else if f.Class && !c.New {
			c.construct(f)
		} else {
			c.callFunction(f, this)
		}
	case callee.In(Blurs):
		c.callBlurred()
	case callee.In(Unknowns):
		c.callUnknown(this)
	case c.indirection > maxIndirection:
		c.Blur(c.Union(h.Only(callee), this), c.Result)
		c.callBlurred()
	case callee.In(Functions):
		h.Object(callee).Function.native(c.with(this))
	case callee.In(Incidental):
		c.callIncidental(callee, this)
	case callee.In(Mixers):
		c.with(this).callMixer(h.Object(callee))
	case callee.In(Data):
		// It has no such method, unless the runtime is newer than the table.
		if receiver != 0 && !c.name.isWildcard() {
			c.with(this).mixReceiver()
		}
	default:
		c.with(this).callBuiltin(h.Object(callee), receiver != 0)
	}
}

// construct is for an outside caller, which knows whether a function needs `new`.
func (c *Call) construct(class *Function) {
	construction := c.with(c.Spread)
	construction.New = true
	construction.callFunction(class, construction.This)
}

// with returns the call as one callee sees it.
func (c *Call) with(this Cell) *Call {
	seen := *c
	seen.This, seen.targets, seen.taken, seen.original = this, nil, 0, cmp.Or(c.original, c)
	c.Heap().Reserve(callSize)
	return &seen
}

// Callees returns the functions that the call has reached.
func (c *Call) Callees() (callees []Value) {
	for _, t := range cmp.Or(c.original, c).targets {
		callees = append(callees, t.callee)
	}
	return callees
}

// A call that finds no function throws, as far as the analysis knows. In case it knows too little, nothing is dropped.
func (c *Call) stalled() bool {
	if slices.ContainsFunc(c.targets, func(t target) bool { return !t.callee.In(Incidental | Data) }) {
		return false
	}
	return !c.Optional && (len(c.targets) == 0 || c.name.isWildcard() || c.functions != 0)
}

func (c *Call) finish() { c.with(c.This).mixReceiver() }

// callIncidental calls a method that an unknown key may name. Those of Object.prototype give back their receiver or argument.
func (c *Call) callIncidental(callee Value, this Cell) {
	h := c.Heap()
	h.Connect(this, c.Result, APIs)
	if c.MayHaveArg(0) {
		h.Connect(c.Arg(0), c.Result, APIs)
	}
	if callee == someCompiler {
		h.logUse(Use{At: c.CalleeAt(), Kind: Called, Builtin: h.runtime.Compiler, Call: c, Operand: c.LastArg()})
		h.Add(c.Result, c.Traced(h.runtime.Compiled).Value)
	}
}

// Bind returns the function that calls functions with the receiver and first arguments of c.
func (c *Call) Bind(functions Cell) Cell {
	h, out, targets := c.Heap(), c.Cell(), functions
	plain := !c.MayHaveArg(0)
	if plain {
		// Binding a function again changes nothing, which keeps `f = f.bind(x)` finite.
		targets = c.Cell()
		h.Each(functions, All, func(v Value) {
			if v.In(Functions) && h.Object(v).Function.bound {
				h.Add(out, v)
			} else {
				h.Add(targets, v)
			}
		})
	}
	function := c.NewNative(func(later *Call) {
		inner := later.Forward(c.This, 0)
		inner.New = later.New
		if later.New {
			inner.This = later.This
		}
		if c.Spread != 0 {
			inner.Args, inner.Spread = nil, later.BuildArray(append(c.Pieces(0), later.Pieces(0)...))
		} else {
			inner.Args = append(c.Args[:len(c.Args):len(c.Args)], inner.Args...)
		}
		inner.Invoke(targets)
	})
	h.Object(function).Function.bound = plain
	h.Add(out, function)
	return out
}
