package facts

import (
	"slices"

	"github.com/triggerfish/triggerfish/internal/scan/flow/heap"
)

// WrongResult is where a value is made that a tool returns, and that is no string.
type WrongResult struct {
	Site
	What string
}

// WrongResults returns those that are made in a scope. It says nothing of an executor whose results are in a tangle.
func (p *Plugin) WrongResults(scope Scope) (wrong []WrongResult) {
	h := p.flow
	if h.Host == nil || slices.ContainsFunc(h.Host.Returned, func(c heap.Cell) bool { return h.Holds(c, heap.Blurs) }) {
		return nil
	}
	for _, returned := range h.Host.Returned {
		for _, v := range h.Values(returned) {
			if site := h.SiteOf(v); v.In(heap.Records) && site.Module != nil && scope(site) {
				wrong = append(wrong, WrongResult{site, "an object"})
			}
		}
	}
	for _, c := range h.Program.OwnCalls {
		if what := p.notText(c); what != "" && p.isReturnedWhole(c.Result) {
			wrong = append(wrong, WrongResult{c.Site, what})
		}
	}
	return wrong
}

// The analysis knows what these give only as data, which may be a string too.
var (
	resultOfMethod = map[string]string{"json": "parsed JSON", "arrayBuffer": "bytes", "bytes": "bytes", "blob": "bytes", "encode": "bytes"}
	makesBytes     = []string{"Uint8Array", "Uint8Array.from", "Uint8Array.fromBase64", "Buffer.from", "Buffer.concat", "Buffer.alloc"}
)

// notText says what a call of a built-in gives, if that is surely no string.
func (p *Plugin) notText(c *heap.Call) string {
	callees := c.Callees()
	if slices.ContainsFunc(callees, func(v heap.Value) bool { return v.In(heap.Functions | heap.Blurs | heap.Unknowns) }) {
		return ""
	}
	for _, callee := range callees {
		if callee.In(heap.Builtins) && slices.Contains(makesBytes, p.flow.Object(callee).Builtin.Name) {
			return "bytes"
		}
	}
	if c.This != 0 && slices.ContainsFunc(p.flow.Values(c.This), p.isBuiltinObject) {
		return resultOfMethod[memberName(c)]
	}
	return ""
}

// isBuiltinObject leaves out a module without a model, whose method of the same name may give anything.
func (p *Plugin) isBuiltinObject(v heap.Value) bool {
	return v.In(heap.Data) || v.In(heap.Mixers) && (p.flow.Object(v).Assumed() == nil || p.flow.Object(v).StandsFor() == "`Response`")
}

// maxReturnSteps bounds the cells that isReturnedWhole looks at.
const maxReturnSteps = 1024

// isReturnedWhole reports whether an object in a cell would come out of the executor. A test of its type stops it.
func (p *Plugin) isReturnedWhole(from heap.Cell) bool {
	reached := cellsNear(p.flow.Solution, from, maxReturnSteps, func(to heap.Cell, labels heap.Kinds) bool {
		return labels&heap.Records != 0 && !p.graph().IsShared(to)
	})
	return slices.ContainsFunc(p.flow.Host.Returned, func(c heap.Cell) bool { return reached[c] })
}
