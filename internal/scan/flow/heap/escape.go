package heap

import (
	"cmp"

	"github.com/triggerfish/triggerfish/internal/scan/modules"
	"github.com/triggerfish/triggerfish/internal/scan/parse/syntax"
)

// Exposure is how far a value has left the analysis, and to whom.
type Exposure uint8

// The exposures. Each assumes all that the ones before it do.
const (
	// ToLoader values can be called by whoever imports mod.ts, which does nothing else with them.
	ToLoader Exposure = iota + 1
	// toHost values are stored on a built-in that may call them.
	toHost
	// toCode values are in a mixer.
	toCode
	// toUnknown values are given to a caller that the plugin does not have.
	toUnknown
	// toPrototype values are stored where any object may inherit them.
	toPrototype
	// toBlur values may be met wherever Blurred is.
	toBlur
)

// The ways for a built-in to escape, as the Name of a Use.
const (
	exported    = "exported"
	handedOn    = "handed on"
	OnPrototype = "on a prototype"
	Lost        = "lost"
)

// BlurAssumption is what is assumed of a value that has been blurred.
const BlurAssumption = "it comes out of code that has more values than the scan keeps apart"

var escapeNames = [...]string{ToLoader: exported, toHost: handedOn, toCode: handedOn, toUnknown: handedOn,
	toPrototype: OnPrototype, toBlur: Lost}

// escape is what is known of an object that has escaped.
type escape struct {
	// levels has a bit for each Exposure.
	levels uint8
	// cause is the first place that let it go, of those in the earliest round.
	cause Site
	round int
	// blurred is the cell whose Blurred stands for what may have been put in the object.
	blurred Cell
	// last is the latest cell that overflowed with it.
	last Cell
}

// Escape lets the values of c leave the analysis.
func (at At) Escape(c Cell, level Exposure) { at.escape(c, level, at.Site, 0) }

// Blur lets the values of c go to where the Blurred of another cell stands for them.
func (at At) Blur(c, blurred Cell) { at.escape(c, toBlur, at.Site, blurred) }

func (at At) escape(c Cell, level Exposure, cause Site, blurred Cell) {
	h := at.Heap()
	if h.isInert(c) {
		return
	}
	if level == toBlur {
		h.BlurEdges = append(h.BlurEdges, BlurEdge{c, blurred})
	}
	h.Watch(c, Objects|accessors, &exit{at.In, at.Module, cause.Module, at.Node, cause.Node, at.Thrown, c, level})
}

// exit releases the values of a cell. Each function has several, so it keeps its two sites without their padding.
type exit struct {
	in                  *Activation
	module, causeModule *modules.Module
	node, causeNode     syntax.ID
	thrown, from        Cell
	level               Exposure
}

func (e *exit) Arrive(v Value) {
	at := At{Site{Module: e.module, Node: e.node}, e.in, e.thrown}
	at.release(v, e.from, e.level, Site{Module: e.causeModule, Node: e.causeNode})
}

// blurOverflow lets go of a value that the cell c has no room for.
func (h *Heap) blurOverflow(c Cell, v Value) {
	o := h.Holder(v)
	if o.escape == nil || o.escape.last != c {
		h.onBehalfOf(o, 0).release(v, c, toBlur, o.Site)
		if o.escape != nil {
			o.escape.last = c
			h.BlurEdges = append(h.BlurEdges, BlurEdge{o.escape.blurred, c})
		}
	}
}

func (at At) release(v Value, from Cell, level Exposure, cause Site) {
	h := at.Heap()
	o := h.Holder(v)
	if o.escape != nil && o.escape.levels&(1<<level) != 0 && o.escape.round != h.Round() {
		return
	}
	if o.Builtin != nil {
		var assumed *Assumption
		if level == toBlur {
			assumed = &Assumption{cmp.Or(cause, at.Site), BlurAssumption}
		}
		at.escapeBuiltin(o, from, level, assumed)
		o = o.canonical()
		if level != toBlur || v.In(APIs) && h.isAPI(o.Builtin) || o.is(isSloppyThis) || o.Builtin.Traits&IsPrototype != 0 {
			return
		}
	}
	if o.escape == nil {
		o.more().escape = &escape{cause: cause, round: h.Round()}
	}
	e := o.escape
	if e.round == h.Round() && cause.Compare(e.cause) < 0 {
		e.cause = cause
	}
	if e.levels&(1<<level) != 0 {
		return
	}
	e.levels |= 1 << level
	if level == toBlur {
		e.blurred = h.NewCell(o.budget)
		h.Add(e.blurred, Blurred)
	}
	// Later, since objects can be nested as deeply as a program is long.
	h.Soon(func() { h.releaseParts(o, level) })
}

func (at At) escapeBuiltin(o *Object, from Cell, level Exposure, assumed *Assumption) {
	at.Site = cmp.Or(at.Site, o.Site)
	if at.Module == nil || o.is(isSloppyThis) {
		return
	}
	h := at.Heap()
	if level != ToLoader {
		at.useWhole(o.Builtin)
	}
	if o.Builtin.Traits&(Guard|Trace) != 0 {
		h.logUse(Use{At: at, Kind: Escaped, Builtin: o.Builtin, Name: escapeNames[level], Operand: from, Through: o, Assumed: assumed})
	}
	if level == toBlur && h.leadsToSought(o.Builtin) {
		h.logUse(Use{At: at, Kind: Sought, Builtin: o.Builtin, Name: o.Builtin.Name + ".*", Assumed: assumed})
	}
}

func (h *Heap) releaseParts(o *Object, level Exposure) {
	e, at := o.escape, h.onBehalfOf(o, 0)
	if o.Function != nil {
		at.In = o.Function.creator
	}
	release := func(part Cell, site Site) {
		at := at
		at.Site = site
		at.escape(part, level, e.cause, e.blurred)
	}
	h.eachPart(o, release)
	switch {
	case o.mixer != nil:
		release(o.mixer.contents, o.Site)
		if level == toBlur {
			h.Flow(e.blurred, o.mixer.contents)
		}
		if level >= toUnknown && o.mixer.text != 0 {
			h.Add(o.mixer.text, Spurious)
		}
	case o.is(isFrozen) || o.Builtin != nil:
	case level == toBlur:
		h.havoc(o, e.blurred)
	case level == toUnknown:
		h.havoc(o, h.Only(Spurious))
	}
	if f := o.Function; f != nil && (level != ToLoader || !f.Hosted) {
		c := h.callFromOutside(o, level)
		release(c.Result, o.Site)
		release(c.Thrown, o.Site)
	}
}

func (h *Heap) callFromOutside(o *Object, level Exposure) *Call {
	f, given := o.Function, h.Only(Unknown)
	if level == toBlur {
		given = o.escape.blurred
	}
	if f.Code == nil {
		at := At{Site: o.Site, In: f.creator}
		c := at.Catching(at.Cell()).NewCall(given)
		c.Spread, c.Outside, c.indirection = given, true, 1
		f.native(c)
		return c
	}
	c := h.outsideCall(f, given)
	c.Thrown, c.Imagined = c.Cell(), level == ToLoader
	if level != toBlur {
		c.callFunction(f, c.This)
		return c
	}
	// Whatever it is called on has escaped too.
	h.sharedActivation(f).enter(c, given)
	return c
}

// Blurred returns the cell that stands for what may have been put in o since it was blurred, or 0.
func (o *Object) Blurred() Cell {
	if o.escape == nil {
		return 0
	}
	return o.escape.blurred
}

// callBlurred calls a function that has escaped, and so has been analysed for Blurred arguments.
func (c *Call) callBlurred() {
	h := c.Heap()
	h.Connect(c.functions, c.Result, Blurs|Derives)
	h.Add(c.Result, Blurred)
	h.Add(c.Thrown, Blurred)
	h.Reveal(c.Result, c.Thrown) // no edge for values, which would join all the tangles that throw to one place
	if c.functions != 0 {
		c.Blur(c.This, c.Result)
	} else {
		h.BlurEdges = append(h.BlurEdges, BlurEdge{c.This, c.Result}) // dispatch blurs the receivers that have the method
	}
	c.eachOperand(false, func(at At, argument Cell) { at.Blur(argument, c.Result) })
}

// eachOperand visits the arguments, and the receiver if asked.
func (c *Call) eachOperand(withReceiver bool, visit func(At, Cell)) {
	if withReceiver {
		visit(c.At, c.Receiver())
	}
	for i, argument := range c.Args {
		visit(c.ArgAt(i), argument)
	}
	if c.Spread != 0 {
		visit(c.At, c.Iterate(c.Spread))
	}
}

// callUnknown calls a function that would come from a caller that the plugin does not have.
// Since that never happens, it is a cheaper mixer: only the global object and secrets come out again.
func (c *Call) callUnknown(this Cell) {
	h, seen := c.Heap(), c.with(this)
	given := c.Cell(Unknown)
	h.Flow(given, c.Result)
	var carrier *Object
	seen.eachOperand(true, func(at At, operand Cell) {
		if h.isInert(operand) {
			return
		}
		h.Reveal(operand, given)
		h.Each(operand, Objects, func(v Value) {
			switch {
			case v.In(Functions) || v.In(APIs) && h.Object(v).Builtin.Traits&(Watch|Carried) != 0:
				callback := c.OnBehalf(h.Only(Unknown))
				callback.Spread, callback.Outside, callback.Optional = given, true, true
				h.Reveal(callback.Invoke(h.Only(v)), c.Result)
				at.Escape(callback.Result, toUnknown)
				return
			case v.In(Guarded) && h.Object(v).Builtin == h.runtime.Global:
				if carrier == nil {
					carrier = c.NewMixer("this call")
					h.Add(carrier.mixer.contents, v)
					h.Add(given, carrier.Value)
				}
			}
			at.release(v, operand, toUnknown, at.Site)
		})
	})
}
