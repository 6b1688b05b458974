// Package heap is JavaScript's values and operations, over sets: objects and their properties,
// calls, promises, iteration and text. It walks no tree, and knows built-ins only by their traits and by
// the fields of Runtime. Package flow states the model that it follows.
package heap

import "github.com/triggerfish/triggerfish/internal/scan/flow/solve"

type (
	// Value is one thing that an expression may be.
	Value = solve.Value
	// Cell is a set of values.
	Cell = solve.Cell
	// Kinds is a set of kinds of Value.
	Kinds = solve.Kinds
)

const (
	kindUndefined solve.Kind = iota + 1
	kindNull
	kindFalse
	kindTrue
	kindAnyNumber
	kindAnyText
	kindAnySymbol
	kindSpurious
	kindUnknown
	kindBlurred
	kindSomeMethod
	kindSomeCompiler
	kindAbsent

	kindNumber
	kindText
	kindWideText
	kindSymbol

	kindObject
	kindPromise
	kindFunction
	kindData
	kindMixer
	kindBuiltin
	kindWatched
	kindGuarded

	kindAccessor
	kindMember
)

// The values that are alone of their kind.
const (
	Undefined = Value(kindUndefined) << solve.IndexBits
	Null      = Value(kindNull) << solve.IndexBits
	False     = Value(kindFalse) << solve.IndexBits
	True      = Value(kindTrue) << solve.IndexBits
	AnyNumber = Value(kindAnyNumber) << solve.IndexBits
	AnyText   = Value(kindAnyText) << solve.IndexBits
	AnySymbol = Value(kindAnySymbol) << solve.IndexBits
	// Spurious is a primitive that only the analysis's own imprecision makes, such as a text with "undefined" spelled
	// in it. It is an unknown key, but no second host and no second value of a manifest's field.
	Spurious = Value(kindSpurious) << solve.IndexBits
	// Unknown is an argument of a function that nothing in the plugin calls.
	Unknown = Value(kindUnknown) << solve.IndexBits
	// Blurred stands for values that there was no room to keep apart. They have all escaped.
	Blurred = Value(kindBlurred) << solve.IndexBits

	// A key that is not known may name a method of a built-in prototype, and on a function, its constructor.
	someMethod   = Value(kindSomeMethod) << solve.IndexBits
	someCompiler = Value(kindSomeCompiler) << solve.IndexBits
	// absent is in a property's cell if the object may lack the property.
	absent = Value(kindAbsent) << solve.IndexBits
)

// Sets of kinds.
const (
	Nullish        Kinds = 1<<kindUndefined | 1<<kindNull
	Missing        Kinds = 1 << kindUndefined
	Falses         Kinds = 1 << kindFalse
	Booleans       Kinds = 1<<kindFalse | 1<<kindTrue
	Numbers        Kinds = 1<<kindAnyNumber | 1<<kindNumber
	KnownNumbers   Kinds = 1 << kindNumber
	Texts          Kinds = 1<<kindAnyText | 1<<kindText | 1<<kindWideText
	Symbols        Kinds = 1<<kindAnySymbol | 1<<kindSymbol
	SpuriousValues Kinds = 1 << kindSpurious
	Unknowns       Kinds = 1 << kindUnknown
	Blurs          Kinds = 1 << kindBlurred
	// Incidental values are reached only if an unknown key happens to name them.
	Incidental Kinds = 1<<kindSomeMethod | 1<<kindSomeCompiler

	Records   Kinds = 1 << kindObject
	Promises  Kinds = 1 << kindPromise
	Functions Kinds = 1 << kindFunction
	Data      Kinds = 1 << kindData
	Mixers    Kinds = 1 << kindMixer
	Guarded   Kinds = 1 << kindGuarded
	// APIs are the built-ins that no limit counts.
	APIs     Kinds = 1<<kindWatched | Guarded
	Builtins Kinds = 1<<kindBuiltin | APIs

	// Allocated are the objects that running the plugin makes.
	Allocated  = Records | Promises | Functions | Data | Mixers
	Objects    = Allocated | Builtins
	Primitives = Nullish | Booleans | Numbers | Texts | Symbols | SpuriousValues
	// Opaque values may be anything.
	Opaque    = Unknowns | Blurs | Mixers
	Callables = Functions | Builtins&^Guarded | Opaque | Incidental
	// All is every kind that an expression can have.
	All = Primitives | Objects | Unknowns | Blurs | Incidental
	// Weak values say nothing of what the author meant.
	Weak = Nullish | SpuriousValues | Blurs | Incidental

	absence   Kinds = 1 << kindAbsent
	accessors Kinds = 1 << kindAccessor
	// markers stand in a property's cell for what reading the property does.
	markers = accessors | 1<<kindMember
	raw     = All | markers | absence
)

// The labels of edges, which package taint follows.
const (
	// Derives says that the target is a secret if the source is.
	Derives Kinds = 1 << (solve.MaxKind + 1)
	// Reveals says that the target is a secret if the source is one, or holds an object with one in it.
	Reveals Kinds = 1 << (solve.MaxKind + 2)
)

var limits = [solve.MaxKind + 1]solve.Limit{
	kindNumber:   {Wide: 6, Narrow: 3},
	kindText:     {Wide: 64, Narrow: 40},
	kindWideText: {Wide: 256, Narrow: 16},
	kindSymbol:   {Wide: 64, Narrow: 8},
	kindObject:   {Wide: 512, Narrow: 3},
	kindPromise:  {Wide: 512, Narrow: 3},
	kindFunction: {Wide: 512, Narrow: 3},
	kindData:     {Wide: 512, Narrow: 3},
	kindMixer:    {Wide: 512, Narrow: 3},
	kindBuiltin:  {Wide: 64, Narrow: 4},
	kindAccessor: {Wide: 512, Narrow: 3},
}

// ordinaryWidth is how many values a cell holds without drawing on its budget.
const ordinaryWidth = 8

// widen gives a full cell the vaguer value that takes v's place.
func (h *Heap) widen(c Cell, v Value) {
	if h.samples[c] {
		h.Add(c, Unknown)
		return
	}
	switch v.Kind() {
	case kindNumber:
		h.Add(c, AnyNumber)
	case kindText:
		h.Add(c, h.widenText(v))
		h.Widened = append(h.Widened, WidenedText{c, v})
		h.Reserve(widenedSize)
	case kindWideText:
		h.Add(c, AnyText)
	case kindSymbol:
		h.Add(c, AnySymbol)
	default:
		if h.Holder(v).Builtin == h.runtime.Compiler {
			h.Add(c, h.Intrinsic(h.runtime.MaybeCompiler).Value)
		}
		h.Add(c, Blurred)
		h.blurOverflow(c, v)
	}
}

// Number returns the value of a number.
func (h *Heap) Number(number float64) Value {
	if number != number || number > 1<<53 || number < -1<<53 {
		return AnyNumber
	}
	v, known := h.numberValues[number]
	if !known {
		v = solve.NewValue(kindNumber, len(h.numbers))
		h.numbers, h.numberValues[number] = append(h.numbers, number), v
	}
	return v
}

// NumberOf returns v's number, if it is a known one.
func (h *Solution) NumberOf(v Value) (float64, bool) {
	if v.Kind() != kindNumber {
		return 0, false
	}
	return h.numbers[v.Index()], true
}

// Symbol returns the symbol with an identity, which for a well-known one is its name.
func (h *Heap) Symbol(identity string) Value {
	return solve.NewValue(kindSymbol, int(h.Name(SymbolPrefix+identity)))
}

// MayBeFalsy reports whether `v || other` can give other.
func (h *Solution) MayBeFalsy(v Value) bool {
	switch v.Kind() {
	case kindText, kindWideText:
		return h.Text(v).isBlank()
	case kindNumber:
		return h.numbers[v.Index()] == 0
	}
	return v.In(MayBeNullish | 1<<kindFalse | Numbers | Texts | SpuriousValues)
}

// MayBeNullish are the kinds for which `v ?? other` can give other.
const MayBeNullish = Nullish | Opaque | Data
