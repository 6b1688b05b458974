package builtins

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/scan/flow/heap"
)

// givesBase64 gives a text that says where it was encoded, so that a rule can see what it becomes part of.
func givesBase64(c *call) {
	h := c.Heap()
	encoded := h.Only(h.NewText(heap.Hole, c.Site))
	h.Flow(encoded, c.Result)
	c.Pass(Base64, encoded)
}

func convertsBase64(c *call) { c.Pass(Base64, 0) }

// whenBase64 runs work if the argument at index may name base64.
func whenBase64(c *call, index int, work func(*call)) {
	h := c.Heap()
	if !c.MayHaveArg(index) {
		return
	}
	h.Each(c.Arg(index), heap.Texts, func(v value) {
		if name, _ := h.ConstantText(v); strings.EqualFold(name, "base64") || strings.EqualFold(name, "base64url") {
			work(c)
		}
	})
}

func takesEncoding(index int) func(*call) {
	return func(c *call) { whenBase64(c, index, convertsBase64) }
}

func dataToString(c *call) {
	sameText(c)
	whenBase64(c, 0, givesBase64)
}

// copyBytes is the model of a method that writes into a buffer among its arguments.
func copyBytes(c *call) {
	h, args := c.Heap(), c.ArgsFrom(0)
	h.Each(args, heap.Mixers, func(target value) { h.Reveal(c.Union(c.Receiver(), args), h.Object(target).Contents()) })
}

// parseJSON gives what a constant text holds, besides the data that any text may hold.
func parseJSON(c *call) {
	h := c.Heap()
	reviveJSON(c)
	h.Each(c.Arg(0), heap.Texts, func(v value) {
		text, constant := h.ConstantText(v)
		if !constant || h.Spent(c.In.Quota.Budget()) {
			return
		}
		var parsed any
		if err := json.Unmarshal([]byte(text), &parsed); err == nil {
			h.Flow(valueOfJSON(c, parsed), c.Result)
		}
	})
}

func valueOfJSON(c *call, parsed any) cell {
	switch parsed := parsed.(type) {
	case string:
		return constant(c, parsed)
	case []any:
		var pieces []heap.Piece
		for _, item := range parsed {
			pieces = append(pieces, heap.Piece{Cell: valueOfJSON(c, item)})
		}
		return c.BuildArray(pieces)
	case map[string]any:
		var fields []field
		for _, name := range slices.Sorted(maps.Keys(parsed)) {
			fields = append(fields, field{name, valueOfJSON(c, parsed[name])})
		}
		return only(c, newRecord(c, fields...))
	}
	return c.Heap().Only(heap.Spurious)
}

// replaceInJSON shows a replacer every value, and the object that holds it.
func replaceInJSON(c *call) {
	h, replacers := c.Heap(), c.Arg(1)
	c.Pass(JSON, c.Arg(0))
	h.Once(replacers, heap.Callables, func() {
		values := c.Union(c.Arg(0))
		kept := c.CallBack(replacers, c.Union(values, only(c, newRecord(c, field{"", c.Arg(0)}))), h.Only(heap.AnyText), values)
		holders := c.Filter(kept, heap.Allocated|heap.Opaque|heap.APIs)
		h.Connect(c.LoadFor(heap.Present, holders, heap.AnyName), values, heap.All&^heap.Incidental|heap.Derives)
		toJSON := c.OnBehalf(c.Filter(values, heap.Records), h.Only(heap.AnyText))
		toJSON.Optional = true
		h.Flow(toJSON.InvokeMethod(h.Name("toJSON")), values)
		c.Serialize(kept, c.Result)
	})
}

// reviveJSON puts what a reviver returns anywhere in the result.
func reviveJSON(c *call) {
	h, revivers := c.Heap(), c.Arg(1)
	h.Once(revivers, heap.Callables, func() {
		revived := c.CallBack(revivers, c.Result, h.Only(heap.AnyText), c.Result, c.Result)
		c.Store(c.Filter(c.Result, heap.Data), heap.AnyName, revived)
		h.Flow(revived, c.Result)
	})
}
