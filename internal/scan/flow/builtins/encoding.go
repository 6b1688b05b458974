package builtins

import (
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
